"""Weights for the rules, which set themselves so that a search stays near the edge of the feasible region."""

from dataclasses import dataclass

import numpy as np

from hillwise.core.bridge import Kernel

RANGE = 1e3  # how far a weight may stray from the one at which its rule and the objective change equally
GROWTH = 1.2


@dataclass
class Penalty(Kernel):
    figures: np.ndarray
    """(rows, rules): the violations of each row's state."""
    after: np.ndarray
    """(rules,): the violations after the move last looked at."""
    weights: np.ndarray
    factors: np.ndarray
    changes: np.ndarray
    """(2, rules + 1): the sum and the number of changes seen in each rule and, last, in the objective."""

    @classmethod
    def of(cls, rows: int, rules: int) -> "Penalty":
        return cls(np.zeros((rows, rules)), np.zeros(rules), np.ones(rules), np.ones(rules), np.zeros((2, rules + 1)))

    def total(self, row: int) -> float:
        total = 0.0
        for rule in range(len(self.weights)):
            total += self.weights[rule] * self.figures[row, rule]
        return total

    def increase(self, row: int, delta: float) -> float:
        """What the move would add to the penalty."""
        increase = 0.0
        self.observe(len(self.weights), delta)
        for rule in range(len(self.weights)):
            change = self.after[rule] - self.figures[row, rule]
            if change != 0:
                self.observe(rule, change)
                increase += self.weights[rule] * change
        return increase

    def observe(self, column: int, change: float) -> None:
        if change != 0:
            self.changes[0, column] += abs(change)
            self.changes[1, column] += 1

    def typical(self, column: int) -> float:
        return self.changes[0, column] / self.changes[1, column] if self.changes[1, column] else 1.0

    def adapt(self, row: int) -> None:
        """Raise the weights of broken rules and lower the rest, so that about half of all states break none."""
        rules, broken = len(self.weights), 0
        for rule in range(rules):
            broken += self.figures[row, rule] > 0
        relief = GROWTH ** (-1 / max(1, rules - 1)) if broken == 0 else GROWTH ** (-0.1 / rules)
        for rule in range(rules):
            factor = self.factors[rule] * (GROWTH if self.figures[row, rule] > 0 else relief)
            self.factors[rule] = min(max(factor, 1 / RANGE), RANGE)
            self.weights[rule] = self.factors[rule] * self.typical(rules) / self.typical(rule)
