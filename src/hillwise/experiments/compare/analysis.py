"""From runs to figures: the measure, a row for each entry, and the contrasts between entries."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hillwise.experiments.compare import statistics
from hillwise.experiments.compare.entries import Entry
from hillwise.experiments.compare.runs import Run, Terms
from hillwise.experiments.compare.statistics import LEVEL, Difference

BOUNDS = ("bound", "relaxed")


@dataclass(frozen=True, kw_only=True)
class Row:
    """Means over instances of means over seeds. `mean` and `gap` leave out the runs that have no result."""

    entry: str
    mean: float | None
    gap: float | None
    """To the best result seen on the instance."""
    seconds: float | None
    runs: int
    missing: int
    """Runs with no result in the measure; `feasible`, `proved` and `finished` count runs too."""
    feasible: int
    proved: int
    finished: int
    trained_on: list[str]
    """The instances that its model was trained on."""
    borrowed: int
    """Runs whose answer another method found."""


@dataclass(frozen=True, kw_only=True)
class Contrast(Difference):
    entry: str
    against: str
    adjusted_p: float
    """By Holm's method, over all contrasts of the comparison."""
    outcome: str
    """`better`, `worse`, `tie` (in every unit) or `unclear`."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Analysis:
    entries: list[Entry]
    runs: list[Run]
    """Every entry has a run for each instance and seed that is here."""
    terms: Terms
    sense: str
    asked: str | None
    """The measure that was asked for."""

    @cached_property
    def labels(self) -> list[str]:
        return [entry.label for entry in self.entries]

    @cached_property
    def instances(self) -> list[str]:
        return list(dict.fromkeys(run.instance for run in self.runs))

    @cached_property
    def seeds(self) -> list[int]:
        return sorted({run.seed for run in self.runs})

    @property
    def unit(self) -> str:
        return "instance" if len(self.instances) > 1 else "seed"

    @property
    def reference(self) -> str:
        """The first entry that has no model."""
        return next(entry.label for entry in self.entries if entry.model is None)

    def grid(self, figure: Callable[[Run], float | None]) -> np.ndarray:
        """A figure of every run, in the shape (entries, instances, seeds), with NaN where there is none."""
        grid = np.full((len(self.labels), len(self.instances), len(self.seeds)), np.nan)
        grid[self._places] = np.array([figure(run) for run in self.runs], float)
        return grid

    @cached_property
    def _places(self) -> tuple[np.ndarray, ...]:
        axes: dict[str, list] = {"entry": self.labels, "instance": self.instances, "seed": self.seeds}
        numbers = {name: {key: at for at, key in enumerate(keys)} for name, keys in axes.items()}
        return tuple(np.array([numbers[name][getattr(run, name)] for run in self.runs], int) for name in axes)

    @cached_property
    def done(self) -> np.ndarray:
        """The instances and seeds that were run."""
        return self.grid(lambda _: 1)[0] == 1

    @cached_property
    def measure(self) -> str:
        if self.asked:
            return self.asked
        if self.terms.width is not None:
            learned = next((entry.model.learn for entry in self.entries if entry.model), None)
            return "restricted" if learned == "restricted" else "relaxed"
        if not self._level_on_value():
            return "value"
        if any(run.finished for run in self.runs):
            return "seconds"
        return "bound" if any(run.bound is not None for run in self.runs) else "value"

    def _level_on_value(self) -> bool:
        """Runs stop at the target, so passing it by more is no merit."""
        values = self.results_in("value")
        if self.terms.target is not None:
            sign = self.sign_of("value")
            values = sign * np.minimum(sign * values, sign * self.terms.target)
        equal, both_missing = statistics.apart(values, values[0]) == 0, np.isnan(values) & np.isnan(values[0])
        return bool((equal | both_missing).all())

    def sign_of(self, measure: str) -> float:
        """1 if higher is better. A bound is better the nearer it is to the values, so it runs against the sense."""
        sign = 1.0 if self.sense == "max" else -1.0
        return -1.0 if measure == "seconds" else -sign if measure in BOUNDS else sign

    def results_in(self, measure: str) -> np.ndarray:
        if measure != "seconds":
            return self.grid(lambda run: run.bound if measure in BOUNDS else run.value)
        seconds, limit = self.grid(lambda run: run.seconds), self.terms.seconds
        cap = statistics.best_seen(seconds, 1.0) if limit is None else limit  # with no limit, the longest run
        return np.where(self.grid(lambda run: run.finished) == 0, cap, np.minimum(seconds, cap))

    @cached_property
    def results(self) -> np.ndarray:
        return self.results_in(self.measure)

    @cached_property
    def standing(self) -> np.ndarray:
        """0 for a run with no result, 1 with one, and 2 for the tightest of bounds, a proof of infeasibility."""
        refuted = self.grid(lambda run: self.measure in BOUNDS and run.status == "infeasible")
        return ~np.isnan(self.results) + 2 * refuted

    @cached_property
    def gaps(self) -> np.ndarray:
        return statistics.gaps(self.results, statistics.best_seen(self.results, self.sign_of(self.measure)))

    @cached_property
    def relative(self) -> bool:
        """Whether differences are shares, not amounts."""
        return statistics.scales_differ(self.results)

    @cached_property
    def rows(self) -> dict[str, Row]:
        if not self.runs:
            return {}
        seconds, rows = self.grid(lambda run: run.seconds), {}
        for at, label in enumerate(self.labels):
            runs = [run for run in self.runs if run.entry == label]
            rows[label] = Row(
                entry=label,
                mean=statistics.mean(self.results[at]),
                gap=statistics.mean(self.gaps[at]),
                seconds=statistics.mean(seconds[at]),
                runs=len(runs),
                missing=int((self.standing[at] == 0).sum()),
                feasible=sum(run.value is not None for run in runs),
                proved=sum(run.proved for run in runs),
                finished=sum(run.finished for run in runs),
                trained_on=list(dict.fromkeys(run.instance for run in runs if run.trained_on)),
                borrowed=sum(run.borrowed_from is not None for run in runs),
            )
        return rows

    @cached_property
    def contrasts(self) -> dict[tuple[str, str], Contrast]:
        """By entry and opponent: each entry against the reference, and each model against its controls."""
        if not self.runs:
            return {}
        opponents = {e.label: dict.fromkeys((self.reference, e.hand_rule, e.untrained)) for e in self.entries}
        pairs = [(own, other) for own, others in opponents.items() for other in others if other and other != own]
        found = [self._difference(self.labels.index(own), self.labels.index(other)) for own, other in pairs]
        return {
            (own, other): Contrast(entry=own, against=other, adjusted_p=p, outcome=_outcome(each, p), **vars(each))
            for (own, other), each, p in zip(pairs, found, statistics.holm([each.p for each in found]), strict=True)
        }

    def _difference(self, own: int, other: int) -> Difference:
        edge, sign = np.sign(self.standing[own] - self.standing[other]), self.sign_of(self.measure)
        return statistics.difference(self.results[own], self.results[other], edge, sign, self.relative)


def _outcome(found: Difference, p: float) -> str:
    if p < LEVEL:
        return "better" if found.lead > 0 else "worse"
    return "tie" if found.ties == found.units else "unclear"
