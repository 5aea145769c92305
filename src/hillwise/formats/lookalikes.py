"""Files of bare numbers, whose problem shows only in how the first line counts the rest."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from hillwise.core.errors import InputError
from hillwise.formats.signatures import CHANNEL, GRAPH, KNAPSACK, PACKING
from hillwise.formats.table import Table

SAMPLE = 1000  # rows


class Likeness(NamedTuple):
    problem: str
    layout: str
    strong: bool = False
    """Whether a file of another problem would hardly look so by chance."""


@contextmanager
def expecting(wanted: str, table: Table, header: str) -> Iterator[None]:
    """Refuse a file that is clearly of another problem. Where it only may be, say so if reading it fails.

    `header` is the line that would mark the file as `wanted`.
    """
    found = _likeness(table)
    if found is None or found.problem == wanted:
        yield
        return
    looks = f"this looks like {found.problem} ({found.layout})"
    if found.strong:
        raise table.error(f"{looks}; if it is {wanted}, put the header '{header}' on top", 0)
    try:
        yield
    except InputError as error:
        raise InputError(f"{error}; {looks}, not {wanted}") from None


def _likeness(table: Table) -> Likeness | None:
    first = table.cells(0) if '"' not in table.texts[0] else []
    if len(table) < 2 or not first or not all(cell.isascii() and cell.isdigit() and len(cell) < 19 for cell in first):
        return None
    counts, widths = list(map(int, first)), table[1:SAMPLE].widths()
    n, below = counts[0], len(table) - 1
    if below == 1:
        return Likeness(CHANNEL, "two rows of pins") if widths[0] == len(counts) > 4 else None
    if len(counts) == 1 and below > 3:
        if below == n + 1 and widths[1] <= 3:
            problem = PACKING if widths[1] == 1 else KNAPSACK
            return Likeness(problem, "the number of items, and a capacity on a line of its own")
        return Likeness(PACKING, "OR-Library") if widths[1] == 3 and not table.is_numeric(1) else None
    if len(counts) == 2 and (found := _under_two_counts(table, *counts)):
        return found
    if len(counts) in (2, 3) and 3 < below <= n < 2 * below and len(set(widths.tolist())) > 2:
        return Likeness(GRAPH, "METIS")
    return None


def _under_two_counts(table: Table, n: int, second: int) -> Likeness | None:
    below = len(table) - 1
    if below == second and (edges := table[1:SAMPLE].grid) is not None and edges.shape[1] in (2, 3):
        ends = edges[:, :2]
        if ((ends >= 0) & (ends <= n) & (ends % 1 == 0)).all():
            return Likeness(GRAPH, "'vertices edges', then the edges", n != second > 3)
    solved = below == n + 1 and len(table.cells(-1)) == n
    if n < 3 or (below != n and not solved) or (pairs := table[1 : n + 1].grid) is None or pairs.shape[1] != 2:
        return None
    nets, pins = np.unique(pairs[pairs != 0], return_counts=True)
    wired = len(nets) > 0 and pins.min() > 1
    if second == len(nets) or (wired and second == nets[-1]):
        return Likeness(CHANNEL, "'columns nets', then the pins", bool(wired and n > second and pairs.min() == 0))
    weights = pairs[:, 1]
    if pairs.max() > 2 * len(table) or (pairs.min() > 0 and weights.max() <= second < weights.sum()):
        return Likeness(KNAPSACK, "'items capacity', then the items", True)
    return None
