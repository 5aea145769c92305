"""Score whole solutions one after another: at random, or all of them in lexicographic order."""

import math
from dataclasses import dataclass
from typing import Final

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.core.bridge.primitives import copy
from hillwise.core.derived.scorer import Scorer
from hillwise.core.random import Random
from hillwise.core.search import Search
from hillwise.core.spaces import Permutation
from hillwise.core.task import Candidate, Task


@dataclass
class Scan(Kernel):
    scorer: Scorer
    rng: Random
    sizes: np.ndarray
    permutes: Final[bool]
    ordered: bool
    sign: float
    x: np.ndarray
    best_x: np.ndarray
    best: float
    least_violation: float
    stride: int = 1
    """In order, this worker scores one solution in so many."""
    goal: float = math.inf
    evaluations: int = 1
    limit: int = 0
    exhausted: bool = False

    def run(self) -> None:
        while self.evaluations < self.limit and not self.arrived() and self.proceed(self.stride):
            self.look()

    def arrived(self) -> bool:
        return self.best >= self.goal and self.least_violation == 0

    def look(self) -> None:
        self.evaluations += 1
        gain, violation = self.sign * self.scorer.score(self.x), self.scorer.excess()
        if violation < self.least_violation or (violation == self.least_violation and gain > self.best):
            self.best, self.least_violation = gain, violation
            copy(self.best_x, self.x)

    def proceed(self, count: int) -> bool:
        """Go on to a further solution, if there is one."""
        if not self.ordered:
            self.shuffle()
            return True
        for _ in range(count):
            self.exhausted = self.exhausted or not (self.next_order() if self.permutes else self.next_vector())
        return not self.exhausted

    def shuffle(self) -> None:
        x = self.x
        for i in range(len(x)):
            if self.permutes:
                j = self.rng.below(i + 1)
                x[i], x[j] = x[j], x[i]
            else:
                x[i] = self.rng.below(self.sizes[i])

    def next_vector(self) -> bool:
        for i in range(len(self.x) - 1, -1, -1):
            self.x[i] += 1
            if self.x[i] < self.sizes[i]:
                return True
            self.x[i] = 0
        return False

    def next_order(self) -> bool:
        x, i, j = self.x, len(self.x) - 2, len(self.x) - 1
        while i >= 0 and x[i] > x[i + 1]:
            i -= 1
        if i < 0:
            return False
        while x[j] < x[i]:
            j -= 1
        x[i], x[j] = x[j], x[i]
        for k in range((len(x) - 1 - i) // 2):
            x[i + 1 + k], x[len(x) - 1 - k] = x[len(x) - 1 - k], x[i + 1 + k]
        return True


class Scanning(Search):
    """An `idle` worker waits to be given a part of an ordered scan."""

    def __init__(self, task: Task, rng: np.random.Generator, ordered: bool, idle: bool = False) -> None:
        x = task.space.first() if ordered else task.space.sample(rng)
        verdict = task.judge(x)
        first = task.candidate(x, verdict)
        self.engine = Scan(
            Scorer.of(task, verdict.figures),
            Random.drawn_from(rng),
            task.space.sizes.copy(),
            isinstance(task.space, Permutation),
            ordered,
            task.sign,
            x,
            x.copy(),
            first.gain,
            first.violation,
            exhausted=idle,
        )
        self.evaluations, self.finished, self.behind = 1, "finished" if idle else "", False
        self.run = task.bind(self.engine)

    def hear(self, incumbent: float, goal: float) -> None:
        self.engine.goal = goal

    def advance(self, limit: int) -> None:
        engine = self.engine
        if self.behind:
            self.behind = False
            engine.look()
        engine.limit = limit
        self.run()
        self.evaluations = engine.evaluations
        self.finished = "finished" if engine.exhausted else "target" if engine.arrived() else ""

    def take_work(self, other: "Scanning") -> None:
        """Take every second one of the solutions that the other has left, once, at the start."""
        mine, theirs = self.engine, other.engine
        if mine.evaluations == 1 and theirs.stride < 8:  # skipping solutions is cheap, but not free
            mine.x[:], mine.exhausted = theirs.x, False
            if mine.proceed(theirs.stride):
                mine.stride = theirs.stride = 2 * theirs.stride
                self.finished, self.behind = "", True

    def bound(self) -> float:
        return -math.inf if self.engine.exhausted else math.inf

    def best(self, beating: Candidate | None) -> Candidate | None:
        return Candidate(self.engine.best_x.copy(), self.engine.best, self.engine.least_violation)
