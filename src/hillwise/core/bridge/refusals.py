"""Turn Numba's refusal of a function into one line: the user's own line, what is wrong with it, and what to do."""

import linecache
import re
from types import CodeType
from typing import Any

FIELD = "keep data in numbers and rectangular NumPy arrays; a cached_property can convert a dict, Series or ragged list"
LOOP = "write it as a plain for loop"
WALRUS, STRICT = r":=", r"zip\(.*strict="

# The first pattern found in Numba's complaint or in the line decides.
ADVICE = {
    r"assign to self|setitem\(readonly|[Cc]annot modify readonly": "change only the state, never self or x",
    r"OptionalType|\bnone\b": "use a number such as -1 in place of None",
    r"'view' can only": "Numba keeps the name `view` for itself; rename it",
    r"yield in a closure": f"generator expressions do not compile; {LOOP}",
    r"name 'super'": "move the shared code into a method with another name, and call that",
    r"of type Module|unsupported NumPy function|Untyped global name": f"use arrays and numbers there, or {LOOP}",
    r"cannot use '(?!clip)\w+' of type \w+ |reflected (list|set)": FIELD,
    r"getitem\(.*array\(.*\), float": "an index must be whole; use int(), or keep indices in an array of their own",
    r"Cannot unify|Can't unify": "a variable or a return value must keep one type",
    r"Exception object": "test for the case with an if",
    r"\.clip\(": "use np.maximum or np.minimum",
    STRICT: "leave out strict=",
    r"axis\s*=": f"few functions take an axis when compiled; {LOOP}",
    WALRUS: "assign on a line of its own",
}


def reason(function: Any, error: Exception) -> str:
    code, complaint = function.__code__, _complaint(error)
    line = _line(code, getattr(error, "loc", None))
    source = linecache.getline(code.co_filename, line).strip()
    hints = (hint for pattern, hint in ADVICE.items() if re.search(pattern, f"{complaint} {source}"))
    hint = next(hints, "try plain loops over arrays and numbers")
    complaint = re.sub(r"cannot use '(\w+)' of type \w+ .*", r"`\1` has no compiled form", complaint + " ").strip()
    internal = re.search(r"<numba\.|\$\w|Resolution failure|^AssertionError", complaint)
    complaint = "this has no compiled form" if internal else complaint[:200].rstrip(".")
    return f"{code.co_filename}:{line}: {f'`{source}`: ' if source else ''}{complaint}. Hint: {hint}"


def _complaint(error: Exception) -> str:
    lines = [line.strip() for line in re.sub(r"\x1b\[[0-9;]*m", "", str(error)).splitlines()]
    complaint = next((line for line in lines if line and not line.startswith("Failed in")), type(error).__name__)
    if complaint.startswith("No implementation of function"):
        complaint = "no compiled form of " + next(line for line in lines if line.startswith(">>>"))[4:]
    return re.sub(r"_\d+_[0-9a-f]{32}|, borrowed", "", complaint).replace("Unknown attribute", "cannot use")


def _line(code: CodeType, place: Any) -> int:
    """Where Numba names no place, the first line with a construct that it is known to refuse in that way."""
    if getattr(place, "filename", None) == code.co_filename:
        return place.line
    lines = sorted({line for _, _, line in code.co_lines() if line})
    suspects = (line for line in lines if re.search(f"{WALRUS}|{STRICT}", linecache.getline(code.co_filename, line)))
    return next(suspects, code.co_firstlineno)
