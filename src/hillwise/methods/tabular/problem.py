"""What the two environments of a problem share."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hillwise.core.protocol import Problem
from hillwise.core.search import Search
from hillwise.core.states import State
from hillwise.core.task import Task
from hillwise.methods.tabular.environment import Environment
from hillwise.methods.tabular.rewards import Reward
from hillwise.methods.tabular.states import StateModel


@dataclass(kw_only=True)
class ProblemEnvironment(Environment):
    """The fields from `taken` on are there for state models and rewards to read."""

    task: Task
    search: Search
    """Python only. It knows the best solution."""
    states: StateModel
    reward: Reward
    guided: bool
    """Whether the problem's own rule gives the hints."""
    taken: np.ndarray
    depth: int = 0
    key: int = 0
    gain: float = 0.0
    gained: float = 0.0
    scale: float = 0.0
    dead: bool = False

    def state(self) -> int:
        return self.key

    def current(self) -> State:
        raise NotImplementedError

    def clear(self) -> None:
        self.depth, self.key, self.gain, self.gained, self.dead = 0, 0, 0.0, 0.0, False

    def count_step(self, action: int, gain: float) -> None:
        self.taken[self.depth] = action
        self.depth, self.gain, self.gained = self.depth + 1, gain, self.gained + gain
        self.scale = max(self.scale, abs(self.gained))

    # The rest is Python only.

    @property
    def meter(self) -> Any:
        """What holds `evaluations`, their `limit` and the `goal`."""
        raise NotImplementedError

    def best_seen(self) -> tuple[Any, float] | None:
        """The best feasible solution of all episodes in the problem's own terms, and its value by the objective."""
        found = self.search.best(None)
        if found is None or not (verdict := self.task.judge(found.x)).feasible:
            return None
        return self.task.label(found.x), verdict.value


def as_task(problem: Problem | Task) -> Task:
    return problem if isinstance(problem, Task) else Task(problem)
