"""The trainer `es`."""

from dataclasses import dataclass

import numpy as np

from hillwise.core.budget import require_number
from hillwise.core.errors import InputError
from hillwise.learning.evolution import Evolution
from hillwise.learning.model import Arrays
from hillwise.learning.trainer import Course, Trainer, Training
from hillwise.methods.diagram.practice import Practice

INSTANCES = 8  # in a generation


@dataclass(frozen=True, kw_only=True)
class EvolutionStrategies(Trainer):
    """Learn a diagram's variable order and node ranking by evolution strategies, starting from the best hand rule."""

    name = "es"
    learns = ("relaxed", "restricted")

    width: int | None = None
    """Of the diagrams to train on. Default: 100 for relaxed ones and 2 for restricted ones."""
    noise: float = 0.1
    """The standard deviation of the changes tried."""
    rate: float = 0.015
    """The size of a generation's step."""

    def __post_init__(self) -> None:
        require_number("width", self.width, 1, whole=True)
        require_number("noise", self.noise, 1e-6, 100)
        require_number("rate", self.rate, 1e-6, 100)

    def start(self, course: Course) -> Training:
        return _Evolving(self, course)


class _Evolving(Training):
    def __init__(self, options: EvolutionStrategies, course: Course) -> None:
        self.options, self.course = options, course
        width = options.width or (100 if course.learn == "relaxed" else 2)
        self.practice, self.pairs = Practice(course, width), int(np.clip(128 // width, 2, 16))
        self.features, self.like = self.practice.features, self.practice.untrained
        self.evolution = Evolution.around(np.concatenate([array.ravel() for array in self.like.values()]))

    def _unpacked(self, vectors: np.ndarray) -> Arrays:
        """From vectors along the last axis."""
        parts = np.split(vectors, np.cumsum([array.size for array in self.like.values()])[:-1], axis=-1)
        shaped = zip(self.like.items(), parts, strict=True)
        return {
            name: np.array(part, like.dtype).reshape(*vectors.shape[:-1], *like.shape) for (name, like), part in shaped
        }

    def advance(self, progress: float) -> None:
        rng = np.random.default_rng([self.course.seed, 1, int(self.evolution.generation[0])])
        noise = rng.standard_normal((INSTANCES, self.pairs, len(self.evolution.centre)))
        tried = self.evolution.centre + self.options.noise * np.concatenate([noise, -noise], axis=1)
        fitness = self.practice.fitness([self._unpacked(vectors) for vectors in tried], rng)
        lead = fitness[:, : self.pairs] - fitness[:, self.pairs :]
        self.evolution.update(noise.reshape(lead.size, -1), lead.ravel(), self.options.rate)
        self.evaluations += fitness.size

    def weights(self) -> Arrays:
        return self._unpacked(self.evolution.average)

    def validate(self, weights: Arrays) -> float:
        return self.practice.validate(weights)

    def describe(self, score: float) -> str:
        return self.practice.describe(score)

    def checkpoint(self) -> Arrays:
        return self.evolution.arrays()

    def restore(self, checkpoint: Arrays) -> None:
        if {name: a.shape for name, a in checkpoint.items()} != {
            name: a.shape for name, a in self.checkpoint().items()
        }:
            raise InputError("the model holds no checkpoint to resume from")
        self.evolution = Evolution(**{name: array.copy() for name, array in checkpoint.items()})
