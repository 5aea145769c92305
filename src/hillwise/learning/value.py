"""A value function of a few features: linear, quadratic, or with one hidden layer."""

from dataclasses import dataclass

import numpy as np

from hillwise.core.bridge import Kernel

FUNCTIONS = ("linear", "quadratic", "network")
HIDDEN = 6


@dataclass
class ValueFunction(Kernel):
    """A weighted sum of terms: 1, each standardised feature, and then their products or the hidden units."""

    parameters: np.ndarray
    """The next four arrays lie in this one, so that one copy saves or restores the function."""
    centre: np.ndarray
    spread: np.ndarray
    hidden: np.ndarray
    """(units, 1 + features), over the first terms."""
    weights: np.ndarray
    terms: np.ndarray
    """Of the features last expanded."""
    quadratic: bool

    @classmethod
    def zero(cls, kind: str, features: int, rng: np.random.Generator | None = None) -> "ValueFunction":
        """The function 0. Hidden units are drawn from `rng`, but not yet heard."""
        units = HIDDEN if kind == "network" else 0
        terms = 1 + features + (features * (features + 1) // 2 if kind == "quadratic" else units)
        ends = np.cumsum([features, features, units * (1 + features), terms])
        parameters = np.zeros(ends[-1])
        centre, spread, hidden, weights = np.split(parameters, ends[:-1])
        spread[:] = 1
        if rng and units:
            hidden[:] = rng.normal(0, (1 + features) ** -0.5, len(hidden))
        shaped = hidden.reshape(units, 1 + features)
        return cls(parameters, centre, spread, shaped, weights, np.ones(terms), kind == "quadratic")

    def expand(self, features: np.ndarray) -> None:
        terms, count = self.terms, len(self.centre)
        for i in range(count):
            terms[1 + i] = (features[i] - self.centre[i]) / self.spread[i]
        at = 1 + count
        for i in range(count if self.quadratic else 0):
            for j in range(i + 1):
                terms[at] = terms[1 + i] * terms[1 + j]
                at += 1
        for unit in range(len(self.hidden)):
            total = 0.0
            for i in range(1 + count):
                total += self.hidden[unit, i] * terms[i]
            terms[at + unit] = total / (1 + abs(total))

    def at(self, features: np.ndarray) -> float:
        self.expand(features)
        total = 0.0
        for term in range(len(self.terms)):
            total += self.weights[term] * self.terms[term]
        return float(total)

    def add(self, feature: int, slope: float) -> None:
        """Add a multiple of a raw feature to the function."""
        self.weights[0] += slope * self.centre[feature]
        self.weights[1 + feature] += slope * self.spread[feature]

    def slopes(self, features: np.ndarray) -> np.ndarray:
        """Python only. The gradient in the raw features."""
        steps = np.diag(1e-3 * self.spread)
        return np.array([(self.at(features + step) - self.at(features - step)) / (2 * step.sum()) for step in steps])
