"""The horizontal pieces of a channel's nets, and which must lie above which."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hillwise.core.bridge import native

DOWN, UP = range(2)
NONE = -1


def cut(top: np.ndarray, bottom: np.ndarray, doglegs: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The net, first column and last column of each piece, from left to right."""
    pins = np.column_stack([top, np.where(bottom == top, 0, bottom)]).ravel()
    order = np.argsort(pins, kind="stable")[np.count_nonzero(pins == 0) :]
    net, column = pins[order], order // 2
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


def _lengthen(
    starts: np.ndarray, links: np.ndarray, waiting: np.ndarray, queue: np.ndarray, lengths: np.ndarray
) -> None:
    """Breadth first from the pieces of length 1, so the last link that a piece waits for is on its longest chain."""
    head, tail = 0, 0
    for piece in range(len(lengths)):
        queue[tail], tail = piece, tail + lengths[piece]
    while head < tail:
        piece, head = queue[head], head + 1
        for other in links[starts[piece] : starts[piece + 1]]:
            waiting[other] -= 1
            if waiting[other] == 0:
                lengths[other], queue[tail], tail = lengths[piece] + 1, other, tail + 1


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
        n, upper, lower = len(net), upper[[0, 0, 1, 1]].ravel(), lower[[0, 1, 0, 1]].ravel()
        keys = np.sort(np.r_[upper * n + lower, (n + lower) * n + upper])
        owners, links = np.divmod(keys[np.diff(keys, prepend=-1) > 0], max(1, n))
        return cls(net, first, last, np.searchsorted(owners, np.arange(n + 1) + np.array([[0], [n]])), links)

    def clash(self, one: int, other: int) -> bool:
        """Whether the two cannot share a track."""
        overlap = (self.first[one] <= self.last[other]) & (self.first[other] <= self.last[one])
        return overlap & (self.net[one] != self.net[other])

    def linked(self, piece: int, way: int) -> np.ndarray:
        """The pieces that must lie just below this one, or just above."""
        return self.links[self.starts[way, piece] : self.starts[way, piece + 1]]

    def chains(self, way: int) -> np.ndarray:
        """Python only, as is all below. The most pieces in a chain of constraints from each; 0 if it meets a cycle."""
        waiting = np.diff(self.starts[way])
        lengths = (waiting == 0).astype(np.int64)
        native(_lengthen, self.starts[1 - way], self.links, waiting, np.zeros_like(waiting), lengths)
        return lengths

    def cycle(self, stuck: np.ndarray) -> list[int]:
        """A shortest cycle through some piece, from above. The `stuck` pieces are those with a cycle below them."""
        start, passed = int(stuck.argmax()), set()
        while start not in passed:
            passed.add(start)
            start = next(other for other in self.linked(start, DOWN).tolist() if stuck[other])
        below, queue = dict[int, int](), [start]
        for piece in queue:
            queue += (new := [other for other in self.linked(piece, UP).tolist() if other not in below])
            below |= dict.fromkeys(new, piece)
        cycle = [start]
        while below[cycle[-1]] != start:
            cycle.append(below[cycle[-1]])
        lowest = int(self.net[cycle].argmin())
        return cycle[lowest:] + cycle[:lowest]

    def prequels(self) -> np.ndarray:
        """The piece of the same net that ends where each begins, or NONE."""
        order, prequels = np.lexsort((self.first, self.net)), np.full(len(self.net), NONE)
        prequels[order[1:]] = np.where(np.diff(self.net[order]), NONE, order[:-1])
        return prequels

    def sequels(self) -> np.ndarray:
        """The piece of the same net that begins where each ends, or NONE."""
        prequels, sequels = self.prequels(), np.full(len(self.net), NONE)
        sequels[prequels[prequels != NONE]] = np.flatnonzero(prequels != NONE)
        return sequels

    def onward(self) -> np.ndarray:
        """The first piece that lies wholly to the right of each."""
        return np.searchsorted(self.first, self.last, "right")

    def begins(self) -> np.ndarray:
        """The first column of each piece that its net has not covered before."""
        return self.first + (self.prequels() != NONE)

    def densities(self) -> np.ndarray:
        """The number of nets that need a track in each column, up to the last one in use."""
        size = self.last.max(initial=0) + 2
        return np.cumsum(np.bincount(self.begins(), minlength=size) - np.bincount(self.last + 1, minlength=size))[:-1]
