"""The objective view inside compiled code."""

import math
import weakref
from dataclasses import dataclass
from typing import Final

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.core.bridge.primitives import copy, guarded, store
from hillwise.core.errors import InputError, ObjectiveError, explain
from hillwise.core.protocol import Problem
from hillwise.core.task import Candidate, Task

BUSY, EXCESS, BEST, LEAST_EXCESS = range(4)


@dataclass
class Scorer(Kernel):
    problem: Problem
    constrained: Final[bool]
    worst: float
    figures: np.ndarray
    """Those of the last solution scored, laid out as in `Verdict`."""
    latest: np.ndarray
    best_x: np.ndarray
    record: np.ndarray
    """Whether `latest` is being scored, its violation, and the gain and violation of `best_x`.

    An array, because the numbers in a kernel's fields are lost when its compiled code raises.
    """

    @classmethod
    def of(cls, task: Task, figures: np.ndarray) -> "Scorer":
        x, record = np.zeros(len(task.space), np.int64), np.array([0, 0, -math.inf, math.inf])
        worst = -task.sign * math.inf
        scorer = cls(task.problem, task.offers("violation"), worst, np.zeros_like(figures), x, x.copy(), record)
        task.scorers.append(weakref.ref(scorer, task.scorers.remove))
        return scorer

    def score(self, x: np.ndarray) -> float:
        """The objective, with 0 in place of an infinite value."""
        record = self.record
        copy(self.latest, x)
        record[BUSY] = 1
        value = float(self.problem.objective(guarded(x)))
        if self.constrained:
            store(self.figures, self.problem.violation(guarded(x)))
        if not math.isfinite(value) and value != self.worst:
            raise InputError("objective must return a number that is not NaN or unbeatable")
        self.figures[-1] = value == self.worst
        value = 0.0 if value == self.worst else value
        gain, excess = value if self.worst < 0 else -value, total_violation(self.figures)
        record[BUSY], record[EXCESS] = 0, excess
        if excess < record[LEAST_EXCESS] or (excess == record[LEAST_EXCESS] and gain > record[BEST]):
            record[BEST], record[LEAST_EXCESS] = gain, excess
            copy(self.best_x, x)
        return value

    def excess(self) -> float:
        """The total violation of the last solution scored."""
        return float(self.record[EXCESS])

    def best(self, beating: Candidate | None) -> Candidate | None:
        """Python. The best solution scored, if it beats the one given."""
        _, _, gain, excess = self.record.tolist()
        better = excess < math.inf and Candidate(self.best_x, gain, excess).beats(beating)
        return Candidate(self.best_x.copy(), gain, excess) if better else None


def scorers(task: Task) -> list[Scorer]:
    return [scorer for reference in list(task.scorers) if (scorer := reference())]


def objective_failure(task: Task, error: Exception) -> ObjectiveError | None:
    """The error as one of the objective, with the solution that caused it; None if it arose elsewhere."""
    if isinstance(error, ObjectiveError):
        return error
    busy = next((scorer for scorer in scorers(task) if scorer.record[BUSY]), None)
    return ObjectiveError.of(explain(error), busy.latest, error) if busy else None


def corrected(total: float, exact: float) -> float:
    """A sum of changes in the objective, or the exact value if a huge one on the way has cost the sum its digits."""
    return total if abs(total - exact) <= min(1e-9 * abs(exact), 0.125) else exact


def total_violation(figures: np.ndarray) -> float:
    total = 0.0
    for rule in range(len(figures)):
        if not 0 <= figures[rule] < math.inf:
            raise InputError("violation must be finite and at least 0, as in max(0, excess)")
        total += figures[rule]
    return float(total)
