"""Lin and Kernighan's search (1973), with 3-opt moves as the links of a chain, as in Helsgaun (2000), and its kick.

One edge is removed, which leaves a path with a free end at index 0 and a fixed end. A link joins the free end to a
neighbour, `second`, and frees the city beside that, `third`; it joins this to a neighbour, `fourth`, and frees the city
beside that, `fifth`. Edges that the chain has added stay. Asymmetric tours use only the link that reverses nothing.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from hillwise.core.random import Random
from hillwise.problems.tsp.distances import Distances
from hillwise.problems.tsp.neighbours import WIDTH, Neighbours, find_neighbours
from hillwise.problems.tsp.tour import Tour, ahead, beside, commit, locate, next_awake, open_draft, reverse

MOST_LINKS = 16  # in a chain; each adds two pieces to the draft
LONGEST_WALK = 40
MOST_LEVELLED = 3000  # cities, since it takes a second table
TURN_SHARE = 0.25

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
    turn_share: float
    """Of kicks that reverse a stretch."""

    check_indices = False

    @classmethod
    def of(cls, distances: Distances, near: Neighbours, whole: bool, longest: float) -> "Chains":
        n, table = len(near.others), distances.table
        # A huge distance, such as one that forbids an edge, can round a fractional length away when a kick adds it.
        typical = np.abs(near.lengths[:, 0]).sum() if len(table) and not len(distances.points) else 0.0
        largest_kick = 1e4 * typical if typical and not whole else math.inf
        mutual = (near.others[near.others[:, 0]] == np.arange(n)[:, None]).any(axis=1).mean()
        turn_share = TURN_SHARE if not distances.symmetric and mutual > 0.5 else 0.0
        if not distances.symmetric and not turn_share and n <= MOST_LEVELLED and longest < min(largest_kick, 2**46 / n):
            distances = replace(distances, table=_levelled(table, whole))
            near = find_neighbours(distances)
        # A copy, since compiled code can hold an object only once.
        return cls(replace(distances), *near, 0.0 if whole else 1e-14 * longest, largest_kick, turn_share)

    def improve(self, tour: Tour) -> float:
        while True:
            city = next_awake(tour)
            if city < 0:
                return 0.0
            for side in range(1 + self.distances.symmetric):
                gain, pieces = self.chain(tour, city, 1 - 2 * side)
                if gain > 0:
                    commit(tour, pieces, self.distances.symmetric)
                    return -gain

    def chain(self, tour: Tour, free: int, way: int) -> tuple[float, int]:
        """The gain of a draft that shortens the tour, or 0, and its number of pieces."""
        fixed, pieces = beside(tour, free, -way), open_draft(tour, free, way)
        gain = self.distances.between(fixed, free)
        for _ in range(MOST_LINKS):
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
        """A double bridge, ABCD to CBAD, or now and then a reversal of ABC, which asymmetric chains cannot make."""
        start = rng.below(len(tour.order))
        i, j, k = self.cuts(tour, rng, start)
        if i == 0:
            return 0.0
        turns = rng.random() < self.turn_share
        delta = self.reversal(tour, start, k) if turns else self.bridge(tour, start, i, j, k)
        if delta > self.largest_kick:
            return 0.0
        pieces = open_draft(tour, start, 1)
        for begin, end in ((0, i), (i, j), (j, k), (0, k)):
            if not turns or end - begin == k:
                pieces = reverse(tour, pieces, begin, end)
        commit(tour, pieces, self.distances.symmetric)
        return delta

    def cuts(self, tour: Tour, rng: Random, start: int) -> tuple[int, int, int]:
        """The steps from `start` to three cities on a random walk, in rising order; 0 first if it finds too few.

        Walks over neighbours are from Applegate, Cook and Rohe (2003). Half of ours also leap along the tour, by a
        distance of any scale, so that they leave clusters.
        """
        n, city, stride, leaps = len(tour.order), start, 1 + rng.below(LONGEST_WALK), rng.below(2)
        i = j = k = 0
        for _ in range(12):
            for _ in range(stride):
                city = self.neighbours[city, rng.below(WIDTH)]
            city = beside(tour, city, int(n ** rng.random()) if leaps else rng.below(2))
            cut = ahead(tour, start, 1, city)
            if cut not in (j, k):
                i, j, k = min(cut, j), max(j, min(cut, k)), max(cut, k)
            if i > 0:
                break
        return i, j, k

    def bridge(self, tour: Tour, start: int, i: int, j: int, k: int) -> float:
        delta = 0.0
        for old, new in ((0, j), (i, k), (j, 0), (k, i)):
            last = beside(tour, start, old - 1)
            delta += self.distances.between(last, beside(tour, start, new))
            delta -= self.distances.between(last, beside(tour, start, old))
        return delta

    def reversal(self, tour: Tour, start: int, size: int) -> float:
        """Only asymmetric distances get here, and they have a table."""
        table, before, after = self.distances.table, beside(tour, start, -1), beside(tour, start, size)
        delta, last = table[start, after] - table[before, start], start
        for steps in range(1, size):
            city = beside(tour, start, steps)
            delta, last = delta + table[city, last] - table[last, city], city
        return delta + table[before, last] - table[last, after]


def _levelled(table: np.ndarray, whole: bool) -> np.ndarray:
    """Shift each row and column so that its two least entries lie around 0.

    That shifts all tours alike, but a short edge is then one that both of its cities want, so neighbours are better.
    """
    table = table + np.diag(np.full(len(table), math.inf))
    for axis in (1, 0) * min(15, 1 + 5_000_000 // table.size):
        level = np.partition(table, 1, axis).take([0, 1], axis).mean(axis, keepdims=True)
        table -= np.rint(level) if whole else level
    return table
