"""Problems as users write them, one for each kind of space."""

from dataclasses import dataclass

import numpy as np

import hillwise as hw


@dataclass
class Assignment:
    """Quadratic assignment, in floating point."""

    flow: np.ndarray
    distance: np.ndarray
    sense = "min"

    def space(self):
        return hw.Permutation(len(self.flow))

    def objective(self, x):
        total = 0.0
        for i in range(len(x)):
            for j in range(len(x)):
                total += self.flow[i, j] * self.distance[x[i], x[j]]
        return total

    @classmethod
    def generate(cls, rng, n):
        return cls(rng.random((n, n)), rng.random((n, n)))


@dataclass
class Jobs:
    """Give each job a machine, at the least cost, under two rules of very different scales."""

    cost: np.ndarray
    hours: np.ndarray
    sense = "min"

    def space(self):
        return hw.Integers([3] * len(self.hours))

    def objective(self, x):
        total = 0
        for job in range(len(x)):
            total += self.cost[job, x[job]]
        return total

    def violation(self, x):
        overtime, clashes = 0.0, 0
        for machine in range(3):
            overtime += max(0.0, self.hours[x == machine].sum() - 0.45 * self.hours.sum())
        for job in range(1, len(x)):
            clashes += x[job] == x[job - 1]
        return overtime, clashes

    @classmethod
    def generate(cls, rng, n):
        return cls(rng.integers(1, 50, (n, 3)), rng.integers(1000, 5000, n))
