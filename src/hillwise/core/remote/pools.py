"""Threads and processes of our own, for calls of an objective that run side by side."""

import multiprocessing
import signal
import sys
from collections.abc import Callable
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np

from hillwise.core.calls import Failure, call
from hillwise.core.errors import InputError
from hillwise.core.protocol import Problem

POOLS = ("threads", "processes")

_adopted: list[Problem] = []  # in a process of ours, the problem that it serves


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
