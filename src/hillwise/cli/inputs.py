"""Sort `--set` into options of the method and of the problem, and match instances with their solution files."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from hillwise.api.instances import FAMILY, family_options, file_stem, parse_value, problem_options
from hillwise.core.errors import InputError, unknown_name


def split_settings(
    settings: list[str], kind: type, sources: list[str], of_method: Collection[str] = ()
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The options of the method, and those of the problem."""
    known = {name for source in sources for name in options_for(kind, source)}
    method, problem = dict[str, Any](), dict[str, Any]()
    for setting in settings:
        name, equals, value = (part.strip() for part in setting.partition("="))
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, got {setting!r}")
        if name not in of_method and name not in known and "**" not in known:
            raise unknown_name("option", name, [*of_method, *sorted(known)])
        (method if name in of_method else problem)[name] = parse_value(value)
    return method, problem


def options_for(kind: type, source: str) -> dict[str, Any]:
    return family_options(kind) if FAMILY.fullmatch(source) else problem_options(kind)


class FileNames:
    """The name of each instance's file in a folder. Instances of the same name are told apart by their order."""

    def __init__(self) -> None:
        self.taken: set[str] = set()

    def next(self, instance: str) -> Path:
        name, copies = file_stem(instance), 1
        while name.lower() in self.taken:
            copies += 1
            name = f"{file_stem(instance)}-{copies}"
        self.taken.add(name.lower())
        return Path(f"{name}.json")
