"""Scores for methods that see only values. No solution is scored twice, and slow calls run side by side."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import partial

import numpy as np

from hillwise.core.bridge import Bound
from hillwise.core.calls import Failure, call
from hillwise.core.errors import ObjectiveError, explain, warn_once
from hillwise.core.remote.pools import POOLS, start_pool
from hillwise.core.scorecard import Scorecard, bind_scorecard
from hillwise.core.task import Candidate, Task, slack

SLOW_SECONDS = 0.002  # a call that takes this long is worth handing to another thread or process
TRIAL_SECONDS = 0.05  # spent on timing calls before they count as slow
LONGEST_STALL = 0.5  # seconds of one call that may be due to a busy machine or to set-up, and so decide nothing
TRIAL_CALLS = 3


class Oracle:
    """Scores one batch at a time, in order. So the scores that a method sees do not depend on how calls were run."""

    def __init__(self, task: Task) -> None:
        self.task, self.terms = task, task.terms
        self.best: Candidate | None = None
        self.evaluations, self.best_at, self.goal = 0, 0, math.inf
        self.xs, self.scores, self.done = np.empty((0, len(task.space)), np.int64), np.empty((0, 2)), 0
        self.card: Scorecard | None = None
        self.run: Bound | None = None
        """The card's code, if it compiles."""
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
        elif self.times is not None:
            self._trial(self.times)
        else:
            self._score_here(limit - self.evaluations)

    def adopt(self, known: list[Candidate]) -> None:
        """Count solutions that were scored before the search began, as a batch that is done."""
        self.begin(np.array([found.x for found in known], np.int64).reshape(len(known), len(self.task.space)))
        for found in known:
            self._accept(found)

    def prepare(self) -> None:
        """Compile the objective if it can be. This needs one solution scored, to tell the number of rules."""
        if self.pool is None and self.best and self.best.verdict:
            self.card, run = bind_scorecard(self.task, self.best)
            self.run = run if run.compiled else None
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

    def _score_here(self, count: int) -> None:
        """Up to `count` solutions in compiled code, or else one."""
        if not (self.run and (card := self.card)):
            self._accept(self.task.candidate(self.xs[self.done]))
            return
        card.load(self.xs[self.done : self.done + count], self.goal)
        self.run()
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
        self._score_here(1)
        times.append(time.perf_counter() - began)
        if times[-1] < SLOW_SECONDS:
            self.times = None
        elif _conclusive(times):
            self.times = None
            if self.run:
                self.pool, self.work = ThreadPoolExecutor(self.terms.workers), self._score_on_thread
            else:
                warn_once(
                    "the objective is slow; if it may be called twice at once, set executor to processes or threads"
                )

    def _score_on_thread(self, x: np.ndarray) -> Candidate:
        if not hasattr(self.local, "card"):
            self.local.card = Scorecard.of(self.task, self.card.scorer.figures)  # type: ignore[union-attr]
            self.local.run = self.run.rebound(self.local.card)  # type: ignore[union-attr]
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
    trials, times = _plain_calls(task), list[float]()
    for seconds in trials:
        times.append(seconds)
        if seconds < cheap:
            return seconds
        if seconds > TRIAL_SECONDS or task.terms.over():
            break
    cost, (card, run) = min(times, default=math.inf), bind_scorecard(task, task.scored[0])
    if run.compiled:
        trials, times = _compiled_calls(card, run, task.scored[0].x), []
    elif _conclusive(times) or task.terms.over():
        return cost
    for seconds in trials:
        times.append(seconds)
        if seconds < cheap or _conclusive(times) or task.terms.over():
            break
    return min([cost, *times])


def _plain_calls(task: Task) -> Iterator[float]:
    rng = task.terms.rng()
    for _ in range(TRIAL_CALLS):
        x = task.space.sample(rng) if task.scored else task.initial(rng)
        if not any(np.array_equal(x, found.x) for found in task.scored):
            began = time.perf_counter()
            task.scored.append(task.candidate(x))
            yield time.perf_counter() - began


def _compiled_calls(card: Scorecard, run: Bound, x: np.ndarray) -> Iterator[float]:
    for _ in range(TRIAL_CALLS):
        card.load(x[None])
        began = time.perf_counter()
        run()
        yield time.perf_counter() - began


def _conclusive(times: list[float]) -> bool:
    """Whether these slow calls are enough to go by."""
    return sum(times) >= (TRIAL_SECONDS if len(times) > 1 else LONGEST_STALL)
