"""What `solve` gives an executor: calls of the objective, or whole searches."""

import contextlib
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from hillwise.core.bridge import compile_clock
from hillwise.core.budget import Budget, Terms
from hillwise.core.driver import Driver
from hillwise.core.errors import ObjectiveError, log
from hillwise.core.oracle import seconds_per_call
from hillwise.core.protocol import Problem
from hillwise.core.remote.executor import Remote
from hillwise.core.remote.pools import POOLS, start_pool
from hillwise.core.remote.searches import Searches
from hillwise.core.scorecard import bind_scorecard
from hillwise.core.search import Method, Portfolio
from hillwise.core.task import Candidate, Task, Verdict
from hillwise.methods.auto import FEW_CALLS, SHORTCUTS

WORTH_SENDING = 0.005  # seconds of a call; a round trip to a worker takes about as long, or longer


@dataclass(frozen=True)
class Placement:
    driver: type[Driver]
    executor: Any
    scored: Candidate | None = None
    """The best of the solutions that were scored to time the objective."""
    interrupted: bool = False
    """Whether Ctrl-C came while the choice was being made."""


@contextlib.contextmanager
def placed(
    task: Task, method: Portfolio, budget: Budget, seed: int, workers: int, executor: Any
) -> Iterator[Placement]:
    """`executor` is one of `POOLS` or a `Remote`."""
    try:
        placement = _for_calls(task, method, budget, seed, executor)
    except KeyboardInterrupt:
        placement = Placement(Driver, executor, interrupted=True)
    if placement:
        yield placement
    elif executor not in POOLS:
        yield Placement(Searches, executor)
    else:
        pool, _ = start_pool(executor, task.problem, workers)
        try:
            yield Placement(Searches, Remote(pool))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


def _for_calls(task: Task, method: Portfolio, budget: Budget, seed: int, executor: Any) -> Placement | None:
    """None where whole searches do better. Under a limit on evaluations, the clock has no say."""
    if isinstance(method, Method):
        return Placement(Driver, executor) if method.batches else None
    if getattr(method, "model", None) or any(map(task.offers, (*SHORTCUTS, "model_file"))):
        return None
    if budget.evaluations is not None:
        if budget.evaluations > FEW_CALLS:
            return None
        if not _compiles(task):
            return Placement(Driver, executor)
        log.info("so few calls of a compiled objective are best spent by one search here, so the executor is not used")
        return Placement(Driver, None)
    if budget.seconds == 0:
        return Placement(Driver, executor)
    cost, scored = _timed(task, budget, seed, executor)
    return Placement(Driver, executor, scored) if cost >= WORTH_SENDING else None


def _compiles(task: Task) -> bool:
    """Found with no call of the objective, which may work only on the workers."""
    unscored = Candidate(np.zeros(len(task.space), np.int64), 0.0, verdict=Verdict(0.0, np.zeros(2)))
    return bind_scorecard(task, unscored)[1].compiled


def _timed(task: Task, budget: Budget, seed: int, executor: Any) -> tuple[float, Candidate | None]:
    """The time of a call where the calls would run, and the best solution scored."""
    arguments = task.problem, task.compiled, budget.seconds, seed
    if executor in POOLS or executor.shares_memory:
        cost, scored, _, failure = _time_calls(*arguments)
    else:
        began, future = time.perf_counter(), executor.submit(_time_calls, *arguments)
        try:
            cost, scored, seconds, failure = future.result()
        finally:
            future.cancel()
        compile_clock.seconds += max(0.0, time.perf_counter() - began - seconds)  # a worker's start, and compilation
    if failure:
        raise ObjectiveError.of(*failure)
    return cost, scored


def _time_calls(problem: Problem, compiled: bool, seconds: float, seed: int) -> tuple[float, Any, float, Any]:
    task = Task(problem, compiled=compiled)
    task.terms = Terms(Budget(seconds), seed=seed)
    try:
        cost = seconds_per_call(task, WORTH_SENDING)
    except ObjectiveError as error:
        return 0.0, None, 0.0, (error.args[0], error.x)
    return cost, max(task.scored, key=lambda found: (-found.violation, found.gain)), task.terms.budget.elapsed(), None
