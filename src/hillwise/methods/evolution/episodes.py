"""Many networks play one instance, one after another, with no Python in between."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Final, NamedTuple

import numpy as np

from hillwise.core.bridge import Kernel, bind
from hillwise.core.bridge.primitives import scramble
from hillwise.core.random import Random
from hillwise.core.task import Task
from hillwise.learning.trainer import Cut, slices
from hillwise.methods.evolution.networks import Networks, Scoring
from hillwise.methods.policy.arena import View, Work
from hillwise.methods.policy.board import EVALUATIONS, LIMIT, PLAYING, SOLVED, UNTRIED, Board, Game, Play


class Job(NamedTuple):
    """An episode of each network. The outcome depends on these fields alone."""

    instance: int
    networks: Networks
    seed: int = 0
    """Of the start and the draws of a game of moves, which all members share, and of the slips."""
    slips: float = 0.0
    """The chance of taking a random candidate."""
    measures: bool = False
    """Whether to gather the moments of the features."""


class Outcome(NamedTuple):
    gains: np.ndarray
    missed: np.ndarray
    """0 for an episode that found a solution, and else 1 plus the number of steps that it had left."""
    paths: np.ndarray
    """A hash code of each episode's choices."""
    moments: np.ndarray
    """(3, features): the number of values seen, their sum, and the sum of their squares."""
    evaluations: int


@dataclass
class Episodes(Kernel):
    play: Play
    board: Board
    """Has one lane."""
    scoring: Scoring
    rng: Random
    gains: np.ndarray
    missed: np.ndarray
    paths: np.ndarray
    moments: np.ndarray
    stride: int
    """That of the game."""
    draws: Final[bool]
    seed: int = 1
    slips: float = 0.0
    measures: bool = False
    begun: bool = False

    def run(self) -> None:
        board, scoring, tally = self.board, self.scoring, self.play.tally
        while scoring.first < len(self.gains) and tally[EVALUATIONS] + self.stride <= tally[LIMIT]:
            if tally[UNTRIED]:
                self.play.try_on(0)
            elif self.begun:
                slot = self.choice()
                self.paths[scoring.first] = scramble(int(self.paths[scoring.first]), slot + 1)
                self.play.take(0, slot)
            else:
                if self.draws:
                    self.play.walk.rng.seed = self.seed  # type: ignore[attr-defined]
                self.play.begin(0, -1)
            self.begun = board.status[0] == PLAYING
            if not self.begun:
                self.gains[scoring.first] = board.values[0]
                self.missed[scoring.first] = 0 if board.status[0] == SOLVED else 1 + board.left[0]
                scoring.first += 1

    def choice(self) -> int:
        count, scores, best = self.board.counts[0], self.scoring.scores, 0
        if count == 1:
            return 0
        if self.measures:
            self.measure()
        if self.slips > 0 and self.rng.random() < self.slips:
            return self.rng.below(count)
        self.scoring.run()
        for slot in range(1, count):
            if scores[0, 0, 0, slot] > scores[0, 0, 0, best]:
                best = slot
        return best

    def measure(self) -> None:
        for slot in range(self.board.counts[0]):
            for feature in range(self.moments.shape[1]):
                value = float(self.board.features[0, slot, feature])
                if math.isfinite(value):
                    self.moments[0, feature] += 1
                    self.moments[1, feature] += value
                    self.moments[2, feature] += value * value


class Player:
    """The Python side of `Episodes`. It serves one thread at a time."""

    def __init__(self, view: View, task: Task, like: Networks) -> None:
        board = view.board(1, task)
        self.game = view.game(task, board, 1, np.random.default_rng(0))
        scoring, draws = Scoring.of(like, board.features, board.counts), view.learn == "moves"
        empty = np.zeros(0), np.zeros(0), np.zeros(0, np.int64), np.zeros((3, 0))
        self.episodes = Episodes(self.game.play, board, scoring, Random(1), *empty, self.game.stride, draws)
        self.run, self.slice = task.bind(self.episodes), 1
        if not self.run.compiled:
            scoring.run = bind(scoring)  # type: ignore[method-assign]

    @property
    def evaluations(self) -> int:
        return int(self.game.play.tally[EVALUATIONS])

    @property
    def games(self) -> list[Game]:
        return [self.game]

    @property
    def busy(self) -> bool:
        return self.episodes.scoring.first < len(self.episodes.gains)

    def seat(self, job: Job) -> None:
        episodes, size = self.episodes, len(job.networks.weights)
        if episodes.draws or job.slips:
            self.game.renew(rng := np.random.default_rng(job.seed))
            episodes.seed, episodes.rng.seed = Random.drawn_from(rng).seed, Random.drawn_from(rng).seed
        episodes.scoring.use(job.networks)
        episodes.gains, episodes.missed, episodes.paths = np.zeros(size), np.zeros(size), np.zeros(size, np.int64)
        episodes.moments = np.zeros((3, job.networks.scaling.shape[1]))
        episodes.slips, episodes.measures, episodes.begun, episodes.scoring.first = job.slips, job.measures, False, 0
        self.before, self.game.play.tally[UNTRIED] = self.evaluations, 0

    def advance(self, evaluations: int) -> None:
        """Play on, for at most so many."""
        self.game.play.tally[LIMIT] = self.evaluations + evaluations
        self.run()

    def outcome(self) -> Outcome:
        episodes = self.episodes
        return Outcome(
            episodes.gains, episodes.missed, episodes.paths, episodes.moments, self.evaluations - self.before
        )

    def paced(self, job: Job, room: Callable[[], int]) -> Work:
        """The job as `Work`, of which each piece may spend `room` evaluations."""
        yield self.game.stride
        self.seat(job)
        self.advance(room())
        while self.busy:
            yield self.game.stride
            self.advance(room())

    def complete(self, job: Job, over: Callable[[], bool]) -> Outcome:
        self.seat(job)
        for size in slices(self.slice):
            if over():
                raise Cut
            self.advance(self.game.stride + size)
            if not self.busy:  # the last steps of a job are often cheap, and would mislead
                break
            self.slice = size
        return self.outcome()
