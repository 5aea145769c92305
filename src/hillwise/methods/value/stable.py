"""The value functions that have paid. A good fit alone does not make a function a good guide."""

import math
from dataclasses import dataclass

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.core.bridge.primitives import copy
from hillwise.learning.value import ValueFunction

PLACES = 6
FADING = 0.8  # of older credit at each success, because successes get harder
BLAME = 0.02


@dataclass
class Stable(Kernel):
    kept: np.ndarray
    """(PLACES, parameters)"""
    credit: np.ndarray
    trials: np.ndarray
    running: int = 0
    """The place of the function in use."""

    @classmethod
    def of(cls, function: ValueFunction) -> "Stable":
        return cls(np.tile(function.parameters, (PLACES, 1)), np.zeros(PLACES), np.zeros(PLACES))

    def extreme(self, sign: float) -> int:
        """The place with the most credit per trial or, if `sign` is -1, the least."""
        found, most = 0, -math.inf
        for place in range(PLACES):
            rate = sign * self.credit[place] / (1 + self.trials[place])
            if rate > most:
                found, most = place, rate
        return found

    def admit(self, function: ValueFunction) -> None:
        self.running = self.extreme(-1.0)
        copy(self.kept[self.running], function.parameters)
        self.credit[self.running] = self.trials[self.running] = 0.0

    def recall(self, function: ValueFunction) -> bool:
        """Load the best function. Returns whether it has any credit."""
        self.running = self.extreme(1.0)
        copy(function.parameters, self.kept[self.running])
        return self.credit[self.running] > 0

    def settle(self, outcome: int) -> None:
        """The function in use led to a better (1), equal (0) or worse (-1) local optimum."""
        self.trials[self.running] += 1
        if outcome > 0:
            for place in range(PLACES):
                self.credit[place] *= FADING
                self.trials[place] *= FADING
        self.credit[self.running] += outcome if outcome > 0 else BLAME * outcome
