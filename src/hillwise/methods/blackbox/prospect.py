"""Search on a Gaussian process for the solution that is most worth a call."""

import math
from dataclasses import dataclass

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.core.bridge.primitives import copy
from hillwise.core.scorecard import GAIN, VIOLATION
from hillwise.methods.blackbox.neighbours import Mover
from hillwise.methods.blackbox.process import Process
from hillwise.methods.blackbox.views import NAMES

SAME = 1e-12  # a squared distance that is only rounding
STEPS, PAIRS = 0.75, 0.25  # shares: of moves that add to a quantity, and of tries that make two moves


@dataclass
class Prospect(Kernel):
    """Fits the process, and then climbs from `x` by random moves, towards a high promise."""

    process: Process
    mover: Mover
    x: np.ndarray
    tried: np.ndarray
    points: np.ndarray
    """Of `x` and of `tried`, as are the `distances`."""
    distances: np.ndarray
    tries: int = 0
    least_violation: float = 0.0
    """Of the solutions so far. Where that is 0, so is the best one's gain, from which all gains are measured."""
    widest: float = 0.0
    """The largest spread met in this climb."""

    @classmethod
    def of(cls, process: Process, mover: Mover) -> "Prospect":
        most, n = process.xs.shape
        x = np.zeros(n, np.int64)
        return cls(process, mover, x, x.copy(), np.zeros((2, 2 * n)), np.zeros((2, most)))

    def run(self) -> None:
        process, best, self.widest = self.process, -math.inf, 0.0
        process.fit()
        here, there, distances = self.points[0], self.points[1], self.distances[1]
        process.measure(self.x, here, self.distances[0], process.count)
        for _ in range(self.tries):
            copy(self.tried, self.x)
            for _ in range(1 + (self.mover.rng.random() < PAIRS)):
                self.move(self.tried)
            process.points.locate(self.tried, there)
            copy(distances, self.distances[0])
            for dimension in range(process.points.dimensions()):
                if there[dimension] != here[dimension]:
                    process.points.add(dimension, there[dimension], 1.0, distances, process.count)
                    process.points.add(dimension, here[dimension], -1.0, distances, process.count)
            promise = self.assess(distances, best)
            if promise > best:
                best = promise
                copy(self.x, self.tried)
                copy(here, there)
                copy(self.distances[0], distances)

    def move(self, x: np.ndarray) -> None:
        rng = self.mover.rng
        i = rng.below(len(x))
        size = self.process.points.sizes[i]
        if self.mover.permutes or size <= 2 or self.process.points.seen_as == NAMES or rng.random() > STEPS:
            self.mover.move(x)
        else:
            step = max(1, int(size ** rng.random() / 8)) * (2 * rng.below(2) - 1)
            x[i] += step if 0 <= x[i] + step < size else -step

    def assess(self, distances: np.ndarray, best: float) -> float:
        """The promise of a point, or minus infinity if it is known or seems unable to beat the best."""
        process, same = self.process, 0
        for row in range(process.count):
            same += distances[row] < SAME
        if same:
            return -math.inf
        process.relate(distances, process.count)
        gain, violation = process.forecast(GAIN), process.forecast(VIOLATION) if process.kinds > 1 else 0.0
        if self.widest > 0 and self.promise(gain, violation, self.widest) < best:  # its own spread is the dear part
            return -math.inf
        spread = math.sqrt(process.unexplained(process.count))
        self.widest = max(self.widest, spread)
        return self.promise(gain, violation, spread)

    def promise(self, gain: float, violation: float, spread: float) -> float:
        """The expected improvement, times the chance of breaking no rule."""
        deviations = self.process.deviations
        if self.least_violation > 0:
            return improvement(self.least_violation - violation, spread * deviations[VIOLATION])
        chance = normal(-violation / (spread * deviations[VIOLATION])) if self.process.kinds > 1 else 1.0
        return chance * improvement(gain, spread * deviations[GAIN])


def normal(z: float) -> float:
    """Below -20 it stays level, so that a product of two is still above 0."""
    return math.erfc(-max(z, -20.0) / math.sqrt(2)) / 2


def improvement(lead: float, spread: float) -> float:
    z = max(lead / spread, -20.0)
    return spread * (z * normal(z) + math.exp(-z * z / 2) / math.sqrt(2 * math.pi))
