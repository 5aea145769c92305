"""Regions of the plane that a growing chain has closed off."""

import numpy as np

from hillwise.problems.hp.lattice import EMPTY, Table, Torus

LONGEST_WALL = 4096
RING = ((1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1))


def divides(lattice: Torus | Table, grid: np.ndarray, stride: int, cell: int) -> bool:
    """Whether the free cells among the eight around a cell fall into several arcs. If not, it closed off nothing."""
    arcs, was_free = 0, lattice.get(grid, cell + 1 - stride) == EMPTY
    for x, y in RING:
        free = lattice.get(grid, cell + x + y * stride) == EMPTY
        arcs, was_free = arcs + int(free and not was_free), free
    return arcs > 1


def pocket(lattice: Torus | Table, grid: np.ndarray, stride: int, start: int, direction: int) -> int:
    """The area of the closed region that a step in `direction` from the chain enters at `start`; 0 if none is found.

    It walks once along the wall and sums the area by Green's theorem, which is negative around the outside.
    """
    sign = 1 - 2 * (direction & 1)
    first = (sign, 0) if direction < 2 else (0, -sign)
    (wall_x, wall_y), cell, x, area = first, start, 0, 0
    for _ in range(LONGEST_WALL):
        area += wall_x * x + max(0, wall_x)
        ahead = cell - wall_y + wall_x * stride
        corner = ahead + wall_x + wall_y * stride
        if lattice.get(grid, ahead) != EMPTY:
            wall_x, wall_y = -wall_y, wall_x
        elif lattice.get(grid, corner) != EMPTY:
            cell, x = ahead, x - wall_y
        else:
            cell, x, wall_x, wall_y = corner, x - wall_y + wall_x, wall_y, -wall_x
        if cell == start and (wall_x, wall_y) == first:
            return max(0, area)
    return 0
