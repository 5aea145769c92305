"""Boosted trees rank the candidates of a step. They start at the hand rule, and fit a softmax to the labels."""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np

from hillwise.learning.model import Arrays
from hillwise.learning.trainer import Course
from hillwise.methods.policy.arena import Arena, Work
from hillwise.methods.policy.board import PLAYING, RULE, Board, Game
from hillwise.methods.policy.learner import PolicyTraining
from hillwise.methods.supervised.forest import Forest
from hillwise.methods.supervised.lessons import Lessons
from hillwise.methods.supervised.options import Boosting

PRIOR = 5.0  # the weight of the hand rule in the scores
CELLS, MOST_LANES = 2**16, 256  # lanes times steps times slots in a round
TREES = 4  # in a round


def described(board: Board) -> np.ndarray:
    """A row for each candidate on the board: its features, and how far they lie from the mean of its step."""
    mask = board.mask()
    mean = (board.features * mask[..., None]).sum(axis=1) / np.maximum(board.counts, 1)[:, None]
    own = board.features[mask]
    return np.hstack([own, own - mean.repeat(board.counts, axis=0)], dtype=np.float32)


@dataclass
class Ranker:
    forest: Forest
    prior: float

    @classmethod
    def of(cls, options: Boosting, names: list[str], weights: Arrays | None, threads: int = 1) -> "Ranker":
        return cls(Forest(options, 2 * len(names), weights, threads), PRIOR * (names[0] == RULE))

    def begin(self, arena: Arena) -> None:
        """It has no memory."""

    def branch(self, parents: np.ndarray) -> None:
        """It has no memory."""

    def scores(self, arena: Arena) -> np.ndarray:
        rows, scores = described(arena.board), np.zeros(arena.board.numbers.shape)
        scores[arena.board.mask()] = self.prior * rows[:, 0] + self.forest.predict(rows)
        return scores


class Ranking(PolicyTraining):
    """Each round fits a few trees to a new batch of episodes."""

    options: Boosting

    def __init__(self, options: Boosting, course: Course) -> None:
        super().__init__(options, course)
        shape, least = self.view.shape(*course.tasks), options.least_episodes()
        self.cells = cells = max(1, shape.steps) * shape.slots
        lanes = min(max(CELLS // cells, least), MOST_LANES)
        size = min(lanes // least, len(course.tasks))
        self.arena = Arena(self.view, course.tasks, size, lanes // size, course.over, course.pool, course.workers)
        self.lessons, self.rounds = Lessons(options, course, self.arena), 0
        self.ranker = Ranker.of(options, self.features, None, course.workers)

    @property
    def finished(self) -> bool:
        return self.ranker.forest.full

    def round(self, progress: float) -> Work:
        for cost in self._learn(np.random.default_rng([self.course.seed, self.rounds])):
            self.evaluations = self.lessons.evaluations
            yield cost
        self.evaluations, self.rounds = self.lessons.evaluations, self.rounds + 1

    def _learn(self, rng: np.random.Generator) -> Work:
        arena, board, parts = self.arena, self.arena.board, []
        if not (yield from self.lessons.prepare(rng, self.rounds, self.ranker)):
            return
        yield arena.cost
        arena.begin(rng)
        stride = max(1, int((board.status == PLAYING).sum()) * self.cells // CELLS)  # keeps a fit short
        for step in itertools.count(self.rounds):
            if not arena.playing:
                break
            yield arena.cost
            rows, mask, counts = described(board), board.mask(), board.counts.copy()
            right = self.lessons.follow(rng)
            if step % stride == 0 and (taught := right.sum(axis=1) > 0).any():
                parts.append((rows[taught.repeat(counts)], right[mask & taught[:, None]], counts[taught]))
            arena.advance()
        if parts and not self.finished:
            self._fit(*map(np.concatenate, zip(*parts, strict=True)))

    def _fit(self, rows: np.ndarray, right: np.ndarray, counts: np.ndarray) -> None:
        starts, prior = np.cumsum(counts) - counts, self.ranker.prior * rows[:, 0].astype(float)

        def softmax(scores: np.ndarray) -> np.ndarray:
            weights = np.exp(scores - np.maximum.reduceat(scores, starts).repeat(counts))
            return weights / np.add.reduceat(weights, starts).repeat(counts)

        def derivatives(predicted: np.ndarray, _: Any) -> tuple[np.ndarray, np.ndarray]:
            chances = softmax(prior + predicted)
            return chances - softmax(np.where(right, prior + predicted, -np.inf)), 2 * chances * (1 - chances) + 1e-6

        self.ranker.forest.show(rows)
        for _ in range(min(TREES, self.options.trees - len(self.ranker.forest))):
            self.ranker.forest.grow(derivatives)

    def games(self) -> list[Game]:
        return list(self.arena.made.values())

    def weights(self) -> Arrays:
        return self.ranker.forest.arrays()

    def adopt(self, weights: Arrays) -> None:
        self.ranker = Ranker.of(self.options, self.features, weights, self.course.workers)

    def checkpoint(self) -> Arrays:
        return self.weights() | self.lessons.labels.checkpoint() | {"rounds": np.array([self.rounds])}

    def restore(self, checkpoint: Arrays) -> None:
        self.lessons.labels.restore(checkpoint)
        self.adopt(checkpoint)
        self.rounds = int(checkpoint["rounds"][0])
