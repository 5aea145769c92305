"""`schemata` beside its paper, `linkage` beside P3 and gomea, and `auto` on slow objectives.

Only `speed` and `parallel` are timed.
"""

import math
import statistics
import time
from dataclasses import dataclass

import numpy as np

import hillwise as hw
from benchmarks.harness import DATA, installed, median_seconds, runs, table
from examples.landscapes import NK, MaxSat, SpinGlass
from examples.team import Team
from hillwise.core.scorecard import bind_scorecard
from hillwise.core.task import Task
from hillwise.experiments.reproduce import schemata

P3 = {50: 4369, 100: 11912}  # its median evaluations to the optimum of trap-5
MOST = 200_000  # evaluations in a race to the best value
LANDSCAPES = {
    "NK, 50 bits": (NK, {"n": 50}),
    "NK, 100 bits": (NK, {"n": 100}),
    "Spin glass, 64": (SpinGlass, {"side": 8}),
    "Spin glass, 100": (SpinGlass, {"side": 10}),
    "Planted MAX-SAT, 50": (MaxSat, {"n": 50, "planted": True}),
    "Planted MAX-SAT, 100": (MaxSat, {"n": 100, "planted": True}),
    "Uniform MAX-SAT, 50": (MaxSat, {"n": 50}),
    "Uniform MAX-SAT, 100": (MaxSat, {"n": 100}),
}


def paper(labels=("schemata", "As a tree", "Paper's preset"), repeats=30):
    p08 = hw.read("knapsack", DATA / "knapsack" / "burkardt" / "p08.txt")
    for section in (schemata.traps(schemata.SIZES, repeats, 0, labels), schemata.knapsack(p08, repeats, 0, labels)):
        table(section.title, section.header, section.rows)


def _to_target(problem, target, seed):
    result = hw.solve(problem, "linkage", evaluations=MOST, target=target, seed=seed, workers=1)
    return result.evaluations if result.stop == "target" else math.inf


def traps():
    def rows():
        for n, count in ((50, 31), (100, 31), (1000, 3)):
            problems = hw.read("trap", f"blocks:n={n},shuffle=1,count={count}")
            counts = [_to_target(problem, n, seed) for seed, problem in enumerate(problems)]
            yield n, count, statistics.median(counts), max(counts), P3.get(n)

    table("Evaluations to the optimum of shuffled trap-5", ["Size", "Runs", "linkage, median", "Most", "P3"], rows())


