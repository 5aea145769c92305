"""Features of a fold, for a value function."""

import numpy as np

from hillwise.problems.hp.lattice import EMPTY, HYDROPHOBIC, POLAR
from hillwise.problems.hp.pulls import CHANGES, FIRST, LAST, SECOND, SIDE, Fold, Pulls


class Shape(Pulls):
    """Per residue: the H residues' moment of inertia, and the touching pairs of an H and a P, and of two Ps."""

    state_feature_names = ("inertia", "HP pairs", "PP pairs")

    def state_features(self, state: Fold, out: np.ndarray) -> None:
        self.show(state)
        mixed, polar, inertia = 0, 0, 0.0
        for residue in range(self.n):
            touching = self.around(state.scratch_grid, state.cells[residue])
            if self.is_h[residue]:
                x, y, z = self.vector(state.cells[residue] - state.cells[self.n >> 1])
                inertia += x * x + y * y + z * z
            else:
                mixed, polar = mixed + (touching >> 3), polar + (touching & 7) - (touching >> 3)
        for axis in range(self.dimensions):
            inertia -= state.scratch_moments[axis] * state.scratch_moments[axis] / max(1, self.h)
        out[0], out[1], out[2] = inertia / (self.core_width * self.n), mixed / self.n, polar / (2 * self.n)

    def features_after(self, state: Fold, move: int, out: np.ndarray) -> None:
        """Draws the move's changes on the grid, one cell at a time, and then takes them back."""
        notes, grid, cells = state.scratch_notes, state.scratch_grid, state.cells
        first, second, last = notes[FIRST], notes[SECOND], notes[LAST]
        other = last if first == second else last - notes[SIDE]
        changes, count, mixed, polar = state.scratch_changes, notes[CHANGES], 0, 0
        for step in range(count + 4):
            if step < 2:
                cell, content = second if step else first, POLAR
            elif step < count + 2:
                cell, content = changes[step - 2] >> 1, HYDROPHOBIC if changes[step - 2] & 1 else POLAR
            else:
                cell, content = cells[last if step == count + 2 else other], EMPTY
            old, touching = self.lattice.get(grid, cell), self.around(grid, cell)
            h, p = (content >> 3) - (old >> 3), int(content == POLAR) - int(old == POLAR)
            beside_p = (touching & 7) - (touching >> 3)
            mixed, polar = mixed + h * beside_p + p * (touching >> 3), polar + p * beside_p
            self.lattice.put(grid, cell, content)
        for step in range(count):
            self.lattice.put(grid, changes[step] >> 1, POLAR if changes[step] & 1 else HYDROPHOBIC)
        self.lattice.put(grid, first, EMPTY)
        self.lattice.put(grid, second, EMPTY)
        self.lattice.put(grid, cells[last], self.contents[last])
        self.lattice.put(grid, cells[other], self.contents[other])
        out[0] += self.spreading(state) * (1 / (self.core_width * self.n))
        out[1] += mixed * (1 / self.n)
        out[2] += polar * (1 / self.n)
