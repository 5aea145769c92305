"""Learned evaluation functions."""

import statistics

import numpy as np

import hillwise as hw
from benchmarks.harness import DATA, lead, table
from hillwise.experiments.reproduce.boyan import exact_rows

SEEDS = range(30)
SECONDS = 0.5
# The problem, the family to train on, that to test on, the evaluations per variable in practice, and all in training.
FAMILIES = [
    ("binpack", "uniform:n=200,moves=single", "uniform:n=5000,moves=single", 400, 80e6),
    ("mis", "er:n=1000,p=0.016", "er:n=20000,p=0.0008", 300, 300e6),
    ("maxcut", "ba:n=2000,m=3", "ba:n=10000,m=3", 250, 400e6),
]
OTHER_FAMILIES = [
    ("binpack", "uniform:n=200", "uniform:n=5000", 100, 20e6),
    ("hp", "random:n=100", "random:n=200", 500, 40e6),
    ("channel", "random:columns=80", "random:columns=200", 500, 20e6),
]
VARIANTS = {
    "stage": ("stage", {}),
    "stage, random weights": ("stage", {"weights": "random"}),
    "stage, zero weights throughout": ("stage", {"weights": "zero"}),
    "climb, restarted": ("climb", {"kicks": 0}),
    "climb": ("climb", {}),
}


def values(instances, method, **options):
    """A run on each instance, with a seed of its own."""
    hw.solve(instances[0], method, **(options | {"evaluations": 100, "workers": 1}))  # loads the code
    return np.array([hw.solve(one, method, seed=s, workers=1, **options).value for s, one in enumerate(instances)])


def packing():
    (problem,) = hw.read("binpack", DATA / "binpack" / "binpack2.txt#u250_13", moves="single")
    entries = VARIANTS | {
        "stage, raise the variance": ("stage", {"weights": "squared fullness:10"}),
        "stage as published": ("stage", {"keep": False, "explore": 0, "ridge": 1e-6, "function": "quadratic"}),
        "td": ("td", {}),
        "td, choose": ("td", {"formulation": "choose"}),
        "rout": ("rout", {}),
        "anneal": ("anneal", {}),
        "anneal, with the default moves' nudge": ("anneal", {"weights": "root of room:-1"}),
    }
    found = {label: values([problem] * len(SEEDS), m, evaluations=100_000, **o) for label, (m, o) in entries.items()}
    table(
        "u250_13 from one item per bin: 30 seeds of 100,000 single-item moves (optimum 103)",
        ["Search", "Mean bins", "Best", "Worst"],
        ([label, f"{bins.mean():.2f}", bins.min(), bins.max()] for label, bins in found.items()),
    )


def robustness():
    def rows():
        for doglegs, evaluations in (("pins", 2_000_000), ("none", 1_000_000)):
            (problem,) = hw.read("channel", DATA / "channel" / "Deutsch_difficult.txt", doglegs=doglegs)
            found = {
                label: values([problem] * len(SEEDS), method, evaluations=evaluations, **options)
                for label, (method, options) in VARIANTS.items()
            }
            for label, tracks in found.items():
                worse = [(tracks > np.median(found[climb])).sum() for climb in ("climb, restarted", "climb")]
                yield [doglegs, label, f"{tracks.mean():.2f}", float(np.median(tracks)), tracks.max(), *worse]

    header = [
        "Doglegs",
        "Search",
        "Mean",
        "Median",
        "Worst",
        "Runs worse than restarted climb's median",
        "Than climb's",
    ]
    table(
        "Deutsch's channel: tracks in 30 seeds of 2,000,000 evaluations with doglegs, 1,000,000 without", header, rows()
    )


def trained(problem, family, sweeps, evaluations):
    instances = hw.read(problem, f"{family},count=80,seed=1")
    return hw.train(instances, "moves", "stage", evaluations=evaluations, sweeps=sweeps)


def _learning_row(problem, practice, family, sweeps, evaluations, count, seconds):
    model, unseen = trained(problem, practice, sweeps, evaluations), hw.read(problem, f"{family},count={count},seed=2")
    own = values(unseen, "anneal", model=model, seconds=seconds)
    random = values(unseen, "anneal", model=model, weights="random", seconds=2 * seconds)
    plain = values(unseen, "anneal", seconds=2 * seconds)
    leads = [lead(own, other, unseen[0].sense) for other in (random, plain)]
    return [
        problem,
        family,
        f"{model.training['seconds']:.0f}",
        *(f"{v.mean():.1f}" for v in (own, random, plain)),
        *leads,
    ]


def _learning_table(title, families, count, seconds):
    header = ["Problem", "Unseen instances", "Training s", f"f + V, {seconds:g} s"]
    header += [f"Random weights, {2 * seconds:g} s", f"anneal, {2 * seconds:g} s", "Lead over random", "Over anneal"]
    table(title, header, (_learning_row(*family, count, seconds) for family in families))


def learning():
    title = "Annealing with a learned value, in half the time: means of 30 instances, with paired 95% intervals"
    _learning_table(title, FAMILIES, 30, SECONDS)


def hand_rules():
    title = "The same where `nudge` already holds a hand rule: 10 instances"
    _learning_table(title, OTHER_FAMILIES, 10, SECONDS / 4)


def knapsacks():
    header = ["Rule", "Instances exact", "Samples fitted", "Those that changed a value", "Steps simulated"]
    rows = exact_rows(hw.read("knapsack", "uniform:n=10,count=10,seed=1"))
    table("The exact values of 10 knapsacks of 10 items: mean work", header, rows)


def cost():
    def nanoseconds(problem, **options):
        results = [hw.solve(problem, "anneal", evaluations=2_000_000, seed=s, workers=1, **options) for s in range(3)]
        return statistics.median(1e9 * result.seconds / result.evaluations for result in results)

    def rows():
        for name, _, family, *_ in [*FAMILIES, *OTHER_FAMILIES]:
            (problem,) = hw.read(name, family)
            faint = dict.fromkeys(problem.state_feature_names, 1e-9)  # so that both runs make much the same moves
            plain, screened = nanoseconds(problem), nanoseconds(problem, weights=faint)
            whole = nanoseconds(problem, weights=faint, screen=None)
            yield [name, family, plain, screened, f"{screened / plain:.1f}x", f"{whole / plain:.1f}x"]

    header = ["Problem", "Family", "Plain, ns", "With V, ns", "Ratio", "Ratio with screen=null"]
    table("The cost of a linear value function in a move of anneal", header, rows())


def main():
    for make in (packing, robustness, learning, hand_rules, knapsacks, cost):
        make()
