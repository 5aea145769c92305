"""A Gaussian process over solutions, which foretells the scores of those not yet scored."""

import itertools
from collections.abc import Callable

import numpy as np

from hillwise.core.spaces import Permutation, Space

MOST_FEATURES = 1024  # beyond that, features share columns
SCALES = (0.25, 1.0, 4.0, 16.0)  # of the kernel, in mean squared distances between random solutions
NOISES = (1e-5, 1e-3, 1e-1)

View = Callable[[np.ndarray], np.ndarray]
"""From solutions to points, which lie close where the objective may be expected to be alike."""


def views(space: Space, rng: np.random.Generator) -> list[View]:
    """Values as quantities and as names; in a permutation also where each element stands, and next to which."""
    n, sizes = len(space), space.sizes
    offsets, reach = np.cumsum(sizes) - sizes, np.maximum(sizes - 1, 1)

    def marked(numbers: np.ndarray, count: int) -> np.ndarray:
        points = np.zeros((len(numbers), min(count, MOST_FEATURES)))
        columns = numbers if count <= MOST_FEATURES else (numbers * 0x9E37_79B1 >> 16) % MOST_FEATURES
        points[np.arange(len(numbers))[:, None], columns] = 1
        return points

    def adjacent(xs: np.ndarray) -> np.ndarray:
        low, high = np.minimum(xs, rolled := np.roll(xs, 1, axis=1)), np.maximum(xs, rolled)
        return marked(high * (high - 1) // 2 + low, n * (n - 1) // 2)

    found: list[View] = [lambda xs: xs / reach]
    if sizes.max(initial=0) > 2:
        found.append(lambda xs: marked(xs + offsets, int(sizes.sum())))
    if isinstance(space, Permutation) and n > 2:
        found += [lambda xs: np.argsort(xs, axis=1) / n, adjacent]
    sample = np.array([space.sample(rng) for _ in range(32)])
    return [_normalised(view, sample) for view in found]


def _normalised(view: View, sample: np.ndarray) -> View:
    unit = 1 / np.sqrt(2 * view(sample).var(axis=0).sum() or 1)
    return lambda xs: view(xs) * unit


def _distances(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.maximum((points**2).sum(axis=1)[:, None] + (others**2).sum(axis=1) - 2 * points @ others.T, 0)


class Process:
    """Fitted to values at some solutions, with one choice of view, scale and noise."""

    def __init__(self, xs: np.ndarray, values: np.ndarray, view: View, scale: float, noise: float) -> None:
        from scipy.linalg import cholesky, solve_triangular

        self.choice, self.points = (view, scale, noise), view(xs)
        self.unit = np.abs(values).max() or 1.0
        values = values / self.unit
        kernel = np.exp(-_distances(self.points, self.points) / scale) + noise / scale * np.eye(len(xs))
        self.lower = cholesky(kernel, lower=True, check_finite=False)
        given = np.stack([values - values[0], np.ones(len(xs))], axis=1)
        whitened, ones = solve_triangular(self.lower, given, lower=True, check_finite=False).T
        level = whitened @ ones / (ones @ ones)
        self.mean, self.residuals = values[0] + level, whitened - level * ones
        self.variance = self.residuals @ self.residuals / len(xs) + 1e-30
        self.surprise = len(xs) * np.log(self.variance) / 2 + np.log(self.lower.diagonal()).sum()
        """Minus the log likelihood, up to a constant."""

    @classmethod
    def likeliest(cls, xs: np.ndarray, values: np.ndarray, views: list[View]) -> "Process":
        return min((cls(xs, values, *c) for c in itertools.product(views, SCALES, NOISES)), key=lambda p: p.surprise)

    def predict(self, xs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Mean and standard deviation."""
        from scipy.linalg import solve_triangular

        view, scale, _ = self.choice
        kernel = np.exp(-_distances(view(xs), self.points) / scale)
        whitened = solve_triangular(self.lower, kernel.T, lower=True, check_finite=False)
        spread = np.sqrt(self.variance * np.maximum(1 - (whitened**2).sum(axis=0), 1e-12))
        return self.unit * (self.mean + self.residuals @ whitened), self.unit * spread
