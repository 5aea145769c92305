"""Eligibility traces (Singh and Sutton 1996)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hillwise.core.bridge import Kernel

FAINTEST = 1e-4
MOST_TRACES = 512


@dataclass
class EligibilityTraces(Kernel):
    """The recent pairs of state and action, oldest first. Faint ones drop out, so the table's size costs nothing."""

    rows: np.ndarray
    taken: np.ndarray
    strengths: np.ndarray
    accumulating: bool
    count: int = 0

    @classmethod
    def of(cls, accumulating: bool) -> Self:
        return cls(
            np.zeros(MOST_TRACES, np.int64), np.zeros(MOST_TRACES, np.int64), np.zeros(MOST_TRACES), accumulating
        )

    def mark(self, row: int, action: int) -> None:
        strength = 1.0
        for at in range(self.count):
            if self.rows[at] == row and self.taken[at] == action:
                strength += self.strengths[at] * self.accumulating
                self.strengths[at] = 0.0
        self.rows[self.count], self.taken[self.count], self.strengths[self.count] = row, action, strength
        self.count += 1

    def spread(self, values: np.ndarray, change: float, fading: float) -> None:
        """Add to each pair's value its share of the change, and let the traces fade."""
        kept, full = 0, self.count == len(self.rows)
        for at in range(self.count):
            row, action, strength = self.rows[at], self.taken[at], self.strengths[at]
            values[row, action] += change * strength
            if strength * fading >= FAINTEST and not (full and at == 0):
                self.rows[kept], self.taken[kept], self.strengths[kept] = row, action, strength * fading
                kept += 1
        self.count = kept
