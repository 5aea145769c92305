"""Steps that grow the chain from its first residue, with a bound for proofs and an estimate for beams."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hillwise.core.bridge.primitives import bit, count_bits, lowest_bit, scramble
from hillwise.problems.hp.chain import Chain
from hillwise.problems.hp.lattice import EMPTY
from hillwise.problems.hp.limits import AMONG, EVEN_CAPACITY, EVEN_H, NEXT_H, ODD_CAPACITY, ODD_H, fewest_lines, tails
from hillwise.problems.hp.pockets import divides, pocket

LONG = 120  # residues, beyond which a chain in the plane nearly always traps itself unless it looks out for pockets
PER_WORD = 16  # directions, of three bits each
BONDS, AXES, CONTACTS, SQUARES = range(4)
TIP, SUMS = 4, 7  # each is followed by the other coordinates
FACES, NOOKS = 10, 12  # of even residues, and then of odd ones


class Stem(NamedTuple):
    path: np.ndarray
    """The directions so far."""
    counts: np.ndarray
    """Bonds, axes used and contacts; the tip's coordinates; and over the H residues, the sums of their squares and of
    their coordinates, their free faces, and their nooks: the free faces beyond the first that meet in one cell."""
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
        path, counts = np.zeros(self.n // PER_WORD + 1, np.int64), np.zeros(14, np.int64)
        counts[FACES] = 2 * self.dimensions * self.is_h[0]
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
        grid, tip, left = state.scratch_grid, self.tip(state), self.n - 1 - variable
        cell = tip + self.offsets[action]
        if self.lattice.get(grid, cell) != EMPTY or (left > 1 and self.around(grid, cell) & 7 == 2 * self.dimensions):
            return False
        if self.dimensions == 2 and self.n > LONG and divides(self.lattice, grid, self.stride, tip):
            return not 0 < pocket(self.lattice, grid, self.stride, cell, action) < left
        return True

    def valid(self, state: Stem, variable: int, action: int) -> bool:
        """Whether the cell is free. Unlike `allowed`, this keeps every rotation and mirror image."""
        return self.lattice.get(state.scratch_grid, self.tip(state) + self.offsets[action]) == EMPTY

    def priority(self, state: Stem, variable: int, action: int) -> float:
        """An H seeks other H residues and a P leaves them room. Among equals, head for the centre of the core."""
        touching = self.around(state.scratch_grid, self.tip(state) + self.offsets[action]) >> 3
        placed, axis = max(1, self.h - self.tails[variable, EVEN_H] - self.tails[variable, ODD_H]), action >> 1
        inwards = (1 - 2 * (action & 1)) * (state.counts[SUMS + axis] / placed - state.counts[TIP + axis])
        return (touching if self.is_h[variable + 1] else -0.5 * touching) + 0.4 * inwards / (1 + abs(inwards))

    def step(self, state: Stem, variable: int, action: int) -> float:
        counts, grid, residue = state.counts, state.scratch_grid, variable + 1
        cell = self.tip(state) + self.offsets[action]
        if self.lattice.get(grid, cell) != EMPTY:
            return math.nan
        touching, axis = self.around(grid, cell) >> 3, action >> 1
        state.path[variable >> 4] |= int(action) << 3 * (variable & 15)
        counts[BONDS], counts[AXES] = residue, max(counts[AXES], axis + 1)
        counts[TIP + axis] += 1 - 2 * (action & 1)
        counts[FACES + (variable & 1)] -= touching
        counts[NOOKS + (variable & 1)] -= max(0, touching - 1)
        if not self.is_h[residue]:
            return 0
        self.add_h(state, cell, residue & 1)
        contacts = touching - int(self.is_h[variable])
        counts[CONTACTS] += contacts
        return -contacts

    def add_h(self, state: Stem, cell: int, parity: int) -> None:
        """Count a new H at the tip, which the grid does not show yet."""
        counts, grid, faces, nooks = state.counts, state.scratch_grid, 0, 0
        for direction in range(2 * self.dimensions):
            beside = cell + self.offsets[direction]
            free = int(self.lattice.get(grid, beside) == EMPTY)
            faces, nooks = faces + free, nooks + free * min(1, self.around(grid, beside) >> 3)
        counts[FACES + parity] += faces
        counts[NOOKS + parity] += nooks
        x, y, z = int(counts[TIP]), int(counts[TIP + 1]), int(counts[TIP + 2])
        for axis in range(self.dimensions):
            counts[SUMS + axis] += counts[TIP + axis]
        counts[SQUARES] += x * x + y * y + z * z
        state.lines[0] |= bit(y + 8 * z)
        state.lines[1] |= bit(x + 8 * z)
        if self.dimensions == 3:
            state.lines[2] |= bit(x + 8 * y)

    @cached_property
    def tails(self) -> np.ndarray:
        return tails(self.is_h, self.dimensions)

    @cached_property
    def final_lines(self) -> np.ndarray:
        """By the number of lines with an H along one axis so far: the fewest along all axes in the end."""
        lines = fewest_lines(self.h, np.arange(1, max(self.h, 64) + 1), self.dimensions)
        fewest = np.minimum.accumulate(lines[::-1])[::-1]
        return np.append(fewest[0], fewest[:64]) * (self.h > 0)

    @cached_property
    def pairs(self) -> int:
        """The contacts that there would be if each H had another after it along every axis."""
        return int(self.dimensions * self.h - (self.is_h[1:] & self.is_h[:-1]).sum())

    def lines_needed(self, state: Stem) -> int:
        total, most = 0, 0
        for axis in range(self.dimensions):
            count = count_bits(state.lines[axis])
            total, most = total + count, max(most, count)
        return max(total, self.final_lines[most])

    def reachable(self, state: Stem, depth: int, parity: int) -> int:
        """The most contacts that the tail can make with the placed H residues of one parity.

        Each H to come fills one cell, and so meets one free face, or more in a nook.
        """
        bond = int(self.is_h[depth]) * int(depth & 1 == parity)
        by_cells = self.tails[depth, ODD_H - parity] + state.counts[NOOKS + parity]
        by_cells -= bond * int(self.tails[depth, NEXT_H] == 1)
        return min(state.counts[FACES + parity] - bond, by_cells, self.tails[depth, ODD_CAPACITY - parity])

    def bound(self, state: Stem, depth: int) -> float:
        """A contact joins an even H to an odd one; and the last H on a line has none after it."""
        even, odd = self.reachable(state, depth, 0), self.reachable(state, depth, 1)
        by_faces = min(even + self.tails[depth, EVEN_CAPACITY], odd + self.tails[depth, ODD_CAPACITY])
        by_shape = self.pairs - self.lines_needed(state) - state.counts[CONTACTS]
        return -max(0, min(by_faces, by_shape, even + odd + self.tails[depth, AMONG]))

    def estimate(self, state: Stem, depth: int) -> float:
        """Favour a compact core with open faces, and a tip near enough for the next H to reach it.

        The weights were fitted to random sequences. The noise keeps a beam from filling up with close relatives.
        """
        counts, left = state.counts, self.tails[depth, EVEN_H] + self.tails[depth, ODD_H]
        if left == 0:
            return 0.0
        share, placed, solid = left / self.h, max(1, self.h - left), self.dimensions == 3
        inertia, distance, noise = float(counts[SQUARES]), 0.0, depth
        for axis in range(self.dimensions):
            centre = counts[SUMS + axis] / placed
            inertia -= centre * counts[SUMS + axis]
            distance += (counts[TIP + axis] - centre) * (counts[TIP + axis] - centre)
        for word in range(len(state.path)):
            noise = scramble(noise, state.path[word])
        astray = max(0.0, math.sqrt(distance) + 1 - self.core_width / 2 - self.tails[depth, NEXT_H])
        return (
            ((0.1 if solid else 0.02) + 0.17 * share) * inertia / self.core_width
            + (0.7 if solid else 0.4) * astray
            + 0.2 * self.lines_needed(state)
            - (0.2 if solid else 0.06) * math.sqrt(share) * (counts[FACES] + counts[FACES + 1])
            - 0.08 * (counts[NOOKS] + counts[NOOKS + 1])
            + (scramble(noise, 1) & 1023) / 900
        )
