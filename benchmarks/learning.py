"""`auto` against single methods, and whether `train` pays. One table: `python -m benchmarks.learning auto`."""

import copy
import csv
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np

import hillwise as hw
from benchmarks.harness import DATA, table
from benchmarks.value import lead
from hillwise.api.instances import problem_name
from hillwise.api.solve import cores
from hillwise.core.budget import Budget
from hillwise.experiments.discovery import Discovery
from hillwise.experiments.discovery.trials import Plan, Trials, values
from hillwise.methods import METHODS

SINGLE = ("climb", "anneal", "temper", "tabu", "beam", "exact", "diagram")
EXAMPLES = [
    ("examples/assignment.py:ProvableAssignment", "random:n=30"),
    ("examples/assignment.py:Assignment", "random:n=20"),
    ("examples/cover.py:ProvableCover", "random:sets=1000,elements=200"),
    ("examples/cover.py:Cover", "random:sets=200,elements=100"),
    ("examples/roster.py:FastRoster", "random:people=20,days=14"),
]
# The family, the seconds of a solve, and those of training.
FAMILIES = [
    ("maxcut", "ba:n=3000,m=3", 0.1, 20),
    ("mis", "er:n=3000,p=0.005", 0.1, 20),
    ("clique", "er:n=150,p=0.8", 0.1, 15),
    ("knapsack", "correlated:n=200", 0.1, 10),
    ("binpack", "uniform:n=1000", 0.1, 15),
    ("tsp", "uniform:n=200", 0.1, 15),
    ("hp", "random:n=80", 0.1, 15),
    ("channel", "random:columns=100", 0.1, 10),
    ("examples/assignment.py:FastAssignment", "random:n=40", 0.1, 15),
    ("examples/roster.py:FastRoster", "random:people=20,days=14", 0.1, 15),
]
HOPEFUL = [
    ("mis", "ba:n=260,m=4", 0.5, 70),
    ("examples/auction.py:Auction", "random:bids=150,goods=150", 0.3, 40),
    ("examples/cover.py:DiagramCover", "map:sets=110,elements=110,size=6,costs=1", 0.3, 40),
]
# With smaller instances to learn a value function on.
CARRIED_OVER = [
    ("mis", "er:n=20000,p=0.0008", 1, 12, "er:n=1000,p=0.016"),
    ("maxcut", "ba:n=10000,m=3", 1, 12, "ba:n=2000,m=3"),
]


def _cases():
    with (DATA / "known.csv").open() as file:
        for row in csv.DictReader(file):
            source = str(DATA / row["input"]) if "/" in row["input"] else row["input"]
            options = dict([row["setting"].split("=")]) if row["setting"] else {}
            optimum = float(row["value"]) if row["status"] == "optimal" else None
            yield row["problem"], source, options, optimum
    for problem, family in EXAMPLES:
        for seed in (11, 12, 13):
            yield problem, f"{family},seed={seed}", {}, None


def auto(seconds=0.2, seeds=3):
    """An optimum cannot be beaten, so where `auto` reaches one the other methods are not run. Else medians count."""
    cases, good, misses = Counter(), Counter(), []
    for problem, source, options, optimum in _cases():
        read = hw.read(problem, source, **options)

        def gain(method, limit, read=read, optimum=optimum):
            if not all(hasattr(read[0], hook) for hook in METHODS[method].needs):
                return -np.inf, False
            limits = {"seconds": limit, "workers": 1, "target": optimum}
            results = [hw.solve(copy.copy(read[0]), method, seed=seed, **limits) for seed in range(seeds)]
            sign, done = 1 if read[0].sense == "max" else -1, sum(r.stop in ("proof", "target") for r in results)
            return float(np.median([-np.inf if r.value is None else sign * r.value for r in results])), 2 * done > seeds

        own, done = gain("auto", 2 * seconds)
        best, name = (own, "") if done else max((gain(method, seconds)[0], method) for method in SINGLE)
        group = problem.rpartition(":")[2]
        cases[group] += 1
        if own >= best - 1e-9 * abs(best):
            good[group] += 1
        else:
            misses.append([group, source.rpartition("/")[2][:40], abs(own), name, abs(best)])
    rows = [*([group, count, good[group]] for group, count in cases.items()), ["All", cases.total(), good.total()]]
    title = f"`auto` in {2 * seconds:g} s against the best single method in {seconds:g} s"
    table(title, ["Problem", "Instances", "As good or better"], rows)
    table("Where `auto` is behind", ["Problem", "Instance", "auto", "Best method", "Its value"], misses)


