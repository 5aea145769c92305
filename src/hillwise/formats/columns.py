"""Columns of a table by their names in its header."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from hillwise.core.errors import log
from hillwise.formats.decimals import is_number
from hillwise.formats.table import TITLE_ROWS, Table

UNIT = re.compile(r"[(\[].*|[\W_]+(in )?(?!id|n[or])[^\W_]{1,3}\W*$")  # in brackets, or a last word such as kg or EUR


def bare(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def find_header(
    table: Table, names: Mapping[str, Sequence[str]], required: Iterable[str], first_words: bool = True
) -> tuple[int, dict[str, int]] | None:
    """The first row that names every required column, and the position of each column that it names.

    `names` gives the spellings of each column, best first. Letter case, punctuation and a unit do not matter.
    With `first_words`, a column that is not found so may be one whose name only begins with it.
    """
    for row in range(min(len(table), TITLE_ROWS)):
        cells = [cell.casefold() for cell in table.cells(row)]
        forms = [list(map(bare, cells)), [bare(UNIT.sub("", cell)) for cell in cells]]
        forms += [[next(iter(re.findall(r"[^\W_]+", cell)), "") for cell in cells]] * first_words
        columns: dict[str, int] = {}
        for keys in forms:  # whole names go first, so that "weight" wins over "weight limit"
            for column, spellings in names.items():
                free = [at for at in range(len(keys)) if at not in columns.values()]
                matches = next(filter(None, ([at for at in free if keys[at] == name] for name in spellings)), [])
                if column not in columns and len(matches) == 1:
                    columns[column] = matches[0]
        if all(column in columns for column in required):
            return row, columns
    return None


def refuse_partial_header(table: Table, names: Mapping[str, Sequence[str]], required: Sequence[str]) -> None:
    """For a table in which `find_header` found none: name the columns that a row lacks, if it is clearly a header."""
    data = next((row for row in range(min(len(table), TITLE_ROWS)) if any(map(is_number, table.cells(row)))), 0)
    if not data or not len(cells := table.cells(data - 1)) == len(table.cells(data)) > 1:
        return
    _, found = find_header(table[data - 1 : data], names, ()) or (0, {})
    if found.keys() & set(required) or (table.separator and not table.is_numeric(data)):
        missing = [f"{name!r} (or {', '.join(names[name][1:4])})" for name in required if name not in found]
        has = ", ".join(map(repr, cells[:8]))
        raise table.error(f"this header needs one column {' and one '.join(missing)}; it has {has}", data - 1)


def below_header(table: Table, row: int, columns: Mapping[str, int]) -> Table:
    """The rows under a header. Says which columns are not used, and drops a spreadsheet's row of totals."""
    header = table.cells(row)
    body = replace(table[row + 1 :], header=tuple(header))
    if len(body) and re.match(r"\W*(grand total|totals?|sum)\W*$", next(filter(None, body.cells(-1)), ""), re.I):
        log.warning(f"{table.path}:{body.lines[-1]}: skipped the row of totals")
        body = body[:-1]
    if not len(body):
        raise table.error("there are no rows under this header", row)
    body.require(body.widths() <= len(header), f"at most the {len(header)} cells that the header names")
    if unused := [repr(name) for at, name in enumerate(header) if name and at not in columns.values()]:
        log.warning(f"{table.path}: ignored the column{'s' * (len(unused) > 1)} {', '.join(unused)}")
    return body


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
    if all(re.fullmatch(r"-?[0-9]{1,40}(\.0+)?", name) for name in names):
        numbers = [int(name.partition(".")[0]) for name in names]
        if len(set(numbers)) == len(names):
            return numbers
    return names
