"""Channels: a row of top pins and a row of bottom pins, or a pair of pins on each line."""

import re
from dataclasses import replace

import numpy as np

from hillwise.core.errors import log
from hillwise.formats.columns import below_header, find_header, refuse_partial_header
from hillwise.formats.headings import compounds
from hillwise.formats.limits import check_count
from hillwise.formats.lookalikes import expecting
from hillwise.formats.rows import read_table
from hillwise.formats.signatures import CHANNEL
from hillwise.formats.table import Table
from hillwise.formats.text import FilePath

_TOP, _BOTTOM = "top upper", "bottom lower bot"
_SIDES = {side: compounds(words, "pin pins net nets row") for side, words in (("top", _TOP), ("bottom", _BOTTOM))}
_ROW_NAME = re.compile(rf'[\s"]*({"|".join(_TOP.split() + _BOTTOM.split())})\b[a-z" ]*[:=,;\s]+(?=[\d"])', re.I)


def read_channel(path: FilePath) -> tuple[np.ndarray, np.ndarray]:
    """The net of the top pin and of the bottom pin in each column, with 0 for none."""
    table = read_table(path, CHANNEL)
    if header := find_header(table, _SIDES | {"column": compounds("column col", "no number")}, _SIDES):
        top, bottom = _named_columns(table, *header)
    elif len(table) > 1 and all(_ROW_NAME.match(text) for text in table.texts[-2:]):
        top, bottom = _named_rows(table.skip(len(table) - 2))
    else:
        refuse_partial_header(table, _SIDES, list(_SIDES))
        table = table.below_title()
        with expecting(CHANNEL, table, "put the header 'top bottom' on top"):
            top, bottom = _rows(table) if len(table) == 2 else _pairs(table)
        if len(table) == len(top) == 2 and top[1] != bottom[0]:
            log.warning(f"{path}: read as a top and a bottom row; if each line is a column, put 'top bottom' on top")
    check_count(len(top), "columns", path)
    return top, bottom


def _nets(table: Table, cells: list[str], rows: list[int] | range, column: int | None = None) -> np.ndarray:
    nets = [table.number(cell, row, column) for cell, row in zip(cells, rows, strict=True)]
    for net, row in zip(nets, rows, strict=True):
        if not isinstance(net, int) or not 0 <= net < 10**12:
            got = f"{net}{table.in_column(column)}"
            raise table.error(f"a pin is the number of its net, or 0 for none, but here is {got}", row)
    return np.array(nets, np.int64)


def _column(table: Table, index: int) -> np.ndarray:
    check_count(len(table) - 1, "columns", table.path)
    return _nets(table, table.column(index), range(len(table)), index)


def _rows(table: Table) -> tuple[np.ndarray, np.ndarray]:
    check_count(max(map(len, table.rows)), "columns", table.path)
    top, bottom = (_nets(table, cells, [row] * len(cells)) for row, cells in enumerate(table.rows))
    if len(top) != len(bottom):
        raise table.error(f"this row has {len(bottom)} pins, and the one above {len(top)}; write 0 for no pin", 1)
    return top, bottom


def _named_rows(table: Table) -> tuple[np.ndarray, np.ndarray]:
    on_top = [found[1].lower() in _SIDES["top"] for found in map(_ROW_NAME.match, table.texts) if found]
    table.require([True, on_top[0] != on_top[1]], "one top row and one bottom row")
    first, second = _rows(replace(table, texts=[_ROW_NAME.sub("", text, count=1) for text in table.texts]))
    return (first, second) if on_top[0] else (second, first)


def _named_columns(table: Table, row: int, columns: dict[str, int]) -> tuple[np.ndarray, np.ndarray]:
    body = below_header(table, row, columns)
    if "column" in columns:
        numbers = body.array(columns["column"])
        body.require(numbers == numbers[0] + np.arange(len(body)), "every column in order, with 0 for no pin")
    return _column(body, columns["top"]), _column(body, columns["bottom"])


def _pairs(table: Table) -> tuple[np.ndarray, np.ndarray]:
    table.require_width(2, "two rows of pins in all, or a top and a bottom pin on each line")
    top, bottom = _column(table, 0), _column(table, 1)
    # A first line `columns nets` looks like a pair of pins, so it has to be told by what it says of the rest.
    nets = np.setdiff1d([top[1:], bottom[1:]], 0)
    counts_columns, counts_nets = top[0] == len(top) - 1, bottom[0] in (len(nets), nets.max(initial=0))
    lone = top[0] > nets.max(initial=0)
    if not len(nets) or sum(map(bool, (counts_columns, counts_nets, lone))) < 2:
        return top, bottom
    table.check_promise(int(top[0]), len(top) - 1, "columns")
    if not (lone and counts_nets):
        advice = "if it holds pins, put a line `top bottom` above it"
        table.note(f"took this line for the numbers of columns and nets; {advice}", 0)
    return top[1:], bottom[1:]
