"""The rows of totals that a spreadsheet adds to a table."""

import re
from collections.abc import Sequence

import numpy as np

from hillwise.formats.decimals import Number, is_number
from hillwise.formats.table import Table

_WORDS = "(?:grand |sub-?)?totals?|sum|average|mean"
_LABEL = re.compile(rf"\W*({_WORDS})\W*", re.IGNORECASE)
_CELL = re.compile(rf'(?:^|[,;\t"]) ?({_WORDS}|capacity):?(?:[,;\t"]| +\d|$)', re.IGNORECASE)
_SEARCHED = 10_000  # rows


def is_total(label: str) -> bool:
    return bool(_LABEL.fullmatch(label))


def without_totals(rows: Table) -> Table:
    """Drop the last rows if their first word calls them totals."""
    stop = len(rows)
    while stop and is_total(next((cell for cell in rows.cells(stop - 1) if cell and not is_number(cell)), "")):
        stop -= 1
    if stop == len(rows):
        return rows
    rows.note(f"skipped the row{'s' * (len(rows) - stop > 1)} of totals", stop)
    return rows[:stop]


def note_totals(rows: Table, *columns: Sequence[Number] | np.ndarray) -> None:
    """Tell of a row that was read and may be a total: by its label or, in any language, by these numbers."""
    advice = "it was read like the others, so delete it if it is not one of them"
    for row, text in enumerate(rows.texts[:_SEARCHED]):
        if found := _CELL.search(text):
            return rows.note(f"this row is called {found[1]!r}; {advice}", row)
    if len(rows) > 3:
        numbers = np.array(columns, float)
        for row in (-1, 0):
            adds_up = np.allclose(2 * numbers[:, row], numbers.sum(axis=1), rtol=1e-9, atol=0)
            if adds_up and np.count_nonzero(numbers, axis=1).min() > 2:
                return rows.note(f"this row holds the sum of the rest; {advice}", row)
    return None
