"""What the black-box methods share: a plan asks for batches of solutions, and only the new ones are scored."""

import itertools
import math
from abc import abstractmethod
from collections.abc import Generator, Iterator
from typing import Any, TypeVar

import numpy as np

from hillwise.core.oracle import Oracle
from hillwise.core.scorecard import GAIN, VIOLATION
from hillwise.core.search import Search
from hillwise.core.task import Candidate, Task
from hillwise.methods.blackbox.foothold import foothold
from hillwise.methods.blackbox.memory import MOST_REMEMBERED, Memory

MOST_CELLS = 2**20  # solutions times variables in one piece of work, of about 10 ms
EXHAUSTIBLE = 20  # the base-2 logarithm of the most solutions that a search may run out of
LARGE = 100  # variables, beyond which the way from an infeasible origin to a feasible solution takes many calls
REPEATS_EACH, MOST_REPEATS = 8, 2000  # repeats that a new solution makes up for, and the most that may be owed

Score = tuple[float, float]
"""Minus the violation, and the gain: the larger pair is the better."""
Outcome = TypeVar("Outcome")
Plan = Generator[np.ndarray, np.ndarray, Outcome]
"""Yields solutions as rows, and is sent a row of gain and violation for each."""
Lane = Generator[np.ndarray, Score, Outcome]
"""Yields one solution at a time, and is sent its score."""


class Inquiry(Search):
    """A subclass gives `plan`, which never ends. A solution that it repeats is answered from memory, for free."""

    def __init__(self, task: Task, rng: np.random.Generator) -> None:
        self.space, self.rng, self.terms, self.sign = task.space, rng, task.terms, task.sign
        self.oracle, self.lanes = Oracle(task), range(task.terms.workers)
        expected = min(task.terms.budget.evaluations or 0, MOST_REMEMBERED)
        self.memory, self.repeats = Memory(len(task.space), rng, expected), 0
        self.most_rows = max(1, MOST_CELLS // max(1, len(task.space)))
        self.fresh = np.zeros(0, bool)
        """Which solutions of the last batch were new."""
        small = task.space.log2_count() <= EXHAUSTIBLE
        self.size = round(2 ** task.space.log2_count()) if small else math.inf
        self.forgiven = 1 if expected >= self.size else REPEATS_EACH  # the order matters little if all will be scored
        self.unseen = task.space.each() if small else (task.space.sample(rng) for _ in itertools.count())
        known = task.scored or ([] if self.oracle.pool else [task.candidate(task.initial(rng))])
        self.origin = known[0].x if known else task.initial(rng)
        """The solution from which plans begin."""
        self.oracle.adopt(known)
        places, _ = self.memory.admit(self.oracle.xs)
        self.memory.scores[places] = self.oracle.scores
        self.oracle.prepare()
        self.steps = self._steps()
        self.evaluations = self.oracle.evaluations

    @abstractmethod
    def plan(self) -> Plan[None]: ...

    @abstractmethod
    def learned(self) -> dict[str, Any]:
        """For the details of the result."""

    def hear(self, incumbent: float, goal: float) -> None:
        self.oracle.goal = goal

    def advance(self, limit: int) -> None:
        oracle = self.oracle
        try:
            while not self.finished and not self.terms.over():
                if oracle.done == len(oracle.xs) and len(self.memory) >= self.size:
                    self.finished = "finished"
                elif oracle.arrived:
                    self.finished = "target"
                elif oracle.evaluations >= limit:
                    break
                elif oracle.done < len(oracle.xs):
                    oracle.advance(limit)
                else:
                    next(self.steps)
        finally:
            self.evaluations = oracle.evaluations

    def close(self, stop: str) -> None:
        self.oracle.close(wait=bool(stop), cancel=stop != "target")  # a run to a target must be repeatable
        self.evaluations = self.oracle.evaluations

    def best(self, beating: Candidate | None) -> Candidate | None:
        return self.oracle.best

    def bound(self) -> float:
        return -math.inf if self.finished == "finished" else math.inf

    def details(self) -> dict[str, Any]:
        return {"evaluations_to_best": self.oracle.best_at} | self.learned()

    def recall(self, x: np.ndarray) -> Score | None:
        place, scores = self.memory.place(x), self.memory.scores
        self.repeats += place >= 0
        return None if place < 0 else (-scores.item(place, VIOLATION), scores.item(place, GAIN))

    def pause(self) -> Plan[None]:
        """An empty batch, which lets the clock and Ctrl-C into long work. A plan cannot begin with it."""
        yield self.oracle.xs[:0]

    def side_by_side(self, lanes: list[Lane[Any]]) -> Plan[None]:
        """A plan that takes one new solution from each lane for every batch. No lane may end."""
        waiting = [next(lane) for lane in lanes]
        while True:
            for at, lane in enumerate(lanes):
                while self.repeats <= MOST_REPEATS and (score := self.recall(waiting[at])):
                    waiting[at] = lane.send(score)
            scores = as_scores((yield np.array(waiting)))
            waiting = [lane.send(score) for lane, score in zip(lanes, scores, strict=True)]

    def _whole_plan(self) -> Plan[None]:
        if len(self.space) > LARGE:
            self.origin = yield from foothold(self.space, self.origin)
        yield from self.plan()

    def _steps(self) -> Iterator[None]:
        """Gives way whenever the oracle has a batch to score."""
        plan = self._whole_plan()
        xs = next(plan)
        if not len(self.memory):  # as without a pool, the origin comes first; but here it need not be waited for
            scores, fresh = yield from self._score(np.vstack([self.origin, xs]))
            self.fresh = fresh[1:]
            xs = plan.send(scores[1:])
        while True:
            if len(self.memory) > MOST_REMEMBERED:
                self.memory.clear()
            scores, self.fresh = yield from self._score(xs)
            if self.repeats > MOST_REPEATS:  # the plan goes round in circles, as it must when few solutions are left
                count = max(self.terms.workers, min(self.evaluations // 16, 256, self.most_rows))
                if others := list(itertools.islice((x for x in self.unseen if self.memory.place(x) < 0), count)):
                    yield from self._score(np.array(others))
            xs = plan.send(scores)

    def _score(self, xs: np.ndarray) -> Generator[None, None, tuple[np.ndarray, np.ndarray]]:
        yield from self.memory.make_room(len(xs))
        memory, before = self.memory, len(self.memory)
        places, fresh = memory.admit(xs)
        new = len(memory) - before
        self.repeats = max(0, self.repeats + len(xs) - new - self.forgiven * new)
        self.oracle.begin(xs if new == len(xs) else xs[fresh])
        yield
        memory.scores[before : before + new] = self.oracle.scores
        return self.oracle.scores if new == len(xs) else memory.scores[places], fresh


def as_scores(rows: np.ndarray) -> list[Score]:
    return [(-violation, gain) for gain, violation in rows.tolist()]


def leaders(scores: np.ndarray, count: int) -> np.ndarray:
    """The best few rows of gain and violation, in order."""
    gains, violations = scores[:, GAIN], scores[:, VIOLATION]
    if len(scores) <= 4 * count or violations.any():
        return np.lexsort((-gains, violations))[:count]
    rows = np.flatnonzero(gains >= np.partition(gains, -count)[-count])
    return rows[np.argsort(-gains[rows], kind="stable")[:count]]