def _best_value(problem):
    """Exact for NK, whose tables form a chain. Otherwise the best of a long run of a method that is not in the race."""
    if not isinstance(problem, NK):
        ceiling = len(problem.variables) if isinstance(problem, MaxSat) else None
        return hw.solve(problem, "temper", evaluations=150 * problem.n**2, target=ceiling, workers=1).value
    best = np.zeros(problem.tables.shape[1] // 2)  # by the values of the bits that the next table shares
    for values in problem.tables:
        best = (np.repeat(best, 2) + values).reshape(2, -1).max(axis=0)
    return best.max()


def _gomea_to_target(problem, target, seed):
    import gomea

    task = Task(problem)
    card, score = bind_scorecard(task, task.candidate(task.space.first()))
    gains = []

    class Fitness(gomea.fitness.BBOFitnessFunctionDiscrete):
        def objective_function(self, index, variables):
            card.load(np.array([variables]))
            score()
            gains.append(card.scores.item(0, 0))
            return gains[-1]

    goal = task.sign * target
    fitness, tree = Fitness(problem.n, value_to_reach=goal), gomea.linkage.LinkageTree()  # it holds on to neither
    gomea.DiscreteGOMEA(fitness=fitness, linkage_model=tree, max_number_of_evaluations=MOST, random_seed=seed + 1).run()
    return next((count for count, gain in enumerate(gains[:MOST], 1) if gain >= goal), math.inf)


def peers(names=LANDSCAPES, instances=15):
    racers = [_to_target, _gomea_to_target] if installed("gomea") else [_to_target]

    def rows():
        for name in names:
            kind, options = LANDSCAPES[name]
            problems = [kind.generate(np.random.default_rng([1, seed]), **options) for seed in range(instances)]
            races = [(problem, _best_value(problem), seed) for seed, problem in enumerate(problems)]
            ours, *theirs = (statistics.median(racer(*race) for race in races) for racer in racers)
            yield name, ours, *(theirs or [None]), ours / theirs[0] if theirs and theirs[0] < math.inf else None

    title = f"Median evaluations to the best value on {instances} instances, in at most {MOST:,}"
    table(title, ["Landscape", "linkage", "gomea", "Ratio"], rows())


@dataclass
class Simulator:
    """An objective that does not compile, as no real simulator does."""

    domain: object
    function: object
    sense = "min"

    def space(self):
        return self.domain

    def objective(self, x):
        return self.function(x)


def _autocorrelation(rng):
    return Simulator(hw.Binary(40), lambda x: int((np.correlate(2 * x - 1, 2 * x - 1, "full")[:39] ** 2).sum()))


def _valley(rng):
    slopes, centre = rng.normal(size=(8, 8)), rng.integers(0, 100, 8)
    return Simulator(hw.Integers([100] * 8), lambda x: np.linalg.norm(slopes @ (x - centre)))


def _colouring(rng):
    ends, weights = rng.integers(0, 30, (2, 90)), rng.random(90)
    return Simulator(hw.Integers([4] * 30), lambda x: weights @ (x[ends[0]] == x[ends[1]]))


def _tour(rng):
    cities = rng.random((20, 2))
    return Simulator(hw.Permutation(20), lambda x: np.hypot(*(cities[x] - cities[np.roll(x, 1)]).T).sum())


def _tardiness(rng):
    hours, weights, due = rng.integers(1, 100, 20), rng.integers(1, 10, 20), rng.integers(100, 800, 20)
    return Simulator(hw.Permutation(20), lambda x: weights[x] @ np.maximum(hours[x].cumsum() - due[x], 0))


SIMULATORS = {
    "NK, 40 bits (max)": lambda rng: NK.generate(rng, 40),
    "Team within a budget, 40 bits (max)": lambda rng: Team.generate(rng, 40),
    "Autocorrelation, 40 bits (min)": _autocorrelation,
    "Valley, 8 integers to 100 (min)": _valley,
    "Colouring, 30 integers to 4 (min)": _colouring,
    "Tour, permutation of 20 (min)": _tour,
    "Tardiness, permutation of 20 (min)": _tardiness,
}


def few_calls(budgets=(300, 3000), instances=8):
    entries = [("auto", 1), ("auto", 8), ("anneal", 1), ("random", 1)]

    def mean(make, evaluations, method, workers):
        problems = [make(np.random.default_rng([1, seed])) for seed in range(instances)]
        limits = {"evaluations": evaluations, "workers": workers, "compiled": isinstance(problems[0], NK)}
        values = [hw.solve(problem, method, seed=seed, **limits).value for seed, problem in enumerate(problems)]
        return None if None in values else float(statistics.mean(map(float, values)))

    rows = (
        [name, evaluations, *(mean(make, evaluations, *entry) for entry in entries)]
        for evaluations in budgets
        for name, make in SIMULATORS.items()
    )
    header = ["Objective", "Evaluations", "auto", "auto, batches of 8", "anneal", "random"]
    table(f"Mean value on {instances} instances after few calls", header, rows)


def speed():
    million = runs("trap", "blocks:n=50,shuffle=1", "schemata", evaluations=10**6)
    large = runs("trap", "blocks:n=1000,shuffle=1", "linkage", seeds=range(3), seconds=20, target=1000)
    rows = [
        ("schemata, a million evaluations of trap-50", median_seconds(million, ["evaluations"]), 1),
        ("linkage, the optimum of trap-1000", median_seconds(large), 10),
    ]
    table("Seconds on one thread", ["Work", "Median", "Aim"], rows)


def _waiting(x):
    time.sleep(0.02)
    return x.sum()


def _computing(x):
    end = time.thread_time() + 0.02
    while time.thread_time() < end:
        pass
    return x.sum()


def parallel():
    def seconds(objective, workers):
        executor = "threads" if objective is _waiting else "processes"
        return hw.maximize(objective, hw.Binary(60), evaluations=200, workers=workers, executor=executor).seconds

    rows = (
        (name, *(seconds(objective, workers) for workers in (1, 2, 8)))
        for name, objective in (("waits, on threads", _waiting), ("computes, in processes", _computing))
    )
    table("Seconds for 200 calls of 20 ms under auto", ["The objective", "1 worker", "2 workers", "8 workers"], rows)


def main():
    for suite in (speed, parallel, traps, peers, few_calls, paper):
        suite()
