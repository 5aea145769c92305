"""Small changes to a solution, from its space alone."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from hillwise.core.bridge import Kernel, bind
from hillwise.core.derived.moves import Reassignments, Reorderings, Scored
from hillwise.core.derived.scorer import Scorer
from hillwise.core.random import Random
from hillwise.core.spaces import Permutation
from hillwise.core.task import Task

Change = Callable[[np.ndarray], np.ndarray]
"""Gives a changed copy of a solution."""

FEW_VALUES = 8  # a sweep tries every value of a variable that has no more
LONG_PERMUTATION = 200  # beyond which a reversal in Python takes longer than most objectives


@dataclass
class Mover(Kernel):
    """Makes the moves that are derived from a space, and scores none. So one compiled form serves every problem."""

    rng: Random
    permutes: bool
    reorderings: Reorderings
    reassignments: Reassignments
    x: np.ndarray
    count: int = 0

    @classmethod
    def of(cls, task: Task, rng: Random) -> "Mover":
        sizes = task.space.sizes.copy()
        fields = Scorer.of(task, np.zeros(1)), sizes, int(sizes.max(initial=len(sizes))), False, 1.0
        return cls(rng, isinstance(task.space, Permutation), Reorderings(*fields), Reassignments(*fields), sizes * 0)

    def run(self) -> None:
        for _ in range(self.count):
            self.move(self.x)

    def move(self, x: np.ndarray) -> None:
        state = Scored(x, x, x)
        if self.permutes:
            kind, i, j = self.reorderings.parts(self.reorderings.pick(state, self.rng))
            self.reorderings.change(x, kind, i, j)
        else:
            kind, i, j = self.reassignments.parts(self.reassignments.pick(state, self.rng))
            self.reassignments.change(x, kind, i, j)


class Neighbours:
    def __init__(self, task: Task, rng: np.random.Generator) -> None:
        self.rng, self.bits, self.sizes = rng, Random.drawn_from(rng), task.space.sizes
        self.mover = Mover.of(task, self.bits)
        n, self.permutes = len(self.sizes), self.mover.permutes
        self.run = bind(self.mover, compiled=self.permutes and n > LONG_PERMUTATION)
        few = np.flatnonzero((self.sizes <= FEW_VALUES) & (not self.permutes))
        self.variables = np.repeat(few, self.sizes[few] - 1)
        """Of each shift, which adds one of the `amounts` to a variable and goes round at the top."""
        self.amounts = np.arange(len(self.variables)) - np.searchsorted(self.variables, self.variables) + 1
        self.draws = min(n * n, 8 * n) if self.permutes else 16 * (n - len(few)) + 2 * n * task.offers("violation")
        """The random moves in a sweep. Under rules, a gain often needs two variables to trade their values."""

    def __len__(self) -> int:
        return len(self.variables) + self.draws

    def sweep(self, again: bool = False) -> Iterator[Change]:
        """Each change once in a random order, or `again` and again in that order."""
        order, shifts = self.rng.permutation(len(self)), len(self.variables)
        while len(order):
            for at in order:
                yield partial(self._shifted, at) if at < shifts else self.moved
            if not again:
                return

    def _shifted(self, shift: int, x: np.ndarray) -> np.ndarray:
        x, variable = x.copy(), self.variables.item(shift)
        x[variable] = (x.item(variable) + self.amounts.item(shift)) % self.sizes.item(variable)
        return x

    def moved(self, x: np.ndarray, count: int = 1) -> np.ndarray:
        """After some random moves."""
        if not self.draws:
            shifts = [self.bits.below(len(self.variables)) for _ in range(count)]
            return (x + np.bincount(self.variables[shifts], self.amounts[shifts], len(x)).astype(int)) % self.sizes
        self.mover.x, self.mover.count = x.copy(), count
        self.run()
        return self.mover.x

    def grafted(self, group: np.ndarray, donor: np.ndarray, x: np.ndarray) -> np.ndarray:
        """With the donor's values in a group. In a permutation, the elements that make way fill the gaps in order."""
        child = x.copy()
        child[group] = donor[group]
        if self.permutes:
            given, inside = np.zeros(len(x), bool), np.zeros(len(x), bool)
            given[donor[group]] = inside[group] = True
            child[given[x] & ~inside] = x[inside & ~given[x]]
        return child
