"""Greedy construction."""

from dataclasses import dataclass

import numpy as np

from hillwise.core.search import Method, Search
from hillwise.core.task import Candidate, Task
from hillwise.learning.model import Model
from hillwise.methods.baselines.rollout import Rollouts
from hillwise.methods.tabular.method import QLearning, Sarsa, SarsaLambda
from hillwise.methods.tree.beam import BeamSearch

TABULAR = {method.name: method for method in (QLearning, Sarsa, SarsaLambda)}


@dataclass(frozen=True, kw_only=True)
class Greedy(Method):
    """Build one solution by a model's bare policy, the problem's own rule, or the step that looks best."""

    name = "greedy"
    threaded = False

    model: Model | None = None

    @classmethod
    def follows(cls, model: Model) -> bool:
        return model.method in TABULAR

    def start(self, task: Task, rng: np.random.Generator, worker: int) -> Search:
        if self.model:
            return TABULAR[self.model.method](model=self.model, episodes=0).start(task, rng, worker)
        if task.offers("greedy"):
            return _Built(task.candidate(task.returned("greedy", task.problem.greedy())))
        if task.offers("step") and task.offers("priority"):
            return Rollouts(task, rng, greedy=True)
        return BeamSearch(task, rng, width=1, widens=False)


@dataclass
class _Built(Search):
    solution: Candidate
    evaluations: int = 1
    finished: str = "finished"

    def advance(self, limit: int) -> None:
        """There is nothing left to do."""

    def best(self, beating: Candidate | None) -> Candidate | None:
        return self.solution
