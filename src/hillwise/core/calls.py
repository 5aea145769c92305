"""Calls of an objective that run side by side: on threads, in processes, or on the user's executor."""

import multiprocessing
import signal
import sys
from collections.abc import Callable
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from hillwise.core.errors import InputError, explain
from hillwise.core.protocol import Problem, offers

POOLS = ("threads", "processes")

_adopted: list[Problem] = []  # in a process of ours, the problem that it serves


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


def require_executor(executor: Any) -> None:
    if not (executor is None or executor in POOLS or callable(getattr(executor, "submit", None))):
        raise InputError(f"executor must be threads, processes or a concurrent.futures executor, got {executor!r}")


def start_pool(kind: str, problem: Problem, workers: int) -> tuple[Executor, Callable]:
    """One of `POOLS`, and the function of a solution to submit to it."""
    if kind == "threads":
        return ThreadPoolExecutor(workers), partial(call, problem)
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else None)  # a fork pickles nothing
    return ProcessPoolExecutor(workers, context, _adopt, (problem,)), _call_adopted


def _adopt(problem: Problem) -> None:
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the parent, which lets the running calls end
    _adopted.append(problem)


def _call_adopted(x: np.ndarray) -> tuple[Any, Any] | Failure:
    return call(_adopted[0], x)
