"""The method and trainer `es`."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hillwise.core.budget import require_number
from hillwise.core.errors import InputError
from hillwise.learning.evolution import Evolution
from hillwise.learning.model import Arrays
from hillwise.learning.trainer import Course, Training
from hillwise.methods.evolution.diagrams import DiagramTraining
from hillwise.methods.evolution.layered import Layered, LayeredBreed
from hillwise.methods.evolution.networks import Networks
from hillwise.methods.policy.learner import Learner

WIDTHS = {"relaxed": 100, "restricted": 2}
MOST_VARIABLES = 20_000  # of an instance to learn diagrams on, whose every layer scores them all
LOSSES = 0.25
"""The weight of a loss beside a gain. Most changes to a good rule do harm, so at full weight the centre would retreat
to where no change alters a choice."""


@dataclass(frozen=True, kw_only=True)
class EvolutionStrategies(Layered):
    """Learn a policy, or a diagram's variable order and node ranking, by evolution strategies from the hand rule."""

    name, members = "es", 16
    learns = ("steps", "moves", "relaxed", "restricted")

    width: int | None = None
    """Of the diagrams to train on. Default: 100 for relaxed ones and 2 for restricted ones."""
    rate: float = 0.015
    """The size of a generation's step."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require_number("width", self.width, 1, whole=True)
        require_number("rate", self.rate, 1e-6, 100)
        if (self.population or 0) % 2:
            raise InputError(f"population must be even, as es tries each change both ways, got {self.population}")

    def defaults(self) -> dict[str, Any]:
        return super().defaults() | {"width": WIDTHS.get(self.learn or "steps")}

    def begin(self, course: Course) -> Training:
        if course.learn in Learner.learns:
            if self.width:
                raise InputError(f"width is for learning relaxed or restricted diagrams, not {course.learn}")
            return super().begin(course)
        given = [name for name in ("candidates", "population", "batch", "units") if getattr(self, name) is not None]
        if given := given + ["an executor"] * (course.executor is not None):
            raise InputError(f"{given[0]} is for learning steps or moves, not {course.learn} diagrams")
        if (size := max(len(task.space) for task in course.tasks + course.held_out)) > MOST_VARIABLES:
            raise InputError(
                f"diagrams are learned on at most {MOST_VARIABLES:,} variables, got {size:,}; "
                "a model trained on small instances also serves large ones"
            )
        return DiagramTraining(course, self.width, self.noise, self.rate)

    def breed(self, inputs: int, ruled: bool, rng: np.random.Generator) -> "_Cloud":
        return _Cloud(self, inputs, ruled, rng)


class _Cloud(LayeredBreed):
    """Mirrored changes around a centre. Each instance gets its own, so that a generation tries many directions."""

    options: EvolutionStrategies
    batch, varies = 16, True

    def begin(self, weights: np.ndarray) -> None:
        self.evolution = Evolution.around(weights)

    def propose(self, batch: int, rng: np.random.Generator) -> list[Networks]:
        self.noise = rng.standard_normal((batch, self.size // 2, len(self.evolution.centre)))
        tried = self.evolution.centre + self.options.noise * np.concatenate([self.noise, -self.noise], axis=1)
        return [self.wiring.weighted(weights) for weights in tried]

    def select(self, fitness: np.ndarray, rng: np.random.Generator) -> None:
        above = fitness - np.median(fitness, axis=1, keepdims=True)
        lead = np.subtract(*np.split(np.maximum(above, LOSSES * above), 2, axis=1))
        self.evolution.update(self.noise.reshape(lead.size, -1), lead.ravel(), self.options.rate)

    def champion(self) -> Networks:
        return self.wiring.weighted(self.evolution.average)

    def arrays(self) -> Arrays:
        return vars(self.evolution)
