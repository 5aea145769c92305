"""The header of a table, and the rows under it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from hillwise.core.errors import InputError, log
from hillwise.formats.decimals import is_number
from hillwise.formats.headings import Spellings, is_qualified, match_columns
from hillwise.formats.separators import count_separators
from hillwise.formats.table import TITLE_ROWS, Table
from hillwise.formats.totals import without_totals


def headings(table: Table, row: int) -> list[str]:
    """The cells of a header, one for each column below it."""
    cells = table.cells(row)
    if table.separator is None and row + 1 < len(table) and len(cells) > (width := len(table.cells(row + 1))):
        text = table.texts[row].strip()
        for gap in (r"\s+(?![\s(\[])", r"\s{2,}|\t", r"\n"):  # a heading of several words, as in "Weight (kg)"
            if len(joined := re.split(gap, text)) == width == len(table.cells(-1)):
                return joined
    return [""] * _has_row_names(table, row) + cells


def _has_row_names(table: Table, row: int) -> bool:
    """R's `write.table` quotes them, and leaves their heading out."""
    quoted = [text.startswith('"') for text in table.texts[row : row + 2]] == [True, True]
    return quoted and len(table.cells(row + 1)) == len(table.cells(row)) + 1


def find_header(table: Table, spellings: Spellings, required: Iterable[str]) -> tuple[int, dict[str, int]] | None:
    """The first row that names every required column, and the position of each column that it names."""
    for row in range(min(len(table), TITLE_ROWS)):
        columns = match_columns(cells := headings(table, row), spellings)
        if not all(column in columns for column in required):
            continue
        below = table.cells(min(row + 1, len(table) - 1))
        if table.separator is None and len(cells) > max(len(below), 2 * len(columns)):
            continue  # a title, such as "Flights from Paris to Rome"
        if "name" in spellings and not cells[0] and below[0] and not is_number(below[0]):
            columns.setdefault("name", 0)
        return row, columns
    return None


def with_comment_as_header(table: Table) -> Table:
    """NumPy writes a header as a comment. The table stays as it is unless the comment has a word for each column."""
    words = table.comment.lstrip("#% \t").rstrip()
    if table.separator and table.separator not in words:
        words = table.separator.join(words.split())
    if not words or '"' in words:
        return table
    headed = table.with_first_row(words)
    return headed if len(headings(headed, 0)) == len(table.cells(0)) else table


def refuse_partial_header(table: Table, spellings: Spellings, required: Sequence[str]) -> None:
    """For a table in which `find_header` found none: name the columns that a row lacks, if it is clearly a header."""
    if not (data := table.first_with_number()):
        return
    cells, width = headings(table, data - 1), len(table.cells(data))
    if width > 1 and (len(cells) >= width if table.separator else len(cells) == width):
        named = match_columns(cells, spellings).keys() & set(required)
        if named or (table.separator and not table.is_numeric(data)):
            raise missing_columns(table, data - 1, spellings, required)


def missing_columns(table: Table, row: int, spellings: Spellings, required: Sequence[str]) -> InputError:
    found = match_columns(cells := headings(table, row), spellings)
    others = {name: ", ".join(spellings[name][1:4]) for name in required if name not in found}
    missing = " and one ".join(repr(name) + f" (or {other})" * bool(other) for name, other in others.items())
    return table.error(f"this header needs one column {missing}; it has {', '.join(map(repr, cells[:12]))}", row)


def below_header(table: Table, row: int, columns: Mapping[str, int]) -> Table:
    """The rows under a header, without a spreadsheet's totals. Says what is skipped and which columns are not used."""
    table.note_title(row)
    header = headings(table, row)
    body = without_totals(replace(table[row + 1 :], header=tuple(header)))
    if not len(body):
        raise table.error("there are no rows under this header", row)
    for again in (table.texts[row], "\ufeff" + table.texts[row]):
        if again in body.texts:
            raise body.error("the header stands here again; delete it if this is one table", body.texts.index(again))
    _check_widths(body)
    if _has_row_names(table, row):
        table.note("this header is one cell short, so took the first column for the names of the rows", row)
    for column, at in columns.items():
        if is_qualified(header[at], column):
            table.note(f"took the column {header[at]!r} for {column}", row)
    if unused := [repr(name) for at, name in enumerate(header) if name and at not in columns.values()]:
        log.warning(f"{table.path}: ignored the column{'s' * (len(unused) > 1)} {', '.join(unused)}")
    return body


def _check_widths(body: Table) -> None:
    """Refuse rows whose cells may not stand under their headings."""
    width, widths = len(body.header), body.widths()
    at_most = f"at most the {width} cell{'s' * (width > 1)} that the header names"
    at_most += " (put quotes round any that holds a comma)" * (body.separator == ",")
    body.require(widths <= width, at_most)
    if body.separator is None:
        body.require(widths == width, f"{width} cells, one for each word of the header")
    elif body.separator == "," and widths.min() < width:
        # An unquoted 18,50 pushes the rest of its row into a last column that is empty.
        commas = np.array([count_separators(text, ",") for text in body.texts])
        body.require(commas <= max(commas.min(), width - 1), at_most)
