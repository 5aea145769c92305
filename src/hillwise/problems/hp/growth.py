"""Steps that grow the chain from its first residue, with a bound for proofs and an estimate for beams."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hillwise.core.bridge.primitives import bit, count_bits, lowest_bit
from hillwise.problems.hp.chain import Chain
from hillwise.problems.hp.lattice import EMPTY

PER_WORD = 16  # directions, of three bits each
BONDS, AXES, CONTACTS, X, Y, Z, EVEN_FACES, ODD_FACES = range(8)


class Stem(NamedTuple):
    path: np.ndarray
    """The directions so far."""
    counts: np.ndarray
    """Bonds made, axes used, contacts, the tip's coordinates, and the free faces of even and of odd H residues."""
    lines: np.ndarray
    """For each axis, the set of lines along it that hold an H. Lines far apart share a bit."""
    scratch_grid: np.ndarray
    """Follows the state in hand, by drawing only the part that differs. That keeps a state to a few words."""
    scratch_cells: np.ndarray
    scratch_path: np.ndarray
    scratch_count: np.ndarray
    """The number of residues in the grid."""


class Growth(Chain):
    """Step i places residue i + 1, and its reward is -1 for each contact that this makes."""

    def root(self) -> Stem:
        path, counts = np.zeros(self.n // PER_WORD + 1, np.int64), np.zeros(8, np.int32)
        counts[EVEN_FACES] = 2 * self.dimensions * self.is_h[0]
        lines, cells = np.full(self.dimensions, self.is_h[0], np.int64), np.zeros(self.n, np.int64)
        grid = self.lattice.grid()
        self.lattice.put(grid, 0, self.contents[0])
        return Stem(path, counts, lines, grid, cells, path.copy(), np.ones(1, np.int64))

    def tip(self, state: Stem) -> int:
        """Make the grid show the state, and return the cell of its last residue."""
        bonds, cells, grid = int(state.counts[BONDS]), state.scratch_cells, state.scratch_grid
        shared = min(bonds, state.scratch_count[0] - 1)
        for word in range(bonds // PER_WORD + 1):
            difference = state.path[word] ^ state.scratch_path[word]
            if difference != 0:
                shared = min(shared, word * PER_WORD + lowest_bit(difference) // 3)
                state.scratch_path[word] = state.path[word]
        for residue in range(shared + 1, state.scratch_count[0]):
            self.lattice.put(grid, cells[residue], EMPTY)
        cell = cells[shared]
        for bond in range(shared, bonds):
            cell += self.offsets[state.path[bond >> 4] >> 3 * (bond & 15) & 7]
            cells[bond + 1] = cell
            self.lattice.put(grid, cell, self.contents[bond + 1])
        state.scratch_count[0] = bonds + 1
        return cell

    def allowed(self, state: Stem, variable: int, action: int) -> bool:
        if action > 2 * state.counts[AXES]:  # of all rotations and mirror images, one takes L, U and F first, in order
            return False
        cell = self.tip(state) + self.offsets[action]
        if self.lattice.get(state.scratch_grid, cell) != EMPTY:
            return False
        return variable == self.n - 2 or self.around(state.scratch_grid, cell) & 7 < 2 * self.dimensions

    def priority(self, state: Stem, variable: int, action: int) -> float:
        around = self.around(state.scratch_grid, self.tip(state) + self.offsets[action])
        return around >> 3 if self.is_h[variable + 1] else -(around >> 3)

    def step(self, state: Stem, variable: int, action: int) -> float:
        counts, residue, cell = state.counts, variable + 1, self.tip(state) + self.offsets[action]
        if self.lattice.get(state.scratch_grid, cell) != EMPTY:
            return math.nan
        around, axis = self.around(state.scratch_grid, cell), action >> 1
        state.path[variable >> 4] |= int(action) << 3 * (variable & 15)
        counts[BONDS], counts[AXES] = residue, max(counts[AXES], axis + 1)
        counts[X + axis] += 1 - 2 * (action & 1)
        counts[EVEN_FACES + (variable & 1)] -= around >> 3
        if not self.is_h[residue]:
            return 0
        contacts = (around >> 3) - int(self.is_h[variable])
        counts[CONTACTS] += contacts
        counts[EVEN_FACES + (residue & 1)] += 2 * self.dimensions - (around & 7)
        x, y, z = int(counts[X]), int(counts[Y]), int(counts[Z])
        state.lines[0] |= bit(y + 8 * z)
        state.lines[1] |= bit(x + 8 * z)
        if self.dimensions == 3:
            state.lines[2] |= bit(x + 8 * y)
        return -contacts

    @cached_property
    def faces_after(self) -> np.ndarray:
        """(n, 2): the faces without a bond on the even and on the odd H residues after each residue."""
        faces = np.zeros((self.n + 1, 2), np.int64)
        residues = np.arange(self.n)
        faces[residues, residues % 2] = self.is_h * (2 * self.dimensions - 2 + (residues == self.n - 1))
        return faces[::-1].cumsum(axis=0)[-2::-1].copy()

    @cached_property
    def fewest_lines(self) -> np.ndarray:
        """By the number of lines with an H along one axis so far: the fewest along all axes in the end.

        Over the d axes, the product of these numbers is at least h ** (d - 1) (Loomis and Whitney 1949).
        """
        h = int(self.is_h.sum())
        own = np.arange(1, max(h, 64) + 1)
        others = -(-h // own) if self.dimensions == 2 else np.ceil(2 * h / np.sqrt(own) - 1e-9).astype(np.int64)
        fewest = np.minimum.accumulate((own + others)[::-1])[::-1]
        return np.append(fewest[0], fewest[:64]) * (h > 0)

    @cached_property
    def pairs(self) -> int:
        """The contacts that there would be if each H had another after it along every axis."""
        return int(self.dimensions * self.is_h.sum() - (self.is_h[1:] & self.is_h[:-1]).sum())

    def lines_needed(self, state: Stem) -> int:
        total, most = 0, 0
        for axis in range(self.dimensions):
            count = count_bits(state.lines[axis])
            total, most = total + count, max(most, count)
        return max(total, self.fewest_lines[most])

    def bound(self, state: Stem, depth: int) -> float:
        """A contact joins a free face of an even H to one of an odd H; and the last H on a line has none after it."""
        even, odd = self.faces_after[depth, 0], self.faces_after[depth, 1]
        bond = int(self.is_h[depth] and depth < self.n - 1)
        free_even = state.counts[EVEN_FACES] - bond * (1 - depth % 2)
        free_odd = state.counts[ODD_FACES] - bond * (depth % 2)
        by_shape = self.pairs - self.lines_needed(state) - state.counts[CONTACTS]
        return -max(0, min(even + odd, even + free_even, odd + free_odd, by_shape))

    def estimate(self, state: Stem, depth: int) -> float:
        return -0.2 * (state.counts[EVEN_FACES] + state.counts[ODD_FACES]) + 0.5 * self.lines_needed(state)
