"""Rules that choose among actions of known values, and schedules for how much they explore."""

import math
from dataclasses import dataclass

import numpy as np

from hillwise.core.budget import require_number
from hillwise.core.random import Random


@dataclass
class Schedule:
    """Starts at `first`, and halves its distance to `last` every `half_life` episodes."""

    first: float
    last: float = 0.0
    half_life: float = math.inf

    def __post_init__(self) -> None:
        require_number("first", self.first, 0, 1e300)
        require_number("last", self.last, 0, 1e300)
        require_number("half_life", self.half_life, 1e-9)
        # Whole numbers would be compiled apart.
        self.first, self.last, self.half_life = float(self.first), float(self.last), float(self.half_life)

    def at(self, episode: int) -> float:
        return self.last + (self.first - self.last) * 0.5 ** (episode / self.half_life)


@dataclass
class Exploration:
    """A subclass gives `choose`. `level` is a number, or a schedule of them."""

    level: Schedule | float

    def __post_init__(self) -> None:
        self.schedule = self.level if isinstance(self.level, Schedule) else Schedule(self.level)

    def choose(self, values: np.ndarray, count: int, level: float, rng: Random) -> int:
        """A position below `count`. `values` starts with those of the allowed actions, and may be overwritten."""
        raise NotImplementedError


class EpsilonGreedy(Exploration):
    """With the chance `level` take any action, and otherwise one of the best."""

    check_indices = False

    def choose(self, values: np.ndarray, count: int, level: float, rng: Random) -> int:
        if rng.random() < level:
            return rng.below(count)
        highest, ties = values[0], 0
        for at in range(1, count):
            highest = max(highest, values[at])
        for at in range(count):
            tied = int(values[at] == highest)
            values[ties] = at
            ties += tied
        return int(values[rng.below(ties)])


class Softmax(Exploration):
    """Take an action with a chance in proportion to exp(value / level)."""

    check_indices = False

    def choose(self, values: np.ndarray, count: int, level: float, rng: Random) -> int:
        highest, total, coldness = float(values[0]), 0.0, 1 / max(level, 1e-300)
        for at in range(1, count):
            highest = max(highest, float(values[at]))
        for at in range(count):
            total += math.exp((float(values[at]) - highest) * coldness)
            values[at] = total
        drawn, choice = rng.random() * total, 0
        for at in range(count - 1):
            choice += int(values[at] < drawn)
        return choice
