"""Pull moves (Lesh, Mitzenmacher and Whitesides 2003)."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hillwise.core.bridge.primitives import scramble
from hillwise.core.random import Random
from hillwise.problems.hp.chain import Chain
from hillwise.problems.hp.lattice import EMPTY, HYDROPHOBIC, POLAR

SHOWN, LEAD, LAST, SIDE, FIRST, SECOND, CHANGES = range(7)
SUMS, SHIFTS, SQUARES = 0, 3, 6
TRIES = 64
END_SHARE = 0.35  # of the draws of an end's move that `pick` keeps; seldom blocked, they would crowd out the others
PULL = {2: 0.12, 3: 0.05}  # by dimensions: about what an H on the core's surface gains from a step towards the centre


class Fold(NamedTuple):
    cells: np.ndarray
    """The cell of each residue."""
    code: np.ndarray
    """A hash of `cells`."""
    scratch_grid: np.ndarray
    """Is drawn anew when it shows another fold. That keeps a state small, and so cheap to copy and compare."""
    scratch_cells: np.ndarray
    """The fold that the grid shows."""
    scratch_notes: np.ndarray
    """The code of that fold, and the plan of the move in hand."""
    scratch_moments: np.ndarray
    """Over the H residues, measured from the middle residue: the sum of each coordinate, what the move in hand adds to
    these sums, and what it adds to the sum of squares."""
    scratch_changes: np.ndarray
    """For each cell where the move in hand adds or removes an H: twice the cell, plus 1 if it adds."""


class Pulls(Chain):
    """A move takes a leading residue to a free cell, and drags one side of the chain along until it is joined again.

    Inner residues come first among the moves: two sides, times the directions at right angles to the bond that stays.
    Each end then has a move for every two directions, and a move for every single one in which it only swings round.
    """

    def inner_moves(self) -> int:
        return (self.n - 2) * 4 * (self.dimensions - 1)

    def moves(self) -> int:
        return self.inner_moves() + 4 * self.dimensions * (2 * self.dimensions + 1) if self.n > 2 else 0

    @cached_property
    def salts(self) -> np.ndarray:
        return np.random.default_rng(0).integers(2**62, size=self.n)

    @cached_property
    def pull(self) -> float:
        """The weight of the moment of inertia in `nudge`."""
        return PULL[self.dimensions] / self.core_width

    def to_state(self, x: np.ndarray) -> Fold:
        cells, code = np.append(0, self.offsets[x].cumsum()), 0
        for salt, cell in zip(self.salts.tolist(), cells.tolist(), strict=True):
            code ^= scramble(salt, cell)
        notes, moments, changes = np.full(7, -1), np.zeros(7, np.int64), np.zeros(self.n + 3, np.int64)
        return Fold(cells, np.array([code]), self.lattice.grid(), cells.copy(), notes, moments, changes)

    def from_state(self, state: Fold) -> np.ndarray:
        return (np.diff(state.cells)[:, None] == self.offsets).argmax(axis=1)

    def show(self, state: Fold) -> None:
        """Make the grid and the moments those of this state."""
        if state.scratch_notes[SHOWN] == state.code[0]:
            return
        for residue in range(self.n):
            self.lattice.put(state.scratch_grid, state.scratch_cells[residue], EMPTY)
        sum_x = sum_y = sum_z = 0
        for residue in range(self.n):
            cell = state.scratch_cells[residue] = state.cells[residue]
            self.lattice.put(state.scratch_grid, cell, self.contents[residue])
            x, y, z = self.vector((cell - state.cells[self.n >> 1]) * (self.contents[residue] >> 3))
            sum_x, sum_y, sum_z = sum_x + x, sum_y + y, sum_z + z
        moments = state.scratch_moments
        moments[SUMS], moments[SUMS + 1], moments[SUMS + 2] = sum_x, sum_y, sum_z
        state.scratch_notes[SHOWN] = state.code[0]

    def vector(self, gap: int) -> tuple[int, int, int]:
        """The coordinates of a difference between cells."""
        z, row = 0, self.stride
        if self.dimensions == 3:
            z = math.floor(gap * (1 / (row * row)) + 0.5)
        y = math.floor((gap - z * row * row) * (1 / row) + 0.5)
        return gap - (z * row + y) * row, y, z

    def touch(self, cell: int, other: int) -> bool:
        gap = abs(cell - other)
        return (gap == 1) | (gap == self.stride) | (self.dimensions == 3 and gap == self.stride * self.stride)

    def plan(self, state: Fold, move: int) -> tuple[bool, int, int, int, int]:
        """Whether the move is possible, its leading residue, the side that follows (1 or -1), and the new cells of
        these two. The cells are the same where the leader moves alone."""
        if move >= self.inner_moves():
            return self.plan_end(state, move - self.inner_moves())
        cells, grid, row = state.cells, state.scratch_grid, self.stride
        side, lead = (move & 2) - 1, 1 + (move >> self.dimensions)
        bond = abs(cells[lead] - cells[lead - side])
        across = row if bond == 1 else 1
        if self.dimensions == 3:
            other = row if bond > row else row * row
            across += (move >> 2 & 1) * (other - across)
        across *= 2 * (move & 1) - 1
        first, second = cells[lead - side] + across, cells[lead] + across
        second = first if second == cells[lead + side] else second
        return self.lattice.get(grid, first) | self.lattice.get(grid, second) == EMPTY, lead, side, first, second

    def plan_end(self, state: Fold, move: int) -> tuple[bool, int, int, int, int]:
        cells, grid, ways = state.cells, state.scratch_grid, 2 * self.dimensions
        side, end = 1 - 2 * (move & 1), (move & 1) * (self.n - 1)
        offset, onward = self.offsets[(move >> 1) % ways], (move >> 1) // ways
        if onward == ways:
            first = cells[end + side] + offset
            return self.lattice.get(grid, first) == EMPTY, end, side, first, first
        second = cells[end] + offset
        first = second + self.offsets[onward]
        free = self.lattice.get(grid, first) | self.lattice.get(grid, second) == EMPTY
        hook = self.touch(first, cells[end + side])  # no move would undo it
        return free and not hook, end, side, first, second

    def pick(self, state: Fold, rng: Random) -> int:
        """In a compact fold most moves are blocked, and it is far cheaper to skip them here."""
        self.show(state)
        move = 0
        for _ in range(TRIES):
            move = rng.below(self.moves())
            if move >= self.inner_moves() and rng.random() > END_SHARE:
                continue
            if self.plan(state, move)[0]:
                break
        return move

    def delta(self, state: Fold, move: int) -> float:
        self.show(state)
        possible, lead, side, first, second = self.plan(state, move)
        if not possible:
            return math.nan
        cells, notes = state.cells, state.scratch_notes
        count, last = self.note(state, 0, first, self.is_h[lead], False), lead
        if second != first:
            last, behind = lead + side, second
            count = self.note(state, count, second, self.is_h[last], False)
            while 0 <= last + side < self.n and not self.touch(cells[last + side], behind):
                behind = cells[last - side]
                count = self.note(state, count, behind, self.is_h[last + side], self.is_h[last - side])
                last += side
            count = self.note(state, count, cells[last - side], False, self.is_h[last - side])
        count = self.note(state, count, cells[last], False, self.is_h[last])
        notes[LEAD], notes[LAST], notes[SIDE], notes[FIRST], notes[SECOND] = lead, last, side, first, second
        notes[CHANGES] = count
        return self.weigh(state, count)

    def note(self, state: Fold, count: int, cell: int, will_be_h: bool, is_h: bool) -> int:
        """Add the cell to the `count` changes if it changes, without a branch, and return their number."""
        state.scratch_changes[count] = 2 * cell + int(will_be_h)
        return count + int(will_be_h != is_h)

    def weigh(self, state: Fold, count: int) -> int:
        """The delta of the changes. Bonds between H residues count as contacts here, but their number is fixed."""
        grid, changes, moments, origin = (
            state.scratch_grid,
            state.scratch_changes,
            state.scratch_moments,
            state.cells[self.n >> 1],
        )
        delta = shift_x = shift_y = shift_z = squares = 0
        for change in range(count):
            cell, sign = changes[change] >> 1, 2 * (changes[change] & 1) - 1
            delta -= sign * (self.around(grid, cell) >> 3)
            self.lattice.put(grid, cell, self.lattice.get(grid, cell) ^ HYDROPHOBIC ^ POLAR)
            x, y, z = self.vector(cell - origin)
            shift_x, shift_y, shift_z = shift_x + sign * x, shift_y + sign * y, shift_z + sign * z
            squares += sign * (x * x + y * y + z * z)
        for change in range(count):
            cell = changes[change] >> 1
            self.lattice.put(grid, cell, self.lattice.get(grid, cell) ^ HYDROPHOBIC ^ POLAR)
        moments[SHIFTS], moments[SHIFTS + 1], moments[SHIFTS + 2], moments[SQUARES] = shift_x, shift_y, shift_z, squares
        return delta

    def nudge(self, state: Fold, move: int) -> float:
        """Lower the moment of inertia of the H residues. Contacts alone do not draw two cores together."""
        return self.pull * self.spreading(state)

    def spreading(self, state: Fold) -> float:
        """What the move in hand adds to that moment."""
        moments, centre = state.scratch_moments, 0
        for axis in range(self.dimensions):
            centre += moments[SHIFTS + axis] * (2 * moments[SUMS + axis] + moments[SHIFTS + axis])
        return moments[SQUARES] - centre * (1 / max(1, self.h))

    def apply(self, state: Fold, move: int) -> None:
        cells, grid, notes, moments = state.cells, state.scratch_grid, state.scratch_notes, state.scratch_moments
        lead, side, first, second = notes[LEAD], notes[SIDE], notes[FIRST], notes[SECOND]
        code, origin = state.code[0], cells[self.n >> 1]
        for step in range(abs(notes[LAST] - lead) + 1):
            residue = lead + step * side
            old = cells[residue]
            self.lattice.put(grid, old, EMPTY)
            self.lattice.put(grid, first, self.contents[residue])
            code ^= scramble(int(self.salts[residue]), old) ^ scramble(int(self.salts[residue]), first)
            cells[residue] = state.scratch_cells[residue] = first
            first, second = second, old
        state.code[0] = notes[SHOWN] = code
        x, y, z = self.vector(cells[self.n >> 1] - origin)
        moments[SUMS] += moments[SHIFTS] - self.h * x
        moments[SUMS + 1] += moments[SHIFTS + 1] - self.h * y
        moments[SUMS + 2] += moments[SHIFTS + 2] - self.h * z

    def touched(self, state: Fold, move: int) -> tuple[int, int]:
        return state.scratch_notes[LEAD], state.scratch_notes[LAST]
