"""Solve a problem."""

import dataclasses
import os
from collections.abc import Callable
from typing import Any

from hillwise.api.conclusion import conclude
from hillwise.api.instances import problem_name
from hillwise.api.options import make_method
from hillwise.api.placement import Placement, placed
from hillwise.api.verify import as_saved
from hillwise.core.budget import Budget, require_number
from hillwise.core.driver import Driver
from hillwise.core.errors import InputError
from hillwise.core.interrupts import deferring_interrupts
from hillwise.core.protocol import Problem
from hillwise.core.remote.cluster import attached, require_cluster
from hillwise.core.remote.executor import Remote
from hillwise.core.remote.pools import POOLS, require_executor
from hillwise.core.result import Progress, Result
from hillwise.core.search import Portfolio
from hillwise.core.task import Candidate, Task
from hillwise.learning.model import Model

MOST_WORKERS = 1024
HERE = Placement(Driver, None)


def solve(
    problem: Problem,
    method: str | Portfolio = "auto",
    *,
    model: Model | None = None,
    seconds: float | None = None,
    evaluations: int | None = None,
    target: float | None = None,
    seed: int = 0,
    workers: int | None = None,
    start: Any = None,
    callback: Callable[[Progress], Any] | None = None,
    executor: Any = None,
    cluster: Any = None,
    compiled: bool = True,
    **options: Any,
) -> Result:
    """Search for the best solution of `problem`.

    The first limit reached stops the run: `seconds` (3 if `evaluations` is not given either), `evaluations`, a value
    as good as `target`, or a proof. Ctrl-C returns the best so far. Equal `seed`, `workers` and `evaluations` give
    the same answer. `start` is a feasible solution, a result or the path of one. `callback` gets a `Progress` at
    each improvement and every quarter of a second, and stops the run by returning True. With `compiled=False` the same
    engines run in Python, for a debugger. Further keywords are options of the method.

    `executor` is "threads", "processes" or any `concurrent.futures` executor; `cluster` is the address of a Dask
    scheduler. It takes the calls of a slow objective, `workers` at a time, or else `workers` independent searches.
    If the objective raises or returns NaN, an `ObjectiveError` holds the `x` that caused it and the `result` so far.

        result = hw.solve(problem, "anneal", seconds=2)
    """
    budget = require_limits(seconds, evaluations, target, seed, workers, cluster)
    require_executor(executor)
    task = Task(problem, compiled=compiled, start=None if start is None else as_saved(problem, start).solution)
    chosen = make_method(method, options, model)
    if followed := getattr(chosen, "model", None):
        followed.require_problem(problem_name(problem))
    limits: dict[str, Any] = {"target": target, "seed": seed, "callback": callback}
    if executor is cluster is None:
        return run(task, chosen, budget, workers=workers or cores(), **limits)
    with attached(cluster, executor) as executor:
        executor = executor if executor in POOLS else Remote(executor)
        workers = workers or getattr(executor, "width", None) or cores()
        with placed(task, chosen, budget, seed, workers, executor) as placement:
            return run(task, chosen, budget, workers=workers, placement=placement, **limits)


def require_limits(seconds: Any, evaluations: Any, target: Any, seed: Any, workers: Any, cluster: Any = None) -> Budget:
    require_cluster(cluster)
    require_number("target", target)
    require_number("seed", seed, 0, whole=True)
    require_number("workers", workers, 1, MOST_WORKERS, whole=True)
    return Budget.of(seconds, evaluations)


def run(
    task: Task,
    method: Portfolio,
    budget: Budget,
    *,
    seed: int,
    workers: int,
    target: float | None = None,
    callback: Callable[[Progress], Any] | None = None,
    placement: Placement = HERE,
) -> Result:
    driver = placement.driver(
        task, method, budget, target=target, seed=seed, workers=workers, callback=callback, executor=placement.executor
    )
    if placement.interrupted:
        driver.interrupted.set()
    stop = driver.run(_accepted_start(task) or placement.scored)
    heard = driver.interrupted.is_set()
    with deferring_interrupts(driver.interrupted):  # a first Ctrl-C during the final check must not cost the answer
        result, failure = conclude(driver, stop)
    if failure:
        failure.result = result
        raise failure
    return dataclasses.replace(result, stop="interrupt") if driver.interrupted.is_set() and not heard else result


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _accepted_start(task: Task) -> Candidate | None:
    if task.start is None:
        return None
    if not (verdict := task.judge(task.start)).feasible:
        raise InputError(f"the start is not feasible: {'; '.join(task.broken(task.start, verdict)[:3])}")
    return task.candidate(task.start, verdict)
