"""Evolution strategies on a diagram's variable order and node ranking."""

import numpy as np

from hillwise.learning.evolution import Evolution
from hillwise.learning.model import Arrays
from hillwise.learning.trainer import Course, Training, restore
from hillwise.methods.diagram.practice import Practice

INSTANCES = 8  # in a generation


class DiagramTraining(Training):
    def __init__(self, course: Course, width: int | None, noise: float, rate: float) -> None:
        self.course, self.noise, self.rate = course, noise, rate
        width = width or (100 if course.learn == "relaxed" else 2)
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
        tried = self.evolution.centre + self.noise * np.concatenate([noise, -noise], axis=1)
        fitness = self.practice.fitness([self._unpacked(vectors) for vectors in tried], rng)
        lead = fitness[:, : self.pairs] - fitness[:, self.pairs :]
        self.evolution.update(noise.reshape(lead.size, -1), lead.ravel(), self.rate)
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
        restore(vars(self.evolution), checkpoint)
