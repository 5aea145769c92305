"""Score a solution that came from anywhere."""

import json
from os import PathLike
from typing import Any

from hillwise.api.instances import instance_options, problem_name, problem_options
from hillwise.core.errors import InputError, log
from hillwise.core.exports import export_formats
from hillwise.core.protocol import Problem, offers, require
from hillwise.core.result import Assessment, Result, number, plain_data
from hillwise.core.task import Task
from hillwise.formats.solutions import Saved, read_solution
from hillwise.formats.text import FilePath


def as_saved(problem: Problem, solution: Any) -> Saved:
    """From the path of a file, a `Result`, or the solution itself."""
    if isinstance(solution, Result):
        if solution.x is None:
            raise InputError("the result holds no solution")
        return Saved(solution.solution if offers(problem, "unlabel") else solution.x)
    if offers(problem, "label"):
        require(problem, "a solution in the terms of `label` must be read back", "unlabel")
    endings = (".json", ".tour", *export_formats(problem))
    is_name = isinstance(solution, str) and solution.lower().removesuffix(".gz").endswith(endings)
    if not (is_name or isinstance(solution, PathLike)):
        return Saved(solution)
    saved = saved_for(problem, solution)
    if changed := _changed_options(problem, saved):
        then, now = (_as_flags(options, changed) for options in (saved.options, instance_options(problem)))
        log.warning(f"{solution} was saved {then}, but the instance is now read {now}")
    return saved


def saved_for(problem: Problem, path: FilePath) -> Saved:
    saved = read_solution(path, problem)
    lineage = [kind.__name__ for kind in (*type(problem).__mro__, *_heirs(type(problem)))]  # which add views to it
    if saved.problem not in (None, problem_name(problem), getattr(problem, "known_as", None), *lineage):
        raise InputError(f"this is a solution of {saved.problem}, not of {problem_name(problem)}", path)
    return saved


def _heirs(kind: Any) -> list[type]:
    return [heir for child in kind.__subclasses__() for heir in (child, *_heirs(child))]


def _changed_options(problem: Problem, saved: Saved) -> list[str]:
    if saved.options is None or (given := instance_options(problem)) is None:
        return []
    defaults = problem_options(type(problem))
    then, now = (
        json.loads(json.dumps(plain_data(defaults | options), default=str)) for options in (saved.options, given)
    )
    return [name for name in saved.options | given if then.get(name) != now.get(name)]


def _as_flags(options: Any, names: list[str]) -> str:
    return " and ".join(f"with --set {n}={options[n]!s:.60}" if n in options else f"without --set {n}" for n in names)


def verify(problem: Problem, solution: Any) -> Assessment:
    """The value of a solution and the rules that it breaks, by the problem's own objective.

    `solution` is in the problem's terms, or a `Result`, or the path of a saved one. A file that states another value
    than the true one counts as breaking a rule. The options that it records never change the problem, but if it fails
    for an instance that was read without them, that is an `InputError`.
    """
    found = assess(problem, saved := as_saved(problem, solution))
    omitted = [name for name in _changed_options(problem, saved) if name not in (instance_options(problem) or {})]
    if omitted and not found.feasible:
        raise InputError(
            f"this is a solution of another problem; verify it {_as_flags(saved.options, omitted)}", solution
        )
    return found


def assess(problem: Problem, saved: Saved) -> Assessment:
    task = Task(problem)
    try:
        x = task.unlabel(saved.solution)
    except InputError as error:
        return Assessment(saved.solution, None, [str(error)])
    verdict = task.judge(x)
    broken = task.broken(x, verdict)
    if saved.value is not None and not task.agrees(verdict.value, saved.value):
        broken.append(f"the file states the value {number(saved.value)}, but it is {number(verdict.value)}")
    return Assessment(saved.solution, verdict.value, broken)
