"""Scores rows of solutions in compiled code."""

import math
from dataclasses import dataclass

import numpy as np

from hillwise.core.bridge import Bound, Kernel
from hillwise.core.derived.scorer import Scorer
from hillwise.core.task import Candidate, Task

GAIN, VIOLATION = range(2)


@dataclass
class Scorecard(Kernel):
    """Scores the rows from `at` up to `limit`, and stops after one that reaches the goal."""

    scorer: Scorer
    sign: float
    xs: np.ndarray
    scores: np.ndarray
    """(rows, 2): gain and violation."""
    at: int = 0
    limit: int = 0
    goal: float = math.inf

    @classmethod
    def of(cls, task: Task, figures: np.ndarray) -> "Scorecard":
        return cls(Scorer.of(task, figures), task.sign, np.zeros((1, len(task.space)), np.int64), np.zeros((1, 2)))

    def load(self, xs: np.ndarray, goal: float = math.inf) -> None:
        """Python. The rows for the next run."""
        if len(self.xs) < len(xs):
            self.xs, self.scores = np.empty(xs.shape, np.int64), np.empty((len(xs), 2))
        self.xs[: len(xs)], self.at, self.limit, self.goal = xs, 0, len(xs), goal

    def run(self) -> None:
        while self.at < self.limit:
            gain, violation = self.sign * self.scorer.score(self.xs[self.at]), self.scorer.excess()
            self.scores[self.at, GAIN], self.scores[self.at, VIOLATION] = gain, violation
            self.at += 1
            if gain >= self.goal and violation == 0:
                break


def bind_scorecard(task: Task, scored: Candidate) -> tuple[Scorecard, Bound]:
    card = Scorecard.of(task, scored.verdict.figures)  # type: ignore[union-attr]
    return card, task.bind(card)
