"""The worked examples beside CP-SAT and simanneal."""

import math
import statistics

import numpy as np

import hillwise as hw
from benchmarks import example_peers as peers
from benchmarks.harness import installed, table
from examples.assignment import Assignment, FastAssignment, ProvableAssignment
from examples.cover import Cover, DiagramCover, FastCover, ProvableCover
from examples.roster import FastRoster, Roster
from examples.simulator import InformedLine, Line

OURS, THEIRS = 1.0, 10.0
SEED = 808  # of instances on which nothing was tuned


def value(problem, x):
    """By the example's own objective and rules; None for what is no solution."""
    broken = x is None or (hasattr(problem, "violation") and np.any(problem.violation(x)))
    return None if broken else problem.objective(x)


def race(title, kind, families, model, anneal, instances=1):
    """Each row has the means over so many instances. On each, ours is the median of three seeds."""
    sign = 1 if kind.sense == "max" else -1

    def run(family, at):
        def fresh():
            return hw.read(kind, f"{family},seed={SEED},count={instances}")[at]

        hw.solve(problem := fresh(), seconds=0.3, workers=1)  # loads the code
        results = [hw.solve(fresh(), seconds=OURS, seed=seed, workers=1) for seed in range(3)]
        ours = statistics.median(-sign * math.inf if result.value is None else result.value for result in results)
        x, status, _ = peers.cp_sat(*model(problem), THEIRS) if model and installed("ortools") else (None, None, 0)
        annealed = anneal(problem, THEIRS) if installed("simanneal") else None
        return status, ours, value(problem, x), value(problem, annealed)

    def met(ours, *theirs):
        return all(sign * ours >= sign * other for other in theirs if other is not None)

    def row(family):
        statuses, *values = zip(*(run(family, at) for at in range(instances)), strict=True)
        ours, exact, annealed = (None if None in some else float(np.mean(some)) for some in values)
        each = f"; on {sum(map(met, *values))} of {instances}" * (instances > 1)
        return family, ours, exact, statuses[0], annealed, ("yes" if met(ours, exact, annealed) else "no") + each

    header = ["Instance", "hillwise, 1 s", f"CP-SAT, 10 s, {peers.WORKERS} threads", "Status", "simanneal, 10 s", "Met"]
    means = f": means over {instances} instances" * (instances > 1)
    table(f"{title} ({kind.sense}), with {kind.__name__} on one thread{means}", header, map(row, families))


def assignment():
    families = ["random:n=25", "grid:n=64"]
    race("Quadratic assignment", FastAssignment, families, peers.assignment_model, peers.anneal_assignment)


def cover():
    families = ["random:sets=4000,elements=400,size=8", "random:sets=600,elements=300,size=8,costs=1"]
    race("Set cover", FastCover, families, peers.cover_model, peers.anneal_cover)


def roster():
    families = ["random:people=16,days=14,load=95", "random:people=40,days=28,load=90"]
    race("Rostering", FastRoster, families, peers.roster_model, peers.anneal_roster)


def simulator():
    families = ["random:machines=8", "random:machines=16"]
    race("A simulated line", InformedLine, families, None, peers.anneal_line, instances=4)


def feasibility():
    def row(people, days, load, leave):
        (problem,) = hw.read(Roster, f"random:people={people},days={days},load={load},leave={leave},seed={SEED}")
        status = theirs = ours = None
        if installed("ortools"):
            x, status, theirs = peers.cp_sat(*peers.roster_model(problem, costs=False), THEIRS)
            status = status if x is None else "feasible"
            assert x is None or value(problem, x) is not None
        if status != "infeasible":
            result = hw.solve(problem, seconds=THEIRS, target=1e15, workers=1)
            ours = math.inf if result.value is None else result.seconds
        return people, days, load, leave, status, theirs, ours

    hw.solve(*hw.read(Roster, "random:"), seconds=0.3, workers=1)  # loads the code
    sizes, tightness = [(12, 14), (30, 28), (60, 28)], [(80, 10), (100, 10), (100, 25)]
    header = ["People", "Days", "Load, %", "Leave, %", "CP-SAT finds it", "CP-SAT", "hillwise"]
    rows = (row(*size, *tight) for size in sizes for tight in tightness)
    table("Rostering from the objective view alone: seconds to a feasible roster", header, rows)


def gains():
    def row(kind, family, method, evaluations):
        result = hw.solve(*hw.read(kind, family), method, evaluations=evaluations, workers=1)
        return kind.__name__, family, method, result.evaluations, result.value, result.bound

    large, small = "random:sets=1000,elements=200", "map:sets=100,elements=100,size=6"
    plain = "map:sets=150,elements=150,size=6,costs=1"
    steps = [
        (Assignment, "grid:n=12", "anneal", 100_000),
        (ProvableAssignment, "grid:n=12", "exact", 100_000),
        *((kind, large, "anneal", 100_000) for kind in (Cover, FastCover)),
        (ProvableCover, small, "exact", 100_000),
        (ProvableCover, plain, "exact", 100_000),
        (DiagramCover, plain, "diagram", 100_000),
        *(
            (kind, "random:machines=12", m, 50)
            for kind, m in [(Line, "anneal"), (Line, "auto"), (InformedLine, "auto")]
        ),
        *((kind, "random:people=20,days=14", "anneal", 500_000) for kind in (Roster, FastRoster)),
    ]
    header = ["Class", "Instance", "Method", "Evaluations", "Value", "Bound"]
    table("The gain of each view, under a limit on evaluations", header, (row(*step) for step in steps))


def main():
    for make in (gains, assignment, cover, roster, simulator, feasibility):
        make()
