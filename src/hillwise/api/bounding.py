"""Hold a solution against a bound, which comes from the problem's hooks and may be wrong."""

import math

from hillwise.core.errors import VerificationError
from hillwise.core.result import number
from hillwise.core.task import Task


def exceeds(task: Task, gain: float, limit: float) -> bool:
    """By more than rounding. Both are gains, and a limit of minus infinity says that there is no solution."""
    return gain > limit and not (math.isfinite(limit) and task.agrees(gain, limit))


def require_bounded(task: Task, value: float, limit: float, advice: str) -> None:
    """`value` is the referee's, and `limit` a gain."""
    if exceeds(task, -value if task.minimise else value, limit):
        claim = f"nothing beats {number(task.sign * limit)}" if math.isfinite(limit) else "there is no solution"
        raise VerificationError(f"the steps say that {claim}, but a solution has {number(value)}; {advice}")
