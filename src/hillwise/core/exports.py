"""Which format a solution is saved in: JSON, or one of the problem's own by the extension."""

from os import PathLike
from pathlib import Path

from hillwise.core.errors import InputError
from hillwise.core.protocol import Problem, offers

NEVER_JSON = (".csv", ".pdb", ".tour", ".xyz")


def export_formats(problem: Problem) -> list[str]:
    given = getattr(problem, "export_formats", ()) if offers(problem, "export") else ()
    return [f".{name.lower().lstrip('.')}" for name in ([given] if isinstance(given, str) else given)]


def export_format(problem: Problem, path: str | PathLike[str]) -> str | None:
    """The extension if the problem exports it, or None for JSON. Refuses a name that promises another format."""
    extension, known = Path(path).suffix.lower(), export_formats(problem)
    if extension in NEVER_JSON and extension not in known:
        choices = " or ".join([".json", *known])
        raise InputError(f"a solution of this instance can be saved as {choices}, not as {extension}", path)
    return extension if extension in known else None
