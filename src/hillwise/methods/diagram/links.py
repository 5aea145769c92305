"""The graph of a problem's variables, and the orders that are fixed from it before a diagram is built."""

import heapq
from dataclasses import dataclass
from typing import Any

import numpy as np

from hillwise.core.errors import InputError
from hillwise.core.protocol import Problem, offers


@dataclass
class Links:
    """Variable v is linked to `neighbours[starts[v]:starts[v + 1]]`, with weights whose mean is 1."""

    starts: np.ndarray
    neighbours: np.ndarray
    weights: np.ndarray
    totals: np.ndarray

    check_indices = False

    @classmethod
    def of(cls, problem: Problem, n: int) -> "Links":
        given: Any = problem.links() if offers(problem, "links") else ([], [])
        tails, heads = (np.asarray(ends, np.int64) for ends in given[:2])
        weights = np.abs(np.asarray(given[2], float)) if len(given) > 2 else np.ones(len(tails))
        ends = np.concatenate([tails.ravel(), heads.ravel()])
        if not (tails.shape == heads.shape == weights.shape == (tails.size,) and ((ends >= 0) & (ends < n)).all()):
            raise InputError(f"links must return two or three arrays of one length, with variables from 0 to {n - 1}")
        order = np.argsort(ends, kind="stable")
        weights = np.tile(weights / (weights.mean() if weights.any() else 1), 2)
        starts = np.concatenate([[0], np.bincount(ends, minlength=n).cumsum()])
        neighbours, totals = np.concatenate([heads, tails])[order].astype(np.int32), np.bincount(ends, weights, n)
        return cls(starts, neighbours, weights[order].astype(np.float32), totals.astype(np.float32))

    def lists(self) -> list[list[int]]:
        return [around.tolist() for around in np.split(self.neighbours, self.starts[1:-1])][: len(self.totals)]


def degree_order(links: Links) -> np.ndarray:
    """Again and again the variable of the least positive degree among those left; those without links come last."""
    around, order = links.lists(), dict[int, None]()
    degrees = [len(others) for others in around]
    heap = sorted((degree, variable) for variable, degree in enumerate(degrees) if degree)
    while heap:
        degree, variable = heapq.heappop(heap)
        if variable not in order and degree == degrees[variable]:
            order[variable] = None
            for other in around[variable]:
                degrees[other] -= 1
                if degrees[other] and other not in order:
                    heapq.heappush(heap, (degrees[other], other))
    return np.array([*(order | dict.fromkeys(range(len(around))))], np.int64)


def path_order(links: Links, natural: np.ndarray) -> np.ndarray:
    """The maximal path decomposition: grow a path from both ends until it is stuck, list it, and start another."""
    around, used, order = links.lists(), set[int](), list[int]()
    for first in natural.tolist():
        if first in used:
            continue
        path = [first]
        used.add(first)
        for _ in range(2):
            while (step := next((other for other in around[path[-1]] if other not in used), None)) is not None:
                path.append(step)
                used.add(step)
            path.reverse()
        order += path
    return np.array(order, np.int64)
