"""A lossy table of the states that a depth-first search has met, so that it skips those it reaches again."""

from dataclasses import dataclass

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.core.bridge.primitives import copy_row, scramble
from hillwise.core.states import Rows

TRIAL = 1 << 16  # look-ups before the table has to earn its cost
LOOKUPS_PER_HIT = 64


@dataclass
class Memo(Kernel):
    words: np.ndarray
    depths: np.ndarray
    """0 marks an empty slot: the root is never looked up."""
    values: np.ndarray
    most_slots: int
    lookups: int = 0
    hits: int = 0

    @classmethod
    def of(cls, rows: Rows, memory: int) -> "Memo":
        width = rows.words.shape[1]
        memo = cls(np.zeros((0, width), np.int64), np.zeros(0, np.int32), np.zeros(0), memory // (8 * width + 12))
        memo.grow()
        return memo

    def grow(self) -> None:
        """Python only. The entries are lost."""
        slots = 1 << (max(1, min(max(256, 8 * len(self.values)), self.most_slots)).bit_length() - 1)
        self.words = np.zeros((slots, self.words.shape[1]), np.int64)
        self.depths, self.values = np.zeros(slots, np.int32), np.zeros(slots)

    def useful(self) -> bool:
        return self.most_slots > 0 and self.lookups < TRIAL + LOOKUPS_PER_HIT * self.hits

    def crowded(self) -> bool:
        return self.lookups - self.hits > len(self.values) and 2 * len(self.values) <= self.most_slots

    def seen(self, rows: Rows, row: int, depth: int, value: float, hopeless: float) -> bool:
        """Whether the state was met at this depth with as good a value.

        If not, it is noted, with the value up to which it is `hopeless` where that is higher than its own.
        """
        self.lookups += 1
        slot = scramble(rows.hash(row), depth) & (len(self.values) - 1)
        if self.depths[slot] == depth and self.values[slot] >= value and rows.equals(row, self.words, slot):
            self.hits += 1
            return True
        copy_row(self.words, slot, rows.words, row)
        self.depths[slot], self.values[slot] = depth, max(value, hopeless)
        return False
