"""Save a result without losing a better one."""

from pathlib import Path

from hillwise.api.verify import assess, saved_for
from hillwise.core.errors import InputError, ObjectiveError, log
from hillwise.core.exports import export_format
from hillwise.core.result import Result, number
from hillwise.core.task import slack


def save_best(result: Result, path: Path, *, replace: bool = False) -> None:
    """As `Result.save`, but unless told to `replace` it, a better solution stays."""
    if result.value is None and (export_format(result.subject, path) or (path.is_file() and not replace)):
        fate = "left as it was" if path.exists() else "not written"
        log.warning(f"{path} is {fate}, as this run has no solution to put there")
    elif not replace and (better := _better_value(result, path)) is not None:
        log.warning(f"{path} is left as it was, with the better value {number(better)}; --replace overwrites it")
    else:
        result.save(path)


def _better_value(result: Result, path: Path) -> float | None:
    """The file is scored again and not trusted, since its instance may have been edited or renamed."""
    problem = result.subject
    if result.value is None or not path.is_file():
        return None
    try:
        saved = saved_for(problem, path)
    except InputError:
        return None
    sign = -1 if problem.sense == "min" else 1
    to_beat = sign * result.value + slack(result.value)
    if saved.value is not None and sign * saved.value <= to_beat:  # spares a call of a slow objective
        return None
    try:
        found = assess(problem, saved)
    except ObjectiveError:
        return saved.value
    return found.value if found.feasible and found.value is not None and sign * found.value > to_beat else None
