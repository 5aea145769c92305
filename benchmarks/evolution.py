"""Neuro-evolution: sorting, NEAT beside neat-python, policies beside the greedy rules, and whether they pay."""

import statistics
import time

import numpy as np

import hillwise as hw
from benchmarks import harness
from hillwise.methods.evolution.neat import Population

METHODS = ("es", "ga", "neat")
XOR_ROWS, XOR = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0, 1, 1, 0])
XOR_SOLVED, MOST_GENERATIONS = 3.9, 300
RULES = [
    ("knapsack", "uniform:n=50", "uniform:n=500", 5_000_000),
    ("knapsack", "correlated:n=50", "correlated:n=500", 5_000_000),
    ("mis", "ba:n=100,m=8", "ba:n=400,m=8", 1_000_000),
    ("mis", "er:n=100,p=0.1", "er:n=400,p=0.025", 1_000_000),
]
EQUAL_TIME = [
    ("mis", "steps", "er:n=100,p=0.1", 1_000_000, "er:n=1000,p=0.01", "anneal"),
    ("tsp", "steps", "uniform:n=50", 1_000_000, "uniform:n=200", "climb"),
    ("hp", "steps", "random:n=30", 5_000_000, "random:n=100", "temper"),
    ("maxcut", "moves", "er:n=60,p=0.15", 30_000_000, "er:n=200,p=0.05", "tabu"),
]


def trained(problem, family, method, **options):
    return hw.train(hw.read(problem, f"{family},count=1000,seed=1"), method=method, workers=1, **options)


def values(instances, method="greedy", **options):
    """NaN where there was no solution."""
    return np.array([hw.solve(one, method, workers=1, **options).value for one in instances], float)


@harness.tabled(
    "Evolved policies: percent of arrays sorted exactly",
    ["Method", "CPU seconds", "Unseen arrays", "Of 2-10", "Untrained", "Of 50"],
)
def sorting(evaluations=1_000_000):
    short, long = hw.read("sort", "random:n=2-10,count=1000,seed=2"), hw.read("sort", "random:n=50,count=100,seed=2")
    for method in METHODS:
        trained("sort", "random:n=2-10", method, evaluations=1)  # loads the code
        began = time.process_time()
        model = trained("sort", "random:n=2-10", method, evaluations=evaluations)
        seconds, unseen = time.process_time() - began, [one for one in short if not model.has_seen(one)]
        trials = (unseen, model), (unseen[:200], model.untrained()), (long, model)
        yield method, seconds, len(unseen), *(100 * (values(arrays, model=m) == 0).mean() for arrays, m in trials)


def inversions(row):
    return sum(later < number for at, number in enumerate(row) for later in row[at + 1 :])


def sorting_at_once(arrays, generations):
    """A network maps five numbers to five keys to sort by."""
    population = Population(5, 5)
    for _ in range(generations):
        rows = np.take_along_axis(arrays[None], population(arrays / 10).argsort(axis=2), axis=2)
        population.reproduce(-sum((rows[..., :-gap] > rows[..., gap:]).sum(axis=(1, 2)) for gap in range(1, 5)))


@harness.tabled(
    "NEAT: milliseconds a generation of 150, on five-number sorting", ["Task", "Ours", "neat-python", "Ratio"]
)
def speed(generations=30):
    """Both sides get the same 20 arrays, and the same task in each row."""
    from benchmarks import neat_peer

    instances = hw.read("sort", "random:n=5,count=25,seed=1")  # a fifth is held out
    arrays = np.array([instances[at].numbers for at in np.random.default_rng(0).permutation(25)[5:]])
    plain, tenths = arrays.tolist(), (arrays / 10).tolist()
    standard = ((arrays - arrays.mean(axis=1, keepdims=True)) / arrays.std(axis=1, keepdims=True)).tolist()

    def at_once(activate):
        keyed = (sorted(zip(activate(scaled), row, strict=True)) for row, scaled in zip(plain, tenths, strict=True))
        return -sum(inversions([number for _, number in row]) for row in keyed)

    def stepwise(activate):
        total = 0
        for row in standard:
            left, placed = list(row), []
            while len(left) > 1:
                scores = [activate((len(placed) / 5, number)) for number in left]
                placed.append(left.pop(scores.index(max(scores))))
            total -= inversions(placed + left)
        return total

    def ours_stepwise(count):
        hw.train(instances, method="neat", batch=20, evaluations=count * 150 * 20 * 5, workers=1)

    for task, ours, shape, fitness in [
        ("Step by step, as `train` does", ours_stepwise, (2, 1), stepwise),
        ("Five keys at once, by `Population`", lambda count: sorting_at_once(arrays, count), (5, 5), at_once),
    ]:
        ours(1)
        mine, theirs = (
            harness.timed(ours, generations)[1],
            harness.timed(neat_peer.run, *shape, fitness, generations)[1],
        )
        yield task, 1000 * mine / generations, 1000 * theirs / generations, theirs / mine


