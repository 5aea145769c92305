"""Diagrams as a trainer sees them: weights go in, and how good the bound or how short the proof was comes out."""

import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from hillwise.core.random import Random
from hillwise.core.task import Task
from hillwise.learning.model import Arrays
from hillwise.learning.trainer import Course, Cut
from hillwise.methods.diagram.bounds import Bounder
from hillwise.methods.diagram.guide import LEARNED
from hillwise.methods.diagram.method import Diagram, DiagramSearch
from hillwise.methods.diagram.setup import feature_names, untrained_weights

MANY = 100  # with fewer instances than this, random subproblems stand in for more
MOST_KEPT_BYTES = 2**29
WAYS = 0.1  # the worth, in typical rewards, of e times as many longest paths
LONGEST_PROOF = 50_000  # nodes, after which a proof is judged by the gap that is left
SLICE = 5000

Job = tuple[Task, int, Arrays]
"""An instance, the seed of a variant of it or 0, and weights stacked along a first axis."""


class Practice(ABC):
    validated: range
    """How many instances and variants a validation takes."""

    def __init__(self, course: Course, width: int, rule: str) -> None:
        self.course, self.width = course, width
        self.features = feature_names(course.tasks[0])
        self.untrained = untrained_weights(rule, self.features, np.random.default_rng(course.seed))
        self.kept: dict[Task, Any] = {}
        self.kept_bytes = 0
        self._player(course.tasks[0])  # compiles on this thread, whose clock leaves that out

    @abstractmethod
    def prepare(self, task: Task) -> tuple[Any, int]:
        """What `play` needs for an instance, and about how many bytes that takes."""

    @abstractmethod
    def play(self, player: Any, variant: int, weights: Arrays) -> np.ndarray:
        """(weights, 2): a score of which more is better, and a smoother form of it to learn from."""

    @abstractmethod
    def describe(self, score: float) -> str: ...

    def _player(self, task: Task) -> Any:
        if task in self.kept:
            return self.kept[task]
        player, size = self.prepare(task)
        if self.kept_bytes + size < MOST_KEPT_BYTES:
            self.kept[task], self.kept_bytes = player, self.kept_bytes + size
        return player

    def _scores(self, jobs: list[Job]) -> np.ndarray:
        """An instance's jobs go to one thread, as they share its arrays."""
        scores: dict[int, np.ndarray] = {}

        def work(task: Task) -> None:
            player = self._player(task)
            scores.update({at: self.play(player, *job[1:]) for at, job in enumerate(jobs) if job[0] is task})

        list(self.course.pool.map(work, dict.fromkeys(job[0] for job in jobs)))
        return np.array([scores[at] for at in range(len(jobs))])

    def fitness(self, batches: list[Arrays], rng: np.random.Generator) -> np.ndarray:
        """(batches, weights): each batch of stacked weights on one random instance."""
        tasks = self.course.tasks
        jobs = [
            (tasks[rng.integers(len(tasks))], Random.drawn_from(rng).seed * (len(tasks) < MANY), b) for b in batches
        ]
        return np.array([_finite(row) for row in self._scores(jobs)[..., 1]])

    def validate(self, weights: Arrays) -> float:
        tasks, rng = self.course.held_out[: self.validated.stop], np.random.default_rng([self.course.seed, 2])
        stacked = {name: array[None].copy() for name, array in weights.items()}
        variants = [0] * len(tasks) + [Random.drawn_from(rng).seed for _ in range(self.validated.start - len(tasks))]
        scores = self._scores([(tasks[at % len(tasks)], variant, stacked) for at, variant in enumerate(variants)])
        return float(_finite(scores[:, 0, 0]).mean())


class BoundPractice(Practice):
    """A bound that is a whole number seldom changes with the weights. The number of longest paths does, and tells
    how near the bound is to changing, so the smoother score has it added.
    """

    validated = range(40, 100)

    @property
    def sign(self) -> int:
        return -1 if self.course.learn == "relaxed" else 1

    def prepare(self, task: Task) -> tuple[Bounder, int]:
        bounder = Bounder(task, self.width, None, None, np.random.default_rng(0), paths=False)
        bounder.guide.rules[:] = LEARNED
        return bounder, bounder.diagram.rows.words.nbytes + 2 * bounder.guide.survey.links.weights.nbytes + 100_000

    def play(self, player: Bounder, variant: int, weights: Arrays) -> np.ndarray:
        player.engine.orderers, player.engine.rankers = weights["order"], weights["rank"]
        gains, ways = player.play(self.course.learn == "relaxed", variant, self.course.over).T
        return self.sign * np.stack([gains, gains + WAYS * player.diagram.unit() * ways], 1)

    def describe(self, score: float) -> str:
        return f"mean {self.course.learn} bound {score * self.sign * self.course.tasks[0].sign:.6g}"


class ProofPractice(Practice):
    """Scores the logarithm of the nodes that `diagram` needs. An instance is always proved whole, with no variants."""

    validated = range(0, 40)

    def prepare(self, task: Task) -> tuple[DiagramSearch, int]:
        search = DiagramSearch(Diagram(width=self.width, megabytes=16), task, np.random.default_rng(0), worker=1)
        search.engine.builder.guide.rules[int(self.course.learn == "relaxed")] = LEARNED
        return search, 2 * search.engine.builder.diagram.trace.rewards.nbytes + 500_000

    def play(self, player: DiagramSearch, variant: int, weights: Arrays) -> np.ndarray:
        guide, scores = player.engine.builder.guide, []
        for guide.orderer.weights, guide.ranker.weights in zip(weights["order"], weights["rank"], strict=True):
            player.rewind()
            while not player.finished and player.evaluations < LONGEST_PROOF:
                if self.course.over():
                    raise Cut
                player.advance(min(player.evaluations + SLICE, LONGEST_PROOF))
            best, bound = player.tree.best, max(player.bound(), player.tree.best)
            gap = (bound - best) / (abs(bound) + abs(best)) if math.isfinite(bound - best) and bound > best else 0.0
            scores.append(-math.log(player.evaluations + 1) - (0 if player.finished else 1 + 20 * (gap or 1)))
        return np.stack([scores, scores], 1)

    def describe(self, score: float) -> str:
        return f"proofs of about {math.exp(-score):,.0f} nodes"


def _finite(scores: np.ndarray) -> np.ndarray:
    """A diagram with no path scores a little beyond the others, on the side where its infinity lies."""
    found = scores[np.isfinite(scores)]
    low, high = (found.min(), found.max()) if len(found) else (0.0, 0.0)
    margin = (high - low) or abs(high) or 1.0
    return np.clip(scores, low - margin, high + margin)
