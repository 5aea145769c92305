"""Random sampling."""

from dataclasses import dataclass

import numpy as np

from hillwise.core.budget import require_number
from hillwise.core.search import Method, Search
from hillwise.core.task import Task
from hillwise.learning.model import Model
from hillwise.methods.baselines.rollout import Rollouts
from hillwise.methods.baselines.scan import Scanning
from hillwise.methods.policy.decoding import Decoding
from hillwise.methods.policy.learner import decoding, is_policy


@dataclass(frozen=True, kw_only=True)
class RandomSearch(Method):
    """Keep the best of many random solutions: random allowed steps, or uniform draws from the space."""

    name = "random"

    temperature: float = 1.0
    """With a policy, which is then sampled: the lower, the nearer to its greedy choices."""
    model: Model | None = None

    def __post_init__(self) -> None:
        require_number("temperature", self.temperature, 1e-6, 1e6)

    @classmethod
    def follows(cls, model: Model) -> bool:
        return is_policy(model)

    def start(self, task: Task, rng: np.random.Generator, worker: int) -> Search:
        if self.model:
            return decoding(self.model, task, rng).doing(Decoding.sample, self.temperature)
        return Rollouts(task, rng, greedy=False) if task.offers("step") else Scanning(task, rng, ordered=False)
