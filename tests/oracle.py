"""Optima by plain enumeration, which shares no code with the engines."""

import itertools

import numpy as np

import hillwise as hw


def solutions(problem):
    space = problem.space()
    if isinstance(space, hw.Permutation):
        return map(np.array, itertools.permutations(range(len(space))))
    return map(np.array, itertools.product(*map(range, space.sizes)))


def feasible(problem, x):
    return not hasattr(problem, "violation") or not np.any(problem.violation(x))


def optimum(problem):
    """None if no solution is feasible."""
    values = [problem.objective(x) for x in solutions(problem) if feasible(problem, x)]
    return (min if problem.sense == "min" else max)(values, default=None)
