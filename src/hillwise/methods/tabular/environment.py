"""What an agent acts in."""

import math
from dataclasses import dataclass
from typing import ClassVar

from hillwise.core.bridge import Kernel
from hillwise.core.random import Random

NEVER = 2**62  # as a limit


@dataclass(kw_only=True)
class Environment(Kernel):
    """A subclass is a dataclass that keeps its current state in its own fields.

    It gives `reset`, `state`, `step` and `over`. They are compiled where Numba can, with indices unchecked.
    """

    compiles: ClassVar[bool] = True
    """False where it is known not to, which saves the attempt and its warning."""

    actions: int
    """Actions are numbered from 0."""
    horizon: int = 1000
    """An episode is cut off after this many steps."""
    testing: bool = False
    """Set by the simulation during an episode of the greedy policy."""

    def reset(self, rng: Random) -> None:
        """Begin an episode."""
        raise NotImplementedError

    def state(self) -> int:
        """The number of the current state: any that fits 64 bits."""
        raise NotImplementedError

    def step(self, action: int, rng: Random) -> float:
        """Take an allowed action and return its reward."""
        raise NotImplementedError

    def over(self) -> bool:
        """Whether the state is final. So is one that allows no action."""
        raise NotImplementedError

    def allowed(self, action: int) -> bool:
        return True

    def hint(self, action: int) -> float:
        """A first guess at the value of an allowed action, for a state that is not in the table."""
        return 0.0

    def cut(self) -> bool:
        """Whether the episode stops here although the state is not final."""
        return False

    def running(self) -> bool:
        """Whether there is budget for another episode."""
        return True

    def ready(self) -> bool:
        """Do what must precede the agent's choice. False pauses the simulation, which later asks again."""
        return True

    def outcome(self) -> float:
        """Python. The objective value of the last episode's solution, or NaN where there is none."""
        return math.nan
