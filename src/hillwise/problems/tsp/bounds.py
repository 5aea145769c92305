"""A lower bound on the rest of a tour, from spanning trees with a price on each city (Held and Karp 1971).

A tour leaves and enters every city once, so prices for that shift all tours alike. They are set once, to make the
bound of the whole tour as high as they can. For an asymmetric tour a tree may use each edge in its cheaper direction.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hillwise.core.bridge import native
from hillwise.problems.bitsets import holds

MOST_SPANNED = 128  # cities; a tree takes time in their square
FIRST, LAST = range(2)
LEAVING, ENTERING = range(2)


class Path(NamedTuple):
    open: np.ndarray
    """The cities not visited yet, as bits."""
    ends: np.ndarray
    """The first city and the last."""
    owed: np.ndarray
    """The sum of the shortest ways into the open cities and the first. 0 where trees give the bound."""
    scratch_cities: np.ndarray
    scratch_reach: np.ndarray
    scratch_tree: np.ndarray
    scratch_figures: np.ndarray
    """With `scratch_tree`, the skeleton that policies see."""


@dataclass(eq=False)
class Trees:
    prices: np.ndarray
    """(2, n)"""
    arcs: np.ndarray
    """(n, n): distances with their prices."""
    edges: np.ndarray
    """(n, n): the cheaper of the two arcs."""
    margin: float
    """More than the rounding error of a bound, if distances are whole; otherwise 0."""

    check_indices = False

    @classmethod
    def of(cls, table: np.ndarray, whole: bool, upper: float) -> "Trees":
        """`upper` is the length of some tour."""
        n = len(table)
        prices = np.zeros((2, n))
        if n > 3:
            work = np.zeros((3, 2, n)), np.zeros((2, n), np.int64), np.zeros(n)
            native(_ascend, table, np.array_equal(table, table.T), float(upper), prices, *work)
        arcs = table + prices[LEAVING, :, None] + prices[ENTERING]
        margin = whole * (1e-9 + 1e-15 * n * n * np.abs(arcs).max(initial=0) + 1e-15 * n * np.abs(prices).sum())
        return cls(prices, arcs, np.minimum(arcs, arcs.T), float(margin))

    def bound(self, path: Path) -> float:
        """A tree on the open cities, with a way in from the last city, and a way out of another one to the first."""
        first, last, cities, reach = path.ends[FIRST], path.ends[LAST], path.scratch_cities, path.scratch_reach
        total, count = -self.prices[LEAVING, last] - self.prices[ENTERING, first], 0
        into = out = both = math.inf
        for city in range(len(self.arcs)):
            if holds(path.open, city) and city != first:
                total -= self.prices[LEAVING, city] + self.prices[ENTERING, city]
                both = min(both, into + self.arcs[city, first], self.arcs[last, city] + out)
                into, out = min(into, self.arcs[last, city]), min(out, self.arcs[city, first])
                cities[count], reach[count], count = city, math.inf, count + 1
        if count == 0:
            return 0.0
        total, nearest = total + (both if count > 1 else into + out), 0
        while count > 1:  # Prim's algorithm
            newest, count, least = cities[nearest], count - 1, math.inf
            cities[nearest], reach[nearest] = cities[count], reach[count]
            for at in range(count):
                length = reach[at] = min(reach[at], self.edges[newest, cities[at]])
                if length < least:
                    nearest, least = at, length
            total += least
        return np.ceil(total - self.margin) if self.margin else total


def _ascend(
    table: np.ndarray,
    symmetric: bool,
    upper: float,
    best: np.ndarray,
    work: np.ndarray,
    nodes: np.ndarray,
    reach: np.ndarray,
) -> None:
    """Subgradient steps with momentum, which halve whenever the bound stalls. The best prices are left in `best`."""
    n, prices, excess, heading = len(table), work[0], work[1], work[2]
    highest, pace, stalled = -math.inf, 1.0, 0
    for _ in range(3000):
        bound, norm, stalled = _one_tree(table, prices, excess, nodes, reach), 0.0, stalled + 1
        for city in range(n):
            if symmetric:
                excess[0, city] = excess[1, city] = (excess[0, city] + excess[1, city]) / 2
            for side in range(2):
                norm += excess[side, city] ** 2
                if bound > highest:
                    best[side, city] = prices[side, city]
        stalled = 0 if bound > highest + 1e-6 * abs(bound) else stalled
        highest = max(highest, bound)
        if stalled == (12 if symmetric else 40):
            pace, stalled = pace / 2, 0
        step = pace * min(upper - bound, 0.5 * abs(bound) if bound else math.inf)
        if norm == 0 or step <= 0 or pace < 1e-3:
            break
        for city in range(n):
            for side in range(2):
                heading[side, city] = 0.5 * heading[side, city] + excess[side, city]
                prices[side, city] += step / norm * heading[side, city]


def _priced(table: np.ndarray, prices: np.ndarray, a: int, b: int) -> float:
    return table[a, b] + prices[LEAVING, a] + prices[ENTERING, b]


def _one_tree(table: np.ndarray, prices: np.ndarray, excess: np.ndarray, nodes: np.ndarray, reach: np.ndarray) -> float:
    """The bound of the whole tour. `excess` gets the number of times that it leaves and enters each city, less 1."""
    n, cities, parents = len(table), nodes[0], nodes[1]
    total, both, into, out, best_into, best_out = 0.0, math.inf, 1, 2, 1, 1
    for city in range(n):
        total -= prices[LEAVING, city] + prices[ENTERING, city]
        excess[LEAVING, city] = excess[ENTERING, city] = -1.0 * (city > 0)
        cities[city], reach[city] = city + 1, math.inf
    for city in range(2, n):
        for side in range(2):
            a, b = (best_into, city) if side == ENTERING else (city, best_out)
            length = _priced(table, prices, 0, a) + _priced(table, prices, b, 0)
            if length < both:
                both, into, out = length, a, b
        best_into = city if _priced(table, prices, 0, city) < _priced(table, prices, 0, best_into) else best_into
        best_out = city if _priced(table, prices, city, 0) < _priced(table, prices, best_out, 0) else best_out
    total += both
    excess[ENTERING, into] += 1
    excess[LEAVING, out] += 1
    nearest = 0
    for count in range(n - 2, 0, -1):
        newest, least = cities[nearest], math.inf
        cities[nearest], parents[nearest], reach[nearest] = cities[count], parents[count], reach[count]
        for at in range(count):
            length = min(_priced(table, prices, newest, cities[at]), _priced(table, prices, cities[at], newest))
            if length < reach[at]:
                reach[at], parents[at] = length, newest
            if reach[at] < least:
                nearest, least = at, reach[at]
        a, b = parents[nearest], cities[nearest]
        a, b = (a, b) if _priced(table, prices, a, b) <= _priced(table, prices, b, a) else (b, a)
        excess[LEAVING, a] += 1
        excess[ENTERING, b] += 1
        total += least
    return total
