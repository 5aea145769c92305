"""Copies of an instance for timed runs."""

import copy
from collections.abc import Iterator
from dataclasses import is_dataclass
from typing import Any

from hillwise.core.protocol import Problem


def fresh(problem: Problem) -> Problem:
    """A copy, so that no run finds the set-up that an earlier one paid for and cached."""
    try:
        return copy.deepcopy(problem, {id(flat): flat.copy() for flat in _flat_lists(problem)})
    except (TypeError, copy.Error):  # it holds a lock, a file or the like
        return copy.copy(problem)


def _flat_lists(owner: Any, depth: int = 2) -> Iterator[list]:
    """Such as labels, which `deepcopy` would go through one by one, for longer than all the arrays take."""
    for value in getattr(owner, "__dict__", {}).values():
        if type(value) is list and set(map(type, value)) <= {int, float, str}:
            yield value
        elif depth and is_dataclass(value):
            yield from _flat_lists(value, depth - 1)