def shipped(seconds=0.25):
    def rows():
        kinds = ("er:n=3000,p=0.005", "er:n=20000,p=0.0008", "ba:n=20000,m=4", "ba:n=100000,m=3")
        for family in kinds:
            graphs = hw.read("mis", f"{family},count=10,seed=3")
            own, plain = (
                np.array([hw.solve(graph, seconds=seconds, workers=1, shipped=on).value for graph in graphs])
                for on in (True, False)
            )
            yield family, own.mean(), plain.mean(), lead(own, plain, "max")

    header = ["Family", "With the model", "Without", "Lead"]
    table(f"The shipped model of `mis`: `auto` for {seconds:g} s on 10 unseen graphs", header, rows())


def _family(problem, family, each, seconds, smaller=None, lengths=(1,)):
    """The best plan that learns against the best that does not, on 30 instances that training never saw."""
    practice, unseen = (hw.read(problem, f"{family},count={count},seed={s}") for count, s in ((60, 1), (30, 2)))
    name, cases = problem_name(unseen[0]), list(zip(unseen, range(30), strict=True))
    with ThreadPoolExecutor(cores()) as pool:
        trials = Trials(name, Budget(seconds), each, cores(), pool, threading.Event())
        found = Discovery(practice, trials, 0, None)
        if smaller:
            trials.budget = Budget(200 * each)
            found.tune()
            model = hw.train(hw.read(problem, f"{smaller},count=80,seed=1"), "moves", "stage", seconds=seconds)
            found.learner, spent = Plan((("anneal", {}, 1.0),), model), seconds
        else:
            spent = found.finish().training["seconds"]
        trials.budget = Budget()
        if not found.learner:
            yield name, family, str(found.tuned), None, round(spent), None, None, None, None
            return
        start = [name, family, str(found.tuned), str(found.learner), round(spent)]
        if found.proofs:
            own, other = (trials.costs(results, 4) for results in trials.run([found.learner, found.tuned], cases, 4))
            margin = lead(1000 * 2 * own, 1000 * other, "min")
            yield (
                *start,
                "ms to a proof",
                1000 * other.mean(),
                1000 * own.mean(),
                f"{other.mean() / own.mean():.1f}x; {margin}",
            )
            return
        for length in lengths:
            other, own = (
                values(*trials.run([p], cases, length * s)) for p, s in ((found.tuned, 1), (found.learner, 0.5))
            )
            measure = f"value in {length * each:g} s and {length * each / 2:g} s"
            yield (
                *start,
                measure,
                f"{np.nanmean(other):.6g}",
                f"{np.nanmean(own):.6g}",
                lead(own, other, unseen[0].sense),
            )


def _table(title, families, **options):
    header = ["Problem", "Family", "Best classical", "Best learned", "Training, s", "Measure", "Classical", "Learned"]
    rows = (row for family in families for row in _family(*family, **options))
    table(title, [*header, "Lead in half the time"], rows)


def families():
    _table("Every family, after a short `train`", FAMILIES)


def hopeful():
    _table("The most hopeful families, after a longer `train`", HOPEFUL)


def carried_over():
    _table("A value function learned on smaller instances", CARRIED_OVER)


TABLES = {function.__name__: function for function in (auto, shipped, families, hopeful, carried_over)}


def main(names=TABLES):
    for name in names:
        TABLES[name]()


if __name__ == "__main__":
    main(sys.argv[1:] or TABLES)
