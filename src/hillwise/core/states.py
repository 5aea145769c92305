"""States as engines hold them: rows of 64-bit words, which can be copied, hashed and compared without a problem."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.core.bridge.primitives import copy_row, scramble, stored_parts, view
from hillwise.core.errors import InputError

State = Any  # a 1-D array, or a NamedTuple of 1-D arrays


def copy_state(state: State) -> State:
    return state.copy() if isinstance(state, np.ndarray) else state._make(part.copy() for part in state)


def require_state(state: State, hook: str) -> State:
    parts = state if isinstance(state, tuple) and hasattr(state, "_fields") else [state]
    if not all(isinstance(part, np.ndarray) and part.ndim == 1 and part.dtype.kind in "biuf" for part in parts):
        raise InputError(
            f"{hook} must return a 1-D array of numbers or a NamedTuple of such arrays (keep a single number in an "
            f"array of length 1), got {str(state)[:80]}"
        )
    return state


def state_words(state: State) -> int:
    """The length of the row that holds `state`."""
    return max(1, sum((part.nbytes + 7) // 8 for part in stored_parts(state)))


@dataclass
class Rows(Kernel):
    like: State
    """Gives the types and lengths of a state's arrays, and holds its scratch fields."""
    words: np.ndarray

    @classmethod
    def holding(cls, state: State, count: int) -> "Rows":
        """`count` rows, of which the first holds `state`."""
        rows = cls(copy_state(state), np.zeros((count, state_words(state)), np.int64))
        rows.put(0, state)
        return rows

    def put(self, row: int, state: State) -> None:
        """Python only."""
        for target, part in zip(stored_parts(self.at(row)), stored_parts(state), strict=True):
            if target.shape != part.shape:
                raise InputError(f"all states need arrays of the same lengths, got {len(target)} and {len(part)}")
            target[:] = part

    def at(self, row: int) -> State:
        return view(self.like, self.words, row)

    def copy(self, target: int, source: int) -> None:
        copy_row(self.words, target, self.words, source)

    def hash(self, row: int) -> int:
        code = 1
        for word in range(self.words.shape[1]):
            code = scramble(code, self.words[row, word])
        return code

    def equals(self, row: int, words: np.ndarray, other: int) -> bool:
        """Whether the row equals `words[other]`."""
        for word in range(self.words.shape[1]):  # noqa: SIM110 (generators do not compile)
            if self.words[row, word] != words[other, word]:
                return False
        return True
