"""Lin and Kernighan's search (1973), with 3-opt moves as the links of a chain, as in Helsgaun (2000), and its kick.

One edge is removed, which leaves a path with a free end at index 0 and a fixed end. A link joins the free end to a
neighbour, `second`, and frees the city beside that, `third`; it joins this to a neighbour, `fourth`, and frees the city
beside that, `fifth`. Edges that the chain has added stay. Asymmetric tours use only the link that reverses nothing.
"""

import math
from dataclasses import dataclass

import numpy as np

from hillwise.core.random import Random
from hillwise.problems.tsp.distances import Distances
from hillwise.problems.tsp.neighbours import WIDTH
from hillwise.problems.tsp.tour import Tour, ahead, beside, commit, locate, next_awake, open_draft, reverse

# What a link does to the stretches A and B at the start of the path. A prime marks one that is reversed.
TURN, TURN_BOTH, SWAP, SWAP_TURNING_A, SWAP_TURNING_B = range(5)  # A'B, A'B', BA, BA', B'A


def rearrange(tour: Tour, pieces: int, link: int, middle: int, end: int) -> int:
    """A is the draft up to index `middle`, and B the rest up to `end`."""
    turns_a, turns_b = link != SWAP_TURNING_A, TURN_BOTH <= link <= SWAP_TURNING_A
    for begin, stop, wanted in (
        (0, middle, True),
        (0, middle, not turns_a),
        (middle, end, turns_b),
        (0, end, link >= SWAP),
    ):
        if wanted:  # one call, since it is inlined. A stretch is reversed twice just to cut it off.
            pieces = reverse(tour, pieces, begin, stop)
    return pieces


@dataclass(eq=False)
class Chains:
    distances: Distances
    neighbours: np.ndarray
    lengths: np.ndarray
    tolerance: float
    """A gain up to this may be a rounding error."""
    largest_kick: float
    depth: int
    stride: int

    check_indices = False

    def improve(self, tour: Tour) -> float:
        while True:
            city = next_awake(tour)
            if city < 0:
                return 0.0
            for side in range(1 + self.distances.symmetric):
                gain, pieces = self.chain(tour, city, 1 - 2 * side)
                if gain > 0:
                    commit(tour, pieces)
                    return -gain

    def chain(self, tour: Tour, free: int, way: int) -> tuple[float, int]:
        """The gain of a draft that shortens the tour, or 0, and its number of pieces."""
        fixed, pieces = beside(tour, free, -way), open_draft(tour, free, way)
        gain = self.distances.between(fixed, free)
        for _ in range(self.depth):
            gain, free, link, middle, end = self.best_link(tour, pieces, fixed, free, gain)
            if link < 0:
                break
            pieces = rearrange(tour, pieces, link, middle, end)
            if free < 0:
                return gain, pieces
        return 0.0, pieces

    def best_link(
        self, tour: Tour, pieces: int, fixed: int, free: int, gain: float
    ) -> tuple[float, int, int, int, int]:
        """The first link that closes to a shorter tour, or else the one that leaves the most gain to go on with.

        Returns the gain, the new free end (-1 if closed), and the arguments of `rearrange` (link -1 if there is none).
        """
        distances, symmetric = self.distances, self.distances.symmetric
        best = -math.inf, -1, -1, 0, 0
        for k in range(WIDTH):
            joined = gain - self.lengths[free, k]
            if joined <= self.tolerance:
                break
            second = int(self.neighbours[free, k])
            i, before, after = locate(tour, pieces, second)
            for looped in range(1 - symmetric, 2):  # freeing the city after `second` leaves a loop, to be opened
                third = after if looped else before
                if third < 0 or (i == 1 and symmetric):
                    continue
                freed = joined + distances.between(second, third)
                closed = 0.0 if looped else freed - distances.between(fixed, third)
                if closed > self.tolerance:
                    return closed, -1, TURN, i, i
                for m in range(WIDTH):
                    rejoined = freed - self.lengths[third, m]
                    if rejoined <= self.tolerance:
                        break
                    fourth = int(self.neighbours[third, m])
                    j, earlier, later = locate(tour, pieces, fourth)
                    if j == i or (j > i if looped else j == i - 2):
                        continue
                    for other in range(1 + (looped & symmetric)):
                        onward = j < i and not other
                        fifth = later if onward else earlier
                        if fifth < 0:
                            continue
                        left = rejoined + distances.between(fourth, fifth)
                        closed = left - distances.between(fixed, fifth)
                        if closed > self.tolerance or (left > best[0] and left > self.lengths[fifth, 0]):
                            if looped:
                                link, middle, end = SWAP if onward else TURN_BOTH, j + onward, i + 1
                            else:
                                link, middle, end = (SWAP_TURNING_A, j + 1, i) if onward else (SWAP_TURNING_B, i, j)
                            if closed > self.tolerance:
                                return closed, -1, link, middle, end
                            best = left, fifth, link, middle, end
        return best

    def kick(self, tour: Tour, rng: Random) -> float:
        """A double bridge, ABCD to CBAD, at cities that a random walk reaches (Applegate, Cook and Rohe 2003)."""
        n = len(tour.order)
        start = city = rng.below(n)
        i = j = k = 0
        for _ in range(12):
            for _ in range(self.stride):
                draw = rng.bits()
                city = int(self.neighbours[city, draw % WIDTH])
                city = beside(tour, city, 1) if draw >> 30 == 0 else city
            cut = ahead(tour, start, 1, city)
            if i == 0 and cut != j and cut != k:
                i, j, k = min(cut, j), max(j, min(cut, k)), max(cut, k)
            if i > 0:
                break
        if i == 0:
            return 0.0
        a, b, c, d = beside(tour, start, 0), beside(tour, start, i), beside(tour, start, j), beside(tour, start, k)
        delta = 0.0
        for old, new in ((a, c), (b, d), (c, a), (d, b)):
            last = beside(tour, old, -1)
            delta += self.distances.between(last, new) - self.distances.between(last, old)
        if delta > self.largest_kick:
            return 0.0
        pieces = open_draft(tour, start, 1)
        for begin, end in ((0, i), (i, j), (j, k), (0, k)):
            pieces = reverse(tour, pieces, begin, end)
        commit(tour, pieces)
        return delta
