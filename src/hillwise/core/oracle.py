"""Scores for methods that see only values. No solution is scored twice, and slow calls run side by side."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np

from hillwise.core.bridge import Bound
from hillwise.core.calls import Failure, call
from hillwise.core.errors import ObjectiveError, explain, warn_once
from hillwise.core.remote.pools import POOLS, start_pool
from hillwise.core.scorecard import Scorecard, bind_scorecard
from hillwise.core.task import Candidate, Task, slack

SLOW_SECONDS = 0.002  # a call that takes this long is worth handing to another thread or process
TRIAL_SECONDS = 0.05  # spent on calls before they go to a pool, so that one stalled call does not decide


class Oracle:
    """Scores one batch at a time, in order. So the scores that a method sees do not depend on how calls were run."""

    def __init__(self, task: Task) -> None:
        self.task, self.terms = task, task.terms
        self.best: Candidate | None = None
        self.evaluations, self.best_at, self.goal = 0, 0, math.inf
        self.xs, self.scores, self.done = np.empty((0, len(task.space)), np.int64), np.empty((0, 2)), 0
        self.card: Scorecard | None = None
        self.compiled: Bound | None = None
        self.pool: Executor | None = None
        self.work: Callable = partial(call, task.problem)
        self.running: deque[Future] = deque()
        self.local = threading.local()
        self.times: list[float] | None = None
        """Of the first calls, while it is open where the rest will run."""
        if self.terms.executor in POOLS:
            self.pool, self.work = start_pool(self.terms.executor, task.problem, self.terms.workers)
        else:
            self.pool = self.terms.executor
        if self.pool is not None:
            task.compiled = False

    @property
    def arrived(self) -> bool:
        return self.best is not None and not self.best.violation and self.best.gain >= self.goal

    def begin(self, xs: np.ndarray) -> None:
        """Start on a batch, whose `scores` are ready once `done` is its length."""
        self.xs, self.scores, self.done = xs, np.empty((len(xs), 2)), 0

    def advance(self, limit: int) -> None:
        """Score more of the batch, up to `limit` evaluations in all."""
        if self.pool is not None:
            self._submit(limit)
            self._receive()
        elif self.card and self.compiled and self.times is None:
            self._score_compiled(limit - self.evaluations)
        elif self.times is not None:
            self._trial(self.times)
        else:
            self._accept(self.task.candidate(self.xs[self.done]))

    def adopt(self, known: list[Candidate]) -> None:
        """Count solutions that were scored before the search began, as a batch that is done."""
        self.begin(np.array([found.x for found in known], np.int64).reshape(len(known), len(self.task.space)))
        for found in known:
            self._accept(found)

    def prepare(self) -> None:
        """Compile the objective if it can be. This needs one solution scored, to tell the number of rules."""
        if self.pool is None and self.best and self.best.verdict:
            self.card, run = bind_scorecard(self.task, self.best)
            self.compiled = run if run.compiled else None
            self.times = [] if self.terms.workers > 1 else None

    def close(self, wait: bool, cancel: bool) -> None:
        """Take in the calls that are under way, which count as evaluations, and end any pool of our own."""
        try:
            for future in self.running if cancel else ():
                future.cancel()
            while wait and self.running:
                try:
                    self._receive()
                except ObjectiveError:  # the run has ended already, for a reason that stands
                    continue
        finally:
            if self.pool is not None and self.pool is not self.terms.executor:
                self.pool.shutdown(wait, cancel_futures=True)

    def _accept(self, found: Candidate) -> None:
        self.scores[self.done] = found.gain, found.violation
        self.done, self.evaluations = self.done + 1, self.evaluations + 1
        if self._improves(found):
            self.best, self.best_at = found, self.evaluations

    def _improves(self, found: Candidate) -> bool:
        """By more than rounding, in which compiled and uncompiled sums differ."""
        best = self.best
        return not best or (-found.violation, found.gain) > (-best.violation, best.gain + slack(best.gain))

    def _score_compiled(self, count: int) -> None:
        card: Any = self.card
        card.load(self.xs[self.done : self.done + count], self.goal)
        self.compiled()  # type: ignore[misc]
        self.scores[self.done : self.done + card.at] = card.scores[: card.at]
        if (top := card.scorer.best(self.best)) and self._improves(top):
            gains, violations = card.scores[: card.at].T
            row = int(((gains >= top.gain - slack(top.gain)) & (violations == top.violation)).argmax())
            self.best = Candidate(card.xs[row].copy(), float(gains[row]), top.violation)
            self.best_at = self.evaluations + row + 1
        self.done, self.evaluations = self.done + card.at, self.evaluations + card.at

    def _trial(self, times: list[float]) -> None:
        """Time a call. Only compiled code goes to threads unasked: other code may write to a file or keep state."""
        began = time.perf_counter()
        self._score_compiled(1) if self.compiled else self._accept(self.task.candidate(self.xs[self.done]))
        times.append(time.perf_counter() - began)
        if times[-1] < SLOW_SECONDS:
            self.times = None
        elif sum(times) >= TRIAL_SECONDS * (1 if len(times) > 1 else 10):
            self.times = None
            if self.compiled:
                self.pool, self.work = ThreadPoolExecutor(self.terms.workers), self._score_on_thread
            else:
                warn_once(
                    "the objective is slow; if it may be called twice at once, set executor to processes or threads"
                )

    def _score_on_thread(self, x: np.ndarray) -> Candidate:
        if not hasattr(self.local, "card"):
            self.local.card = Scorecard.of(self.task, self.card.scorer.figures)  # type: ignore[union-attr]
            self.local.run = self.compiled.rebound(self.local.card)  # type: ignore[union-attr]
        card = self.local.card
        card.load(x[None])
        self.local.run()
        return Candidate(x, *card.scores[0].tolist())

    def _submit(self, limit: int) -> None:
        """A search that has the whole budget to itself keeps the workers busy beyond the limit of this round."""
        if self.terms.alone:
            limit = 2**62 if self.terms.budget.evaluations is None else self.terms.budget.evaluations
        most = min(self.terms.workers, len(self.xs) - self.done, limit - self.evaluations)
        while len(self.running) < most:
            self.running.append(self.pool.submit(self.work, self.xs[self.done + len(self.running)]))  # type: ignore[union-attr]

    def _receive(self) -> None:
        x, future = self.xs[self.done], self.running[0]
        if future.cancelled():
            self.done += 1
            self.running.popleft()
            return
        try:
            outcome = future.result()
        except Exception as error:  # of compiled code, or of the executor itself
            outcome = Failure(explain(error), error)
        self.running.popleft()
        try:
            found = outcome if isinstance(outcome, Candidate) else self.task.candidate(x, self.task.verdict(x, outcome))
        except ObjectiveError:
            self.done, self.evaluations = self.done + 1, self.evaluations + 1
            raise
        self._accept(found)


def seconds_per_call(task: Task, cheap: float) -> float:
    """What a call of the objective takes, compiled if it can be. Any time under `cheap` ends the measuring.

    The solutions are kept in `task.scored`, so that a slow call is not wasted.
    """
    rng, cost = np.random.default_rng(task.terms.seed), math.inf
    for attempt in range(3):
        x = task.space.sample(rng) if attempt or task.scored else task.initial(rng)
        if any(np.array_equal(x, found.x) for found in task.scored):
            continue
        began = time.perf_counter()
        task.scored.append(task.candidate(x))
        if (cost := min(cost, time.perf_counter() - began)) < cheap:
            return cost
        if cost > TRIAL_SECONDS or task.terms.over():
            break
    card, run = bind_scorecard(task, task.scored[0])
    for _ in range(2 * run.compiled):
        card.load(task.scored[0].x[None])
        began = time.perf_counter()
        run()
        if (cost := min(cost, time.perf_counter() - began)) > TRIAL_SECONDS:
            break
    return cost
