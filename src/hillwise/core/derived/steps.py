"""Steps derived from a space. The state is always a whole solution, so each step earns its change in the objective."""

import math
from dataclasses import dataclass
from typing import Final, NamedTuple

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.core.derived.scorer import Scorer
from hillwise.core.spaces import Permutation
from hillwise.core.task import Task

VALUE, EXCESS, SCALE = range(3)


class Draft(NamedTuple):
    x: np.ndarray
    figures: np.ndarray
    """The value, the total violation, and the largest size of a value on the way here."""


@dataclass
class DerivedSteps(Kernel):
    scorer: Scorer
    first: np.ndarray
    ordering: Final[bool]
    sign: float

    @classmethod
    def of(cls, task: Task) -> "DerivedSteps":
        first = task.space.first()
        return cls(Scorer.of(task, task.judge(first).figures), first, isinstance(task.space, Permutation), task.sign)

    def root(self) -> Draft:
        return Draft(self.first.copy(), np.zeros(3))

    def allowed(self, state: Draft, variable: int, action: int) -> bool:
        return self.position(state.x, variable, action) >= 0 if self.ordering else True

    def position(self, x: np.ndarray, start: int, element: int) -> int:
        for at in range(start, len(x)):
            if x[at] == element:
                return at
        return -1

    def step(self, state: Draft, variable: int, action: int) -> float:
        x, figures = state
        if self.ordering:
            x[self.position(x, variable, action)] = x[variable]
        x[variable] = action
        before, figures[VALUE] = figures[VALUE], self.scorer.score(x)
        figures[EXCESS], figures[SCALE] = self.scorer.excess(), max(figures[SCALE], abs(figures[VALUE]))
        return math.nan if variable == len(x) - 1 and figures[EXCESS] > 0 else figures[VALUE] - before

    def value_of(self, state: Draft) -> float:
        """What the rewards so far should sum to."""
        return state.figures[VALUE]

    def estimate(self, state: Draft, depth: int) -> float:
        """Ranks states by their violation first."""
        return -self.sign * 1e9 * state.figures[EXCESS] * max(state.figures[SCALE], 1e-9)
