"""`auto` against single methods, and whether `train` pays."""

import copy
import csv
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy import stats

import hillwise as hw
from benchmarks.harness import DATA, lead, table
from hillwise.api.instances import problem_name
from hillwise.api.solve import cores
from hillwise.core.budget import Budget
from hillwise.experiments.discovery import Discovery, plans
from hillwise.experiments.discovery.trials import Plan, Trials, values
from hillwise.methods import METHODS

HEADER = ["Problem", "Family", "Best classical", "Best learned", "Training, s", "Measure", "Classical", "Learned"]
HEADER += ["Lead in half the time"]
SINGLE = ("climb", "anneal", "temper", "tabu", "sieve", "beam", "exact", "diagram")
EXAMPLES = [
    ("examples/assignment.py:ProvableAssignment", "random:n=30"),
    ("examples/assignment.py:Assignment", "random:n=20"),
    ("examples/cover.py:ProvableCover", "random:sets=1000,elements=200"),
    ("examples/cover.py:Cover", "random:sets=200,elements=100"),
    ("examples/roster.py:FastRoster", "random:people=20,days=14"),
]
# The family, the seconds of a solve, those of training, and perhaps the number of instances for it.
FAMILIES = [
    ("maxcut", "ba:n=3000,m=3", 0.1, 12),
    ("mis", "er:n=3000,p=0.005", 0.1, 12),
    ("clique", "er:n=150,p=0.8", 0.1, 10),
    ("knapsack", "correlated:n=200", 0.05, 5),
    ("binpack", "uniform:n=1000", 0.05, 5),
    ("tsp", "uniform:n=200", 0.05, 8),
    ("hp", "random:n=80", 0.1, 10),
    ("hp3d", "random:n=80", 0.1, 10),
    ("channel", "random:columns=100", 0.05, 5),
    ("ranking", "random:queries=30", 0.1, 10),
    ("trap", "blocks:n=100,shuffle=1", 0.05, 5),
    ("sort", "random:n=100", 0.05, 5),
    ("examples/assignment.py:FastAssignment", "random:n=40", 0.1, 10),
    ("examples/roster.py:FastRoster", "random:people=20,days=14", 0.1, 10),
    ("examples/auction.py:Auction", "random:bids=150,goods=150", 0.1, 10),
    ("examples/cover.py:DiagramCover", "map:sets=110,elements=110,size=6,costs=1", 0.1, 10),
]
HOPEFUL = [
    ("mis", "ba:n=300,m=4", 2.5, 300, 200),
    ("mis", "er:n=20000,p=0.0008", 1, 150),
    ("examples/cover.py:FastCover", "random:sets=4000,elements=4000,size=8,costs=1", 1, 100),
    ("examples/cover.py:Cover", "random:sets=1000,elements=200", 1, 100),
    ("examples/assignment.py:Assignment", "grid:n=64", 1, 100),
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


def _tuned(practice, trials, longer):
    """The best plan that does not learn, from a tournament of its own, for a solve's limit and ten times that."""
    found = Discovery(practice, trials, 0, None)
    ships = found.task.offers("model_file") and found.task.problem.model_file()
    own = [Plan()] if found.task.offers("effort") and not ships else []  # else `auto` may learn
    ranked = found.tune(own + [plan for plan in plans.methods(found.task) if not plan.learns])
    yield 1, ranked[0]
    if longer:
        runs = trials.run(finalists := ranked[:4], [(practice[0], 0), (practice[1], 1)], 10)
        yield 10, finalists[np.argmax([found.task.sign * values(results).sum() for results in runs])]


def _family(problem, family, each, seconds, count=45, longer=False):
    """The best plan that learns against the best that does not, on 30 instances that training never saw."""
    practice, unseen = (hw.read(problem, f"{family},count={n},seed={s}") for n, s in ((count, 1), (30, 2)))
    name, cases = problem_name(unseen[0]), list(zip(unseen, range(30), strict=True))
    with ThreadPoolExecutor(cores()) as pool:
        trials = Trials(name, Budget(seconds), each, cores(), pool, threading.Event())
        found = Discovery(practice, trials, 0, None)
        spent = round(found.finish().training["seconds"])
        trials.budget = Budget(200 * each)
        rivals, trials.budget = list(_tuned(practice, trials, longer and not found.proofs)), Budget()
        for length, tuned in rivals:
            figures = _figures(found, tuned, cases, length) if found.learner else [None] * 4
            yield name, family, str(tuned), found.learner and str(found.learner), spent, *figures


def _figures(found, tuned, cases, length):
    trials, learner = found.trials, found.learner
    if found.proofs:
        runs = trials.run([tuned, learner], cases, 10)  # one without a proof counts as long as it ran
        other, own = (np.log([1000 * result.seconds for result in results]) for results in runs)
        low, high = np.exp(stats.ttest_rel(other, own).confidence_interval())
        proved = " and ".join(str(sum(result.stop == "proof" for result in results)) for results in runs)
        ratio = f"{np.exp((other - own).mean()):.2f}x ({low:.2f} to {high:.2f}), {proved} proved"
        return "ms to a proof", float(np.exp(other.mean())), float(np.exp(own.mean())), ratio
    return _by_value(trials, learner, tuned, cases, length)


def _by_value(trials, learner, tuned, cases, length):
    other, own = (values(*trials.run([plan], cases, length * share)) for plan, share in ((tuned, 1), (learner, 0.5)))
    measure = f"value in {length * trials.each:g} s and {length * trials.each / 2:g} s"
    return measure, f"{np.nanmean(other):.6g}", f"{np.nanmean(own):.6g}", lead(own, other, cases[0][0].sense)


def _table(title, families, **options):
    rows = (row for family in families for row in _family(*family, **options))
    table(title, HEADER, rows)


def families():
    _table("Every family, after a short `train`", FAMILIES)


def hopeful():
    _table("The most hopeful families, after a longer `train`", HOPEFUL, longer=True)


def carried_over(family="er:n=20000,p=0.0008", smaller="er:n=1000,p=0.016", seconds=30):
    """Practice on graphs this large is too slow, so a named trainer learns on smaller ones of the same degree."""
    model = hw.train(hw.read("mis", f"{smaller},count=80,seed=1"), "moves", "stage", seconds=seconds)
    practice, unseen = (hw.read("mis", f"{family},count={n},seed={s}") for n, s in ((2, 1), (30, 2)))
    learner, ranges = (
        Plan((("anneal", {}, 1.0),), model),
        [(0.24, 0.12), (0.27, 0.1), (0.3, 0.04), (0.3, 0.13), (0.35, 0.1)],
    )
    rivals = [Plan((("anneal", {"hot": hot, "cold": cold}, 1.0),)) for hot, cold in ranges]

    def rows(trials):
        for length in (1, 10):
            runs = trials.run(rivals, [(graph, seed) for graph in practice for seed in range(4 // length or 1)], length)
            tuned = rivals[np.argmax([values(results).sum() for results in runs])]
            figures = _by_value(trials, learner, tuned, list(zip(unseen, range(30), strict=True)), length)
            yield "mis", family, str(tuned), str(learner), seconds, *figures

    with ThreadPoolExecutor(cores()) as pool:
        trials = Trials("mis", Budget(), 1, cores(), pool, threading.Event())
        table("A value function learned on smaller instances", HEADER, rows(trials))


def main():
    for make in (auto, shipped, hopeful, carried_over, families):
        make()
