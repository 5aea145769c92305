"""A sparse table of action values, within a cap on memory."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.core.bridge.primitives import scramble
from hillwise.core.errors import InputError
from hillwise.core.team import LONGEST_COPY
from hillwise.learning.model import Arrays

SPARE = 0  # the row of no state: what `find` answers for an unknown one, and workspace for its values
FIRST_ROWS, GROWTH = 256, 4
USUAL_MEGABYTES = 16, 1024  # a table that outgrows the processor's cache is slower, and was no better
EPISODES = 8  # that a table of the usual size has room for
OVERHEAD = 28  # bytes of a row beside its values: its state, its count and up to four slots


@dataclass
class Table(Kernel):
    """A row of values for each state that was met. When it is full, the least visited states are forgotten."""

    states: np.ndarray
    values: np.ndarray
    """(rows, actions)"""
    visits: np.ndarray
    """The updates of each row, halved whenever states are forgotten."""
    slots: np.ndarray
    """The rows, placed by a hash of their states."""
    most_rows: int
    reserve: int
    """The rows that one episode may need. Rows move only between episodes."""
    used: int = 1
    indexed: int = 1
    """The rows from here on are not in `slots` yet."""

    @classmethod
    def of(cls, actions: int, horizon: int, megabytes: float | None) -> Self:
        row_bytes, reserve = 8 * actions + OVERHEAD, horizon + 2
        if megabytes is None:
            megabytes = float(np.clip(EPISODES * reserve * row_bytes / 2**20, *USUAL_MEGABYTES))
        most = min(int(megabytes * 2**20) // row_bytes, 2**30)
        if most < 2 * reserve:
            raise InputError(
                f"episodes of {horizon:,} steps with {actions:,} actions need a memory of at least "
                f"{2 * reserve * row_bytes / 2**20 + 0.01:.2f} megabytes, got {megabytes:g}"
            )
        none = np.zeros(1, np.int32)
        table = cls(np.zeros(1, np.int64), np.zeros((1, actions)), none, none, most, reserve)
        table.hold(table.arrays())
        return table

    def slot(self, state: int) -> int:
        """Where the state's row is noted, or would be."""
        mask = len(self.slots) - 1
        slot = scramble(1, state) & mask
        while self.slots[slot] != SPARE and self.states[self.slots[slot]] != state:
            slot = (slot + 1) & mask
        return slot

    def find(self, state: int) -> int:
        return int(self.slots[self.slot(state)])

    def add(self, state: int) -> int:
        """A row for a state that has none. The caller fills in its values."""
        row = self.used
        self.slots[self.slot(state)] = row
        self.states[row], self.visits[row] = state, 0
        self.used = self.indexed = row + 1
        return row

    def index(self) -> None:
        for row in range(self.indexed, self.used):
            self.slots[self.slot(self.states[row])] = row
        self.indexed = self.used

    def crowded(self) -> bool:
        return self.used + self.reserve > len(self.states)

    # The rest is Python only.

    def __len__(self) -> int:
        return self.used - 1

    def __getitem__(self, state: int) -> np.ndarray:
        """The values of a state's actions."""
        self.index()
        if (row := self.find(state)) == SPARE:
            raise KeyError(state)
        return self.values[row].copy()

    def arrays(self) -> Arrays:
        return {name: getattr(self, name)[1 : self.used].copy() for name in ("states", "values", "visits")}

    def hold(self, arrays: Arrays) -> None:
        """Replace the contents with what `arrays` gave."""
        states, values, visits = (arrays.get(name, np.zeros(())) for name in ("states", "values", "visits"))
        shapes = states.shape, values.shape, visits.shape
        if shapes != ((states.size,), (states.size, self.values.shape[1]), (states.size,)):
            raise InputError(f"the model holds no table of {self.values.shape[1]} actions")
        if not np.isfinite(values).all():
            raise InputError("the model is damaged: its table needs finite values")
        self._fill(states, values, visits)

    def make_room(self) -> None:
        self._fill(self.states[1 : self.used], self.values[1 : self.used], self.visits[1 : self.used])

    def _fill(self, states: np.ndarray, values: np.ndarray, visits: np.ndarray) -> None:
        kept = np.arange(len(states))
        if len(states) + self.reserve >= self.most_rows:
            kept = np.flatnonzero(visits > 1)
            if len(kept) >= (most := self.most_rows // 2):
                kept = np.sort(kept[np.argsort(-visits[kept], kind="stable")[: most - 1]])
            visits = (visits + 1) // 2
        piece = 1 + LONGEST_COPY // (8 * values.shape[1] + OVERHEAD)
        rows = max(FIRST_ROWS, len(self.states), GROWTH * (len(kept) + self.reserve))
        # A large table gets all its room at once: zeros cost nothing until they are used, but growing is a long copy.
        rows = self.most_rows if rows > piece else min(rows, self.most_rows)
        if rows != len(self.states):
            self.states, self.visits = np.zeros(rows, np.int64), np.zeros(rows, np.int32)
            self.values, self.slots = np.zeros((rows, values.shape[1])), np.zeros(2 << rows.bit_length(), np.int32)
        else:
            self.slots.fill(SPARE)
        self.used, self.indexed = len(kept) + 1, 1
        self.states[1 : self.used], self.visits[1 : self.used] = states[kept], visits[kept]
        for at in range(0, len(kept), piece):  # a row only ever moves down, so this may be in place
            self.values[1 : self.used][at : at + piece] = values[kept[at : at + piece]]
