"""Beam search."""

import math
from dataclasses import dataclass

import numpy as np

from hillwise.core.budget import require_number
from hillwise.core.errors import log
from hillwise.core.protocol import offers
from hillwise.core.random import Random
from hillwise.core.search import Method, Search
from hillwise.core.states import Rows, state_words
from hillwise.core.task import Task
from hillwise.learning.model import Model
from hillwise.methods.policy.decoding import Decoding
from hillwise.methods.policy.learner import decoding, is_policy
from hillwise.methods.tree.layers import Layers
from hillwise.methods.tree.memory import allowance
from hillwise.methods.tree.steps import TreeSearch

TRAIL_BYTES = 12  # of an entry


@dataclass(frozen=True, kw_only=True)
class Beam(Method):
    """Keep the most promising states of each layer. A pass that drops nothing promising is a proof."""

    name = "beam"

    width: int | None = None
    """States kept per layer, in a single pass. Without it, the width doubles from pass to pass."""
    model: Model | None = None

    @classmethod
    def follows(cls, model: Model) -> bool:
        return is_policy(model) and model.learn == "steps"

    def __post_init__(self) -> None:
        require_number("width", self.width, 1, whole=True)

    def start(self, task: Task, rng: np.random.Generator, worker: int) -> Search:
        if self.model:
            return decoding(self.model, task, rng).doing(Decoding.beam, self.width)
        return BeamSearch(task, rng, self.width or 1 + worker, widens=self.width is None)


class BeamSearch(TreeSearch):
    def __init__(self, task: Task, rng: np.random.Generator, width: int, widens: bool) -> None:
        super().__init__(task)
        self.widens, self.proved = widens, math.inf
        self.dominates = offers(self.tree.problem, "resource")
        # Half of the memory is for the rows, and half for the trail. Sorted layers are mostly far below the width.
        half = allowance(task) // 2
        self.longest_trail = half // TRAIL_BYTES
        self.widest = max(1, half // (3 * (8 * state_words(self.root) + 80)))
        if not self.dominates:
            self.widest = max(1, min(self.widest, self.longest_trail // max(1, len(self.tree.sizes))))
        if width > self.widest:
            log.warning("the beam is narrowed to a width of %d, to fit in memory", self.widest)
        self.engine = self._layers(min(width, self.widest), Random.drawn_from(rng))
        self.run = task.bind(self.engine)

    def _layers(self, width: int, rng: Random) -> Layers:
        rows, layers = 3 * width + 1, len(self.tree.sizes)
        return Layers(
            self.tree,
            rng,
            Rows.holding(self.root, rows),
            self.dominates,
            width,
            figures=np.zeros((rows, 5)),
            origins=np.zeros((rows, 3), np.int32),
            trail=np.zeros((max(layers, min(layers * width, self.longest_trail)), 3), np.int32),
            pool=np.arange(width, rows),
            spare=np.zeros(rows - width, np.int64),
            keys=np.zeros(rows - width),
            slots=np.zeros(0 if self.dominates else 1 << (4 * width).bit_length(), np.int32),
        )

    def advance(self, limit: int) -> None:
        if self.engine.size == 0:
            self.engine = self._layers(min(2 * self.engine.width, self.widest), self.engine.rng)
            self.run = self.run.rebound(self.engine)
        self.tree.limit = limit
        self.run()
        self.evaluations = self.tree.evaluations
        if self.engine.size == 0:
            self.proved = min(self.proved, self.engine.dropped)
        if self.engine.size == 0 and (not self.widens or self.proved <= self.tree.floor):
            self.finished = "finished"
        elif self.tree.best >= self.tree.goal:
            self.finished = "target"

    def in_first_pass(self) -> bool:
        return self.widens and self.engine.width == 1 and self.engine.size > 0

    def bound(self) -> float:
        return self.proved