def xor_generations(seed):
    """With the output squashed as neat-python's is."""
    population = Population(2, seed=seed)
    for generation in range(1, MOST_GENERATIONS):
        outputs = (1 + np.tanh(2.5 * population(XOR_ROWS)[:, :, 0])) / 2
        if (fitness := 4 - ((outputs - XOR) ** 2).sum(axis=1)).max() >= XOR_SOLVED:
            return generation
        population.reproduce(fitness)
    return MOST_GENERATIONS


@harness.tabled("NEAT: generations to solve XOR, over 15 seeds", ["", "Median", "Fewest", "Most", "Solved"])
def xor(seeds=range(15)):
    from benchmarks import neat_peer

    cases = list(zip(XOR_ROWS.tolist(), XOR.tolist(), strict=True))

    def fitness(activate):
        return 4 - sum((activate(row)[0] - wanted) ** 2 for row, wanted in cases)

    theirs = [neat_peer.run(2, 1, fitness, MOST_GENERATIONS, XOR_SOLVED, seed) for seed in seeds]
    for name, counts in (("hillwise", [xor_generations(seed) for seed in seeds]), ("neat-python", theirs)):
        yield name, statistics.median(counts), min(counts), max(counts), sum(n < MOST_GENERATIONS for n in counts)


@harness.tabled(
    "Evolved policies: lead of one rollout over the greedy rule, with paired 95% intervals",
    ["Problem", "Unseen instances", "Count", "Rule", "Untrained", *METHODS],
)
def rules():
    for problem, family, larger, evaluations in RULES:
        models = [trained(problem, family, method, evaluations=evaluations) for method in METHODS]
        for source, count in ((family, 100), (larger, 25)):
            unseen = hw.read(problem, f"{source},count={count},seed=3")
            rule, untrained = values(unseen), values(unseen, model=models[0].untrained())
            leads = [harness.lead(values(unseen, model=model), rule, "max") for model in models]
            yield problem, f"`{source}`", count, f"{rule.mean():.2f}", f"{untrained.mean():.2f}", *leads


@harness.tabled(
    "A policy evolved by es, in 0.1 s: its lead, with paired 95% intervals",
    ["Problem", "Learned", "Method", "Mean value", "Over untrained", "Over local search", "Local search"],
)
def equal_time(cases=EQUAL_TIME, seconds=0.1, count=10):
    """Each way to use a model, beside the same with the untrained model, and the problem's best local search."""

    def run(instances, method, **options):
        values(instances[:1], method, seconds=0.02, **options)  # loads the code
        return values(instances, method, seconds=seconds, **options)

    for problem, learn, family, evaluations, larger, local in cases:
        model = trained(problem, family, "es", learn=learn, evaluations=evaluations)
        unseen = hw.read(problem, f"{larger},count={count},seed=3")
        searched = run(unseen, local)
        for method, options in [("es", {}), ("greedy", {"then": local}), *[("beam", {})] * (learn == "steps")]:
            helped, control = (run(unseen, method, model=m, **options) for m in (model, model.untrained()))
            leads = [harness.lead(helped, rival, unseen[0].sense) for rival in (control, searched)]
            yield problem, learn, method + f", then {local}" * bool(options), helped.mean(), *leads, local


def main():
    for make in (sorting, *(speed, xor) * harness.installed("neat"), rules, equal_time):
        make()
