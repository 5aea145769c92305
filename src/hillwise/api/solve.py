"""Solve a problem, and rescore the answer."""

import dataclasses
import math
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from hillwise.api.instances import instance_name, instance_options, problem_name
from hillwise.api.options import make_method
from hillwise.api.placement import Placement, placed
from hillwise.api.verify import as_saved
from hillwise.core.budget import Budget, require_number
from hillwise.core.driver import Driver
from hillwise.core.errors import InputError, ObjectiveError, VerificationError
from hillwise.core.interrupts import deferring_interrupts
from hillwise.core.protocol import Problem
from hillwise.core.remote.cluster import attached, require_cluster
from hillwise.core.remote.executor import Remote
from hillwise.core.remote.pools import POOLS, require_executor
from hillwise.core.result import Assessment, Progress, Result, number
from hillwise.core.search import Portfolio
from hillwise.core.spaces import Space
from hillwise.core.task import Candidate, Task, Verdict
from hillwise.formats.solutions import OPTIONS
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
        result, failure = _conclude(driver, stop)
    if failure:
        failure.result = result
        raise failure
    return dataclasses.replace(result, stop="interrupt") if driver.interrupted.is_set() and not heard else result


def _conclude(driver: Driver, stop: str) -> tuple[Result, ObjectiveError | None]:
    task, budget, failure, details = driver.task, driver.budget, driver.failure, driver.details()
    try:
        answer = _unchecked_answer(task, driver.best) if failure else _answer(task, driver)
    except ObjectiveError as error:
        failure, answer = error, _unchecked_answer(task, driver.best)
    if failure:
        stop, details = "error", details | {"error": {"x": failure.x.tolist(), "message": failure.args[0]}}
    if (options := instance_options(task.problem)) is not None:
        details = details | {OPTIONS: options}
    result = Result(
        problem=problem_name(task.problem),
        instance=instance_name(task.problem),
        method=driver.method.name,
        stop=stop,
        seconds=budget.elapsed(),
        compile_seconds=budget.compile_seconds(),
        evaluations=driver.evaluations,
        seed=driver.seed,
        compiled=task.compiled,
        history=driver.history,
        report=task.problem.report(answer["x"].copy()) if "x" in answer and task.offers("report") else {},
        details=details,
        subject=task.problem,
        **answer,
    )
    return result, failure


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _accepted_start(task: Task) -> Candidate | None:
    if task.start is None:
        return None
    if not (verdict := task.judge(task.start)).feasible:
        raise InputError(f"the start is not feasible: {'; '.join(task.broken(task.start, verdict)[:3])}")
    return task.candidate(task.start, verdict)


def _unchecked_answer(task: Task, best: Candidate | None) -> dict[str, Any]:
    """The best so far as it was scored then: an objective that has failed is not called again."""
    if not best or best.violation:
        return {"status": "unknown", "value": None, "bound": None, "gap": None, "solution": None}
    value = task.sign * best.gain + 0.0
    value = best.verdict.value if best.verdict else int(value) if value.is_integer() else value
    return {
        "status": "feasible",
        "value": value,
        "bound": None,
        "gap": None,
        "solution": task.label(best.x),
        "x": best.x,
    }


def _answer(task: Task, driver: Driver) -> dict[str, Any]:
    """The fields of a result that the referee has a say in."""
    best, bound = driver.best, task.sign * driver.bound + 0.0 if math.isfinite(driver.bound) else None
    if not (best or driver.evaluations or driver.proved or bound is not None):
        return _unchecked_answer(task, None)
    x = best.x if best else task.initial(np.random.default_rng(driver.seed))
    verdict = best.verdict if best and best.verdict else task.judge(x)
    if best:
        require_agreement(task, best, verdict)
    if (
        verdict.feasible
        and task.sign * verdict.value > driver.bound
        and not (bound is not None and task.agrees(verdict.value, bound))
    ):
        claim = "there is no solution" if bound is None else f"nothing beats {number(bound)}"
        raise VerificationError(f"the steps say that {claim}, but a solution has {number(verdict.value)}; {ADVICE}")
    if not (best and verdict.feasible):
        nearest = None if verdict.feasible else Assessment(task.label(x), verdict.value, task.broken(x, verdict))
        status = "infeasible" if driver.proved else "unknown"
        return {"status": status, "value": None, "bound": bound, "gap": None, "solution": None, "nearest": nearest}
    value = verdict.value
    if driver.proved:
        bound = value
    elif bound is not None and isinstance(value, int) and bound.is_integer():
        bound = int(bound)
    gap = None if bound is None else abs(bound - value) / (max(abs(bound), abs(value)) or 1)
    status = "optimal" if driver.proved else "feasible"
    return {"status": status, "value": value, "bound": bound, "gap": gap, "solution": task.label(x), "x": x}


ADVICE = "hw.check or `hillwise check` on a small instance finds the hook at fault"


def require_agreement(task: Task, best: Candidate, verdict: Verdict) -> None:
    if not best.violation and not verdict.feasible:
        raise VerificationError(
            f"the search took a solution for feasible, but {task.broken(best.x, verdict)[0]}; {ADVICE}"
        )
    if verdict.feasible and not task.agrees(verdict.value, task.sign * best.gain):
        claimed = number(task.sign * best.gain)
        raise VerificationError(
            f"the search reached {claimed}, but the objective gives {number(verdict.value)}; {ADVICE}"
        )


@dataclass
class Function:
    """A problem made of a plain function."""

    function: Callable[[np.ndarray], float]
    domain: Space
    sense: str

    def space(self) -> Space:
        return self.domain

    def objective(self, x: np.ndarray) -> float:
        return self.function(x)


@dataclass
class ConstrainedFunction(Function):
    excess: Callable[[np.ndarray], Any]

    def violation(self, x: np.ndarray) -> Any:
        return self.excess(x)


def _solve_function(sense: str, objective: Callable, space: Space, method: Any, violation: Any, limits: dict) -> Result:
    if not callable(objective) or not (violation is None or callable(violation)):
        raise InputError("the objective and the violation must be functions of a solution")
    problem = (
        ConstrainedFunction(objective, space, sense, violation) if violation else Function(objective, space, sense)
    )
    return dataclasses.replace(solve(problem, method, **limits), problem=getattr(objective, "__name__", "function"))


def maximize(
    objective: Callable,
    space: Space,
    method: str | Portfolio = "auto",
    *,
    violation: Callable | None = None,
    **limits: Any,
) -> Result:
    """Find the `x` in `space` with the highest `objective(x)` and a `violation(x)` of 0. Keywords are those of `solve`.

    result = hw.maximize(lambda x: x.sum(), hw.Binary(50), seconds=1)
    """
    return _solve_function("max", objective, space, method, violation, limits)


def minimize(
    objective: Callable,
    space: Space,
    method: str | Portfolio = "auto",
    *,
    violation: Callable | None = None,
    **limits: Any,
) -> Result:
    """As `maximize`, for the lowest value."""
    return _solve_function("min", objective, space, method, violation, limits)
