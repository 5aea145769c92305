"""Bin packing instances."""

from collections import Counter
from dataclasses import dataclass

from hillwise.core.errors import InputError, log
from hillwise.formats.columns import below_header, find_header, refuse_partial_header
from hillwise.formats.decimals import Number, is_number, parse_capacity
from hillwise.formats.headings import ITEM_NAMES
from hillwise.formats.limits import check_count
from hillwise.formats.lookalikes import expecting
from hillwise.formats.names import as_labels
from hillwise.formats.rows import read_table
from hillwise.formats.signatures import PACKING
from hillwise.formats.table import Table
from hillwise.formats.text import FilePath, extension
from hillwise.formats.totals import note_totals

_COLUMNS = {
    "size": ["size", "sizes", "itemsize", "weight", "weights", "itemweight", "length", "volume", "width"],
    "quantity": ["quantity", "qty", "count", "demand", "copies"],
    "name": ITEM_NAMES,
}
_NO_CAPACITY = "a table of sizes has no capacity; give it with --set capacity=NUMBER"


@dataclass(frozen=True)
class Sizes:
    """A bin packing instance in exact numbers."""

    sizes: list[Number]
    capacity: Number
    names: list[int] | list[str] | None = None


def read_binpack(path: FilePath, capacity: str | float | Number | None = None) -> dict[str, Sizes]:
    """Read OR-Library, `n`, capacity and sizes, or a table. `capacity` overrides the file's.

    Instances are given by name, or by "" if there is only one.
    """
    given = None if capacity is None else parse_capacity(capacity)
    table = read_table(path, PACKING)
    if header := find_header(table, _COLUMNS, ["size"]):
        sizes, names = _headed(table, *header)
        if given is None:
            raise InputError(_NO_CAPACITY, path)
        return {"": Sizes(sizes, given, names)}
    refuse_partial_header(table, _COLUMNS, ["size"])
    if table.separator == "," and "," not in table.texts[0] and all(is_number(row.strip()) for row in table.texts[-3:]):
        table = table.spaced()  # One size on each line, with decimal commas.
    starts = [row for row in range(min(len(table) - 1, 3)) if _names_an_instance(table, row)]
    if starts:
        return _or_library(table, starts[0], given)
    table = table.below_title()
    with expecting(PACKING, table, "put the header 'size' on top"):
        return {"": _counted(table, given)}


def _headed(table: Table, row: int, columns: dict[str, int]) -> tuple[list[Number], list[int] | list[str] | None]:
    if table.separator == "," and "," not in table.texts[row]:
        table = table.spaced()  # In a single column, a comma can only be part of a number.
    rows = below_header(table, row, columns)
    sizes, copies = _checked(rows, rows.numbers(columns["size"]), columns["size"]), [1] * len(rows)
    note_totals(rows, sizes)
    if (at := columns.get("quantity")) is not None:
        copies = [rows.count(cell, row, "items", at) for row, cell in enumerate(rows.column(at))]
        check_count(sum(copies), "items", table.path)
    names = _item_names(rows, columns["name"], copies) if "name" in columns else None
    return [size for size, count in zip(sizes, copies, strict=True) for _ in range(count)], names


def _item_names(rows: Table, column: int, copies: list[int]) -> list[int] | list[str]:
    """Items that share a name are numbered, as in "shelf #2", because a solution is given by the names."""
    given = rows.column(column)
    rows.require([bool(name) for name in given], f"a name{rows.in_column(column)}")
    items = [(name, row) for row, name in enumerate(given) for _ in range(copies[row])]
    totals, seen, names = Counter(name for name, _ in items), Counter[str](), []
    for name, row in items:
        seen[name] += 1
        names.append(f"{name} #{seen[name]}" if totals[name] > 1 else name)
        if totals[name] > 1 and totals[names[-1]] == 1:
            raise rows.error(f"a copy of {name!r} would be called {names[-1]!r}, as another item is; rename one", row)
    return as_labels(names)


def _names_an_instance(table: Table, row: int) -> bool:
    """Whether a row is a name above OR-Library's `capacity items best`."""
    if table.is_numeric(row) or row + 2 >= len(table):
        return False
    return len(table.cells(row + 1)) == 3 and table.is_numeric(row + 1) and len(table.cells(row + 2)) == 1


def _or_library(table: Table, start: int, given: Number | None) -> dict[str, Sizes]:
    starts = [row for row in range(start, len(table)) if _names_an_instance(table, row)]
    instances = {}
    for row, stop in zip(starts, [*starts[1:], len(table)], strict=True):
        name = " ".join(table.cells(row))
        if name in instances:
            raise table.error(f"there is already an instance called {name!r}", row)
        capacity, n, _ = table.cells(row + 1)
        rows = table[row + 2 : stop]
        rows.require_width(1, "one size")
        sizes = _checked(rows, rows.numbers(0))
        table.check_promise(table.count(n, row + 1, "items"), len(sizes), "items", row + 1)
        own = _checked(table[row + 1 : row + 2], [table.number(capacity, row + 1)])[0]
        instances[name] = Sizes(sizes, own if given is None else given)
    if start and table.is_numeric(start - 1):
        table.check_promise(
            table.count(table.cells(start - 1)[0], start - 1, "items"), len(starts), "instances", start - 1
        )
    return instances if len(instances) > 1 else {"": instances.popitem()[1]}


def _counted(table: Table, given: Number | None) -> Sizes:
    """`n`, the capacity and the sizes, however they are spread over lines; or bare sizes with a capacity given."""
    numbers = []
    for row, cells in enumerate(table.rows):
        numbers += [table.number(cell, row) for cell in cells]
        if min(numbers[-len(cells) :]) < 0:
            raise table.error("a size or capacity cannot be negative", row)
    counted = numbers[0] == len(numbers) - 2
    as_table = extension(table.path) in (".csv", ".tsv") and (len(table) == 1 or table.widths().max() == 1)
    if as_table and not counted:
        if given is None:
            raise InputError(_NO_CAPACITY, table.path)
        log.warning(f"{table.path}: there is no header, so read every number as a size")
        return Sizes(numbers, given)
    if as_table and given not in (None, numbers[1]):
        raise table.error("this could be a size or the number of items; put the header 'size' above sizes", 0)
    if not counted:
        found = f"'{table.cells(0)[0]}' and then {max(len(numbers) - 2, 0)} sizes"
        hint = "for sizes alone, put the header 'size' on top"
        raise table.error(f"expected the number of items, the capacity and that many sizes, got {found}; {hint}", 0)
    check_count(len(numbers) - 2, "items", table.path)
    return Sizes(numbers[2:], numbers[1] if given is None else given)


def _checked(rows: Table, sizes: list[Number], column: int | None = None) -> list[Number]:
    rows.require([size >= 0 for size in sizes], f"a number that is not negative{rows.in_column(column)}")
    check_count(len(sizes), "items", rows.path)
    return sizes
