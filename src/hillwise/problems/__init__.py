"""The built-in problems. They use the hooks of `core.protocol` and nothing else, as a user's class would."""

import ast
import pkgutil
from pathlib import Path

_SHORT_NAMES = {"IndependentSet": "mis", "BinPacking": "binpack"}

# The list is read and not imported, so that a command loads only the problem that it names.
PROBLEMS = {
    _SHORT_NAMES.get(kind.name, kind.name.lower()): f"{line.module}:{kind.name}"
    for line in ast.parse(Path(__file__).with_name("listed.py").read_bytes()).body
    if isinstance(line, ast.ImportFrom)
    for kind in line.names
}


def built_in(name: str) -> type:
    return pkgutil.resolve_name(PROBLEMS[name])
