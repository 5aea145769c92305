"""One training from its first validation to its last: the limits, the best weights, checkpoints and Ctrl-C."""

import contextlib
import dataclasses
import math
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from hillwise.core.budget import Budget
from hillwise.core.errors import log
from hillwise.core.interrupts import deferring_interrupts
from hillwise.learning.model import Arrays, Model
from hillwise.learning.trainer import Cut, Training

VALIDATIONS = 10
SPACING = 3  # the least seconds of training for each second of validating and saving
MARGIN = 1.5  # on the seconds that these last took, when time is set aside for them
SLOW_SAVE = 0.08  # seconds, above which Ctrl-C keeps the last checkpoint


@dataclass(frozen=True)
class TrainingProgress:
    seconds: float
    evaluations: int
    latest: str
    """The validation result of the weights now; `best` and `untrained` likewise."""
    best: str
    untrained: str


@dataclass
class Clock:
    """Any thread may ask it."""

    budget: Budget
    stop: threading.Event = field(default_factory=threading.Event)
    deadline: float = math.inf

    def left(self) -> float:
        return max(0.0, self.deadline - self.budget.elapsed())

    def over(self) -> bool:
        return self.stop.is_set() or not self.left()


@dataclass
class Run:
    training: Training
    model: Model
    clock: Clock
    out: str | PathLike[str] | None
    callback: Callable[[TrainingProgress], Any] | None
    best: float = -math.inf
    untrained: float = -math.inf
    rounds: int = 0
    validating: float = 0.0
    """The seconds that the last validation took, as `saving` is for the last checkpoint."""
    saving: float = 0.0
    dismissed: bool = False
    """Whether the callback has asked to stop."""

    def finish(self) -> Model:
        self.budget, self.earlier, stop = self.clock.budget, dict(self.model.training), self.clock.stop
        # Before a round has ended there is nothing to lose, and a large instance may be in the midst of its set-up.
        try:
            with deferring_interrupts(stop, lambda: self.rounds > 0):
                try:
                    self.train()
                except Cut:
                    self.record(checkpoint=not (stop.is_set() and self.saving > SLOW_SAVE))
        except KeyboardInterrupt:
            if self.rounds:
                raise
            stop.set()
            self.record(checkpoint=not self.model.checkpoint)
        ended_early = stop.is_set() or self.dismissed or self.training.finished
        if not self.rounds and not ended_early and self.budget.evaluations is None:
            log.warning("no round of training ended in time; give it more seconds, or smaller instances")
        return self.model

    def train(self) -> None:
        self.untrained = self.best = self.score(lambda: self.model.initial)[1]
        if self.model.weights is not self.model.initial:
            self.best = self.score(lambda: self.model.weights)[1]
        self.report(self.best)
        while not self.training.finished and (progress := self.progress()) < 1:
            rounds = self.rounds
            with contextlib.suppress(Cut):
                self.practise(progress + 1 / VALIDATIONS)
            if self.rounds == rounds:
                raise Cut
            weights, score = self.score(self.training.weights)
            if score >= self.best:
                self.best, self.model = score, dataclasses.replace(self.model, weights=weights)
            self.report(score)

    def practise(self, until: float) -> None:
        """Do rounds up to this share of the budget, or further if a validation would take too much of the time."""
        budget, training = self.budget, self.training
        rested = budget.elapsed() + SPACING * (self.validating + self.saving) * (budget.evaluations is None)
        self.clock.deadline = budget.seconds - MARGIN * (self.validating + self.saving)
        while not training.finished and (progress := self.progress()) < 1 and not self.clock.over():
            if progress > until and budget.elapsed() >= rested:
                return
            training.advance(progress)
            self.rounds += 1

    def progress(self) -> float:
        """The share of the budget gone, less the time for the last validation."""
        budget = self.budget
        by_time = budget.elapsed() / max(budget.seconds - MARGIN * (self.validating + self.saving), 1e-9)
        by_work = 0 if budget.evaluations is None else (self.training.evaluations + 1) / (budget.evaluations + 1)
        return max(by_time, by_work)

    def score(self, weights: Callable[[], Arrays]) -> tuple[Arrays, float]:
        began, self.clock.deadline = self.budget.elapsed(), self.budget.seconds - self.saving
        if self.clock.stop.is_set():
            raise Cut
        score = self.training.validate(arrays := weights())
        self.validating = self.budget.elapsed() - began
        return arrays, score

    def describe(self, score: float) -> str:
        return self.training.describe(score) if score > -math.inf else "not measured"

    def record(self, checkpoint: bool = True) -> None:
        """Without a new `checkpoint`, the file stays as the last validation left it."""
        training, began = self.training, self.budget.elapsed()
        facts = {
            "seconds": self.earlier.get("seconds", 0) + began,
            "evaluations": self.earlier.get("evaluations", 0) + training.evaluations,
            "validation": self.describe(self.best),
            "untrained": self.describe(self.untrained),
            "interrupted": self.clock.stop.is_set(),
        }
        self.model = dataclasses.replace(self.model, training=self.model.training | facts)
        if checkpoint:
            self.model = dataclasses.replace(self.model, checkpoint=training.checkpoint())
        if self.out is not None and ((checkpoint and self.rounds) or not Path(self.out).exists()):
            self.model.save(self.out)
        self.saving = self.budget.elapsed() - began

    def report(self, latest: float) -> None:
        self.record()
        results = self.training.describe(latest), self.describe(self.best), self.describe(self.untrained)
        progress = TrainingProgress(self.budget.elapsed(), self.training.evaluations, *results)
        if self.callback and self.callback(progress) is True:
            self.dismissed = True
            raise Cut
