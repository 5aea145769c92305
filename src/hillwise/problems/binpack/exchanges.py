"""Moves between bins, none of which overfills one.

Move `(kind * n + other) * n + item` is, by its kind:
  SHIFT  the item goes into the bin numbered `other`
  SWAP   the item changes places with the item `other`
  TRADE  the item changes places with both `other` and the item after that in its bin
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from hillwise.core.random import Random

SHIFT, SWAP, TRADE = range(3)
KIND, ITEM, OTHER, SOURCE, TARGET, FLOW = range(6)
MOST_CELLS = 1 << 16
# Where the styles of `pick` end among 64 draws: any shift, a shift that fits, a swap, and giving two items for one.
ANYWHERE, SHIFTS, SWAPS, PAIRS = 1, 16, 44, 56


class Packing(NamedTuple):
    bin: np.ndarray
    """Of each item, as are `after` and `before`, which join the items of a bin in a ring."""
    after: np.ndarray
    before: np.ndarray
    room: np.ndarray
    """Of each bin, as are `held` (how many items), `head` (one of them) and `place` (position in `loose`, or -1)."""
    held: np.ndarray
    head: np.ndarray
    place: np.ndarray
    loose: np.ndarray
    """The bins that are neither empty nor full, of which there are `size[0]`."""
    size: np.ndarray
    scratch: np.ndarray
    """The move that `delta` saw last: its parts, its two bins, and the size that goes from source to target."""


@dataclass
class Exchanges:
    sizes: np.ndarray
    capacity: int
    rising: np.ndarray
    """The items by size."""
    ranks: np.ndarray
    """`ranks[size >> shift]` items are below that size, once it is rounded down to a multiple of `1 << shift`."""
    shift: int
    unit: float
    """One over the square root of the capacity."""

    check_indices = False

    @classmethod
    def of(cls, sizes: np.ndarray, capacity: int) -> Self:
        rising, shift = np.argsort(sizes, kind="stable"), (capacity // MOST_CELLS).bit_length()
        ranks = np.searchsorted(sizes[rising], np.arange((capacity >> shift) + 2) << shift)
        return cls(sizes, capacity, rising.astype(np.int32), ranks.astype(np.int32), shift, capacity**-0.5)

    def packing(self, x: np.ndarray) -> Packing:
        """Python only."""
        n, grouped = len(x), np.argsort(x, kind="stable")
        count, room = np.bincount(x, minlength=n), np.full(n, self.capacity)
        np.subtract.at(room, x, self.sizes)
        after, before, head, place, loose = np.zeros((5, n), np.int32)
        used, ends = count > 0, count.cumsum()
        head[used] = grouped[(ends - count)[used]]
        after[grouped] = np.roll(grouped, -1)
        after[grouped[ends[used] - 1]] = head[used]
        before[after] = np.arange(n)
        listed = np.flatnonzero(used & (room > 0))
        place[:] = -1
        place[listed], loose[: len(listed)] = np.arange(len(listed)), listed
        size, scratch = np.array([len(listed)]), np.zeros(6, np.int64)
        return Packing(
            x.astype(np.int32), after, before, room, count.astype(np.int32), head, place, loose, size, scratch
        )

    def pick(self, state: Packing, rng: Random) -> int:
        """Choose a bin with room and what it gives away, and then something larger that fits in its place."""
        n, style = len(self.sizes), rng.below(64)
        if state.size[0] == 0 or style < ANYWHERE:
            return rng.below(n) * n + rng.below(n)
        target = int(state.loose[rng.below(state.size[0])])
        room, other = state.room[target], int(state.head[target])
        if style < SHIFTS and self.ranks[(room >> self.shift) + 1] > 0:
            return target * n + self.between(0, room, rng)
        for _ in range(rng.below(min(state.held[target], 16))):
            other = int(state.after[other])
        given = self.sizes[other]
        if style >= PAIRS:
            return (TRADE * n + self.between(0, given + room, rng)) * n + other
        if style >= SWAPS and state.held[target] > 1:
            given += self.sizes[state.after[other]]
            return (TRADE * n + other) * n + self.between(given, given + room, rng)
        return (SWAP * n + other) * n + self.between(given + 1, given + room, rng)

    def between(self, least: int, most: int, rng: Random) -> int:
        """An item whose size is in the range if there is one, up to the rounding of `ranks`."""
        low, high = int(self.ranks[least >> self.shift]), int(self.ranks[(most >> self.shift) + 1])
        return int(self.rising[min(low + rng.below(high - low), len(self.rising) - 1)])

    def delta(self, state: Packing, move: int) -> float:
        n, seen = len(self.sizes), state.scratch
        item, other = move % n, move // n
        kind = SHIFT if other < n else SWAP if other < 2 * n else TRADE
        other -= kind * n
        source, target, flow = state.bin[item], other, self.sizes[item]
        if kind != SHIFT:
            target, flow = state.bin[other], flow - self.sizes[other]
        if kind == TRADE:
            flow -= self.sizes[state.after[other]]
        if source == target or flow > state.room[target] or -flow > state.room[source]:
            return math.nan
        if (kind == TRADE and state.held[target] < 2) or (kind == SWAP and flow == 0):
            return math.nan
        seen[KIND], seen[ITEM], seen[OTHER] = kind, item, other
        seen[SOURCE], seen[TARGET], seen[FLOW] = source, target, flow
        if kind != SHIFT:
            return 0.0
        return (1.0 if state.held[target] == 0 else 0.0) - (1.0 if state.held[source] == 1 else 0.0)

    def nudge(self, state: Packing) -> float:
        return self.gathering(state)

    def gathering(self, state: Packing) -> float:
        """The change in the sum over all n bins of the square root of their free share.

        It falls as free room gathers in few bins, and most steeply as a bin becomes exactly full.
        """
        seen = state.scratch
        source, target, flow = state.room[seen[SOURCE]], state.room[seen[TARGET]], seen[FLOW]
        after = math.sqrt(source + flow) + math.sqrt(target - flow)
        return (after - (math.sqrt(source) + math.sqrt(target))) * self.unit

    def features(self, state: Packing, out: np.ndarray) -> None:
        out[0] = out[1] = out[2] = 0.0
        for room in state.room:
            free, share = max(0, room) / self.capacity, 1 / len(self.sizes)
            out[0] += (1 - free) * (1 - free) * share
            out[1] += math.sqrt(free) * share
            out[2] += int(room == 0) * share

    def features_after(self, state: Packing, out: np.ndarray) -> None:
        seen, share = state.scratch, 1 / len(self.sizes)
        source, target, flow = state.room[seen[SOURCE]], state.room[seen[TARGET]], seen[FLOW]
        out[0] += 2.0 * flow * (source - target + flow) * (share / self.capacity / self.capacity)
        out[1] += self.gathering(state) * share
        out[2] += (int(source + flow == 0) + int(target == flow) - int(source == 0) - int(target == 0)) * share

    def apply(self, state: Packing) -> None:
        seen = state.scratch
        other, source, target = seen[OTHER], seen[SOURCE], seen[TARGET]
        if seen[KIND] == TRADE:
            self.carry(state, state.after[other], target, source)
        if seen[KIND] != SHIFT:
            self.carry(state, other, target, source)
        self.carry(state, seen[ITEM], source, target)
        self.resize(state, source, seen[FLOW])
        self.resize(state, target, -seen[FLOW])

    def carry(self, state: Packing, item: int, source: int, target: int) -> None:
        after, before = state.after, state.before
        after[before[item]], before[after[item]], state.head[source] = after[item], before[item], after[item]
        if state.held[target] == 0:
            after[item] = before[item] = state.head[target] = item
        else:
            head = state.head[target]
            after[item], before[item] = head, before[head]
            after[before[head]] = item
            before[head] = item
        state.bin[item] = target
        state.held[source] -= 1
        state.held[target] += 1

    def resize(self, state: Packing, changed: int, freed: int) -> None:
        state.room[changed] += freed
        loose, place = state.room[changed] > 0 and state.held[changed] > 0, state.place[changed]
        if loose and place < 0:
            state.place[changed], state.loose[state.size[0]] = state.size[0], changed
            state.size[0] += 1
        elif place >= 0 and not loose:
            state.size[0] -= 1
            last = state.loose[place] = state.loose[state.size[0]]
            state.place[last] = place
            state.place[changed] = -1
