"""The scores of the solutions met so far, by a 64-bit hash."""

from dataclasses import dataclass

import numpy as np

from hillwise.core.bridge import Bound, Kernel, bind

FEW = 16  # keys, which Python places sooner than it can call compiled code
LONG_RUN = 100_000  # solutions, after which room is made for all that are expected
KEY, PLACE = range(2)


@dataclass
class Index(Kernel):
    """Open addressing. It numbers the keys in the order in which they first come."""

    slots: np.ndarray
    """(a power of two, 2): a key, and its number plus one."""
    keys: np.ndarray
    places: np.ndarray
    fresh: np.ndarray
    count: int = 0

    def run(self) -> None:
        for at in range(len(self.keys)):
            slot = self.slot(int(self.keys[at]))
            self.fresh[at] = self.slots[slot, PLACE] == 0
            if self.fresh[at]:
                self.count += 1
                self.slots[slot, KEY], self.slots[slot, PLACE] = self.keys[at], self.count
            self.places[at] = self.slots[slot, PLACE] - 1

    def slot(self, key: int) -> int:
        mask = len(self.slots) - 1
        slot = (key >> 32) & mask
        while self.slots[slot, PLACE] != 0 and self.slots[slot, KEY] != key:
            slot = (slot + 1) & mask
        return slot


class Memory:
    def __init__(self, variables: int, rng: np.random.Generator, expected: int = 0) -> None:
        self.expected = expected
        self.multipliers = rng.integers(-(2**63), 2**63, variables) | 1
        self.index = Index(
            np.zeros((1024, 2), np.int64), np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0, bool)
        )
        self.compiled: Bound | None = None
        self.scores = np.empty((512, 2))
        """Gain and violation, by place."""

    def __len__(self) -> int:
        return self.index.count

    def place(self, x: np.ndarray) -> int:
        """-1 for a solution that has none."""
        return self.index.slots.item(self.index.slot(int(x.dot(self.multipliers))), PLACE) - 1

    def admit(self, xs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The place of each solution's score, and whether it is new. New ones take the next places."""
        if (needed := len(self) + len(xs)) > len(self.scores):
            long = LONG_RUN < needed <= self.expected
            self._grow(1 << self.expected.bit_length() if long else 2 << needed.bit_length())
        return self._number(np.einsum("ij,j->i", xs, self.multipliers))

    def clear(self) -> None:
        self.index.slots[:], self.index.count = 0, 0

    def _number(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        index = self.index
        index.keys, index.places, index.fresh = keys, np.empty(len(keys), np.int64), np.empty(len(keys), bool)
        if len(keys) <= FEW:
            index.run()
        else:
            self.compiled = self.compiled or bind(index)
            self.compiled()
        return index.places, index.fresh

    def _grow(self, capacity: int) -> None:
        used, keys = self.index.slots[self.index.slots[:, PLACE] > 0], np.empty(len(self), np.int64)
        keys[used[:, PLACE] - 1] = used[:, KEY]
        self.scores = np.concatenate([self.scores[: len(keys)], np.empty((capacity - len(keys), 2))])
        self.index.slots, self.index.count = np.zeros((2 * capacity, 2), np.int64), 0
        self._number(keys)
