"""Test a problem's hooks against its objective."""

import math
from typing import Any

import numpy as np

from hillwise.api.bounding import require_bounded
from hillwise.api.check.diagrams import check_diagrams
from hillwise.api.check.features import check_features
from hillwise.api.check.moves import check_moves
from hillwise.api.check.probe import CheckError, Probe
from hillwise.api.check.steps import Explorer, check_steps
from hillwise.api.options import make_method
from hillwise.api.solve import run
from hillwise.core.budget import Budget, require_number
from hillwise.core.errors import VerificationError
from hillwise.core.protocol import HOOKS, Problem
from hillwise.core.result import Result
from hillwise.core.task import Task
from hillwise.methods.local.guidance import own_features

__all__ = ["CheckError", "check"]


def check(problem: Problem, *, seed: int = 0, start: Any = None) -> list[str]:
    """Test every hook, best on an instance small enough to enumerate. Returns a line on each view that passed.

    Raises `CheckError`, which names the hook and shows the smallest case found, for a wrong delta, rewards that do
    not sum to the objective, a bound that cuts off a solution, a merge that loses one, an index out of range, or a
    hook that changes its input.
    """
    require_number("seed", seed, 0, whole=True)
    probe = Probe(Task(problem, compiled=False, start=start), np.random.default_rng(seed))
    own_features(problem)
    passed = [f"hooks: {', '.join(hook for hook in HOOKS if probe.task.offers(hook))}", _check_objective(probe)]
    if probe.task.offers("delta"):
        passed.append(check_moves(probe))
    elif probe.task.offers("state_features"):
        passed.append(check_features(probe))
    if probe.task.offers("step"):
        passed.append(check_steps(explorer := Explorer(probe)))
        if probe.task.offers("merge") or probe.task.offers("resource"):
            passed.append(check_diagrams(probe, explorer))
    return [*passed, _check_compiled(problem, seed)]


def _check_objective(probe: Probe) -> str:
    task, solutions = probe.task, probe.starts(20)
    for x in solutions:
        first, second = probe.judge(x), probe.judge(x)
        if first.value != second.value or (first.figures != second.figures).any():
            hook = "objective" if first.value != second.value else "violation"
            raise CheckError(hook, f"gave two different answers for the same solution\n  x = {x.tolist()}")
        if task.offers("label") and task.offers("unlabel") and first.feasible:
            again = task.returned("unlabel", probe.call("unlabel", probe.call("label", x)))
            if not task.agrees(first.value, probe.judge(again).value):
                raise CheckError(
                    "unlabel", f"does not undo `label`\n  x = {x.tolist()}\n  came back as {again.tolist()}"
                )
    if task.offers("greedy"):
        task.returned("greedy", probe.call("greedy"))
    return f"objective: steady on {len(solutions)} solutions"


def _check_compiled(problem: Problem, seed: int) -> str:
    """Short runs of the real engines, with every index checked and the referee at the end."""
    compiled, results = True, []
    for method, evaluations in (("climb", 20_000), ("exact", 2_000_000)):
        task = Task(problem, strict=True)
        try:
            limits = Budget.of(2, evaluations if task.offers("step") and compiled else 2000)
            results.append(run(task, make_method(method, {}), limits, seed=seed, workers=1))
        except (IndexError, VerificationError) as error:
            raise CheckError(
                "a compiled hook", f"fails under `{method}`, though it passes in Python: {error}"
            ) from error
        if results[-1].stop == "interrupt":
            raise KeyboardInterrupt
        compiled &= task.compiled
    _require_bounded(task, *results)
    return "compiled: short searches agree with the objective" if compiled else "compiled: no, so searches will be slow"


def _require_bounded(task: Task, found: Result, proved: Result) -> None:
    """Where there are too many solutions to enumerate, local search may still find one that the steps rule out."""
    bound = -task.sign * math.inf if proved.status == "infeasible" else proved.bound
    if found.value is None or found.x is None or bound is None:
        return
    try:
        require_bounded(task, found.value, task.sign * bound, f"it is x = {found.x.tolist()}")
    except VerificationError as error:
        raise CheckError("a mask, bound or state of the steps", f"misleads `exact`: {error}") from None
