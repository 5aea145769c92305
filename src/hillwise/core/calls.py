"""One call of an objective, in a form that can run anywhere and report what it raised."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hillwise.core.errors import explain
from hillwise.core.protocol import Problem, offers


@dataclass
class Failure:
    """What an objective raised. Only the words cross to another process, as not every exception can."""

    reason: str
    error: Exception | None = None

    def __reduce__(self) -> tuple:
        return Failure, (self.reason,)


def call(problem: Problem, x: np.ndarray) -> tuple[Any, Any] | Failure:
    """The objective and the violation of a solution, as the problem gives them."""
    try:
        value, rules = problem.objective(x.copy()), problem.violation(x.copy()) if offers(problem, "violation") else ()
        return value, tuple(rules) if isinstance(rules, tuple) else rules  # a user's named tuple might not pickle
    except Exception as error:
        hint = "; to index a list by an array, make it an array first" * ("integer scalar arrays" in str(error))
        return Failure(explain(error) + hint, error)
