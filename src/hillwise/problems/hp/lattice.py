"""What each cell of the lattice holds.

The cell at (x, y, z) has the number x + s y + s² z, for a stride s above the length of the chain. So a move is an
addition, and cells on or beside one chain never share a number. The contents lie in an array `grid` that the caller
owns, and that starts as zeros.
"""

from dataclasses import dataclass

import numpy as np

from hillwise.core.bridge.primitives import scramble

# In a sum over the neighbours of a cell, the low three bits count residues and the others count those that are H.
EMPTY, POLAR, HYDROPHOBIC = 0, 1, 9


@dataclass
class Torus:
    """A byte for every cell that the chain can reach, wrapped around so that the chain may drift."""

    mask: int

    check_indices = False

    def grid(self) -> np.ndarray:
        return np.zeros(self.mask + 1, np.int8)

    def get(self, grid: np.ndarray, cell: int) -> int:
        return int(grid[cell & self.mask])

    def put(self, grid: np.ndarray, cell: int, content: int) -> None:
        grid[cell & self.mask] = content


@dataclass
class Table:
    """A hash table of the occupied cells, for long chains. An entry is 16 times the cell plus its content."""

    mask: int

    check_indices = False

    def grid(self) -> np.ndarray:
        return np.zeros(self.mask + 1, np.int64)

    def get(self, grid: np.ndarray, cell: int) -> int:
        return int(grid[self.slot(grid, cell)]) & 15

    def put(self, grid: np.ndarray, cell: int, content: int) -> None:
        slot = self.slot(grid, cell)
        if content != EMPTY:
            grid[slot] = 16 * cell + content
            return
        later = (slot + 1) & self.mask
        while grid[later] != 0:  # close the gap, or it would hide the entries that were pushed past it
            if (later - scramble(0, grid[later] >> 4)) & self.mask >= (later - slot) & self.mask:
                grid[slot], slot = grid[later], later
            later = (later + 1) & self.mask
        grid[slot] = 0

    def slot(self, grid: np.ndarray, cell: int) -> int:
        slot = scramble(0, cell) & self.mask
        while grid[slot] != 0 and grid[slot] >> 4 != cell:
            slot = (slot + 1) & self.mask
        return slot


def lattice_for(n: int, stride: int, dimensions: int) -> Torus | Table:
    """The torus is several times faster, but its size is a power of `n`."""
    if n <= (500 if dimensions == 2 else 150):
        return Torus((1 << (stride**dimensions).bit_length()) - 1)
    return Table((1 << (16 * n).bit_length()) - 1)
