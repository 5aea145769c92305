"""The names of vertices, cities and items, by which a solution is given."""

import re
import unicodedata

from hillwise.core.errors import log
from hillwise.formats.table import Table

WHOLE = re.compile(r"-?[0-9]{1,40}(\.(?!000$)0+)?")  # 1.000 may be a thousand


def read_names(table: Table, index: int) -> list[str]:
    """A column of names, which must differ because a solution is given by them."""
    names = table.column(index)
    table.require([bool(name) for name in names], f"a name{table.in_column(index)}")
    seen: dict[str, int] = {}
    for row, name in enumerate(names):
        if seen.setdefault(name, row) != row:
            raise table.error(f"the name {name!r} is already on line {table.lines[seen[name]]}; names must differ", row)
    return names


def note_near_names(table: Table, names: list[str]) -> None:
    """Of these different names, tell of two that may be meant as one."""
    text = "\n".join(names) + "\n"
    folded = unicodedata.normalize("NFKC", text).casefold().replace(".\n", "\n")
    if folded != text and len(set(keys := folded.split("\n")[:-1])) < len(names):
        first = dict[str, str]()
        key, name = next(
            (key, name) for key, name in zip(keys, names, strict=True) if first.setdefault(key, name) != name
        )
        log.warning(f"{table.path}: {first[key]!a:.60} and {name!a:.60} are not spelled alike; are they one name?")


def as_labels(names: list[str]) -> list[int] | list[str]:
    """Ints if all the names are whole numbers and stay distinct as such, else the names."""
    if all(map(WHOLE.fullmatch, names)):
        numbers = [int(name.partition(".")[0]) for name in names]
        if len(set(numbers)) == len(names):
            return numbers
    return names
