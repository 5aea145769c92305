"""Fit a value function to the latest samples, by ridge regression on standardised features."""

import math
from dataclasses import dataclass

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.learning.value import ValueFunction

SAMPLES = 1024
RATE = 0.02


@dataclass
class Regression(Kernel):
    function: ValueFunction
    samples: np.ndarray
    """(SAMPLES, features + 1): a ring of features, each with its target."""
    system: np.ndarray
    """(terms, terms + 1): the normal equations."""
    ridge: float
    """Keeps collinear features from taking large weights of opposite signs."""
    stored: int = 0
    variance: float = 0.0
    """Of the targets in the last fit."""

    @classmethod
    def of(cls, function: ValueFunction, ridge: float) -> "Regression":
        terms = len(function.terms)
        return cls(function, np.zeros((SAMPLES, len(function.centre) + 1)), np.zeros((terms, terms + 1)), ridge)

    def store(self, features: np.ndarray, target: float) -> None:
        row, count = self.stored % SAMPLES, len(self.function.centre)
        for i in range(count):
            self.samples[row, i] = features[i]
        self.samples[row, count] = target
        self.stored += 1

    def cost(self) -> int:
        """The multiplications in a fit."""
        return min(self.stored, SAMPLES) * len(self.system) * len(self.system)

    def fit(self) -> None:
        function, rows = self.function, min(self.stored, SAMPLES)
        count, level = len(function.centre), 0.0
        for column in range(count + 1):
            mean, variance = self.moments(column, rows)
            if column == count:
                level, self.variance = mean, variance
            else:
                constant = variance <= 1e-20 * mean * mean
                function.centre[column], function.spread[column] = mean, 1.0 if constant else math.sqrt(variance)
        # The first pass fits the outputs, the second moves the hidden units, and the third fits the outputs again.
        for turn in range(3 if len(function.hidden) and self.variance > 0 else 1):
            for term in range(len(self.system)):
                for other in range(len(self.system) + 1):
                    self.system[term, other] = self.ridge * rows if term == other else 0.0
            for row in range(rows):
                error = self.samples[row, count] - function.at(self.samples[row])
                if turn == 1:
                    self.descend(error)
                else:
                    self.accumulate(self.samples[row, count] - level)
            if turn != 1:
                self.solve()
                function.weights[0] += level

    def moments(self, column: int, rows: int) -> tuple[float, float]:
        first, total, squares = self.samples[0, column], 0.0, 0.0
        for row in range(rows):
            gap = self.samples[row, column] - first
            total, squares = total + gap, squares + gap * gap
        return first + total / rows, max(0.0, squares / rows - (total / rows) * (total / rows))

    def accumulate(self, target: float) -> None:
        terms = self.function.terms
        for term in range(len(terms)):
            for other in range(term, len(terms)):
                self.system[term, other] += terms[term] * terms[other]
            self.system[term, len(terms)] += terms[term] * target

    def descend(self, error: float) -> None:
        """One step of the hidden units down the squared error of the sample last expanded."""
        function, first = self.function, 1 + len(self.function.centre)
        for unit in range(len(function.hidden)):
            free = 1 - abs(function.terms[first + unit])
            step = RATE * min(max(error * function.weights[first + unit] / self.variance, -5.0), 5.0) * free * free
            for i in range(first):
                function.hidden[unit, i] += step * function.terms[i]

    def solve(self) -> None:
        """Gaussian elimination on the upper triangle. The system is positive definite, so it needs no pivoting."""
        system, weights, size = self.system, self.function.weights, len(self.system)
        for pivot in range(size):
            for row in range(pivot + 1, size):
                factor = system[pivot, row] / system[pivot, pivot]
                for column in range(row, size + 1):
                    system[row, column] -= factor * system[pivot, column]
        for row in range(size - 1, -1, -1):
            total = system[row, size]
            for column in range(row + 1, size):
                total -= system[row, column] * weights[column]
            weights[row] = total / system[row, row]
