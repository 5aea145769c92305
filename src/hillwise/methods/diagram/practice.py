"""Diagrams as a trainer sees them: weights go in, and how good the bound was comes out."""

import numpy as np

from hillwise.core.random import Random
from hillwise.core.task import Task
from hillwise.learning.model import Arrays
from hillwise.learning.trainer import Course
from hillwise.methods.diagram.bounds import Bounder
from hillwise.methods.diagram.guide import LEARNED
from hillwise.methods.diagram.setup import feature_names, untrained_weights

MANY = 100  # with fewer instances than this, random subproblems stand in for more
LEAST_VALIDATED = 40
MOST_KEPT_BYTES = 2**29
WAYS = 0.1  # the worth, in typical rewards, of e times as many longest paths


class Practice:
    def __init__(self, course: Course, width: int) -> None:
        self.course, self.width, self.relaxed = course, width, course.learn == "relaxed"
        self.features = feature_names(course.tasks[0])
        self.untrained = untrained_weights(self.features, np.random.default_rng(course.seed))
        self.kept: dict[Task, Bounder] = {}
        self.kept_bytes = 0
        self._bounder(course.tasks[0])  # compiles on this thread, whose clock leaves that out

    def _bounder(self, task: Task) -> Bounder:
        if task in self.kept:
            return self.kept[task]
        bounder = Bounder(task, self.width, None, None, np.random.default_rng(0), paths=False)
        bounder.guide.rules[:] = LEARNED
        self.kept_bytes += bounder.diagram.rows.words.nbytes + 2 * bounder.guide.survey.links.weights.nbytes + 100_000
        if self.kept_bytes < MOST_KEPT_BYTES:
            self.kept[task] = bounder
        return bounder

    def _play(self, jobs: list[tuple[Task, int, Arrays]]) -> list[np.ndarray]:
        """For each (task, variant, stacked weights), the bounds as scores of which more is better.

        A bound that is a whole number seldom changes with the weights. The number of longest paths does, and tells
        how near the bound is to changing, so a second column has it added.
        """
        by_task: dict[Task, list[int]] = {}
        for at, (task, _, _) in enumerate(jobs):
            by_task.setdefault(task, []).append(at)
        scores = [np.empty(0)] * len(jobs)

        def play(bounder: Bounder, places: list[int]) -> None:
            for at in places:
                _, variant, weights = jobs[at]
                bounder.engine.orderers, bounder.engine.rankers = weights["order"], weights["rank"]
                gains, ways = bounder.play(self.relaxed, variant, self.course.over).T
                smooth = gains + WAYS * bounder.diagram.unit() * ways
                scores[at] = np.stack([gains, smooth], 1) * (-1 if self.relaxed else 1)

        for future in [self.course.pool.submit(play, self._bounder(task), places) for task, places in by_task.items()]:
            future.result()
        return scores

    def fitness(self, batches: list[Arrays], rng: np.random.Generator) -> np.ndarray:
        """(batches, weights): each batch of stacked weights on one random instance."""
        tasks = self.course.tasks
        drawn = [
            (tasks[at], Random.drawn_from(rng).seed * (len(tasks) < MANY))
            for at in rng.integers(len(tasks), size=len(batches))
        ]
        scores = np.array(self._play([(*instance, batch) for instance, batch in zip(drawn, batches, strict=True)]))[
            ..., 1
        ]
        return np.array([_finite(row) for row in scores])

    def validate(self, weights: Arrays) -> float:
        tasks, rng = self.course.held_out, np.random.default_rng([self.course.seed, 2])
        stacked = {name: array[None].copy() for name, array in weights.items()}
        variants = [0] * len(tasks) + [Random.drawn_from(rng).seed for _ in range(LEAST_VALIDATED - len(tasks))]
        scores = self._play([(tasks[at % len(tasks)], variant, stacked) for at, variant in enumerate(variants)])
        return float(_finite(np.array(scores)[:, 0, 0]).mean())

    def describe(self, score: float) -> str:
        return f"mean {self.course.learn} bound {score * self.course.tasks[0].sign * (-1 if self.relaxed else 1):.6g}"


def _finite(scores: np.ndarray) -> np.ndarray:
    """A diagram with no path scores a little beyond the others, on the side where its infinity lies."""
    found = scores[np.isfinite(scores)]
    low, high = (found.min(), found.max()) if len(found) else (0.0, 0.0)
    margin = (high - low) or abs(high) or 1.0
    return np.clip(scores, low - margin, high + margin)
