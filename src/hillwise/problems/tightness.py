"""Features of an independent set, for a value function."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np


@dataclass(eq=False)
class Tightness:
    """Per vertex: the logarithms of the chosen vertices' degrees, and the vertices beside no or at most one of them."""

    starts: np.ndarray
    neighbours: np.ndarray
    weights: np.ndarray
    degrees: np.ndarray
    """Each vertex's part of the first feature."""
    none: float
    """Less chosen weight than this beside a vertex counts as no vertex, and less than `one` as at most one."""
    one: float

    check_indices = False

    @classmethod
    def of(cls, starts: np.ndarray, neighbours: np.ndarray, weights: np.ndarray) -> Self:
        degrees, n = np.diff(starts) + 1.0, max(1, len(weights))
        unit = 1.0001 * np.abs(weights).sum() / n  # off round numbers, where sums of fractions would waver
        return cls(starts, neighbours, weights, np.log(degrees / (degrees.sum() / n)) / n, 0.5 * unit, 1.5 * unit)

    def measure(self, state: Any, out: np.ndarray) -> None:
        n, degrees, free, loose = len(state.beside), 0.0, 0, 0
        for vertex in range(n):
            degrees += self.degrees[vertex] if state.place[vertex] >= 0 else 0.0
            free, loose = free + int(state.beside[vertex] < self.none), loose + int(state.beside[vertex] < self.one)
        out[0], out[1], out[2] = degrees, free / max(1, n), loose / max(1, n)

    def features_after(self, state: Any, move: int, out: np.ndarray) -> None:
        changed, change, count = state.scratch_changed, state.scratch_change, 1
        changed[0] = move
        for edge in range(self.starts[move], self.starts[move + 1]):
            changed[count] = self.neighbours[edge]
            count += int(state.place[self.neighbours[edge]] >= 0)
        degrees, free, loose = 0.0, 0, 0
        for at in range(count):
            vertex = changed[at]
            sign = -1 if state.place[vertex] >= 0 else 1
            degrees, weight = degrees + sign * self.degrees[vertex], sign * self.weights[vertex]
            for edge in range(self.starts[vertex], self.starts[vertex + 1]):
                other = self.neighbours[edge]
                before = state.beside[other] + change[other]
                change[other] += weight
                free += int(before + weight < self.none) - int(before < self.none)
                loose += int(before + weight < self.one) - int(before < self.one)
        for at in range(count):
            for edge in range(self.starts[changed[at]], self.starts[changed[at] + 1]):
                change[self.neighbours[edge]] = 0
        out[0] += degrees
        out[1] += free / len(change)
        out[2] += loose / len(change)
