"""A small compiled scorer: a linear function of the features plus one hidden layer."""

from dataclasses import dataclass

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.core.bridge.primitives import copy

BLOCK = 32  # scoring whole blocks, with stale candidates in the last, is faster than a vector loop's remainder


@dataclass
class Network(Kernel):
    """Scores many candidates at once. They lie along the last axis, so that the loops over them vectorise."""

    weights: np.ndarray
    """float32 (hidden + 1, features + 2). A row holds a unit's inputs, bias and output; the last is the linear part."""
    features: np.ndarray
    """float32 (features, candidates), for the caller to fill."""
    scores: np.ndarray
    sums: np.ndarray

    @classmethod
    def of(cls, weights: np.ndarray, candidates: int) -> "Network":
        candidates += BLOCK
        features = np.zeros((weights.shape[1] - 2, candidates), np.float32)
        return cls(weights.astype(np.float32), features, *np.zeros((2, candidates), np.float32))

    def load(self, weights: np.ndarray) -> None:
        for unit in range(len(self.weights)):
            copy(self.weights[unit], weights[unit])

    def score(self, count: int) -> None:
        """Fill `scores` for the first `count` candidates."""
        hidden, inputs = len(self.weights) - 1, len(self.features)
        count = (count + BLOCK - 1) & -BLOCK
        self.combine(self.scores, hidden, count)
        for unit in range(hidden):
            output = self.weights[unit, inputs + 1]
            if output != 0:
                self.combine(self.sums, unit, count)
                for candidate in range(count):
                    total = self.sums[candidate]
                    self.scores[candidate] += output * (total if total > 0 else np.float32(0))

    def combine(self, totals: np.ndarray, unit: int, count: int) -> None:
        for candidate in range(count):
            totals[candidate] = self.weights[unit, len(self.features)]
        for feature in range(len(self.features)):
            weight = self.weights[unit, feature]
            for candidate in range(count):
                totals[candidate] += weight * self.features[feature, candidate]


def starting_weights(linear: list[float], hidden: int, rng: np.random.Generator) -> np.ndarray:
    """Weights that score exactly as the linear rule does. The hidden units are random, but not yet heard."""
    weights = np.zeros((hidden + 1, len(linear) + 2), np.float32)
    weights[:hidden, :-1] = rng.normal(0, 1 / np.sqrt(len(linear)), (hidden, len(linear) + 1))
    weights[hidden, :-2] = linear
    return weights
