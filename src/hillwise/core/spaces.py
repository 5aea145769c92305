"""The sets that solutions are drawn from. A solution `x` is always a 1-D array of 64-bit integers."""

import itertools
import math
import operator
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from hillwise.core.errors import InputError

MOST_VARIABLES = 100_000_000
MOST_VALUES = 2**31 - 1


def _length(n: Any) -> int:
    if not isinstance(n, int | np.integer) or not 0 <= n <= MOST_VARIABLES:
        raise InputError(f"the length of a space must be a whole number from 0 to {MOST_VARIABLES:,}, got {n!r}")
    return operator.index(n)


class Space:
    sizes: np.ndarray
    """`x[i]` lies in `0 .. sizes[i] - 1`."""

    def __len__(self) -> int:
        return len(self.sizes)

    def log2_count(self) -> float:
        """The base-2 logarithm of the number of solutions."""
        return float(np.log2(self.sizes).sum())

    def sample(self, rng: np.random.Generator) -> np.ndarray:
        """A solution drawn uniformly."""
        return rng.integers(self.sizes)

    def first(self) -> np.ndarray:
        """The first solution in lexicographic order."""
        return np.zeros(len(self), np.int64)

    def last(self) -> np.ndarray:
        return self.sizes - 1

    def each(self) -> Iterator[np.ndarray]:
        """Every solution."""
        return (np.array(x, np.int64) for x in itertools.product(*map(range, self.sizes)))

    def convert(self, solution: Any) -> np.ndarray:
        """`solution` as a new `x`, or an error that says why it is not in this space."""
        try:
            given = np.asarray(solution)
        except ValueError:
            raise InputError(f"a solution must be a list of {len(self)} whole numbers") from None
        if given.shape != (len(self),) or given.dtype.kind not in "biuf":
            raise InputError(f"a solution must be a list of {len(self)} whole numbers, got {str(solution)[:60]}")
        wrong = np.flatnonzero(~((given >= 0) & (given < self.sizes) & (given == np.floor(given))))
        if len(wrong):
            i = wrong[0]
            raise InputError(f"position {i} must be a whole number from 0 to {self.sizes[i] - 1}, got {given[i]}")
        return given.astype(np.int64)


class Integers(Space):
    """Vectors whose entry `i` lies in `0 .. sizes[i] - 1`, such as `Integers([3] * 10)`."""

    def __init__(self, sizes: Sequence[int] | np.ndarray) -> None:
        given = np.asarray(sizes)
        if given.ndim != 1 or (len(given) and (given.dtype.kind not in "iu" or given.min() < 1)):
            raise InputError(f"sizes must be a list of whole numbers from 1, one per variable, got {str(sizes)[:60]}")
        if given.max(initial=1) > MOST_VALUES:
            raise InputError(f"a variable can have at most {MOST_VALUES:,} values, got {given.max():,}")
        self.sizes = given.astype(np.int64)

    def __repr__(self) -> str:
        return f"Integers({self.sizes})"


class Binary(Space):
    """Vectors of `n` zeros and ones."""

    def __init__(self, n: int) -> None:
        self.sizes = np.full(_length(n), 2)

    def __repr__(self) -> str:
        return f"Binary({len(self)})"


class Permutation(Space):
    """The orders of `0 .. n - 1`."""

    def __init__(self, n: int) -> None:
        self.sizes = np.full(_length(n), n)

    def __repr__(self) -> str:
        return f"Permutation({len(self)})"

    def log2_count(self) -> float:
        return math.lgamma(len(self) + 1) / math.log(2)

    def sample(self, rng: np.random.Generator) -> np.ndarray:
        return rng.permutation(len(self))

    def first(self) -> np.ndarray:
        return np.arange(len(self))

    def last(self) -> np.ndarray:
        return self.first()[::-1].copy()

    def each(self) -> Iterator[np.ndarray]:
        return (np.array(x, np.int64) for x in itertools.permutations(range(len(self))))

    def convert(self, solution: Any) -> np.ndarray:
        x = super().convert(solution)
        if len(repeated := np.flatnonzero(np.bincount(x) > 1)):
            raise InputError(f"a permutation holds each number once, but {repeated[0]} is repeated")
        return x
