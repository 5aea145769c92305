"""Boyan (1996), and Boyan and Moore (1996, 2000): local search with a learned value function."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from hillwise.api.instances import instance_name, read
from hillwise.core.errors import InputError
from hillwise.core.protocol import Problem
from hillwise.experiments.compare.statistics import clear_lead
from hillwise.experiments.reproduce.section import Section, Setting
from hillwise.experiments.unbroken import solve, train
from hillwise.methods.value.acyclic import Acyclic

GENERATED = {"channel": "random:columns=170", "ranking": "random:queries=40", "binpack": "uniform:n=250"}
OPTIONS: dict[str, dict[str, Any]] = {"channel": {}, "ranking": {}, "binpack": {"moves": "single"}}
EVALUATIONS = {"channel": 500_000, "ranking": 5_000, "binpack": 100_000}
TITLES = {"channel": "Channel routing: tracks", "ranking": "Ranking: mean average precision", "binpack": "Bins"}
CLAIMS = {
    "channel": "a learned value function sees past the local optima of channel routing. It gives no figures.",
    "ranking": "the same holds for a task in information retrieval, whose data is lost. It gives no figures.",
    "binpack": "in its successor, STAGE packs u250_13 into about 104.6 bins in 100,000 single-item moves.",
}
ENTRIES: dict[str, tuple[str, dict[str, Any]]] = {
    "climbing, restarted": ("climb", {"kicks": 0}),
    "climbing, iterated": ("climb", {}),
    "annealing": ("anneal", {}),
    "TD, accept or reject": ("td", {}),
    "TD, choose": ("td", {"formulation": "choose"}),
    "ROUT": ("rout", {}),
    "STAGE": ("stage", {}),
    "STAGE, random weights": ("stage", {"weights": "random"}),
    "STAGE, zero weights": ("stage", {"weights": "zero"}),
}


def sections(setting: Setting) -> Iterator[Section]:
    if len(given := dict(map(_recognise, setting.files))) < len(setting.files):
        raise InputError("give at most one channel, one LETOR file and one bin packing")
    for name, family in GENERATED.items():
        problem = given[name] if name in given else read(name, f"{family},seed={setting.seed}", **OPTIONS[name])[0]
        yield _methods(name, problem, setting)
    yield _shaping(setting)
    yield _knapsacks(setting)


def _recognise(path: Path) -> tuple[str, Problem]:
    for name in ("ranking", "binpack", "channel"):
        with contextlib.suppress(InputError):
            found = read(name, path, **OPTIONS[name])
            problem = next((one for one in found if str(instance_name(one)).endswith("#u250_13")), found[0])
            if name == "ranking" or problem.moves():
                return name, problem
    raise InputError("this is no channel or bin packing with a solution, and no LETOR file", path)


def _fixed(name: str, problem: Problem) -> dict[str, float]:
    """The hand rule as a value function: raise the variance of fullness, or the slope of Wong's cost."""
    if name == "channel":
        unit = problem.least / len(problem.space())
        return {"longest_path": -0.4 * unit, "unused": -0.2 * unit}
    return {"squared fullness": 10.0} if name == "binpack" else {}


def _methods(name: str, problem: Problem, setting: Setting) -> Section:
    seconds = (0.1 if setting.quick else 0.5) if setting.seconds is None else setting.seconds
    seeds = range(setting.seed, setting.seed + (6 if setting.quick else 10))
    evaluations = EVALUATIONS[name] // (2 if setting.quick and name != "binpack" else 1)
    entries = ENTRIES | ({"STAGE, fixed weights": ("stage", {"weights": w})} if (w := _fixed(name, problem)) else {})
    limits: list[dict[str, Any]] = [{"evaluations": evaluations}, {"seconds": seconds}]

    def runs(method: str, options: dict[str, Any]) -> list[float | None]:
        return [solve(problem, method, seed=seed, workers=setting.workers or 1, **options).value for seed in seeds]

    values = {
        label: np.array([runs(method, options | limit) for limit in limits], float)
        for label, (method, options) in entries.items()
    }
    rivals = [label for label in entries if label.startswith(("climbing", "annealing", "STAGE,"))]
    by_count, by_time = (
        _verdicts({rival: values[rival][at] for rival in rivals}, values["STAGE"][at], problem) for at in range(2)
    )
    return Section(
        title=f"{TITLES[name]} of {instance_name(problem)}, the mean of {len(seeds)} runs",
        claim=CLAIMS[name],
        header=["Search", f"{evaluations:,} evaluations", f"{seconds:g} s"],
        rows=[[label, *(f"{mean:.5g}" for mean in found.mean(axis=1))] for label, found in values.items()],
        finding=f"by paired tests at 5%, at equal evaluations STAGE {by_count}. At equal time it {by_time}.",
    )


