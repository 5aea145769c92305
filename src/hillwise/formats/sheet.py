"""A table with named columns, for the `read` hook of a user's own problem."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from hillwise.core.errors import InputError, unknown_name
from hillwise.formats.columns import below_header, find_header, headings, missing_columns
from hillwise.formats.headings import bare, match_columns
from hillwise.formats.names import note_near_names, read_names
from hillwise.formats.rows import read_table
from hillwise.formats.table import TITLE_ROWS, Table
from hillwise.formats.text import FilePath
from hillwise.formats.totals import note_totals

T = TypeVar("T")


@dataclass(frozen=True)
class Sheet:
    """The rows under a header. Methods count them from 0, and errors give the file and its line."""

    table: Table
    columns: dict[str, int]

    def __len__(self) -> int:
        return len(self.table)

    def error(self, message: str, row: int) -> InputError:
        return self.table.error(message, row)

    def _place(self, column: str) -> int:
        if column not in self.columns:
            raise unknown_name("column, among those given to read_sheet:", column, self.columns)
        return self.columns[column]

    def texts(self, column: str) -> list[str]:
        texts = self.table.column(self._place(column))
        note_near_names(self.table, list(dict.fromkeys(texts)))
        return texts

    def names(self, column: str) -> list[str]:
        """Texts that are neither empty nor repeated."""
        return read_names(self.table, self._place(column))

    def numbers(self, column: str, low: float = -np.inf, high: float = np.inf, *, whole: bool = False) -> np.ndarray:
        """As int64 if all are whole, else as float64. Decimal commas and grouped thousands are understood."""
        values = self.table.array(self._place(column))
        for row in np.flatnonzero((values < low) | (values > high) | (whole & (values % 1 != 0))):
            span = f" from {low:g}" * (low > -np.inf) + f" up to {high:g}" * (high < np.inf)
            raise self._refusal(column, int(row), f"a {'whole ' * whole}number{span}")
        note_totals(self.table, values)
        return values

    def parse(self, column: str, function: Callable[[str], T], expected: str) -> list[T]:
        """`function` of each cell. Where it raises ValueError, the error says what was `expected`."""
        values = []
        for row, text in enumerate(self.table.column(self._place(column))):
            try:
                values.append(function(text))
            except ValueError:
                raise self._refusal(column, row, expected) from None
        return values

    def _refusal(self, column: str, row: int, expected: str) -> InputError:
        cell = self.table.column(self._place(column))[row]
        return self.error(f"{column} must be {expected}, got {repr(cell[:40]) if cell else 'an empty cell'}", row)


def read_sheet(path: FilePath, *columns: str) -> Sheet:
    """Read a CSV file, as people and spreadsheets save it, whose header names these columns in any order and case.

    staff = hw.read_sheet("staff.csv", "id", "wage")
    ids, wages = staff.names("id"), staff.numbers("wage", low=0)
    """
    if not all(isinstance(column, str) for column in columns):
        raise InputError(f"give each column's name as an argument of its own, got {columns!r:.100}")
    spellings = {column: [bare(column)] for column in columns}
    guess = read_table(path)
    # Cells may hold lists such as 3;4, so the separator is the one that gives the header.
    tables = [replace(guess, separator=mark) for mark in dict.fromkeys([guess.separator or ",", ",", ";", "\t"])]
    for table in [*tables, guess]:
        if header := find_header(table, spellings, columns):
            row, places = header
            return Sheet(below_header(table, row, places), places)
    rows = [(table, row) for table in tables for row in range(min(len(guess), TITLE_ROWS))]
    table, row = max(rows, key=lambda place: len(match_columns(headings(*place), spellings)))
    raise missing_columns(table, row, spellings, columns)
