"""Bin packing: how many instances reach their optimum in 2 s, beside first fit decreasing and CP-SAT."""

import math
import statistics
from collections import defaultdict

import numpy as np

import hillwise as hw
from benchmarks.harness import SEEDS, installed, known, median_seconds, table
from hillwise.problems.binpack import BinPacking

SECONDS = 2.0
PEER_INSTANCES = 3  # of each set, since CP-SAT mostly takes all its time


def triplets(n, seed):
    """Sizes that fill n / 3 bins of 1000 exactly, three to a bin (Falkenauer 1996)."""
    rng = np.random.default_rng([seed, n])
    first = rng.integers(380, 491, n // 3)
    second = rng.integers(250, (1000 - first) // 2 + 1)
    return BinPacking(rng.permutation(np.concatenate([first, second, 1000 - first - second])), 1000)


def cp_sat(problem):
    """The bins of the assignment model on one thread, started from first fit decreasing."""
    from ortools.sat.python import cp_model

    start, model, solver = problem.greedy(), cp_model.CpModel(), cp_model.CpSolver()
    bins = range(problem.objective(start))
    x = [[model.new_bool_var("") for _ in bins] for _ in start]
    used = [model.new_bool_var("") for _ in bins]
    for row, chosen in zip(x, start.tolist(), strict=True):
        model.add_exactly_one(row)
        for number in bins:
            model.add_hint(row[number], number == chosen)
    for number in bins:
        load = cp_model.LinearExpr.weighted_sum([row[number] for row in x], problem.sizes.tolist())
        model.add(load <= problem.capacity * used[number])
        model.add_hint(used[number], True)
    model.minimize(sum(used))
    solver.parameters.num_workers, solver.parameters.max_time_in_seconds = 1, SECONDS
    return solver.objective_value if solver.solve(model) in (cp_model.OPTIMAL, cp_model.FEASIBLE) else len(bins)


def solve(problem, **limits):
    """On a new copy, so that all set-up is timed."""
    return hw.solve(BinPacking(problem.sizes, problem.capacity), workers=1, **({"seconds": SECONDS} | limits))


def row(name, instances, seeds=SEEDS, peer=True):
    """`instances` are pairs of a problem and the bins to reach."""
    times = [median_seconds([solve(p, target=bins, seed=seed) for seed in seeds]) for p, bins in instances]
    greedy = sum(p.objective(p.greedy()) <= bins for p, bins in instances)
    tried = instances[:PEER_INSTANCES] if peer and installed("ortools") else []
    theirs = f"{sum(cp_sat(p) <= bins for p, bins in tried)} of {len(tried)}" if tried else None
    return name, len(times), sum(map(math.isfinite, times)), statistics.median(times), max(times), greedy, theirs


def public():
    sets = defaultdict(list)
    for name, source, value in known("binpack"):
        sets[name.split("_")[0]].append((*hw.read("binpack", source), value))
    return (row(name, instances) for name, instances in sets.items())


def generated():
    """A uniform instance's optimum is not known, so its goal is the lower bound, which may be out of reach."""
    for n in (60, 120, 249, 501):
        yield row(f"triplets, n={n}", [(triplets(n, seed), n // 3) for seed in range(10)], peer=n <= 120)
    for n in (120, 250, 500, 1000):
        problems = hw.read("binpack", f"uniform:n={n},count=10,seed=7")
        instances = [(p, solve(p, method="exact", evaluations=10).bound) for p in problems]
        yield row(f"uniform, n={n} (to the bound)", instances, peer=n <= 120)


def main():
    solve(triplets(501, 99), seconds=0.2)  # loads the code
    header = ["Set", "Instances", "Reached", "Median s", "Slowest s", "First fit decreasing", "CP-SAT"]
    table("Bin packing: instances at the known optimum within 2 s", header, public())
    table("Bin packing, generated", header, generated())
