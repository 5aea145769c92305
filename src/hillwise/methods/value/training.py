"""Training a value function beforehand: rounds that fit it, and then rounds that tune it."""

import math

import numpy as np

from hillwise.learning.evolution import Evolution
from hillwise.learning.model import Arrays
from hillwise.learning.trainer import Course, Training, restore
from hillwise.methods.value.options import RuleOptions
from hillwise.methods.value.practice import Practice

FITTING_ROUNDS = 8
PAIRS = 8  # of runs in a generation
NOISE, RATE = 0.15, 0.08


class Valuing(Training):
    """Each round has a seed of its own, so that a checkpoint needs no generator.

    Tuning moves, for the start and for the end of a run, a multiple of the fitted prediction and a slope per feature.
    """

    def __init__(self, options: RuleOptions, course: Course) -> None:
        self.options, self.course = options, course
        self.practice = practice = Practice(options, course)
        self.features = practice.names
        self.evolution = Evolution.around(np.zeros(2 * (1 + len(self.features))))
        self.rounds = np.zeros(1, np.int64)

    def advance(self, progress: float) -> None:
        practice, done = self.practice, int(self.rounds[0])
        rng = np.random.default_rng([self.course.seed, 1, done])
        if not self.options.tune or done < FITTING_ROUNDS:
            self.evaluations += practice.fit(rng)
        else:
            noise = rng.standard_normal((PAIRS, len(self.evolution.centre)))
            tasks = [self.course.tasks[at] for at in rng.integers(len(self.course.tasks), size=PAIRS)]
            tried = self.evolution.centre + NOISE * np.concatenate([noise, -noise])
            results, spent = practice.anneal(
                [self._weights(vector) for vector in tried], tasks * 2, rng.integers(2**62, size=PAIRS).tolist() * 2
            )
            lead = results[:PAIRS] - results[PAIRS:]
            self.evolution.update(noise, lead, RATE / math.sqrt(1 + self.evolution.generation[0] / 100))
            self.evaluations += spent
        self.rounds += 1

    def _weights(self, vector: np.ndarray) -> Arrays:
        function, units = self.practice.function(), self.practice.units
        tuned = vector.reshape(2, -1)
        schedule = np.tile(function.weights, (2, 1))
        if self.options.tune:
            schedule = np.outer(tuned[:, 0], self.practice.prediction())
        slopes, at = tuned[:, 1:] * units, self.practice.objective
        slopes[:, at] = self.course.tasks[0].sign * np.expm1(1.5 * slopes[:, at])  # a factor on the temperature
        schedule[:, 1 : 1 + len(units)] += slopes * function.spread
        return {"function": function.parameters, "schedule": schedule, "units": units.copy()}

    def weights(self) -> Arrays:
        return self._weights(self.evolution.average)

    def validate(self, weights: Arrays) -> float:
        return self.practice.validate(weights, self.options.tune)

    def describe(self, score: float) -> str:
        search = "anneal" if self.options.tune else self.options.name
        return f"mean value {self.course.tasks[0].sign * score:.6g} by {search}"

    def _arrays(self) -> Arrays:
        return vars(self.evolution) | self.practice.memory | {"rounds": self.rounds}

    def checkpoint(self) -> Arrays:
        return {name: array.copy() for name, array in self._arrays().items()}

    def restore(self, checkpoint: Arrays) -> None:
        restore(self._arrays(), checkpoint)
