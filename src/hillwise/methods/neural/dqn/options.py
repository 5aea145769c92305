"""The method `dqn`."""

from dataclasses import dataclass

from hillwise.core.budget import require_number
from hillwise.core.extras import require_extra
from hillwise.learning.trainer import Course, Training
from hillwise.methods.neural.options import Reinforced


@dataclass(frozen=True, kw_only=True)
class DQN(Reinforced):
    """Learn the return of each action by double Q-learning from a replay (van Hasselt, Guez and Silver 2016)."""

    name = "dqn"

    replay: int = 50_000
    """The most steps kept."""
    updates: int = 8
    """Gradient steps in a round."""
    sample: int = 128
    """Steps of the replay in each."""
    lookahead: int = 1
    """The rewards that a target sums before it trusts the network."""
    exploration: float = 0.05
    """The share of random choices, to which it falls over the first rounds."""

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("replay", "updates", "sample", "lookahead"):
            require_number(name, getattr(self, name), 1, 10**8 if name == "replay" else 10**4, whole=True)
        require_number("exploration", self.exploration, 0, 1)

    def prior(self) -> float:
        return 0.5

    def begin(self, course: Course) -> Training:
        require_extra("torch", self.name)
        from hillwise.methods.neural.dqn.training import QTraining

        return QTraining(self, course)
