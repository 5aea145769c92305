"""Solve a plain function in place of a class."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from hillwise.api.solve import solve
from hillwise.core.errors import InputError
from hillwise.core.result import Result
from hillwise.core.search import Portfolio
from hillwise.core.spaces import Space


@dataclass
class Function:
    """A problem made of a plain function."""

    function: Callable[[np.ndarray], float]
    domain: Space
    sense: str

    @property
    def known_as(self) -> str:
        """In results, and so in saved ones."""
        return getattr(self.function, "__name__", "function")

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
    return dataclasses.replace(solve(problem, method, **limits), problem=problem.known_as)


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
