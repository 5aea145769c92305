"""Knapsack: time to a proof, and values at equal time on Jooken's hard instances, beside OR-Tools."""

import math
import statistics

import numpy as np

import hillwise as hw
from benchmarks.harness import SEEDS, installed, known, median_seconds, runs, table, timed
from hillwise.problems.knapsack import Knapsack

SECONDS = 1.0
KINDS = ("uncorrelated", "weak", "strong", "inverse", "almost strong", "subset sum", "spanner", "ceiling", "circle")


def pisinger(kind, n, seed):
    """(values, weights, capacity) of a class from "Where are the hard knapsack problems?" (Pisinger 2005)."""
    rng = np.random.default_rng([seed, n])
    weights = rng.integers(1, 1001, n)
    if kind == "inverse":
        values, weights = weights, weights + 100
    elif kind == "spanner":
        base, times = rng.integers(2, size=n), rng.integers(1, 11, n)
        values, weights = (weights[base] + 104) // 5 * times, (weights[base] + 4) // 5 * times
    else:
        values = {
            "uncorrelated": rng.integers(1, 1001, n),
            "weak": (weights + rng.integers(-100, 101, n)).clip(1),
            "strong": weights + 100,
            "almost strong": weights + rng.integers(98, 103, n),
            "subset sum": weights,
            "ceiling": 3 * -(-weights // 3),
            "circle": (2 / 3 * np.sqrt(4e6 - (weights - 2000) ** 2)).astype(int),
        }[kind]
    return values, weights, int(weights.sum() * rng.uniform(0.05, 0.6))


def jooken(n, capacity, groups, seed):
    """Groups of items just above a half, a quarter, ... of the capacity, and a tenth of tiny ones."""
    rng = np.random.default_rng(seed)
    large = np.repeat((capacity * (0.5 ** np.arange(1, groups) + 1e-4)).astype(int), (n - n // 10) // (groups - 1))
    base = np.pad(large, (0, n - len(large)))
    return base + rng.integers(1, 101, n), base + rng.integers(1, 101, n), capacity


def branch_and_bound(problem):
    """(value, seconds to a proof) of OR-Tools' knapsack solver."""
    from ortools.algorithms.python.knapsack_solver import KnapsackSolver, SolverType

    solver = KnapsackSolver(SolverType.KNAPSACK_MULTIDIMENSION_BRANCH_AND_BOUND_SOLVER, "")
    solver.set_time_limit(SECONDS)
    solver.init(problem.values.tolist(), [problem.weights.tolist()], [problem.capacity])
    value, seconds = timed(solver.solve)
    return value / problem.value_scale, seconds if solver.is_solution_optimal() else math.inf


def cp_sat(problem):
    """(value, seconds to a proof)"""
    from ortools.sat.python import cp_model

    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    x = [model.new_bool_var("") for _ in problem.values]
    model.add(cp_model.LinearExpr.weighted_sum(x, problem.weights.tolist()) <= problem.capacity)
    model.maximize(cp_model.LinearExpr.weighted_sum(x, problem.values.tolist()))
    solver.parameters.num_workers, solver.parameters.max_time_in_seconds = 1, SECONDS
    solver.parameters.absolute_gap_limit = 0
    status = solver.solve(model)
    value = solver.objective_value if status in (cp_model.OPTIMAL, cp_model.FEASIBLE) else 0
    return value / problem.value_scale, solver.wall_time if status == cp_model.OPTIMAL else math.inf


def peers(problem):
    return [branch_and_bound(problem), cp_sat(problem)] if installed("ortools") else [(None, None)] * 2


def solve(arguments, seed):
    return hw.solve(Knapsack(*arguments), seconds=SECONDS, seed=seed, workers=1)


def public_proofs():
    for name, source, value in known("knapsack"):
        if "jooken" not in source:
            results = runs("knapsack", source, seconds=SECONDS)
            assert all(result.value < value + 1e-3 and result.bound > value - 1e-3 for result in results), name
            yield name, median_seconds(results), *(seconds for _, seconds in peers(*hw.read("knapsack", source)))


def generated_proofs():
    for kind in KINDS:
        times = ([solve(pisinger(kind, n, seed), seed) for seed in SEEDS] for n in (200, 1000, 10_000))
        yield kind, *map(median_seconds, times), *(seconds for _, seconds in peers(Knapsack(*pisinger(kind, 1000, 0))))


def hard_values():
    public = [(name, Knapsack.read(source), value) for name, source, value in known("knapsack") if "jooken" in source]
    shapes = [(400, 10**8, 10), (600, 10**10, 6), (800, 10**10, 10), (1000, 10**6, 14)]
    fresh = [(f"generated n={n} c={c:.0e} g={g}", Knapsack(*jooken(n, c, g, 1)), None) for n, c, g in shapes]
    for name, problem, optimum in public + fresh:
        results = [solve((problem.values, problem.weights, problem.capacity), seed) for seed in SEEDS]
        ours = statistics.median(result.value for result in results)
        yield name, optimum, ours, *(value for value, _ in peers(problem))


def main():
    others = ["OR-Tools knapsack", "CP-SAT"]
    hw.solve(Knapsack(*jooken(400, 10**10, 6, 0)), seconds=0.2, workers=1)  # loads the code
    table("Knapsack: seconds to a proof, within 1 s", ["Instance", "hillwise", *others], public_proofs())
    header = ["Class", "n=200", "n=1,000", "n=10,000", *(f"{other}, n=1,000" for other in others)]
    table("Knapsack, generated: seconds to a proof, within 1 s", header, generated_proofs())
    table("Knapsack, Jooken's class: value after 1 s", ["Instance", "Optimum", "hillwise", *others], hard_values())
