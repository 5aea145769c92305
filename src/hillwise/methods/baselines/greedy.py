"""Greedy construction."""

import time
from dataclasses import dataclass

import numpy as np

from hillwise.core.budget import require_number
from hillwise.core.errors import InputError, unknown_name
from hillwise.core.search import Method, Search
from hillwise.core.task import Candidate, Task
from hillwise.core.team import SLICE_SECONDS
from hillwise.learning.model import Model
from hillwise.methods.baselines.relay import Relay
from hillwise.methods.baselines.rollout import Rollouts
from hillwise.methods.local.anneal import Anneal
from hillwise.methods.local.climb import Climb
from hillwise.methods.local.tabu import Tabu
from hillwise.methods.local.temper import Temper
from hillwise.methods.policy.decoding import Decoding
from hillwise.methods.policy.learner import LEARNERS, decoding, is_policy
from hillwise.methods.tabular.method import QLearning, Sarsa, SarsaLambda
from hillwise.methods.tree.beam import BeamSearch

LOCAL = {method.name: method for method in (Climb, Anneal, Temper, Tabu)}
TABULAR = {method.name: method for method in (QLearning, Sarsa, SarsaLambda)}


@dataclass(frozen=True, kw_only=True)
class Greedy(Method):
    """Build one solution by a model's bare policy, the problem's own rule, or the step that looks best."""

    name = "greedy"
    threaded = False

    starts: int = 1
    """With a policy, take the best of this many first actions."""
    then: str | None = None
    """climb, anneal, temper or tabu: the local search that goes on from the solution."""
    model: Model | None = None

    def __post_init__(self) -> None:
        require_number("starts", self.starts, 1, 2**31, whole=True)
        if self.then is not None and self.then not in LOCAL:
            raise unknown_name("local search", str(self.then), LOCAL)

    @classmethod
    def follows(cls, model: Model) -> bool:
        return model.method in TABULAR or is_policy(model) or model.learn == "table"

    def start(self, task: Task, rng: np.random.Generator, worker: int) -> Search:
        building = self._building(task, rng, worker)
        return Relay(building, LOCAL[self.then](), task, rng) if self.then else building

    def _building(self, task: Task, rng: np.random.Generator, worker: int) -> Search:
        if self.model and is_policy(self.model):
            return decoding(self.model, task, rng).doing(Decoding.greedy, self.starts)
        if self.starts > 1:
            raise InputError("starts needs a model that is a policy")
        if self.model and self.model.method in LEARNERS:
            return LEARNERS[self.model.method](model=self.model).start(task, rng, worker)
        if self.model:
            return TABULAR[self.model.method](model=self.model, episodes=0).start(task, rng, worker)
        if task.offers("drafts"):
            return _Drafting(task)
        if task.offers("greedy"):
            return _Built(task.candidate(task.returned("greedy", task.problem.greedy())))
        if task.offers("step") and task.offers("priority"):
            return Rollouts(task, rng, greedy=True)
        return BeamSearch(task, rng, width=1, widens=False)


@dataclass
class _Built(Search):
    solution: Candidate | None
    evaluations: int = 1
    finished: str = "finished"

    def advance(self, limit: int) -> None:
        """There is nothing left to do."""

    def best(self, beating: Candidate | None) -> Candidate | None:
        return self.solution


class _Drafting(_Built):
    """A rule that works in pieces. It counts as one evaluation, once it is done."""

    def __init__(self, task: Task) -> None:
        super().__init__(None, 0, "")
        self.task, self.drafts = task, iter(task.problem.drafts())
        self.advance(1)

    def advance(self, limit: int) -> None:
        task, pause = self.task, time.perf_counter() + SLICE_SECONDS
        for draft in self.drafts:
            if draft is not None and (found := task.candidate(task.returned("drafts", draft))).beats(self.solution):
                self.solution = found
            if time.perf_counter() > pause:
                return
        self.evaluations, self.finished = 1, "finished"
