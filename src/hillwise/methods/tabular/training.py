"""Training a table beforehand, and going on from one that a model holds."""

import copy
import dataclasses
import math
from typing import Any

import numpy as np

from hillwise.core.errors import InputError
from hillwise.core.random import Random
from hillwise.core.result import number
from hillwise.core.task import Task
from hillwise.learning.fingerprint import fingerprint
from hillwise.learning.model import Arrays
from hillwise.learning.trainer import Course, Training
from hillwise.methods.tabular.environment import NEVER
from hillwise.methods.tabular.options import TabularOptions
from hillwise.methods.tabular.states import Contents

ROUND, UNCOMPILED_ROUND = 50_000, 500  # steps, times the actions where each costs an evaluation


def _identity(task: Task) -> np.ndarray:
    return np.frombuffer(fingerprint(task.problem).encode(), np.uint8).copy()


def resumed(options: TabularOptions, task: Task, rng: np.random.Generator, weights: Arrays) -> Any:
    """A simulation that goes on from a model's table."""
    if not np.array_equal(weights.get("instance", ()), _identity(task)):
        raise InputError("the table was learned on another instance, and a table belongs to its instance")
    placed = task
    if "first" in weights and task.start is None:  # a table of moves knows the way from its own first solution
        placed = copy.copy(task)
        placed.start = task.space.convert(weights["first"])
    simulation = options.simulation(placed, rng)
    task.compiled = placed.compiled
    simulation.agent.table.hold(weights)
    return simulation


class Tabulating(Training):
    """Rounds are whole episodes, each round with a seed of its own, so that a checkpoint needs no generator.

    A round that is cut short leaves in the table what it had learned by then.
    """

    def __init__(self, options: TabularOptions, course: Course) -> None:
        self.course, self.seed, (self.task,) = course, course.seed, course.tasks
        self.facts = {"instance": _identity(self.task)}
        rng = np.random.default_rng(self.seed)
        if options.learn == "moves":
            self.task.start = self.facts["first"] = self.task.initial(rng)
        self.simulation: Any = options.simulation(self.task, rng)
        self.simulation.between = course.require_time
        environment: Any = self.simulation.environment
        chosen = "contents" if isinstance(environment.states, Contents) else "history"
        self.options = options if options.states is not None else dataclasses.replace(options, states=chosen)
        self.features = self.options.meaning()

    @property
    def decided(self) -> dict[str, Any]:
        return {"states": self.options.states}

    def _holding(self, table: Arrays) -> Any:
        simulation = resumed(self.options, self.task, np.random.default_rng(self.seed), table)
        simulation.between = self.course.require_time
        return simulation

    def advance(self, progress: float) -> None:
        simulation, environment = self.simulation, self.simulation.environment
        work = environment.horizon * (environment.actions if self.options.learn == "moves" else 1)
        most = (ROUND if self.task.compiled else UNCOMPILED_ROUND) // max(1, work)
        episodes, before = simulation.agent.episodes, environment.meter.evaluations
        simulation.loop.rng.seed = Random.drawn_from(np.random.default_rng([self.seed, episodes])).seed
        simulation.due = NEVER  # validation takes the place of the curve
        simulation.run(max(1, min(most, episodes // 4)))
        self.evaluations += environment.meter.evaluations - before

    def weights(self) -> Arrays:
        return self.simulation.agent.table.arrays() | self.facts

    def validate(self, weights: Arrays) -> float:
        value = self._holding(weights).greedy().value
        return -math.inf if value is None else self.task.sign * value

    def describe(self, score: float) -> str:
        return f"greedy policy {number(self.task.sign * score)}" if score > -math.inf else "greedy policy infeasible"

    def checkpoint(self) -> Arrays:
        simulation = self.simulation
        return self.weights() | {"progress": np.array([simulation.agent.episodes, simulation.environment.scale], float)}

    def restore(self, checkpoint: Arrays) -> None:
        if checkpoint.get("progress", np.zeros(0)).shape != (2,):
            raise InputError("the model holds no checkpoint to resume from")
        self.task.start = None
        simulation = self.simulation = self._holding(checkpoint)
        self.facts = {name: checkpoint[name] for name in self.facts}
        episodes, simulation.environment.scale = checkpoint["progress"].tolist()
        simulation.agent.episodes = int(episodes)
