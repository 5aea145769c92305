"""Knapsack instances."""

import re
from dataclasses import dataclass

from hillwise.core.errors import InputError, log
from hillwise.formats.columns import below_header, find_header, refuse_partial_header, with_comment_as_header
from hillwise.formats.decimals import Number, parse_capacity
from hillwise.formats.headings import ITEM_NAMES
from hillwise.formats.limits import check_count
from hillwise.formats.lookalikes import expecting
from hillwise.formats.names import read_names
from hillwise.formats.rows import read_table
from hillwise.formats.signatures import KNAPSACK
from hillwise.formats.table import Table
from hillwise.formats.text import FilePath
from hillwise.formats.totals import note_totals

_COLUMNS = {
    "value": ["value", "profit", "benefit", "utility", "values", "profits", "itemvalue", "v", "p"],
    "weight": ["weight", "weights", "itemweight", "mass", "size", "cost", "volume", "w"],
    "name": ITEM_NAMES,
}
_RATE = re.compile(r"/|\bper\b", re.IGNORECASE)


@dataclass(frozen=True)
class Items:
    """A knapsack instance in exact numbers."""

    values: list[Number]
    weights: list[Number]
    capacity: Number
    names: list[str] | None = None


def read_knapsack(path: FilePath, capacity: str | float | Number | None = None) -> Items:
    """Read `n capacity` and rows of `value weight`, kplib, Jooken, or a table. `capacity` overrides the file's."""
    given = None if capacity is None else parse_capacity(capacity)
    table = read_table(path, KNAPSACK)
    if (items := _headed(table, given)) is not None:
        return items
    refuse_partial_header(table, _COLUMNS, ["value", "weight"])
    table = table.below_title()
    with expecting(KNAPSACK, table, "put the header 'value weight' on top"):
        return _without_header(table, given)


def _headed(table: Table, given: Number | None) -> Items | None:
    if not (header := find_header(table, _COLUMNS, ["value", "weight"])):
        return None
    rows, columns = below_header(table, *header), header[1]
    if _RATE.search(heading := rows.header[columns["value"]]):
        raise table.error(f"the column {heading!r} may be a rate; call it 'value' if it is each item's own", header[0])
    if given is None:
        raise InputError("a table of items has no capacity; give it with --set capacity=NUMBER", table.path)
    names = read_names(rows, columns["name"]) if "name" in columns else None
    items = _items(rows, columns["value"], columns["weight"], given, names)
    note_totals(rows, items.values, items.weights)
    return items


def _without_header(table: Table, given: Number | None) -> Items:
    first = table.cells(0)
    if len(first) == 2 and (given is not None or len(table.cells(-1)) == 2) and table.separator in (",", ";"):
        if first[0] != str(len(table) - 1):
            if given is None:
                advice = "a table needs the header 'value, weight' and --set capacity=NUMBER"
                raise table.error(f"this line does not count the {len(table) - 1} items below it; {advice}", 0)
            if (items := _headed(with_comment_as_header(table), given)) is not None:
                return items
            log.warning(f"{table.path}: there is no header, so read each row as value, weight")
            table.require_width(2, "a value and a weight")
            return _items(table, 0, 1, given)
        if given not in (None, table.number(first[1], 0)):
            raise table.error("this could be an item or 'items, capacity'; put the header 'value, weight' on top", 0)
    if len(first) > 2 or not table.is_numeric(0):
        table.require([False], "'ITEMS CAPACITY', or a header with the columns value and weight")
    return _counted(table, given)


def _counted(table: Table, given: Number | None) -> Items:
    """The layouts that begin with the number of items. They differ in where the capacity stands."""
    n = table.count(table.cells(0)[0], 0, "items")
    numbered = False
    if len(table.cells(0)) == 2:
        at, rows = 0, table[1:]
    elif len(table) > 1 and len(table.cells(1)) == 1:
        at, rows = 1, table[2:]
    elif len(table) > 1 and len(table.cells(-1)) == 1:
        at, rows, numbered = -1, table[1:-1], True
    else:
        raise table.error("expected the capacity after the number of items or on the last line; is it cut short?", 0)
    # Pisinger's files end with their solution. With two items, that line would pass for a third.
    if len(rows) == n + 1 and n != 2 and len(rows.cells(-1)) == n and set(rows.cells(-1)) <= {"0", "1"}:
        rows = rows[:-1]
    rows.require_width(2 + numbered, "a number, a value and a weight" if numbered else "a value and a weight")
    table.check_promise(n, len(rows), "items")
    own = table.number(table.cells(at)[-1], at)
    if own < 0:
        raise table.error(f"the capacity cannot be negative, got {own}", at)
    return _items(rows, int(numbered), numbered + 1, own if given is None else given)


def _items(rows: Table, value: int, weight: int, capacity: Number, names: list[str] | None = None) -> Items:
    check_count(len(rows), "items", rows.path)
    weights = rows.numbers(weight)
    rows.require([weight >= 0 for weight in weights], f"a weight that is not negative{rows.in_column(weight)}")
    return Items(rows.numbers(value), weights, capacity, names)
