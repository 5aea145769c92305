"""Moves between groups of pieces, each of which is a track (Wong, Leong and Liu 1988).

The constraints between groups stay acyclic, and the groups are kept in an order that obeys them.
Move `(kind * n + other) * n + piece` is, by its kind:
  SHIFT  the piece joins the group of `other`, or goes into a new one if `other` is the piece itself
  SWAP   the piece changes places with `other`
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from hillwise.core.random import Random
from hillwise.problems.channel.pieces import DOWN, NONE, UP, Pieces

SHIFT, SWAP = range(2)
PIECE, OTHER, SOURCE, TARGET, REORDERS, VISIT = range(6)
LENGTH, CROWDING, LEVEL, COUNT = range(4)
FEATURES = ("tracks", "longest_path", "unused", "unused_where_dense", "mixed_levels")
UNIT = 1 << 20  # loads are whole multiples of its inverse, so that their sums do not drift
SWAPS, NEW = 10, 1  # among 32 draws of `pick`


class Grouping(NamedTuple):
    group: np.ndarray
    """Of each piece, as is `after`, the next piece to the right in its group."""
    after: np.ndarray
    head: np.ndarray
    """Of each group, as are `rank` and four `loads`, which sum those of its pieces."""
    rank: np.ndarray
    loads: np.ndarray
    order: np.ndarray
    """The `size[0]` groups in use from top to bottom, and then the empty ones."""
    size: np.ndarray
    scratch: np.ndarray
    """The move that `delta` saw last."""
    scratch_visits: np.ndarray
    scratch_queue: np.ndarray
    scratch_waiting: np.ndarray
    scratch_depths: np.ndarray


@dataclass
class Groups:
    pieces: Pieces
    loads: np.ndarray
    """(n, 4): a piece's share of the channel's length and of its dense columns, its level from 0 to 1, and 1."""
    least: int
    """A number of tracks that no routing beats, which is the unit of the features."""
    spread: float
    """The sum of the squared levels."""

    check_indices = False

    @classmethod
    def of(cls, pieces: Pieces, above: np.ndarray, below: np.ndarray, least: int) -> Self:
        densities = pieces.densities()
        weights = [densities > 0, (densities / max(1, densities.max())) ** 6]
        sums = np.cumsum(weights, axis=1) / np.sum(weights, axis=1, keepdims=True).clip(1)
        shares, levels = sums[:, pieces.last] - sums[:, pieces.first], (above - 0.5) / (above + below - 1)
        loads = np.column_stack([np.rint(UNIT * np.array([*shares, levels]).T), np.ones(len(levels))]).astype(np.int64)
        return cls(pieces, loads, max(1, least), float(((loads[:, LEVEL] / UNIT) ** 2).sum()))

    def grouping(self, x: np.ndarray) -> Grouping:
        """Python only."""
        n, (used, group) = len(x), np.unique(x, return_inverse=True)
        listed, (after, head), loads = np.argsort(group, kind="stable"), np.full((2, n), NONE), np.zeros((n, 4), int)
        after[listed[:-1]] = np.where(np.diff(group[listed]), NONE, listed[1:])
        head[: len(used)] = listed[np.searchsorted(group[listed], np.arange(len(used)))]
        np.add.at(loads, group, self.loads)
        group, after, head, rank, order = np.array([group, after, head, range(n), range(n)], np.int32)
        scratch = np.zeros(6, np.int64), *np.zeros((4, n), np.int64)
        return Grouping(group, after, head, rank, loads.ravel(), order, np.array([len(used)]), *scratch)

    def pick(self, state: Grouping, rng: Random) -> int:
        """Draw a piece and a group. A swap takes the piece that is in the way."""
        n, style = len(state.group), rng.below(32)
        piece = rng.below(n)
        if style < NEW:
            return piece * n + piece
        other = int(state.head[state.order[rng.below(state.size[0])]])
        if style >= NEW + SWAPS:
            return other * n + piece
        while state.after[other] != NONE and self.pieces.last[other] <= self.pieces.first[piece]:
            other = int(state.after[other])
        return (SWAP * n + other) * n + piece

    def delta(self, state: Grouping, move: int) -> float:
        n, seen = len(state.group), state.scratch
        piece, other = move % n, move // n
        swaps = other >= n
        other -= n if swaps else 0
        source, target = int(state.group[piece]), int(state.group[other])
        alone = state.loads[4 * source + COUNT] == 1
        seen[PIECE], seen[OTHER], seen[SOURCE], seen[REORDERS] = piece, other if swaps else NONE, source, 0
        if other == piece and not swaps and not alone:
            seen[TARGET] = state.order[state.size[0]]
            return 1.0
        seen[TARGET] = target
        if source == target or not self.fits(state, piece, target, seen[OTHER]):
            return math.nan
        if swaps and not self.fits(state, other, source, piece):
            return math.nan
        way = DOWN if state.rank[source] < state.rank[target] else UP
        if self.closes_cycle(state, piece, target, way) or (swaps and self.closes_cycle(state, other, source, 1 - way)):
            return math.nan
        return -1.0 if alone and not swaps else 0.0

    def fits(self, state: Grouping, piece: int, group: int, leaving: int) -> bool:
        member = state.head[group]
        while member != NONE and self.pieces.first[member] <= self.pieces.last[piece]:
            if member != leaving and self.pieces.clash(piece, member):
                return False
            member = state.after[member]
        return True

    def group_after(self, state: Grouping, piece: int) -> int:
        seen = state.scratch
        return seen[TARGET] if piece == seen[PIECE] else seen[SOURCE] if piece == seen[OTHER] else state.group[piece]

    def closes_cycle(self, state: Grouping, piece: int, goal: int, way: int) -> bool:
        """Whether constraints lead from the piece to its new group, through groups that the move takes it past."""
        seen, queue, pieces = state.scratch, state.scratch_queue, self.pieces
        seen[VISIT] += 1
        member, done, queued, sign = piece, 0, 0, 1 if way == DOWN else -1
        while member != NONE:
            for other in pieces.linked(member, way):
                group = self.group_after(state, other)
                if group == goal:
                    return True
                if sign * (state.rank[goal] - state.rank[group]) > 0 and state.scratch_visits[group] != seen[VISIT]:
                    state.scratch_visits[group], queue[queued], seen[REORDERS] = seen[VISIT], group, 1
                    queued += 1
            member = self.next_after(state, queue[done - 1], member) if done else NONE
            while member == NONE and done < queued:
                member = self.next_after(state, queue[done], NONE)
                done += 1
        return False

    def next_after(self, state: Grouping, group: int, member: int) -> int:
        """Steps through a group as it will be after the move, from NONE to NONE. A newcomer is last."""
        seen = state.scratch
        if member != NONE and state.group[member] != group:
            return NONE
        member = state.head[group] if member == NONE else state.after[member]
        if member != NONE and (member == seen[PIECE] or member == seen[OTHER]):
            member = state.after[member]
        if member != NONE:
            return member
        return seen[PIECE] if group == seen[TARGET] else seen[OTHER] if group == seen[SOURCE] else NONE

    def sort(self, state: Grouping, low: int, high: int) -> int:
        """Order the groups of these ranks as after the move, into the queue. Returns their longest path."""
        queue, waiting, depths, pieces = state.scratch_queue, state.scratch_waiting, state.scratch_depths, self.pieces
        for rank in range(low, high):
            waiting[state.order[rank]], depths[state.order[rank]] = 0, 1
        for rank in range(low, high):
            member = self.next_after(state, state.order[rank], NONE)
            while member != NONE:
                for other in pieces.linked(member, DOWN):
                    waiting[self.group_after(state, other)] += 1
                member = self.next_after(state, state.order[rank], member)
        queued, longest = 0, 0
        for rank in range(low, high):
            queue[queued] = state.order[rank]
            queued += waiting[state.order[rank]] == 0
        for done in range(high - low):
            group = queue[done]
            longest, member = max(longest, depths[group]), self.next_after(state, group, NONE)
            while member != NONE:
                for other in pieces.linked(member, DOWN):
                    below = self.group_after(state, other)
                    waiting[below], depths[below] = waiting[below] - 1, max(depths[below], depths[group] + 1)
                    if waiting[below] == 0 and state.rank[below] < high:
                        queue[queued] = below
                        queued += 1
                member = self.next_after(state, group, member)
        return longest

    def apply(self, state: Grouping) -> None:
        seen = state.scratch
        source, target = seen[SOURCE], seen[TARGET]
        if state.head[target] == NONE:
            self.reorder(state, target, state.rank[source])
            state.size[0] += 1
        elif seen[REORDERS]:
            low, high = min(state.rank[source], state.rank[target]), max(state.rank[source], state.rank[target]) + 1
            self.sort(state, low, high)
            for rank in range(low, high):
                state.order[rank] = state.scratch_queue[rank - low]
                state.rank[state.order[rank]] = rank
        self.carry(state, seen[PIECE], source, target)
        if seen[OTHER] != NONE:
            self.carry(state, seen[OTHER], target, source)
        if state.head[source] == NONE:
            state.size[0] -= 1
            self.reorder(state, source, state.size[0])

    def reorder(self, state: Grouping, group: int, rank: int) -> None:
        step = 1 if rank > state.rank[group] else -1
        for at in range(state.rank[group], rank, step):
            state.order[at] = state.order[at + step]
            state.rank[state.order[at]] = at
        state.order[rank], state.rank[group] = group, rank

    def carry(self, state: Grouping, piece: int, source: int, target: int) -> None:
        self.link(state, source, piece, state.after[piece])
        state.after[piece], state.group[piece] = self.link(state, target, piece, piece), target
        for kind in range(4):
            state.loads[4 * source + kind] -= self.loads[piece, kind]
            state.loads[4 * target + kind] += self.loads[piece, kind]

    def link(self, state: Grouping, group: int, place: int, new: int) -> int:
        """Let `new` follow the group's pieces that are left of `place`, and return what followed them."""
        before, member = NONE, state.head[group]
        while member != NONE and member < place:
            before, member = member, state.after[member]
        if before == NONE:
            state.head[group] = new
        else:
            state.after[before] = new
        return member

    def flow(self, state: Grouping, kind: int) -> int:
        """The load that the move takes from its source to its target."""
        seen = state.scratch
        return self.loads[seen[PIECE], kind] - (0 if seen[OTHER] == NONE else self.loads[seen[OTHER], kind])

    def squares(self, state: Grouping, kind: int) -> float:
        """The change in the sum of the groups' squared loads."""
        seen, flow = state.scratch, self.flow(state, kind)
        return (
            2.0 * flow * (state.loads[4 * seen[TARGET] + kind] - state.loads[4 * seen[SOURCE] + kind] + flow) / UNIT**2
        )

    def nudge(self, state: Grouping) -> float:
        """Full tracks grow at the cost of nearly empty ones."""
        return -0.5 * self.squares(state, LENGTH) - 1.5 * self.squares(state, CROWDING)

    def features(self, state: Grouping, out: np.ndarray) -> None:
        unused, dense, alike = 0.0, 0.0, 0.0
        for rank in range(state.size[0]):
            at = 4 * state.order[rank]
            unused += (1 - state.loads[at + LENGTH] / UNIT) ** 2
            dense += (1 - state.loads[at + CROWDING] / UNIT) ** 2
            alike += likeness(state.loads[at + LEVEL], state.loads[at + COUNT])
        out[0], out[2], out[3] = state.size[0] / self.least, unused / self.least, dense / self.least
        out[1] = self.longest_path(state) / self.least
        out[4] = 12 * (self.spread - alike) / max(1, len(state.group))

    def longest_path(self, state: Grouping) -> int:
        depths, pieces, longest = state.scratch_depths, self.pieces, 0
        for rank in range(state.size[0]):
            member, depth = state.head[state.order[rank]], 0
            while member != NONE:
                for other in pieces.linked(member, UP):
                    depth = max(depth, depths[state.group[other]])
                member = state.after[member]
            depths[state.order[rank]], longest = depth + 1, max(longest, depth + 1)
        return longest

    def features_after(self, state: Grouping, out: np.ndarray) -> None:
        seen, loads = state.scratch, state.loads
        source, target, moved, level = (
            4 * seen[SOURCE],
            4 * seen[TARGET],
            self.flow(state, COUNT),
            self.flow(state, LEVEL),
        )
        opened = 1 if loads[target + COUNT] == 0 else 0
        tracks = opened - (1 if loads[source + COUNT] == moved else 0)
        out[0] = (state.size[0] + tracks) / self.least
        out[1] = self.sort(state, 0, state.size[0] + opened) / self.least
        out[2] += (tracks + self.squares(state, LENGTH)) / self.least
        out[3] += (tracks + self.squares(state, CROWDING)) / self.least
        before = likeness(loads[source + LEVEL], loads[source + COUNT])
        before += likeness(loads[target + LEVEL], loads[target + COUNT])
        after = likeness(loads[source + LEVEL] - level, loads[source + COUNT] - moved)
        after += likeness(loads[target + LEVEL] + level, loads[target + COUNT] + moved)
        out[4] += 12 * (before - after) / len(state.group)


def likeness(levels: int, count: int) -> float:
    """The part of a group's sum of squared levels that their mean explains."""
    return (levels / UNIT) ** 2 / max(1, count)
