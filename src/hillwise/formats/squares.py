"""A square matrix in a table, with labels above it, to its left, both or neither."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from hillwise.formats.decimals import Number, is_number
from hillwise.formats.names import as_labels, read_names
from hillwise.formats.table import TITLE_ROWS, Table
from hillwise.formats.totals import is_total


@dataclass(frozen=True)
class Square:
    table: Table
    body: Table
    """The last rows of the table."""
    above: list[str]
    """The cells of the row above them."""
    headed: bool
    """Whether those are labels."""
    labelled: bool
    """Whether each row starts with a label."""

    def __len__(self) -> int:
        return len(self.body)

    def cell(self, row: int, column: int) -> str | Number:
        text = "".join(self.body.cells(row)[self.labelled + column :][:1])
        return self.body.number(text, row) if is_number(text) else text

    def filler(self) -> str | Number | None:
        """What stands all along the diagonal, if one thing does."""
        first = self.cell(0, 0)
        return first if all(self.cell(row, row) == first for row in range(len(self))) else None

    def read(self, *, sparse: bool) -> tuple[list[int] | list[str], np.ndarray]:
        """The labels and the matrix. If `sparse`, a blank or a dash is 0; if not, the diagonal is 0."""
        table, n, top = self.table, len(self), len(self.table) - len(self)
        if self.labelled and not self.headed and len(self.above) >= n > 3:
            raise table.error("the names in this header are not those at the start of the rows", top - 1)
        numbers = [str(row + 1) for row in range(n)]
        names = read_names(self.body, 0) if self.labelled else self.above if self.headed else numbers
        if len(set(names)) < n:
            raise table.error("the names in this header must differ", top - 1)
        if is_total(names[-1]) or names[-1] == "All":  # as pandas calls the margins
            raise table.error(f"the row and the column {names[-1]!r} seem to be totals; delete or rename them", -1)
        table.note_title(top - self.headed)
        position = {name: at for at, name in enumerate(self.above[-n:] if self.headed else names)}
        columns = [position[name] for name in names]
        separator = ";" if table.separator == ";" else "\t"
        texts = [self._row(row, own, separator, sparse) for row, own in enumerate(columns)]
        matrix = replace(self.body, texts=texts, separator=separator).stream().reshape(n, n)
        return as_labels(names), matrix[:, columns].copy()

    def _row(self, row: int, own: int, separator: str, sparse: bool) -> str:
        """`own` is the column of the diagonal."""
        body, n = self.body, len(self)
        cells = body.cells(row)[self.labelled :]
        if sparse and body.separator and body.texts[row].count(body.separator) >= n + self.labelled - 1:
            cells += [""] * (n - len(cells))
        if len(cells) != n and not len(cells) == own == n - 1:
            raise body.error(f"expected {n} numbers, one for each row of the matrix, got {len(cells)}", row)
        if not sparse or len(cells) < n:
            cells[own : own + 1] = ["0"]
        if sparse and ("" in cells or "-" in cells):
            cells = ["0" if cell in ("", "-") else cell for cell in cells]
        text = separator.join(cells)
        if not all(cells) or '"' in text or text.count(separator) != n - 1:
            raise body.error("expected a number in every cell off the diagonal", row)
        return text


def squares(table: Table) -> Iterator[Square]:
    """The ways in which the table has the shape of a matrix. Points or edges may have it by chance."""
    first = table.cells(0)
    widest = max(len(table.cells(-1)), len(table.cells(max(-2, -len(table)))), 0 if first[0] else len(first))
    for labelled in (True, False):
        n = widest - labelled
        top = len(table) - n
        if n < 1 or not 0 <= top <= TITLE_ROWS:
            continue
        body = table[top:]
        above = table.cells(top - 1) if top else []
        if labelled:
            # In a symmetric matrix without labels the first row also equals the first column, but has a number first.
            left = [body.cells(row)[0] for row in range(n)]
            spelling = {name.casefold(): name for name in left}
            if len(spelling) == n:
                above = [spelling.get(name.casefold(), name) for name in above]
            headed = len(above) in (n, n + 1) and sorted(above[-n:]) == sorted(left)
            headed = headed and (len(set(left)) == n or not all(map(is_number, left)))
            headed = headed and (len(above) == n or not is_number(above[0]))
            if not headed and any(map(is_number, left)):
                continue
        else:
            headed = len(above) == n and (counts_up(above) or not any(map(is_number, above)))
        if not any(table.is_numeric(row) or is_number(table.cells(row)[-1]) for row in range(top - headed)):
            yield Square(table, body, above, headed, labelled)


def refuse_unmatched_labels(table: Table) -> None:
    """For a table that is no square: if it is labelled as a matrix is, name a row or a column that lacks its twin.

    A column too many cannot be passed over, since a file that is cut short looks the same.
    """
    tops = [row for row in range(min(len(table), TITLE_ROWS)) if not is_number(table.cells(row)[0])]
    if not tops or len(table) > 2 * len(table.cells(-1)) + 2 * TITLE_ROWS:
        return
    left = [cell.casefold() for cell in table.column(0)]
    for top in tops:
        cells = table.cells(top)
        above, below = [cell.casefold() for cell in cells], left[top + 1 :]
        both = set(above) & set(below)
        if len(set(below)) < len(below) or len(both) < max(2, len(above) // 2, len(below) // 2 + 1):
            continue
        matrix = "a matrix has the same names above its columns and before its rows"
        for name in (name for name in cells[1:] if name.casefold() not in both):
            raise table.error(f"the column {name!r} has no row; {matrix}", top)
        for row in (row for row, name in enumerate(below, top + 1) if name not in both):
            raise table.error(f"the row {table.cells(row)[0]!r} has no column; {matrix}", row)
        table[top + 1 :].require_width(len(both) + 1, f"a name and {len(both)} numbers, one for each row of the matrix")


def without_count(table: Table) -> Table:
    """Drop a first line that holds only the number of the others."""
    return table[1:] if len(table) > 1 and table.cells(0) == [str(len(table) - 1)] else table


def counts_up(cells: list[str]) -> bool:
    return any(cells == [str(start + step) for step in range(len(cells))] for start in (0, 1))
