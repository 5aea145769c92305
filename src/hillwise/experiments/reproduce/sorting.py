"""Sorting arrays of 2-10 different integers by supervised learning, neuro-evolution and deep RL."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from hillwise.api.instances import read
from hillwise.api.solve import cores
from hillwise.core.budget import Budget
from hillwise.core.extras import require_extra
from hillwise.core.task import Task
from hillwise.experiments.reproduce.section import Section, Setting
from hillwise.experiments.unbroken import train
from hillwise.formats.arrays import COLUMNS, PADDING, padded
from hillwise.learning.model import Model
from hillwise.methods.policy.arena import Arena, View, played
from hillwise.methods.policy.board import SOLVED
from hillwise.methods.policy.learner import Learner
from hillwise.methods.supervised import MLP, Boosting, Seq2Seq
from hillwise.methods.supervised.table import Layout, Predictor
from hillwise.problems.sort import Sort

SIZES = (1000, 5000, 50_000)
LENGTHS = range(2, COLUMNS + 1)
OTHERS = {
    "10 of 0-999": (10, 0, 1000),
    "10 of -20 to -1": (10, -20, 0),
    "20 of 0-19": (20, 0, 20),
    "50 of 0-49": (50, 0, 50),
    "50 of 0-999": (50, 0, 1000),
}
"""The length and the range of arrays unlike those in training."""
SUPERVISED, EVOLVED, REINFORCED = (Boosting, MLP, Seq2Seq), ("es", "ga", "neat"), ("dqn", "actor-critic", "ppo")
NETWORKS = ("mlp", "pointer", "attention")


@dataclass
class Group:
    """Different arrays of one length."""

    arrays: np.ndarray

    def __post_init__(self) -> None:
        self.arenas: dict[View, Arena] = {}

    @classmethod
    def drawn(cls, rng: np.random.Generator, count: int, length: int, low: int, high: int) -> "Group":
        return cls(np.unique([low + rng.choice(high - low, length, replace=False) for _ in range(count)], axis=0))

    def sorted_by_table(self, predictor: Predictor) -> np.ndarray | None:
        if self.arrays.shape[1] > COLUMNS:
            return None
        inputs, outputs = _table(list(self.arrays))
        return (predictor.predict(inputs) == outputs).all(axis=1)

    def sorted_by_policy(self, model: Model) -> np.ndarray:
        """By one greedy episode on each."""
        learner = Learner.of(model)
        if (view := learner.view()) not in self.arenas:
            self.arenas[view] = Arena(view, [Task(Sort(array)) for array in self.arrays], len(self.arrays), 1)
        arena = self.arenas[view]
        arena.seat(range(arena.size))
        for _ in played(arena, learner.policy(model.weights, arena.tasks[0]), np.random.default_rng(0)):
            pass
        ordered = np.take_along_axis(self.arrays, arena.board.actions, axis=1)
        return (arena.board.status == SOLVED) & (np.diff(ordered) > 0).all(axis=1)


@dataclass
class Trial:
    label: str
    size: int
    """Of its data set."""
    seconds: float
    """Of CPU time."""
    work: int
    right: list[np.ndarray | None]
    """For each group, which of the arrays that were not in the data set it sorts; None if they do not fit."""

    @property
    def share(self) -> float:
        """The mean over the lengths that have such arrays."""
        return float(
            np.mean([right.mean() for right in self.right[: len(LENGTHS)] if right is not None and len(right)])
        )

    def cells(self, groups: slice) -> list[str]:
        return ["too long" if r is None else _percent(r.mean()) if len(r) else "none left" for r in self.right[groups]]


class Experiment:
    def __init__(self, setting: Setting) -> None:
        self.setting, self.workers = setting, setting.workers or cores()
        self.seconds = (3.0 if setting.quick else 12.0) if setting.seconds is None else setting.seconds
        self.problems = read("sort", f"random:n={LENGTHS[0]}-{LENGTHS[-1]},count={SIZES[-1]},seed={setting.seed}")
        self.first_seen = {tuple(p.numbers.tolist()): at for at, p in reversed(list(enumerate(self.problems)))}
        rng, self.count = np.random.default_rng([setting.seed, 2**32]), 300 if setting.quick else 1000
        self.groups = [Group.drawn(rng, self.count, length, 0, COLUMNS) for length in LENGTHS]
        self.groups += [Group.drawn(rng, self.count // 5, *kind) for kind in OTHERS.values()]

    def _unseen(self, marks: list[Any], size: int) -> list[np.ndarray | None]:
        masks = ([self.first_seen.get(tuple(a), size) >= size for a in group.arrays.tolist()] for group in self.groups)
        return [None if right is None else right[mask] for right, mask in zip(marks, masks, strict=True)]

    def table(self, options: Any, size: int) -> Trial:
        """As in the source, the data set brings its own outputs, so no teacher has to solve it."""
        inputs, outputs = _table([problem.numbers for problem in self.problems[:size]])
        predictor = options.predictor(Layout(COLUMNS, np.arange(PADDING, COLUMNS)), self.setting.seed, self.workers)
        rng, rows = np.random.default_rng(self.setting.seed), 0
        budget, began = Budget(self.seconds), time.process_time()
        while not (budget.spent(rows) or predictor.finished):
            rows += predictor.fit(inputs, outputs, rng)
        seconds, marks = time.process_time() - began, [group.sorted_by_table(predictor) for group in self.groups]
        return Trial(options.name, size, seconds, rows, self._unseen(marks, size))

    def policy(self, method: str, **options: Any) -> Trial:
        """On the smallest data set."""
        size, limits = SIZES[0], {"seed": self.setting.seed, "workers": self.workers, **options}
        train(self.problems[:3], "steps", method, evaluations=1, **limits)  # compiling and importing are not counted
        began = time.process_time()
        model = train(self.problems[:size], "steps", method, seconds=self.seconds, **limits)
        seconds, marks = time.process_time() - began, [group.sorted_by_policy(model) for group in self.groups]
        label = ", ".join([method, *options.values()])
        return Trial(label, size, seconds, model.training["evaluations"], self._unseen(marks, size))

    def section(self, title: str, claim: str, trials: list[Trial], work: str, note: str = "") -> Section:
        best, worst = max(trials, key=lambda trial: trial.share), min(trials, key=lambda trial: trial.share)
        ends = [f"{_percent(trial.share)} ({trial.label}; {trial.size:,} arrays)" for trial in (worst, best)]
        shares = f"{_percent(best.share)} for each" if best.share == worst.share else " to ".join(ends)
        return Section(
            title=f"{title}: unseen arrays sorted exactly, by length, after up to {self.seconds:g} s of training",
            claim=claim,
            header=["Method", "Data set", *map(str, LENGTHS), "Mean", "CPU s", work],
            rows=[
                [t.label, f"{t.size:,}", *t.cells(slice(len(LENGTHS))), _percent(t.share), t.seconds, f"{t.work:,}"]
                for t in trials
            ],
            finding=f"the mean share is {shares}. Of {self.count:,} arrays drawn for each "
            "length, repeats and those in the data set are left out; 'none left' means that it holds them all." + note,
        )


def sections(setting: Setting) -> Iterator[Section]:
    for module in ("torch", "xgboost"):
        require_extra(module, "reproduce sorting")
    return _sections(setting)


def _sections(setting: Setting) -> Iterator[Section]:
    run = Experiment(setting)
    tables = [run.table(kind(), size) for kind in SUPERVISED for size in SIZES]
    claim = "with a table of ten inputs and ten outputs, any multi-label model can be trained to sort; it sets out to "
    claim += "compare three on data sets of three sizes, and gives no figures."
    note = f" Every array of {COLUMNS} has the same answer, 0 to {COLUMNS - 1}, which a table can learn by heart."
    yield run.section("Supervised learning on the table", claim, tables, "Rows read", note)
    imitators = [run.policy(kind.name) for kind in SUPERVISED]
    claim = "it has no such form. Here the same methods pick one number at a time, as the methods below do."
    yield run.section("Supervised policies", claim, imitators, "Evaluations")
    evolved = [run.policy(method) for method in EVOLVED]
    claim = "NEAT, evolution strategies and genetic algorithms are announced for part 2."
    yield run.section("Neuro-evolution", claim, evolved, "Evaluations")
    reinforced = [run.policy(method, network=network) for method in REINFORCED for network in NETWORKS]
    claim = "DQN, actor-critic and PPO, with a pointer network and an attention model, are announced for part 3."
    yield run.section("Deep RL", claim, reinforced, "Evaluations")
    yield _others([trial for trial in tables if trial.size == SIZES[-1]], imitators + evolved + reinforced)


def _others(tables: list[Trial], policies: list[Trial]) -> Section:
    def span(trials: list[Trial], group: int) -> str:
        shares = [right.mean() for trial in trials if (right := trial.right[len(LENGTHS) + group]) is not None]
        return " to ".join(dict.fromkeys([_percent(min(shares)), _percent(max(shares))]))

    names, others = list(OTHERS), slice(len(LENGTHS), None)
    return Section(
        title="Longer arrays and other values: the share sorted exactly, by the same models",
        claim="arrays have 2 to 10 numbers, and those shown run from 0 to 9.",
        header=["Method", "Form", *names],
        rows=[[t.label, "table", *t.cells(others)] for t in tables]
        + [[t.label, "policy", *t.cells(others)] for t in policies],
        finding=f"on {names[0]}, the tables sort {span(tables, 0)} and the policies {span(policies, 0)}. A table has "
        f"no room for more than {COLUMNS} numbers; on {names[3]}, the policies sort {span(policies, 3)}.",
    )


def _table(arrays: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    return padded(arrays, COLUMNS), padded([np.sort(array) for array in arrays], COLUMNS)


def _percent(share: float) -> str:
    """Rounded down, so that 100% means all."""
    return f"{np.floor(1000 * share + 1e-9) / 10:g}%"
