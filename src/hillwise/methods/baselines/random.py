"""Random sampling."""

from dataclasses import dataclass

import numpy as np

from hillwise.core.search import Method, Search
from hillwise.core.task import Task
from hillwise.methods.baselines.rollout import Rollouts
from hillwise.methods.baselines.scan import Scanning


@dataclass(frozen=True, kw_only=True)
class RandomSearch(Method):
    """Keep the best of many random solutions: random allowed steps, or uniform draws from the space."""

    name = "random"

    def start(self, task: Task, rng: np.random.Generator, worker: int) -> Search:
        return Rollouts(task, rng, greedy=False) if task.offers("step") else Scanning(task, rng, ordered=False)
