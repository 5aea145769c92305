"""The methods and trainers `q`, `sarsa` and `sarsa-lambda`."""

import dataclasses
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from hillwise.core.errors import InputError
from hillwise.core.search import Method, Search
from hillwise.core.task import Candidate, Task
from hillwise.learning.model import Model
from hillwise.learning.trainer import Course, Trainer, Training
from hillwise.methods.tabular.environment import NEVER
from hillwise.methods.tabular.options import DEFAULTS, TabularOptions
from hillwise.methods.tabular.training import Tabulating, resumed


@dataclass(frozen=True, kw_only=True)
class Tabular(TabularOptions, Method, Trainer):
    """Each worker learns a table of its own. With a model it starts from that table, and the options that made it."""

    learns = ("steps", "moves")
    generalises = False

    model: Model | None = None

    @classmethod
    def follows(cls, model: Model) -> bool:
        return model.method == cls.name

    def start(self, task: Task, rng: np.random.Generator, worker: int) -> Search:
        if self.model is None:
            return _Learning(self.simulation(task, rng), self.episodes)
        options = self.filled_from(self.model.training.get("options", {}) | {"learn": self.model.learn})
        if (options.learn, options.meaning()) != (self.model.learn, self.model.features):
            raise InputError(f"the table is for learn={self.model.learn}, {', '.join(self.model.features)}")
        return _Learning(resumed(options, task, rng, self.model.weights), self.episodes)

    def settled(self, learn: str | None = None) -> Self:
        own = dataclasses.replace(self, learn=learn or self.learn)
        return dataclasses.replace(own, **{name: own.setting(name) for name in DEFAULTS["paper"]})

    def begin(self, course: Course) -> Training:
        if len(course.tasks) != 1:
            raise InputError(f"a table belongs to one instance, so {self.name} trains on exactly one")
        if self.episodes is not None:
            raise InputError("`episodes` ends a search; training is limited by seconds or evaluations")
        return Tabulating(self.settled(course.learn), course)


class QLearning(Tabular):
    """Learn a table of the best return after each action, by Q-learning (Watkins and Dayan 1992)."""

    name = "q"


class Sarsa(Tabular):
    """Learn a table of the returns of the exploring policy itself, by SARSA."""

    name = "sarsa"


class SarsaLambda(Tabular):
    """SARSA in which each reward also reaches the earlier steps, fading by lambda (Singh and Sutton 1996)."""

    name = "sarsa-lambda"


class _Learning(Search):
    def __init__(self, simulation: Any, episodes: int | None) -> None:
        self.episodes = NEVER if episodes is None else episodes
        self.simulation, self.environment, self.meter = simulation, simulation.environment, simulation.environment.meter
        self.evaluations = self.meter.evaluations

    def hear(self, incumbent: float, goal: float) -> None:
        self.meter.goal = goal

    def advance(self, limit: int) -> None:
        simulation, self.meter.limit = self.simulation, limit
        while (done := simulation.advance(self.episodes)) and simulation.curve[-1].episodes < self.episodes:
            simulation.due = self.episodes
        self.evaluations = self.meter.evaluations
        self.finished = "finished" if done else "target" if self.evaluations < limit else ""

    def best(self, beating: Candidate | None) -> Candidate | None:
        return self.environment.search.best(beating)

    def details(self) -> dict[str, Any]:
        simulation, curve = self.simulation, self.simulation.curve
        return {
            "greedy_value": curve[-1].value if curve else None,
            "episodes": simulation.agent.episodes,
            "steps": simulation.steps,
            "states": len(simulation.agent.table),
            "curve": simulation.columns(),
        }
