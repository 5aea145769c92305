"""Small changes to a solution, from its space alone."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from hillwise.core.derived.moves import Scored, derive_moves
from hillwise.core.random import Random
from hillwise.core.spaces import Permutation
from hillwise.core.task import Task, Verdict

Change = Callable[[np.ndarray], np.ndarray]
"""Gives a changed copy of a solution."""

FEW_VALUES = 8  # a sweep tries every value of a variable that has no more


class Neighbours:
    def __init__(self, task: Task, rng: np.random.Generator) -> None:
        self.rng, self.bits, self.sizes = rng, Random.drawn_from(rng), task.space.sizes
        n, self.permutes = len(self.sizes), isinstance(task.space, Permutation)
        self.moves: Any = derive_moves(task, Verdict(0, np.zeros(1)))  # only drawn and made here, never scored
        few = np.flatnonzero((self.sizes <= FEW_VALUES) & (not self.permutes))
        self.shifts = [partial(self._shifted, i, amount) for i in few.tolist() for amount in range(1, self.sizes[i])]
        self.draws = min(n * n, 8 * n) if self.permutes else 16 * (n - len(few)) + 2 * n * task.offers("violation")
        """The random moves in a sweep. Under rules, a gain often needs two variables to trade their values."""

    def sweep(self) -> Iterator[Change]:
        for at in self.rng.permutation(len(self.shifts) + self.draws).tolist():
            yield self.shifts[at] if at < len(self.shifts) else self.moved

    def _shifted(self, variable: int, amount: int, x: np.ndarray) -> np.ndarray:
        x = x.copy()
        x[variable] = (x[variable] + amount) % self.sizes[variable]
        return x

    def moved(self, x: np.ndarray, count: int = 1) -> np.ndarray:
        """After some random moves."""
        x, moves = x.copy(), self.moves
        for _ in range(count):
            if not self.draws:
                x = self.shifts[self.bits.below(len(self.shifts))](x)
                continue
            rest, j = divmod(moves.pick(Scored(x, x, x), self.bits), moves.width)
            moves.change(x, *divmod(rest, len(x)), j)
        return x

    def grafted(self, group: np.ndarray, donor: np.ndarray, x: np.ndarray) -> np.ndarray:
        """With the donor's values in a group. In a permutation, the elements that make way fill the gaps in order."""
        child = x.copy()
        child[group] = donor[group]
        if self.permutes:
            given, inside = np.zeros(len(x), bool), np.zeros(len(x), bool)
            given[donor[group]] = inside[group] = True
            child[given[x] & ~inside] = x[inside & ~given[x]]
        return child
