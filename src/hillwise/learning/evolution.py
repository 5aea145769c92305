"""Evolution strategies on a vector of weights, with mirrored noise and Adam (Salimans et al. 2017)."""

from dataclasses import dataclass

import numpy as np

from hillwise.learning.model import Arrays

MOMENTUM, MEMORY = 0.7, 0.99
AVERAGED = 0.15  # the last share of the generations whose weights make up the average


@dataclass
class Evolution:
    centre: np.ndarray
    average: np.ndarray
    """Of the recent centres, which is better than any one of them when the fitness is noisy."""
    momentum: np.ndarray
    spread: np.ndarray
    generation: np.ndarray

    @classmethod
    def around(cls, weights: np.ndarray) -> "Evolution":
        return cls(weights.astype(float), weights.astype(float), np.zeros(len(weights)), np.zeros(1), np.zeros(1, int))

    def arrays(self) -> Arrays:
        return {name: array.copy() for name, array in vars(self).items()}

    def update(self, noise: np.ndarray, lead: np.ndarray, rate: float) -> None:
        """`lead[k]` is how much better `centre + s * noise[k]` did than `centre - s * noise[k]`."""
        self.generation += 1
        step = int(self.generation[0])
        scale = np.abs(lead).mean()
        gradient = np.clip(lead / scale, -3, 3) @ noise / len(lead) if scale else np.zeros_like(self.centre)
        self.momentum += (1 - MOMENTUM) * (gradient - self.momentum)
        self.spread += (1 - MEMORY) * ((gradient**2).mean() - self.spread)
        self.centre += rate * self.momentum / (np.sqrt(self.spread / (1 - MEMORY**step)) + 1e-12)
        self.average += (self.centre - self.average) / (1 + AVERAGED * (step - 1))
