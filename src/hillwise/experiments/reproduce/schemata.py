"""Isasi, Drugan and Manderick: schemata on traps and a knapsack; and the larger sizes of their future work."""

import statistics
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from hillwise.api.instances import instance_name, read
from hillwise.core.errors import InputError
from hillwise.core.protocol import Problem
from hillwise.core.spaces import Space
from hillwise.experiments.reproduce.section import Section, Setting
from hillwise.experiments.unbroken import solve

PAPER = {
    20: (0.94, 154_831),
    25: (0.92, 282_726),
    30: (0.89, 404_122),
    35: (0.88, 526_249),
    40: (0.87, 623_444),
    45: (0.86, 754_003),
    50: (0.85, 890_116),
}
"""By size: the mean share of the optimum, and the mean evaluations to the best."""
SIZES, LARGE_SIZES = range(10, 51, 5), (100, 200, 500, 1000)
MOST_ITEMS = 64
PRESET_RUNS = 3  # the paper's preset draws most samples many times over, which takes long
ENTRIES: dict[str, tuple[str, dict[str, Any]]] = {
    "schemata": ("schemata", {}),
    "linkage": ("linkage", {}),
    "As a tree": ("schemata", {"network": False}),
    "Paper's preset": ("schemata", {"preset": "paper"}),
    "random": ("random", {}),
    "Restarted climbing": ("climb", {"kicks": 0}),
}
COUNTED = ("schemata", "linkage")  # their evaluations to the best are shown
VARIANTS = ("As a tree", "Paper's preset")


@dataclass
class ValuesOnly:
    """A problem without its moves and steps, which `random` and `climb` would otherwise use."""

    problem: Problem
    sense = "max"

    def space(self) -> Space:
        return self.problem.space()

    def objective(self, x: np.ndarray) -> float:
        return self.problem.objective(x)

    def violation(self, x: np.ndarray) -> float:
        return self.problem.violation(x)


@dataclass(frozen=True)
class Runs:
    shares: list[float]
    """Of the optimum, which ends a run."""
    counts: list[int]
    """Evaluations to the best solution."""

    @classmethod
    def of(cls, label: str, problems: list[Problem], optimum: float, evaluations: int, seed: int) -> "Runs":
        method, options = ENTRIES[label]
        options = options | {"evaluations": evaluations, "target": optimum, "workers": 1}
        problems = problems[:PRESET_RUNS] if "preset" in options else problems
        results = [solve(problem, method, seed=seed + run, **options) for run, problem in enumerate(problems)]
        shares = [(result.value or 0) / optimum if optimum else 1.0 for result in results]
        return cls(shares, [result.details.get("evaluations_to_best", 0) for result in results])

    @property
    def share(self) -> float:
        return statistics.mean(self.shares)

    @property
    def count(self) -> int:
        return round(statistics.mean(self.counts))

    @property
    def solved(self) -> int:
        return self.shares.count(1)

    def meets(self, share: float, count: float) -> bool:
        return self.share >= share and self.count <= count


def sections(setting: Setting) -> Iterator[Section]:
    knapsacks = _knapsacks(setting)  # read first, so that a bad file is refused at once
    runs = 2 if setting.quick else 30
    labels = [label for label in ENTRIES if not (setting.quick and label in VARIANTS)]
    yield traps(SIZES[:: 2 if setting.quick else 1], runs, setting.seed, labels)
    yield knapsack(knapsacks, runs, setting.seed, labels)
    yield _large_traps(setting)


def _traps(n: int, runs: int, seed: int) -> list[Problem]:
    return read("trap", f"blocks:n={n},shuffle=1,count={runs},seed={seed}")


def _knapsacks(setting: Setting) -> list[Problem]:
    problems = [problem for file in setting.files or ["correlated:n=24"] for problem in read("knapsack", file)]
    for problem in problems:
        if (items := len(problem.space())) > MOST_ITEMS:
            raise InputError(f"{instance_name(problem)} has {items} items; this experiment takes at most {MOST_ITEMS}")
    return problems


