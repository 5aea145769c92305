"""The solutions of one schema."""

import itertools
import math

import numpy as np

from hillwise.core.spaces import Permutation, Space
from hillwise.methods.blackbox.network import Literal


class Schema:
    """In a permutation, it fixes the elements at some positions, and the others share the remaining positions."""

    def __init__(self, space: Space, literals: list[Literal]) -> None:
        self.sizes, self.permutes = space.sizes, isinstance(space, Permutation)
        self.binary = not self.permutes and space.sizes.max(initial=0) <= 2
        self.x, self.is_free = np.zeros(len(space), np.int64), space.sizes > 1
        self.unused = np.ones(len(space), bool)
        for literal in literals:
            self.fix(literal)

    def fix(self, literal: Literal) -> None:
        variable, value = literal
        self.x[variable], self.is_free[variable] = value, False
        if self.permutes:
            self.unused[value] = False

    def children(self) -> int:
        return int(self.is_free.sum() ** 2 if self.permutes else self.sizes[self.is_free].sum())

    def random_literal(self, rng: np.random.Generator) -> Literal:
        variable = int(rng.choice(np.flatnonzero(self.is_free)))
        value = rng.choice(np.flatnonzero(self.unused)) if self.permutes else rng.integers(self.sizes[variable])
        return variable, int(value)

    def size(self) -> float:
        """The number of its solutions; infinite if no run could sample them all."""
        if (free := int(np.count_nonzero(self.is_free))) > 32:
            return math.inf
        return float(math.factorial(free) if self.permutes else math.prod(self.sizes[self.is_free].tolist()))

    def each(self) -> np.ndarray:
        if self.permutes:
            return self._filled(np.array(list(itertools.permutations(np.flatnonzero(self.unused)))))
        sizes = self.sizes[self.is_free]
        return self._filled(np.indices(tuple(sizes)).reshape(len(sizes), sizes.prod()).T)

    def sample(self, rng: np.random.Generator, count: int) -> np.ndarray:
        if self.binary:  # a word of random bits serves 64 variables
            n = len(self.x)
            bits = np.unpackbits(rng.bit_generator.random_raw(count * n // 64 + 1).view(np.uint8), count=count * n)
            return (bits.reshape(count, n) & self.is_free.view(np.uint8) | self.x.astype(np.uint8)).astype(np.int64)
        if self.permutes:
            return self._filled(rng.permuted(np.tile(np.flatnonzero(self.unused), (count, 1)), axis=1))
        sizes = self.sizes[self.is_free]
        return self._filled(rng.random((count, len(sizes))) * sizes)

    def _filled(self, values: np.ndarray) -> np.ndarray:
        xs = np.tile(self.x, (len(values), 1))
        xs[:, self.is_free] = values
        return xs
