"""Score a solution that came from anywhere."""

from os import PathLike
from typing import Any

from hillwise.api.instances import problem_name
from hillwise.core.errors import InputError
from hillwise.core.exports import export_formats
from hillwise.core.protocol import Problem
from hillwise.core.result import Assessment, Result, number
from hillwise.core.task import Task
from hillwise.formats.solutions import Saved, read_solution


def as_saved(problem: Problem, solution: Any) -> Saved:
    """From the path of a file, a `Result`, or the solution itself."""
    if isinstance(solution, Result):
        if solution.x is None:
            raise InputError("the result holds no solution")
        return Saved(solution.solution)
    endings = (".json", ".tour", *export_formats(problem))
    is_name = isinstance(solution, str) and solution.lower().removesuffix(".gz").endswith(endings)
    if not (is_name or isinstance(solution, PathLike)):
        return Saved(solution)
    saved = read_solution(solution, problem)
    if saved.problem not in (None, problem_name(problem)):
        raise InputError(f"this is a solution of {saved.problem}, not of {problem_name(problem)}", solution)
    return saved


def verify(problem: Problem, solution: Any) -> Assessment:
    """The value of a solution and the rules that it breaks, by the problem's own objective.

    `solution` is in the problem's terms, or a `Result`, or the path of a saved one. A file that states another value
    than the true one counts as breaking a rule.
    """
    saved, task = as_saved(problem, solution), Task(problem)
    try:
        x = task.unlabel(saved.solution)
    except InputError as error:
        return Assessment(saved.solution, None, [str(error)])
    verdict = task.judge(x)
    broken = task.broken(x, verdict)
    if saved.value is not None and not task.agrees(verdict.value, saved.value):
        broken.append(f"the file states the value {number(saved.value)}, but it is {number(verdict.value)}")
    return Assessment(saved.solution, verdict.value, broken)
