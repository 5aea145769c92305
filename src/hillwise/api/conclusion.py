"""The end of a run: the referee rescores its answer, and holds it against the bound."""

import math
from typing import Any

from hillwise.api.bounding import require_bounded
from hillwise.api.instances import instance_name, instance_options, problem_name
from hillwise.core.driver import Driver
from hillwise.core.errors import ObjectiveError, VerificationError
from hillwise.core.result import Assessment, Result, number
from hillwise.core.task import Candidate, Task, Verdict
from hillwise.formats.solutions import OPTIONS

ADVICE = "hw.check or `hillwise check` on a small instance finds the hook at fault"


def conclude(driver: Driver, stop: str) -> tuple[Result, ObjectiveError | None]:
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
    may_break_rules = task.offers("violation") or not task.offers("initial")
    if not (best or driver.proved or bound is not None or (driver.evaluations and may_break_rules)):
        return _unchecked_answer(task, None)
    x = best.x if best else task.initial(task.terms.rng())
    verdict = best.verdict if best and best.verdict else task.judge(x)
    if best:
        require_agreement(task, best, verdict)
    if verdict.feasible:
        require_bounded(task, verdict.value, driver.bound, ADVICE)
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
