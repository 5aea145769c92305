"""The errors that hillwise raises, and the log on which it says what it changed or could not do."""

import difflib
import logging
import sysconfig
import traceback
from collections.abc import Iterable
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

log = logging.getLogger("hillwise")

MOST_SHOWN = 1000  # entries of a solution in a message


class InputError(ValueError):
    """A file, option or problem that cannot be used as given. The command line exits with 2."""

    def __init__(self, message: str, path: str | PathLike[str] | None = None, line: int | None = None) -> None:
        place = "" if path is None else f"{path}: " if line is None else f"{path}:{line}: "
        super().__init__(place + message)
        self.path = path

    def locate(self, path: str | PathLike[str]) -> None:
        """Name the file that was being read, unless the error names one."""
        if self.path is None and not str(self).startswith(f"{path}:"):
            self.path, self.args = path, (f"{path}: {self.args[0]}",)


class ObjectiveError(InputError):
    """The objective or the violation raised, or returned what is no score. What it raised is the `__cause__`."""

    x: Any
    """The solution that it was given."""
    result: Any = None
    """From `solve`: the run up to there, with the best solution so far."""

    def __init__(self, reason: str, x: Any = ()) -> None:
        super().__init__(reason)
        self.x = x

    @staticmethod
    def of(reason: str, x: Any, cause: BaseException | None = None) -> "ObjectiveError":
        error = (_ObjectiveIndexError if isinstance(cause, IndexError) else ObjectiveError)(reason, x.copy())
        error.__cause__ = cause
        return error

    def __str__(self) -> str:
        shown = ", ".join(map(str, self.x[:MOST_SHOWN])) + ", ..." * (len(self.x) > MOST_SHOWN)
        value = self.result and self.result.value
        kept = "" if value is None else f", and the result keeps the best so far, {value}"
        return f"scoring x = [{shown}] failed{kept}: {self.args[0]}"


class _ObjectiveIndexError(ObjectiveError, IndexError):
    """An index out of range is an `IndexError` from every hook, the objective too."""


class VerificationError(RuntimeError):
    """A search and the problem's objective disagree, so a hook is wrong. The command line exits with 1."""


@cache
def warn_once(message: str) -> None:
    log.warning(message)


def unknown_name(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with the nearest spelling."""
    known = list(known)
    close = difflib.get_close_matches(name.lower(), known, n=1)
    hint = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(known)}" if known else "there are none"
    return InputError(f"unknown {kind} {name!r}; {hint}")


def explain(error: BaseException) -> str:
    """One line on any error."""
    return users_fault(error) or f"{type(error).__name__}: {error}"


def users_fault(error: BaseException) -> str | None:
    """One line on an error in the input or in a user's code. None for a fault of ours."""
    return str(error) if isinstance(error, InputError | VerificationError) else describe_failure(error)


def describe_failure(error: BaseException) -> str | None:
    """One line on an error that a user's code raised, with their file and line. None if it arose in ours."""
    if isinstance(error, SyntaxError) or str(error).startswith("index out of range at "):  # these name the place
        return f"{type(error).__name__}: {error}"
    libraries = (str(Path(__file__).parents[1]), *map(sysconfig.get_path, ("stdlib", "purelib", "platlib")), "<frozen")
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith(libraries)]
    return f"{type(error).__name__} at {frames[-1].filename}:{frames[-1].lineno}: {error}" if frames else None