def _header(labels: Iterable[str]) -> list[str]:
    return [cell for label in labels for cell in ([label, "Optima", "Evaluations"] if label in COUNTED else [label])]


def _cells(measured: dict[str, Runs]) -> list[str]:
    cells = []
    for label, runs in measured.items():
        cells.append(f"{runs.share:.4f}" if 0.999 < runs.share < 1 else f"{runs.share:.3f}")
        cells += [f"{runs.solved}/{len(runs.shares)}", f"{runs.count:,}"] if label in COUNTED else []
    return cells


def traps(sizes: Iterable[int], runs: int, seed: int, labels: Iterable[str]) -> Section:
    table = {n: {label: Runs.of(label, _traps(n, runs, seed), n, 10**6, seed) for label in labels} for n in sizes}
    rows = [
        [n, *((PAPER[n][0], f"{PAPER[n][1]:,}") if n in PAPER else (1, None)), *_cells(measured)]
        for n, measured in table.items()
    ]
    missed = [n for n, measured in table.items() if not measured["schemata"].meets(*PAPER.get(n, (1, np.inf)))]
    on_preset = f" The paper's preset has {PRESET_RUNS} runs." if "Paper's preset" in labels else ""
    return Section(
        title=f"Shuffled traps: mean share of the optimum and evaluations to the best, {runs} runs of up to a million",
        claim="the optimum below size 20, and from 0.94 of it at size 20 to 0.85 at size 50.",
        header=["Size", "Paper", "Evaluations", *_header(labels)],
        rows=rows,
        finding=f"`schemata` reaches the paper's mean in no more than its evaluations at {len(table) - len(missed)} of "
        f"{len(table)} sizes{f' (not at {missed})' if missed else ''}. It adds to the paper's algorithm a descent that "
        f"the best samples steer, values a schema by its best sample, and scores no solution twice.{on_preset}",
    )


def knapsack(problems: list[Problem], runs: int, seed: int, labels: Iterable[str]) -> Section:
    rows, records = [], []
    for problem in problems:
        optimum = solve(problem, "exact", evaluations=2**62, workers=1).value or 0
        measured = {label: Runs.of(label, [ValuesOnly(problem)] * runs, optimum, 10**6, seed) for label in labels}
        rows.append([instance_name(problem), *_cells(measured)])
        records.append(f"in {measured['schemata'].solved} of {runs} runs on {instance_name(problem)}")
    return Section(
        title=f"Knapsack: mean share of the optimum and evaluations to the best, {runs} runs of up to a million",
        claim="the optimum of a knapsack of 24 items in every run, after a mean of 368,562 evaluations.",
        header=["Instance", *_header(labels)],
        rows=rows,
        finding=f"`schemata` finds the optimum {' and '.join(records)}. The paper does not name its instance, which is "
        "most likely Burkardt's P08; without a file, a random one stands in.",
    )


def _large_traps(setting: Setting) -> Section:
    sizes, runs, evaluations = ((100, 1000), 1, 10**6) if setting.quick else (LARGE_SIZES, 3, 10**7)
    labels, seed = [label for label in ENTRIES if label not in VARIANTS], setting.seed
    table = {n: {label: Runs.of(label, _traps(n, runs, seed), n, evaluations, seed) for label in labels} for n in sizes}
    largest = table[sizes[-1]]
    return Section(
        title=f"Large traps: the same figures for {runs} run{'s' * (runs > 1)} of up to {evaluations:,} evaluations",
        claim="even better results are to be expected at huge sizes, where most popular methods do poorly.",
        header=["Size", *_header(labels)],
        rows=[[n, *_cells(measured)] for n, measured in table.items()],
        finding=f"at size {sizes[-1]:,} `schemata` reaches {largest['schemata'].share:.3f} of the optimum, restarted "
        f"climbing {largest['Restarted climbing'].share:.3f}, and `linkage` {largest['linkage'].share:.3f} after "
        f"{largest['linkage'].count:,} evaluations.",
    )
