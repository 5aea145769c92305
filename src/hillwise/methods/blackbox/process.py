"""A Gaussian process over solutions, which foretells the scores of those not yet scored.

It grows by a row of its Cholesky factor for each solution. BLAS is kept out: at these sizes its threads cost far more
than they save, most of all when calls of the objective keep the cores busy.
"""

import math
from dataclasses import dataclass

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.methods.blackbox.views import Points


@dataclass
class Process(Kernel):
    """Its covariance is 1 / (1 + squared distance), which mixes all length scales. Gain and violation share it."""

    points: Points
    xs: np.ndarray
    values: np.ndarray
    """(2, solutions): gain and violation."""
    distances: np.ndarray
    """Squared, from each solution to the earlier ones."""
    upper: np.ndarray
    """The Cholesky factor of the covariances."""
    weights: np.ndarray
    """(2, solutions): what each covariance adds to a forecast."""
    ones: np.ndarray
    """Whitened."""
    levels: np.ndarray
    """The mean of gain and of violation far from all solutions, where `deviations` are theirs too."""
    deviations: np.ndarray
    point: np.ndarray
    covariances: np.ndarray
    """Of one point with the solutions."""
    scale: float = 1.0
    """The unit of squared distance, as a multiple of the mean one between the solutions."""
    noise: float = 1.0
    unit: float = 1.0
    count: int = 0
    scored: int = 0
    """Those that have values. The others are taken to score as foretold, which keeps a batch from crowding."""
    located: int = 0
    """Those whose distances are known, as `factored` are those in `upper`. Lower them to have that done again."""
    factored: int = 0
    kinds: int = 1
    """2 if there are violations to model."""
    surprise: float = 0.0
    """Minus the log likelihood, up to a constant."""

    @classmethod
    def of(cls, sizes: np.ndarray, most: int) -> "Process":
        n = len(sizes)
        return cls(
            Points(sizes.copy(), np.zeros((2 * n, most))),
            xs=np.zeros((most, n), np.int64),
            values=np.zeros((2, most)),
            distances=np.zeros((most, most)),
            upper=np.zeros((most, most)),
            weights=np.zeros((2, most)),
            ones=np.zeros(most),
            levels=np.zeros(2),
            deviations=np.zeros(2),
            point=np.zeros(2 * n),
            covariances=np.zeros(most),
        )

    def fit(self) -> None:
        for row in range(self.located, self.count):
            self.measure(self.xs[row], self.point, self.distances[row], row)
            for dimension in range(self.points.dimensions()):
                self.points.coordinates[dimension, row] = self.point[dimension]
        if self.factored == 0:
            self.unit = self.scale * self.mean_distance()
        for row in range(self.factored, self.count):
            self.relate(self.distances[row], row)
            self.upper[row, row] = math.sqrt(self.unexplained(row) + self.noise)
            for earlier in range(row):
                self.upper[earlier, row] = self.covariances[earlier]
        self.located = self.factored = self.count
        self.surprise = 0.0
        for row in range(self.scored):
            self.ones[row] = 1.0
            self.surprise += self.kinds * math.log(self.upper[row, row])
        self.whiten(self.ones, self.scored)
        for kind in range(self.kinds):
            self.regress(kind)

    def measure(self, x: np.ndarray, point: np.ndarray, distances: np.ndarray, count: int) -> None:
        self.points.locate(x, point)
        for row in range(count):
            distances[row] = 0.0
        for dimension in range(self.points.dimensions()):
            self.points.add(dimension, point[dimension], 1.0, distances, count)

    def mean_distance(self) -> float:
        total = 1e-30
        for row in range(self.count):
            for earlier in range(row):
                total += self.distances[row, earlier]
        return 2 * total / self.count**2

    def regress(self, kind: int) -> None:
        """The likeliest level and deviation. The residuals end as the weights."""
        residuals, count = self.weights[kind], self.scored
        for row in range(count):
            residuals[row] = self.values[kind, row]
        self.whiten(residuals, count)
        self.levels[kind] = dot(residuals, self.ones, count) / dot(self.ones, self.ones, count)
        for row in range(count):
            residuals[row] -= self.levels[kind] * self.ones[row]
        self.deviations[kind] = math.sqrt(dot(residuals, residuals, count) / count + 1e-30)
        self.surprise += count * math.log(self.deviations[kind])
        for row in range(count - 1, -1, -1):
            residuals[row] /= self.upper[row, row]
            for earlier in range(row):
                residuals[earlier] -= residuals[row] * self.upper[earlier, row]

    def relate(self, distances: np.ndarray, count: int) -> None:
        for row in range(count):
            self.covariances[row] = self.unit / (self.unit + distances[row])

    def forecast(self, kind: int) -> float:
        """The mean at the point last related."""
        return self.levels[kind] + dot(self.weights[kind], self.covariances, self.scored)

    def unexplained(self, count: int) -> float:
        """The share of the variance that the first `count` solutions leave there. It whitens the covariances."""
        self.whiten(self.covariances, count)
        return max(1 - dot(self.covariances, self.covariances, count), 1e-14)

    def whiten(self, vector: np.ndarray, count: int) -> None:
        """Forward substitution by columns, whose inner loop the compiler can vectorise."""
        for row in range(count):
            factors = self.upper[row]
            vector[row] = entry = vector[row] / factors[row]
            for later in range(row + 1, count):
                vector[later] -= entry * factors[later]


def dot(a: np.ndarray, b: np.ndarray, count: int) -> float:
    total = 0.0
    for i in range(count):
        total += a[i] * b[i]
    return total
