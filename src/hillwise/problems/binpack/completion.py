"""Steps that fill one bin at a time, each from its largest item down (bin completion, Korf 2002)."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from hillwise.problems.binpack.bounds import rounding_bound, threshold_bound

ROOM, NEXT, LAST, VOLUME = range(4)
CLOSED = -1


class Stock(NamedTuple):
    counts: np.ndarray
    """The items left of each kind."""
    totals: np.ndarray
    """The room in the open bin or CLOSED, the largest kind that may come next, the smallest left, and the size left."""


@dataclass
class Completion:
    """Items of one size are one kind, and kinds are in falling order. An action is the kind to pack next."""

    sizes: np.ndarray
    counts: np.ndarray
    capacity: int
    least: int
    """A bound for the whole instance."""

    check_indices = False

    @classmethod
    def of(cls, sizes: np.ndarray, capacity: int) -> Self:
        negated, counts = np.unique(-sizes, return_counts=True)
        return cls(-negated, counts.astype(np.int32), capacity, rounding_bound(-negated, counts, capacity))

    def root(self) -> Stock:
        return Stock(self.counts.copy(), np.array([CLOSED, 0, len(self.sizes) - 1, self.sizes @ self.counts]))

    def bins(self, kinds: np.ndarray) -> np.ndarray:
        """Python only. The bin of each step. A bin closes only if nothing as small as its last item fits."""
        bins, opened, room, previous = [], -1, -1, 0
        for size in self.sizes[kinds].tolist():
            if size > room or size > previous:
                opened, room = opened + 1, self.capacity
            room, previous = room - size, size
            bins.append(opened)
        return np.array(bins, np.int64)

    def allowed(self, state: Stock, kind: int) -> bool:
        """The largest item that fits is passed over only for two or more, and never if it fills the bin."""
        room, largest = state.totals[ROOM], state.totals[NEXT]
        if kind <= largest:
            return kind == largest and self.sizes[kind] <= self.capacity
        fits_more = self.sizes[kind] + self.sizes[state.totals[LAST]] <= room
        return fits_more and state.counts[kind] > 0 and self.sizes[largest] < room

    def fitting(self, kind: int, room: int) -> int:
        """The first kind from this one on that fits, or the number of kinds."""
        high = len(self.sizes)
        while kind < high:
            middle = (kind + high) >> 1
            kind, high = (middle + 1, high) if self.sizes[middle] > room else (kind, middle)
        return kind

    def priority(self, state: Stock, kind: int) -> float:
        """Large items first, but before them those that fill the bin alone or with one more."""
        left = state.totals[ROOM] - self.sizes[kind]
        mate = self.fitting(kind, left)
        fills = mate < len(self.sizes) and self.sizes[mate] == left and state.counts[mate] > (1 if mate == kind else 0)
        return -kind if fills or left == 0 else -kind - len(self.sizes)

    def step(self, state: Stock, kind: int) -> float:
        counts, totals = state.counts, state.totals
        opens = totals[ROOM] == CLOSED
        room = (self.capacity if opens else totals[ROOM]) - self.sizes[kind]
        counts[kind] -= 1
        totals[VOLUME] -= self.sizes[kind]
        while totals[LAST] > 0 and counts[totals[LAST]] == 0:
            totals[LAST] -= 1
        following = self.fitting(kind, room)
        if following > totals[LAST]:
            room, following = CLOSED, 0
        while following < totals[LAST] and counts[following] == 0:
            following += 1
        totals[ROOM], totals[NEXT] = room, following
        return 1.0 if opens else 0.0

    def bound(self, state: Stock, depth: int) -> float:
        room = state.totals[ROOM]
        if state.counts[state.totals[LAST]] == 0:
            return 0.0
        if self.sizes[0] > self.capacity:
            return math.inf
        opened = 0 if room == CLOSED else 1
        load = opened * (self.capacity - room)
        if 2 * self.sizes[0] > self.capacity:
            bins = threshold_bound(self.sizes, state.counts, self.capacity, load)
        else:
            bins = (state.totals[VOLUME] + load + self.capacity - 1) // self.capacity
        return max(bins, 1, self.least if depth == 0 else 0) - opened

    def estimate(self, state: Stock) -> float:
        """The bins that the rest would need if it were liquid, and a little more, since small items pack better."""
        return (1.02 * state.totals[VOLUME] - max(0, state.totals[ROOM])) / self.capacity
