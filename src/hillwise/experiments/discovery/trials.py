"""Plans on trial: equal runs on equal instances."""

import dataclasses
import itertools
import math
import threading
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hillwise.api.solve import solve
from hillwise.core.budget import Budget
from hillwise.core.protocol import Problem
from hillwise.core.result import Result
from hillwise.experiments.fresh import fresh
from hillwise.learning.model import Model
from hillwise.learning.trainer import Cut

Case = tuple[Problem, int]  # an instance and a seed
LEARNING = ("stage", "sieve")  # methods that learn within a run, and so need no model
UNPROVED = 2  # times the limit that a run without a proof counts as


@dataclass(frozen=True, eq=False)
class Plan:
    """What `auto` is to run: methods with their options and shares. With none, it is `auto` as it is."""

    parts: tuple[tuple[str, dict[str, Any], float], ...] = ()
    model: Model | None = None

    def as_model(self, problem: str) -> Model:
        empty = Model(problem=problem, learn="options", method="auto", features=[], weights={}, initial={})
        model = self.model or empty
        plan = [{"method": method, "options": options, "share": share} for method, options, share in self.parts]
        return dataclasses.replace(model, training=model.training | {"plan": plan})

    def varied(self, model: Model | None = None, **options: Any) -> "Plan":
        """With other options for its first method."""
        (name, own, share), *others = self.parts
        return Plan(((name, own | options, share), *others), model or self.model)

    @property
    def method(self) -> str:
        return self.parts[0][0] if self.parts else "auto"

    @property
    def learns(self) -> bool:
        return self.model is not None or self.method in LEARNING

    def __str__(self) -> str:
        options = self.parts[0][1] if self.parts else {}
        settings = ",".join(f"{name}={value}" for name, value in options.items())
        text = f"{self.method}:{settings}" if settings else self.method
        return f"{text} with {self.model.learn} learned by {self.model.method}" if self.model else text


@dataclass
class Trials:
    """Work is counted in seconds or, under a limit on evaluations, in those."""

    problem: str
    budget: Budget
    each: float
    """The limit of a run."""
    workers: int
    pool: Executor
    stop: threading.Event
    evaluations: int = 0
    warm: set[str] = field(default_factory=set)
    compiled: bool = True

    @property
    def unit(self) -> str:
        return "seconds" if self.budget.evaluations is None else "evaluations"

    @property
    def total(self) -> float:
        return getattr(self.budget, self.unit)

    def spent(self) -> float:
        return self.budget.elapsed() if self.unit == "seconds" else self.evaluations

    def limit(self, work: float) -> dict[str, Any]:
        return {self.unit: work if self.unit == "seconds" else max(1, int(work))}

    def runs_in(self, share: float) -> int:
        """The number of runs that a share of the budget pays for."""
        return int(share * self.total / self.each * (self.workers if self.unit == "seconds" and self.compiled else 1))

    def run(self, plans: list[Plan], cases: list[Case], share: float = 1.0) -> list[list[Result]]:
        """Each plan's results, in `share` of the usual limit."""
        models = [plan.as_model(self.problem) for plan in plans]
        for plan, model in zip(plans, models, strict=True):
            if (key := f"{plan.method} {plan.model}") not in self.warm:  # on this thread, whose clock then stands still
                self.warm.add(key)
                result = self._solve(cases[0], model, self.limit(self.each))
                self.compiled &= result.compiled
                self.evaluations += result.evaluations
        jobs = [(case, model, self.limit(share * self.each)) for case in cases for model in models]
        results = list((self.pool.map if self.compiled else map)(lambda job: self._solve(*job), jobs))
        self.evaluations += sum(result.evaluations for result in results)
        return [results[at :: len(plans)] for at in range(len(plans))]

    def _solve(self, case: Case, model: Model, limits: dict[str, Any]) -> Result:
        def over(progress: Any = None) -> bool:
            return self.stop.is_set() or self.budget.elapsed() > self.budget.seconds

        if not over():
            result = solve(fresh(case[0]), model=model, seed=case[1], workers=1, callback=over, **limits)
            if result.stop == "interrupt":
                self.stop.set()
        if over():
            raise Cut
        return result

    def costs(self, results: list[Result], share: float = 1.0) -> np.ndarray:
        """The work to a proof, in runs that had `share` of the usual limit."""
        unproved = UNPROVED * share * self.each
        return np.array([getattr(r, self.unit) if r.stop == "proof" else unproved for r in results], float)

    def ranked(self, plans: list[Plan], cases: Iterator[Case], share: float, sign: float) -> list[Plan]:
        """Best first, by successive halving: the better half goes on to further instances."""
        from scipy.stats import rankdata

        rounds, dropped = max(1, math.ceil(math.log2(len(plans)))), list[Plan]()
        scores: list[list[tuple[float, float]]] = [[] for _ in plans]
        while len(plans) > 1:
            batch = list(itertools.islice(cases, min(30, max(1, self.runs_in(share / rounds) // len(plans)))))
            for own, results in zip(scores, self.run(plans, batch), strict=True):
                own.extend(zip(np.nan_to_num(sign * values(results), nan=-np.inf), self.costs(results), strict=True))
            gains, costs = np.array(scores).T
            ranks = rankdata(len(plans) * rankdata(-gains, "min", axis=1) + rankdata(costs, axis=1), axis=1)
            order = np.argsort(ranks.mean(axis=0), kind="stable")
            kept = (len(plans) + 1) // 2
            dropped = [plans[at] for at in order[kept:]] + dropped
            plans, scores = [plans[at] for at in order[:kept]], [scores[at] for at in order[:kept]]
        return plans + dropped


def values(results: list[Result]) -> np.ndarray:
    """NaN where there is none. Rounding noise is cut, so that equal solutions tie."""
    return np.array([np.nan if result.value is None else float(f"{result.value:.12g}") for result in results])
