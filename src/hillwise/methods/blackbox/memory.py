"""The scores of the solutions met so far, by a 64-bit hash."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hillwise.core.bridge import Bound, Kernel, bind

MOST_REMEMBERED = 4_000_000  # solutions, at about 50 bytes each; then all are forgotten
FEW = 16  # keys, which Python places sooner than it can call compiled code
LONG_RUN = 100_000  # solutions, after which room is made for all that are expected
PIECE = 2**15  # slots or keys that are moved to a larger table at a time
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
        self.run: Bound | None = None
        self.scores = np.empty((512, 2))
        """Gain and violation, by place."""

    def __len__(self) -> int:
        return self.index.count

    def key(self, x: np.ndarray) -> int:
        return int(x.dot(self.multipliers))

    def place(self, x: np.ndarray) -> int:
        """-1 for a solution that has none."""
        return self.index.slots.item(self.index.slot(self.key(x)), PLACE) - 1

    def admit(self, xs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The place of each solution's score, and whether it is new. New ones take the next places."""
        for _ in self.make_room(len(xs)):
            pass
        return self._number(np.einsum("ij,j->i", xs, self.multipliers))

    def clear(self) -> None:
        self.index.slots[:], self.index.count = 0, 0

    def _number(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        index = self.index
        index.keys, index.places, index.fresh = keys, np.empty(len(keys), np.int64), np.empty(len(keys), bool)
        if len(keys) <= FEW:
            index.run()
        else:
            self.run = self.run or bind(index)
            self.run()
        return index.places, index.fresh

    def make_room(self, count: int) -> Iterator[None]:
        """For so many more solutions. It gives way between pieces, and the memory is of no use until it ends."""
        if (needed := len(self) + count) <= len(self.scores):
            return
        wanted = self.expected if LONG_RUN < needed <= self.expected else max(needed, min(2 * needed, MOST_REMEMBERED))
        capacity, old, keys = 1 << wanted.bit_length(), self.index.slots, np.empty(len(self), np.int64)
        for at in range(0, len(old), PIECE):
            used = old[at : at + PIECE][old[at : at + PIECE, PLACE] > 0]
            keys[used[:, PLACE] - 1] = used[:, KEY]
            yield
        known, self.scores = self.scores[: len(keys)], np.empty((capacity, 2))
        self.scores[: len(keys)] = known
        self.index.slots, self.index.count = np.empty((2 * capacity, 2), np.int64), 0
        for at in range(0, 2 * capacity, 8 * PIECE):  # the first touch of fresh memory is the slow one
            self.index.slots[at : at + 8 * PIECE] = 0
            yield
        for at in range(0, len(keys), PIECE):
            self._number(keys[at : at + PIECE])
            yield
