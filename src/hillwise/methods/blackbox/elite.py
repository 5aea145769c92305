"""The best few samples, which steer a descent through the schemata."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from hillwise.methods.blackbox.inquiry import leaders
from hillwise.methods.blackbox.network import Literal
from hillwise.methods.blackbox.schema import Schema

SIZE, INHERITED = 12, 3
WEIGHTS = 0.5 ** np.arange(SIZE)  # by rank: flatter ones follow the mean, which is what a trap deceives


@dataclass(frozen=True)
class Elite:
    xs: np.ndarray
    """From the best down."""
    scores: np.ndarray

    @classmethod
    def empty(cls, variables: int) -> "Elite":
        return cls(np.empty((0, variables), np.int64), np.empty((0, 2)))

    def some(self, rng: np.random.Generator) -> "Elite":
        """A few of them, or as often none."""
        drawn = np.sort(rng.permutation(len(self.xs))[: INHERITED * rng.integers(2)])
        return Elite(self.xs[drawn], self.scores[drawn])

    def within(self, literals: Iterable[Literal]) -> "Elite":
        inside = np.ones(len(self.xs), bool)
        for variable, value in literals:
            inside &= self.xs[:, variable] == value
        return Elite(self.xs[inside], self.scores[inside])

    def joined(self, xs: np.ndarray, scores: np.ndarray) -> "Elite":
        top = leaders(scores, SIZE)
        xs, scores = np.concatenate([xs[top], self.xs]), np.concatenate([scores[top], self.scores])
        top = leaders(scores, SIZE)
        return Elite(xs[top], scores[top])

    def advice(self, schema: Schema) -> Literal:
        """The literal of the best sample that the others share most, beyond what chance would give."""
        weights = WEIGHTS[: len(self.xs)]
        support = weights @ (self.xs == self.xs[0]) - weights.sum() / schema.sizes
        variable = int(np.where(schema.is_free, support, -np.inf).argmax())
        return variable, int(self.xs[0, variable])
