"""Reward models: what the agent is paid for a step of a problem."""

from dataclasses import dataclass
from typing import Any

from hillwise.core.budget import require_number


@dataclass
class Reward:
    def pay(self, environment: Any) -> float:
        """The reward for the step just taken.

        The environment offers `gain`, that step's change in the objective, and `gained`, the sum of these, both
        negated where the problem is minimised; `dead`, whether it is at a dead end; `over()`; and `scale`, the
        largest size that `gained` has had.
        """
        raise NotImplementedError


@dataclass
class DenseReward(Reward):
    """Each step earns its gain, and a dead end costs `penalty` times the scale."""

    penalty: float = 1.0

    def __post_init__(self) -> None:
        require_number("penalty", self.penalty, 0, 1e100)
        self.penalty = float(self.penalty)

    def pay(self, environment: Any) -> float:
        if environment.dead:
            return environment.gain - self.penalty * (environment.scale if environment.scale else 1.0)
        return environment.gain


@dataclass
class FinalReward(Reward):
    """Only a finished solution earns its gain. The defaults are those of Czibula, Bocicor and Czibula."""

    on_the_way: float = 0.1
    dead_end: float = 0.01

    def pay(self, environment: Any) -> float:
        if environment.dead:
            return self.dead_end
        return environment.gained if environment.over() else self.on_the_way
