"""Pull moves (Lesh, Mitzenmacher and Whitesides 2003)."""

import math
from typing import NamedTuple

import numpy as np

from hillwise.core.bridge.primitives import scramble
from hillwise.core.random import Random
from hillwise.problems.hp.chain import Chain
from hillwise.problems.hp.lattice import EMPTY

DRAWN, LAST = range(2)
TRIES = 32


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
    """The code of that fold, and the last residue that the move in hand drags along."""


class Pulls(Chain):
    """A move takes a residue to a free cell, and drags the chain on one side of it along until it is joined again."""

    def moves(self) -> int:
        return (2 * self.n + 4 * self.dimensions) * 2 * self.dimensions if self.n > 2 else 0

    def to_state(self, x: np.ndarray) -> Fold:
        cells = np.append(0, self.offsets[x].cumsum())
        code = 0
        for residue, cell in enumerate(cells.tolist()):
            code ^= self.signature(residue, cell)
        return Fold(cells, np.array([code]), self.lattice.grid(), cells.copy(), np.array([-1, 0]))

    def from_state(self, state: Fold) -> np.ndarray:
        return (np.diff(state.cells)[:, None] == self.offsets).argmax(axis=1)

    def signature(self, residue: int, cell: int) -> int:
        return scramble(scramble(1, cell), residue)

    def show(self, state: Fold) -> None:
        if state.scratch_notes[DRAWN] != state.code[0]:
            for residue in range(self.n):
                self.lattice.put(state.scratch_grid, state.scratch_cells[residue], EMPTY)
            for residue in range(self.n):
                self.lattice.put(state.scratch_grid, state.cells[residue], self.contents[residue])
                state.scratch_cells[residue] = state.cells[residue]
            state.scratch_notes[DRAWN] = state.code[0]

    def plan(self, state: Fold, move: int) -> tuple[int, int, int, int, bool]:
        """The leading residue, the side that follows it (1 or -1), the first two new cells, and whether they may."""
        cells, grid, ways = state.cells, state.scratch_grid, 2 * self.dimensions
        offset, rest = self.offsets[move % ways], move // ways
        side, lead = 2 * (rest & 1) - 1, rest >> 1
        if lead >= self.n or not 0 <= lead - side < self.n:
            end = 0 if side > 0 else self.n - 1
            second = cells[end] + offset
            first = second + self.offsets[max(0, lead - self.n)]
            free = self.lattice.get(grid, first) | self.lattice.get(grid, second) == EMPTY
            # A hook, which ends beside the old second residue, would have no inverse.
            return end, side, first, second, free and lead >= self.n and not self.touch(first, cells[end + side])
        first, second = cells[lead - side] + offset, cells[lead] + offset
        if not 0 <= lead + side < self.n:
            return lead, side, first, first, self.lattice.get(grid, first) == EMPTY
        second = first if second == cells[lead + side] else second
        return lead, side, first, second, self.lattice.get(grid, first) | self.lattice.get(grid, second) == EMPTY

    def touch(self, cell: int, other: int) -> bool:
        gap = abs(cell - other)
        return (gap == 1) | (gap == self.stride) | (self.dimensions == 3 and gap == self.stride * self.stride)

    def pick(self, state: Fold, rng: Random) -> int:
        self.show(state)
        move = 0
        for _ in range(TRIES):
            move = rng.below(self.moves())
            if self.plan(state, move)[4]:
                break
        return move

    def change(self, grid: np.ndarray, cell: int, old: int, new: int) -> int:
        self.lattice.put(grid, cell, new)
        return ((old >> 3) - (new >> 3)) * (self.around(grid, cell) >> 3)

    def delta(self, state: Fold, move: int) -> float:
        self.show(state)
        lead, side, first, second, possible = self.plan(state, move)
        if not possible:
            return math.nan
        cells, grid, contents = state.cells, state.scratch_grid, self.contents
        delta, last = self.change(grid, first, EMPTY, contents[lead]), lead
        if second != first:
            last, behind = lead + side, second
            delta += self.change(grid, second, EMPTY, contents[last])
            while 0 <= last + side < self.n and not self.touch(cells[last + side], behind):
                behind = cells[last - side]
                delta += self.change(grid, behind, contents[last - side], contents[last + side])
                last += side
            delta += self.change(grid, cells[last - side], contents[last - side], EMPTY)
        delta -= self.change(grid, cells[last], EMPTY, contents[last])
        for residue in range(min(lead, last), max(lead, last) + 1):
            self.lattice.put(grid, cells[residue], contents[residue])
        self.lattice.put(grid, first, EMPTY)
        self.lattice.put(grid, second, EMPTY)
        state.scratch_notes[LAST] = last
        return delta

    def apply(self, state: Fold, move: int) -> None:
        lead, side, first, second, _ = self.plan(state, move)
        cells, grid, code = state.cells, state.scratch_grid, state.code[0]
        for step in range(abs(state.scratch_notes[LAST] - lead) + 1):
            residue = lead + step * side
            old = cells[residue]
            self.lattice.put(grid, old, EMPTY)
            self.lattice.put(grid, first, self.contents[residue])
            code ^= self.signature(residue, old) ^ self.signature(residue, first)
            cells[residue] = state.scratch_cells[residue] = first
            first, second = second, old
        state.code[0] = state.scratch_notes[DRAWN] = code

    def touched(self, state: Fold, move: int) -> tuple[int, int]:
        return self.plan(state, move)[0], state.scratch_notes[LAST]