def _verdicts(rivals: dict[str, np.ndarray], own: np.ndarray, problem: Problem) -> str:
    words: dict[str, list[str]] = {}
    for label, other in rivals.items():
        lead = clear_lead(own, other, 1 if problem.sense == "max" else -1)
        words.setdefault({1: "beats", 0: "is not told apart from", -1: "loses to"}[lead], []).append(f"'{label}'")
    return "; ".join(f"{word} {', '.join(labels)}" for word, labels in sorted(words.items()))


def _shaping(setting: Setting) -> Section:
    sweeps, count = 200, 10 if setting.quick else 30
    practice = read("binpack", f"uniform:n=100,count=40,seed={setting.seed + 1}", moves="single")
    unseen = read("binpack", f"uniform:n=1000,count={count},seed={setting.seed + 2}", moves="single")
    common: dict[str, Any] = {"sweeps": sweeps, "seed": setting.seed, "workers": setting.workers}
    entries: dict[str, dict[str, Any]] = {"no value function": {}}
    for method in ("td", "rout", "stage"):
        entries[f"fitted by {method}"] = {
            "model": train(practice, "moves", method, evaluations=10**6, tune=False, **common)
        }
    tuned = train(practice, "moves", "stage", evaluations=2 * 10**7, **common)
    entries |= {"fitted by stage, then tuned": {"model": tuned}, "random": {"model": tuned, "weights": "random"}}
    bins = {
        label: np.array(
            [solve(p, "anneal", evaluations=1000 * sweeps, seed=s, workers=1, **o).value for s, p in enumerate(unseen)],
            float,
        )
        for label, o in entries.items()
    }
    own = bins.pop(best := "fitted by stage, then tuned")
    return Section(
        title=f"Annealing on f + V, learned on 100 items: mean bins of {count} unseen instances of 1,000",
        claim="once learned, V can replace the objective in hill climbing or simulated annealing.",
        header=["V", f"{1000 * sweeps:,} evaluations"],
        rows=[[label, f"{found.mean():.5g}"] for label, found in (bins | {best: own}).items()],
        finding=f"the tuned function {_verdicts(bins, own, unseen[0])}.",
    )


def exact_rows(instances: list[Problem]) -> list[list[Any]]:
    """For ROUT and TD(lambda): its name, the instances learned exactly, and its mean work on those."""
    graphs, rows = [Acyclic(problem) for problem in instances], []
    for name, rule in (("ROUT", "rout"), ("TD(lambda)", "td")):
        works = [work for seed, graph in enumerate(graphs) if (work := graph.until_exact(getattr(graph, rule), seed))]
        means = np.mean([[work.samples, work.changes, work.steps] for work in works] or [[0, 0, 0]], axis=0)
        rows.append([name, len(works), *map(round, means)])
    return rows


def _knapsacks(setting: Setting) -> Section:
    instances = read("knapsack", f"uniform:n=10,count={3 if setting.quick else 10},seed={setting.seed}")
    rout, (_, _, samples, changes, steps) = rows = exact_rows(instances)
    return Section(
        title=f"The exact values of {len(instances)} knapsacks of 10 items, in a table, from random rollouts",
        claim="ROUT learns an acyclic problem's values backwards, from far fewer fitted samples than TD(lambda).",
        header=["Rule", "Instances exact", "Samples fitted", "Those that changed a value", "Steps simulated"],
        rows=rows,
        finding=f"ROUT fits {rout[2]:,} samples and TD(lambda) {samples:,}, of which {changes:,} change a "
        f"value. They simulate {rout[4]:,} and {steps:,} steps.",
    )
