"""One search that hands its answer to another."""

import copy
import math
from typing import Any

import numpy as np

from hillwise.core.search import Method, Search
from hillwise.core.task import Candidate, Task


class Relay(Search):
    def __init__(self, first: Search, then: Method, task: Task, rng: np.random.Generator) -> None:
        self.first, self.then, self.task, self.rng = first, then, task, rng
        self.second: Search | None = None
        self.evaluations, self.heard, self.paced = first.evaluations, (-math.inf, math.inf), (0.0, 0.0, 1)

    def hear(self, incumbent: float, goal: float) -> None:
        self.heard = incumbent, goal
        (self.second or self.first).hear(incumbent, goal)

    def pace(self, begin: float, end: float, evaluations: int) -> None:
        self.paced = begin, end, evaluations
        (self.second or self.first).pace(*self.paced)

    def advance(self, limit: int) -> None:
        if not self.first.finished:
            self.first.advance(limit)
        before = self.first.evaluations
        if self.first.finished and not self.second and before < limit:
            task = copy.copy(self.task)
            if (found := self.first.best(None)) and not found.violation:
                task.start = found.x
            self.second = self.then.start(task, self.rng, 0)
            self.task.compiled = task.compiled
            self.second.hear(*self.heard)
            self.second.pace(*self.paced)
        if self.second:
            self.second.advance(limit - before)
            self.finished = self.second.finished
        self.evaluations = before + (self.second.evaluations if self.second else 0)

    def best(self, beating: Candidate | None) -> Candidate | None:
        found = self.second and self.second.best(beating)
        return found or self.first.best(beating)

    def account(self, name: str) -> dict[str, int]:
        return self.first.account(name) | (self.second.account(self.then.name) if self.second else {})

    def credit(self, name: str) -> str:
        return self.then.name if self.second and self.second.best(self.first.best(None)) else name

    def details(self) -> dict[str, Any]:
        built = self.first.best(None)
        return {"built": self.task.sign * built.gain + 0.0 if built and not built.violation else None}
