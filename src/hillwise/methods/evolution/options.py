"""What `es`, `ga` and `neat` share as methods, and their networks as the decoders use them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from hillwise.core.bridge import bind
from hillwise.core.budget import require_number
from hillwise.core.task import Task
from hillwise.learning.model import Arrays
from hillwise.learning.trainer import Course, Training
from hillwise.methods.evolution.episodes import Job, Player
from hillwise.methods.evolution.networks import Networks, Scoring
from hillwise.methods.evolution.training import Evolver, Evolving
from hillwise.methods.policy.arena import Arena, Policy, View, Work
from hillwise.methods.policy.learner import Learner

MOST_MEMBERS, MOST_UNITS, MOST_INSTANCES = 4096, 128, 1024
SHARPNESS = 2.0  # the logit that a score the size of `prior` stands for


@dataclass(frozen=True, kw_only=True)
class NeuroEvolution(Evolver):
    distributes = True
    members: ClassVar[int]
    """The default population."""
    prior: ClassVar[float]
    """The first weight of the hand rule, which changes of the usual size overrule now and then."""

    population: int | None = None
    """Networks that play each instance of a generation. Default: 16 for es, 64 for ga and 150 for neat."""
    batch: int | None = None
    """Instances in a generation. By default there are up to 32, and fewer of large ones."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require_number("population", self.population, 2, MOST_MEMBERS, whole=True)
        require_number("batch", self.batch, 1, MOST_INSTANCES, whole=True)

    def defaults(self) -> dict[str, Any]:
        return super().defaults() | ({"population": self.members} if self.learns_policy else {})

    @property
    def learns_policy(self) -> bool:
        return (self.learn or "steps") in Learner.learns

    def begin(self, course: Course) -> Training:
        return Evolving(self, course)

    def policy(self, weights: Arrays, task: Task) -> Policy:
        return EvolvedPolicy(Networks.saved(weights, len(self.view().feature_names(task))), SHARPNESS / self.prior)


class EvolvedPolicy:
    def __init__(self, network: Networks, sharpness: float) -> None:
        self.network, self.sharpness = network, sharpness

    def solo(self, view: View, task: Task, rng: np.random.Generator, room: Callable[[], int]) -> tuple[Player, Work]:
        player = Player(view, task, self.network)
        return player, player.paced(Job(0, self.network, int(rng.integers(2**62))), room)

    def begin(self, arena: Arena) -> None:
        self.scoring = Scoring.of(self.network, arena.board.features, arena.board.counts)
        self.run = bind(self.scoring).quick()

    def scores(self, arena: Arena) -> np.ndarray:
        self.run()
        return self.sharpness * self.scoring.scores[0, 0]

    def branch(self, parents: np.ndarray) -> None:
        """It has no memory."""
