"""The one way to read rows of cells, as people and spreadsheets save them."""

import csv
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, compress, count
from typing import Self

import numpy as np

from hillwise.core.errors import InputError, log
from hillwise.formats.decimals import Number, decimal_marks, is_number, numeric_array, parse_number
from hillwise.formats.limits import MAX_MAGNITUDE, check_count
from hillwise.formats.separators import split_row
from hillwise.formats.spans import Spans, find_spans
from hillwise.formats.text import FilePath

TITLE_ROWS = 20
"""How far down a header is looked for."""
_LARGEST = int(MAX_MAGNITUDE)
_CLEAR_DECIMAL = re.compile(r"[.,](?!\d{3}\b)|\b0[.,]")
_WORDY = re.compile('["_a-df-zA-DF-Z]')


@dataclass(frozen=True)
class Table:
    """Rows of a file, without blank rows and comments. Methods count rows from 0; errors give the file's line."""

    path: FilePath
    texts: list[str]
    lines: np.ndarray
    separator: str | None
    """None stands for any run of spaces and tabs."""
    header: tuple[str, ...] = ()
    """The names of the columns, for errors."""
    comment: str = ""
    """The line above the file's first row, if it is a comment."""

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, rows: slice) -> Self:
        return replace(self, texts=self.texts[rows], lines=self.lines[rows])

    def where(self, keep: np.ndarray) -> Self:
        return replace(self, texts=list(compress(self.texts, keep.tobytes())), lines=self.lines[keep])

    def with_first_row(self, text: str, line: int | None = None) -> Self:
        """Restore a row that was taken for a comment. Its line is the one above, unless given."""
        lines = np.r_[line or self.lines[0] - 1, self.lines]
        return replace(self, texts=[text, *self.texts], lines=lines, comment="")

    def spaced(self) -> Self:
        """The same rows split at white space, for a format that has no other separator."""
        return replace(self, separator=None)

    def error(self, message: str, row: int) -> InputError:
        return InputError(message, self.path, int(self.lines[row]) if len(self) else None)

    def note(self, message: str, row: int) -> None:
        log.warning(f"{self.path}:{self.lines[row]}: {message}")

    def in_column(self, index: int | None) -> str:
        """The end of a message about a cell."""
        name = "" if index is None else "".join(self.header[index : index + 1])
        return f" in the column {name!r}" if name else ""

    def cells(self, row: int) -> list[str]:
        """The cells of a row, without quotes, padding or empty cells at the end."""
        try:
            return split_row(self.texts[row], self.separator)
        except csv.Error as error:
            raise self.error(f"cannot split this row into cells: {error}", row) from None

    @cached_property
    def rows(self) -> list[list[str]]:
        return [self.cells(row) for row in range(len(self))]

    def is_numeric(self, row: int) -> bool:
        return all(map(is_number, self.cells(row)))

    def first_with_number(self) -> int:
        """The first row that holds a number, or 0 if none comes soon."""
        return next((row for row in range(min(len(self), TITLE_ROWS)) if any(map(is_number, self.cells(row)))), 0)

    def number(self, cell: str, row: int, column: int | None = None) -> Number:
        """The exact value of a cell in the given row."""
        if len(cell) < 19 and cell.isascii() and cell.isdigit():
            return int(cell)
        marks = decimal_marks(cell)
        if not marks:
            got = repr(cell[:40]) if cell else "an empty cell"
            raise self.error(f"expected a number, got {got}{self.in_column(column)}", row)
        if len(marks) == 2 and ("." in cell or "," in cell):
            marks = self._settle_mark(cell, row)
        value = parse_number(cell, marks[0])
        if not -_LARGEST <= value <= _LARGEST:
            raise self.error(f"{cell}{self.in_column(column)} is too large; the limit is {MAX_MAGNITUDE:g}", row)
        return value

    def count(self, cell: str, row: int, kind: str, column: int | None = None) -> int:
        """The value of a cell that says how many there are of `kind`, a key of LIMITS."""
        value = self.number(cell, row) if is_number(cell) else None
        if not isinstance(value, int):
            raise self.error(f"expected the number of {kind}, got {cell[:40]!r}{self.in_column(column)}", row)
        return check_count(value, kind, self.path, int(self.lines[row]))

    def column(self, index: int) -> list[str]:
        if self._spans and index < self._spans.width:
            return self._spans.column(index).split("\n")
        return [cells[index] if index < len(cells) else "" for cells in self.rows]

    def distinct(self, columns: list[int]) -> tuple[list[str], np.ndarray]:
        """The different cells of these columns in reading order, and the position of each cell among them."""
        if self._spans and max(columns) < self._spans.width and (found := self._spans.distinct(columns)):
            return found
        cells = chain.from_iterable(zip(*map(self.column, columns), strict=True))
        index: dict[str, int] = defaultdict(count().__next__)
        positions = np.fromiter(map(index.__getitem__, cells), np.int64)
        return list(index), positions

    def numbers(self, index: int) -> list[Number]:
        """A column as exact numbers."""
        return [self.number(cell, row, index) for row, cell in enumerate(self.column(index))]

    def array(self, index: int) -> np.ndarray:
        """A column as int64 if it is whole, else as float64."""
        if self.grid is not None and index < self.grid.shape[1]:
            return self._to_array(self.grid[:, index])
        if self._spans and index < self._spans.width:
            cells = self._spans.column(index)
            grid = None if self._may_group(cells) else self._load([cells.replace("\n", self.separator or " ")])
            if grid is not None and grid.size == len(self):
                return self._to_array(grid[0])
        return self._to_array(self.numbers(index))

    def stream(self) -> np.ndarray:
        """Every cell in reading order, whatever the lengths of the rows, as int64 or float64."""
        grid = self._load([(self.separator or " ").join(self.texts)]) if len(self) else None
        if grid is not None:
            return self._to_array(grid[0])
        return self._to_array([self.number(cell, row) for row, cells in enumerate(self.rows) for cell in cells])

    @cached_property
    def grid(self) -> np.ndarray | None:
        """All cells as int64 or float64, at the speed of C, or None unless they are a rectangle of plain numbers."""
        return self._load(self.texts) if len(self) and not _WORDY.search(self.texts[0][:100]) else None

    def widths(self) -> np.ndarray:
        """The number of cells in each row."""
        if self.grid is not None:
            return np.full(len(self), self.grid.shape[1])
        if self._spans:
            return np.full(len(self), self._spans.width)
        plain = self.separator is None and '"' not in "".join(self.texts)
        return np.fromiter(map(len, map(str.split, self.texts) if plain else self.rows), np.int64, len(self))

    def require(self, good: np.ndarray | Sequence[bool], expected: str) -> None:
        """Refuse the first row that is not `good`."""
        if not np.all(good):
            row = int(np.argmin(good))
            raise self.error(f"expected {expected}, got {self.texts[row].strip()[:60]!r}", row)

    def require_width(self, width: int, expected: str) -> None:
        self.require(self.widths() == width, expected)

    def check_promise(self, promised: int, found: int, kind: str, row: int = 0) -> None:
        """Refuse a count that disagrees with the header in the given row."""
        if found != promised:
            hint = "; is the file cut short?" if found < promised else ""
            raise self.error(f"the header promises {promised} {kind}, but the file has {found}{hint}", row)

    def below_title(self) -> Self:
        """The rows from the first one that holds only numbers, or all rows if none comes soon."""
        for row in range(min(len(self), TITLE_ROWS)):
            if self.is_numeric(row):
                return self.skip(row)
            if is_number(next(filter(None, self.cells(row)), "")) and not self.heads_index(row):
                break
        return self

    def heads_index(self, row: int) -> bool:
        """Whether this is a header as pandas and R write it, with no name for the column that numbers the rows."""
        first, *names = self.cells(row)
        if not self.separator or row + 1 >= len(self) or first.casefold() not in ("", "unnamed: 0", "index"):
            return False
        below = self.cells(row + 1)
        named = not any(map(is_number, names)) or names == [str(at) for at in range(len(names))]
        return named and len(below) == len(names) + 1 > 1 and below[0].isdigit()

    def skip(self, count: int) -> Self:
        """Drop the first rows as a title, with the index that they may head, and say so."""
        rows = self[count:]
        if not (count and self.heads_index(count - 1)):
            self.note_title(count)
            return rows
        self.note_title(count - 1)
        self.note("skipped this header, and the first column as an index", count - 1)
        rows.require(rows.widths() > 1, "cells after the index")
        return replace(rows, texts=[text.partition(str(rows.separator))[2] for text in rows.texts])

    def note_title(self, count: int) -> None:
        if titles := [text.strip()[:60] for text in self.texts[:count] if not text.lower().startswith("sep=")]:
            log.warning(f"{self.path}: skipped the title above line {self.lines[count]}: {titles[0]!r}")

    def _may_group(self, cells: str) -> bool:
        """Whether only the other columns can tell if the marks in these cells are decimal."""
        if ("." not in cells and "," not in cells) or _CLEAR_DECIMAL.search(cells):
            return False
        other = "," if "." in cells else "."
        return any(('"' if other == self.separator else other) in text for text in self.texts)

    def _load(self, texts: list[str]) -> np.ndarray | None:
        joined = "\n".join(texts)
        if not joined or joined.isspace() or (self.separator == ";" and "." in joined):  # a point may group thousands
            return None
        if self.separator == ";" and "," in joined:
            texts = (joined := joined.replace(",", ".")).split("\n")
        # Integers are parsed three times as fast, but NumPy before 2.3 would round the other numbers to them.
        kind = np.float64 if any(mark in joined for mark in ".eEnN") else np.int64
        try:
            grid = np.loadtxt(texts, kind, delimiter=self.separator, comments=None, ndmin=2)
        except ValueError:
            return None
        return grid if len(grid) == len(texts) and -(2**53) < grid.min() <= grid.max() < 2**53 else None

    @cached_property
    def _spans(self) -> Spans | None:
        return find_spans(self.texts, self.separator) if len(self) >= 100 else None

    def _to_array(self, numbers: np.ndarray | list[Number]) -> np.ndarray:
        try:
            return numeric_array(numbers, "the numbers")
        except InputError as error:
            raise InputError(str(error), self.path) from None

    @cached_property
    def _marks_in_use(self) -> set[str]:
        return {decimal_marks(cell) for cells in self.rows for cell in cells if not cell.isdigit()} & {".", ","}

    def _settle_mark(self, cell: str, row: int) -> str:
        """Whether 1,234 or 1.234 is a fraction or a thousand, going by the other cells and then the separator."""
        if len(self._marks_in_use) == 1:
            return next(iter(self._marks_in_use))
        usual = "," if self.separator == ";" else "."
        if usual in cell:
            return usual
        whole, fraction = re.sub("[.,]", "", cell), cell.replace(",", ".") + "0"
        raise self.error(f"{cell} could be thousands or a decimal; write {whole} or {fraction}", row)
