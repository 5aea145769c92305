"""Files of bare numbers, whose problem shows only in a heading, or in how the first line counts the rest."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from hillwise.core.errors import InputError, log
from hillwise.formats.signatures import ARRAYS, CHANNEL, CITIES, GRAPH, KNAPSACK, PACKING
from hillwise.formats.table import Table

SAMPLE = 1000  # rows
_HEADINGS = {
    GRAPH: ("source target", "from to"),
    CITIES: ("x y", "latitude", "lat"),
    KNAPSACK: ("value weight", "profit weight"),
    PACKING: ("size",),
    CHANNEL: ("top bottom",),
    ARRAYS: ("in1 in2",),
}


class Likeness(NamedTuple):
    problem: str
    layout: str
    strong: bool = False
    """Whether a file of another problem would hardly look so by chance."""


def refuse_other_headings(wanted: str, titles: Table, advice: str) -> None:
    """`titles` are rows that would be skipped, as they are no header of what is wanted."""
    for row, cells in enumerate(titles.rows):
        words = {cell.casefold() for cell in cells}
        for problem, headings in _HEADINGS.items():
            if problem != wanted and any(words.issuperset(names.split()) for names in headings):
                raise titles.error(f"these are not the columns of {wanted}, but of {problem}; {advice}", row)


@contextmanager
def expecting(wanted: str, table: Table, marking: str) -> Iterator[None]:
    """Refuse a file that is clearly of another problem. Where it only may be, name both readings.

    `marking` says how to declare the file as `wanted`, such as "put the header 'x y' on top".
    """
    found = list(_likenesses(table))
    others = [likeness for likeness in found if likeness.problem != wanted]
    if not others:
        yield
        return
    other = max(others, key=lambda likeness: likeness.strong)
    looks = f"looks like {other.problem} ({other.layout})"
    if other.strong and len(others) == len(found):
        raise table.error(f"this {looks}; if it is {wanted}, {marking}", 0)
    try:
        yield
    except InputError as error:
        raise InputError(f"{error}; this {looks}, not {wanted}") from None
    if not any(likeness.strong for likeness in found if likeness.problem == wanted):
        log.warning(f"{table.path}: read as {wanted}, though it also {looks}")


def _likenesses(table: Table) -> Iterator[Likeness]:
    first = table.cells(0) if '"' not in table.texts[0] else []
    if len(table) < 2 or not first or not all(cell.isascii() and cell.isdigit() and len(cell) < 19 for cell in first):
        return
    counts = list(map(int, first))
    if len(table) == 2 and len(counts) > 2 and table.grid is not None:
        yield from _two_rows(table.grid)
    if len(counts) == 1 and len(table) > 3:
        yield from _under_one_count(table, *counts)
    if len(counts) == 2:
        yield from _under_two_counts(table, *counts)
    if len(counts) in (2, 3):
        yield from _lists_of_neighbours(table, *counts)


def _two_rows(pins: np.ndarray) -> Iterator[Likeness]:
    uses = np.unique(pins[pins != 0], return_counts=True)[1]
    if pins.min() >= 0 and pins.dtype == np.int64 and 2 * (uses > 1).sum() > len(uses):
        reordered = np.array_equal(*np.sort(pins))
        strong = pins.shape[1] > 8 and len(uses) > 4 and uses.min() > 1 and (pins == 0).sum() > 1 and not reordered
        yield Likeness(CHANNEL, "two rows of pins", bool(strong))


def _under_one_count(table: Table, n: int) -> Iterator[Likeness]:
    widths = table[1:SAMPLE].widths()
    if len(table) == n + 2 and table.is_numeric(1):
        layout = "the number of items, and a capacity on a line of its own"
        if (widths == 1).all():
            yield Likeness(PACKING, layout)
        elif (widths[0], widths[1]) == (1, 2) or (widths[0], len(table.cells(-1))) == (3, 1):
            yield Likeness(KNAPSACK, layout, n > 3)
    elif len(table) > 4 and widths[1] == 3 and widths[2] == 1 and not table.is_numeric(1):
        yield Likeness(PACKING, "OR-Library")


def _under_two_counts(table: Table, n: int, second: int) -> Iterator[Likeness]:
    below = len(table) - 1
    if below == second and (edges := table[1:SAMPLE].grid) is not None and edges.shape[1] in (2, 3):
        ends = edges[:, :2]
        if ((ends >= 0) & (ends <= n) & (ends % 1 == 0)).all():
            yield Likeness(GRAPH, "'vertices edges', then the edges", n != second > 3)
            if n > 9:  # among so many, what else fits does so by chance
                return
    solved = below == n + 1 and n > 2 and len(table.cells(-1)) == n
    if (below != n and not solved) or (pairs := table[1 : n + 1].grid) is None or pairs.shape[1] != 2:
        return
    nets, pins = np.unique(pairs[pairs != 0], return_counts=True)
    wired, weights, clear = len(nets) > 0 and pins.min() > 1, pairs[:, 1], n > 2 and n != second
    if wired and n > second and pairs.min() == 0 and second in (len(nets), nets[-1]):
        yield Likeness(CHANNEL, "'columns nets', then the pins", clear)
    elif n > 2 and (second == len(nets) or (wired and second == nets[-1])):
        yield Likeness(CHANNEL, "'columns nets', then the pins")
    elif pairs.min() >= 0:
        packed = pairs.max() > 2 * len(table) or (pairs.min() > 0 and weights.max() <= second < weights.sum())
        yield Likeness(KNAPSACK, "'items capacity', then the items", bool(packed and n > 2))


def _lists_of_neighbours(table: Table, n: int, m: int, code: int = 0) -> Iterator[Likeness]:
    if 3 < len(table) - 1 <= n < 2 * len(table) - 2 and len(set(table[1:SAMPLE].widths().tolist())) > 1:
        cells = 2 * m * (1 + code % 10) + n * (code // 10)
        if (counted := table[1:].widths().sum() == cells) or len(set(table[1:SAMPLE].widths().tolist())) > 2:
            yield Likeness(GRAPH, "METIS", bool(counted))
