"""The objective view inside compiled code."""

import math
from dataclasses import dataclass
from typing import Final

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.core.bridge.primitives import guarded, store
from hillwise.core.errors import InputError
from hillwise.core.protocol import Problem
from hillwise.core.task import Task


@dataclass
class Scorer(Kernel):
    problem: Problem
    constrained: Final[bool]
    worst: float
    figures: np.ndarray
    """Those of the last solution scored, laid out as in `Verdict`."""

    @classmethod
    def of(cls, task: Task, figures: np.ndarray) -> "Scorer":
        return cls(task.problem, task.offers("violation"), -task.sign * math.inf, np.zeros_like(figures))

    def score(self, x: np.ndarray) -> float:
        """The objective, with 0 in place of an infinite value."""
        value = float(self.problem.objective(guarded(x)))
        if self.constrained:
            store(self.figures, self.problem.violation(guarded(x)))
        if not math.isfinite(value) and value != self.worst:
            raise InputError("objective must return a number that is not NaN or unbeatable")
        self.figures[-1] = value == self.worst
        return 0.0 if value == self.worst else value

    def excess(self) -> float:
        """The total violation of the last solution scored."""
        return total_violation(self.figures)


def total_violation(figures: np.ndarray) -> float:
    total = 0.0
    for rule in range(len(figures)):
        if not 0 <= figures[rule] < math.inf:
            raise InputError("violation must be finite and at least 0, as in max(0, excess)")
        total += figures[rule]
    return float(total)
