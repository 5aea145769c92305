"""Calls of an objective that run side by side: on threads, in processes, or on the user's executor."""

import multiprocessing
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from types import FunctionType, MethodType
from typing import Any

import numpy as np

from hillwise.core.bridge.reach import captured, cells, is_library
from hillwise.core.errors import InputError, explain
from hillwise.core.protocol import Problem, offers

POOLS = ("threads", "processes")
UNFORKABLE = ("torch", "jax", "tensorflow")  # their threads and devices do not survive a fork
DEEPEST = 6  # references that are followed from a problem to the data that it may change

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
        return problem.objective(x.copy()), problem.violation(x.copy()) if offers(problem, "violation") else ()
    except Exception as error:
        return Failure(explain(error), error)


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


class Stopwatch:
    """Watches calls on this thread, to tell which pool would speed them up."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.state = problem, _state(problem)
        self.calls, self.shortest, self.totals = 0, np.inf, np.zeros(3)

    def timed(self, function: Callable[..., Any], *arguments: Any) -> Any:
        began = _clocks()
        result = function(*arguments)
        took = _clocks() - began
        self.calls, self.shortest, self.totals = self.calls + 1, min(self.shortest, took[0]), self.totals + took
        return result

    def pool(self) -> str | None:
        """Threads for calls that wait, processes for those that compute, and None where neither is safe or helps."""
        wall, own, everyone = self.totals
        alone = threading.active_count() == 1 and not any(module in sys.modules for module in UNFORKABLE)
        forks = sys.platform == "linux" and alone and not multiprocessing.current_process().daemon
        # What an objective records or caches would be lost in another process.
        if forks and own > wall / 20 and everyone < 1.5 * wall and _state(self.problem) == self.state:
            return "processes"
        return "threads" if own < wall / 5 else None


def _clocks() -> np.ndarray:
    return np.array([time.perf_counter(), time.thread_time(), time.process_time()])


def _state(problem: Problem) -> list[int]:
    """Digests of the data that the problem holds and that its code refers to."""
    digests, seen = list[int](), dict[int, Any]()

    def visit(value: Any, depth: int) -> None:
        if id(value) in seen or depth > DEEPEST or (callable(value) and not hasattr(value, "__dict__")):
            return
        seen[id(value)] = value
        parts: list[Any] = []
        if isinstance(value, MethodType):
            parts = [value.__self__, value.__func__]
        elif isinstance(value, partial):
            parts = [value.func, *value.args, *value.keywords.values()]
        elif isinstance(value, FunctionType) and not is_library(value):
            parts = [*captured(value).values(), *cells(value), *(value.__defaults__ or ()), *vars(value).values()]
        elif hasattr(value, "__dict__") and not is_library(value):
            parts = [*vars(value).values(), *([] if isinstance(value, type) else [type(value)])]
        else:
            digests.append(_digest(value))
        for part in parts:
            visit(part, depth + 1)

    visit(problem, 0)
    return digests


def _digest(value: Any) -> int:
    try:
        return hash(pickle.dumps(value))
    except Exception:  # pickle refuses with errors of many classes
        return 0
