"""The horizontal pieces of a channel's nets, and which must lie above which."""

from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import Self

import numpy as np

DOWN, UP = range(2)
NONE = -1


def cut(top: np.ndarray, bottom: np.ndarray, doglegs: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The net, first column and last column of each piece, from left to right."""
    pins = np.unique(np.column_stack([np.r_[top, bottom], np.tile(np.arange(len(top)), 2)]), axis=0)
    net, column = pins[pins[:, 0] > 0].T
    joined = net[1:] == net[:-1]
    begins = joined if doglegs else joined & ~np.r_[False, joined][:-1]
    ends = joined if doglegs else joined & ~np.r_[joined, False][1:]
    net, first, last = net[1:][begins], column[:-1][begins], column[1:][ends]
    order = np.lexsort((last, first))
    return net[order], first[order], last[order]


def met_by(pins: np.ndarray, net: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """(2, columns): the pieces that the wire from each pin must reach. One piece is given twice, and none as NONE."""
    if not len(net):
        return np.full((2, len(pins)), NONE)
    order, columns = np.lexsort((first, net)), np.arange(len(pins))
    starts, here = net[order] * len(pins) + first[order], pins * len(pins) + columns
    found = order[np.array([np.searchsorted(starts, here, side) for side in ("left", "right")]) - 1]
    found[(net[found] != pins) | (first[found] > columns) | (last[found] < columns)] = NONE
    return np.where(found == NONE, found[::-1], found)


@dataclass
class Pieces:
    net: np.ndarray
    first: np.ndarray
    last: np.ndarray
    starts: np.ndarray
    """(2, n + 1): the pieces that must lie just below p are `links[starts[DOWN, p] : starts[DOWN, p + 1]]`."""
    links: np.ndarray

    check_indices = False

    @classmethod
    def of(cls, net: np.ndarray, first: np.ndarray, last: np.ndarray, upper: np.ndarray, lower: np.ndarray) -> Self:
        """Each row of `upper` must lie above each row of `lower`, position by position."""
        pairs = np.column_stack([upper[[0, 0, 1, 1]].ravel(), lower[[0, 1, 0, 1]].ravel()])
        down, up, marks = np.unique(pairs, axis=0), np.unique(pairs[:, ::-1], axis=0), np.arange(len(net) + 1)
        starts = np.array([np.searchsorted(down[:, 0], marks), np.searchsorted(up[:, 0], marks) + len(down)])
        return cls(net, first, last, starts, np.r_[down[:, 1], up[:, 1]])

    def clash(self, one: int, other: int) -> bool:
        """Whether the two cannot share a track."""
        overlap = (self.first[one] <= self.last[other]) & (self.first[other] <= self.last[one])
        return overlap & (self.net[one] != self.net[other])

    def linked(self, way: int) -> list[list[int]]:
        """Python only, as is all below. The pieces just below each piece, or just above."""
        links, starts = self.links.tolist(), self.starts[way].tolist()
        return [links[starts[piece] : starts[piece + 1]] for piece in range(len(self.net))]

    def sort(self) -> tuple[list[int], list[int]]:
        """The pieces in an order from top to bottom, or else a shortest cycle through some piece, from above."""
        try:
            return list(TopologicalSorter(dict(enumerate(self.linked(UP)))).static_order()), []
        except CycleError as error:
            return [], self._cycle_through(error.args[1][0])

    def _cycle_through(self, start: int) -> list[int]:
        above, came_from, queue = self.linked(UP), dict[int, int](), [start]
        for piece in queue:
            queue += [other for other in above[piece] if other not in came_from]
            came_from |= {other: piece for other in above[piece] if other not in came_from}
        cycle = [start]
        while came_from[cycle[-1]] != start:
            cycle.append(came_from[cycle[-1]])
        return cycle

    def chains(self, order: list[int], way: int) -> np.ndarray:
        """The number of pieces in the longest chain of constraints from each piece, which counts itself."""
        lengths, linked = [1] * len(self.net), self.linked(way)
        for piece in reversed(order) if way == DOWN else order:
            lengths[piece] += max((lengths[other] for other in linked[piece]), default=0)
        return np.array(lengths, np.int64)

    def prequels(self) -> np.ndarray:
        """The piece of the same net that ends where each begins, or NONE."""
        order, prequels = np.lexsort((self.first, self.net)), np.full(len(self.net), NONE)
        prequels[order[1:]] = np.where(np.diff(self.net[order]), NONE, order[:-1])
        return prequels

    def begins(self) -> np.ndarray:
        """The first column of each piece that its net has not covered before."""
        return self.first + (self.prequels() != NONE)

    def densities(self) -> np.ndarray:
        """The number of nets that need a track in each column, up to the last one in use."""
        size = self.last.max(initial=0) + 2
        return np.cumsum(np.bincount(self.begins(), minlength=size) - np.bincount(self.last + 1, minlength=size))[:-1]
