"""What is worth trying on a problem: its methods, their options, and what can be learned for them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from hillwise.core.task import Task
from hillwise.experiments.discovery.trials import Plan
from hillwise.methods.auto import is_black_box, is_provable
from hillwise.methods.baselines.greedy import LOCAL
from hillwise.methods.catalogue import SEARCHES
from hillwise.methods.local.climb import Climb
from hillwise.methods.local.search import LocalSearch

PROVERS = ("exact", "diagram", "beam")
BESIDE_A_PROOF, BESIDE_A_SEARCH = 0.1, 0.02  # the shares of a search for solutions, and of one for a bound
PRACTICE_WIDTH = 50  # a model does best near the width of its training, and proofs are fastest near this one
MOST_SWEEPS = 500  # in a run of practice, which must be short enough to be repeated thousands of times


def plan_for(task: Task, method: str, **options: Any) -> Plan:
    if method in PROVERS:
        other, share = "climb" if task.offers("improve") else "anneal", BESIDE_A_PROOF
    else:
        other, share = "exact", BESIDE_A_SEARCH * is_provable(task)
    return Plan(((method, options, 1 - share), *[(other, {}, share)] * (share > 0)))


def methods(task: Task) -> list[Plan]:
    names = [name for name in PROVERS if task.offers("step") and all(map(task.offers, SEARCHES[name].needs))]
    names += [*LOCAL, "sieve", *["stage"] * task.offers("state_features"), *["linkage"] * is_black_box(task)]
    return [plan_for(task, name) for name in names]


def variants(task: Task, plan: Plan) -> Iterator[Plan]:
    """The plan with other options."""
    if plan.method in ("anneal", "temper", "sieve") and task.compiled and (loss := _typical_loss(task)):
        for hot in (0.06, 0.15, 0.4):
            for fall in (2, 8):
                yield plan.varied(hot=float(f"{hot * loss:.3g}"), cold=float(f"{hot * loss / fall:.3g}"))
    others: dict[str, list[dict[str, Any]]] = {
        "tabu": [{"tenure": max(1, round(len(task.space) ** power))} for power in (0.25, 0.4, 0.55, 0.7, 0.85)],
        "temper": [{"replicas": 2}, {"replicas": 10}],
        "climb": [{"kicks": 0}, {"kicks": 2**40}],
        "diagram": [{"width": width} for width in (10, 30, 50, 300, 1000)],
        "sieve": [{"strictness": 1}, {"strictness": 12}],
        "stage": [{"function": "quadratic"}],
    }
    yield from (plan.varied(**options) for options in others.get(plan.method, []))


def _typical_loss(task: Task) -> float:
    """Of a worsening move, after a short climb."""
    search = Climb().start(task, np.random.default_rng(0), 0)
    assert isinstance(search, LocalSearch)
    search.advance(10 * len(task.space))
    walk, state = search.walk, search.walk.state()
    gains = np.array([walk.gain(state, walk.random_move(state)) for _ in range(100 if walk.moves else 0)])
    losses = -gains[np.isfinite(gains) & (gains < 0)]
    return float(np.median(losses)) if len(losses) else 0.0


@dataclass(frozen=True)
class Lesson:
    """Something to learn, and the plans that can follow it."""

    learn: str
    trainer: str
    options: dict[str, Any]
    weight: float
    """Its share of the time for training, against the others'."""
    plans: list[Plan]


def lessons(task: Task, ranked: list[Plan], proofs: bool, sweeps: float) -> list[Lesson]:
    """`ranked` are the plans with no model, best first; `sweeps` the evaluations a variable that a run makes."""
    best = {plan.method: plan for plan in reversed(ranked)}
    found, leaders = [], [plan.method for plan in ranked[:2]]
    if "diagram" in best and (proofs or "diagram" in leaders):
        plans = [best["diagram"], *(best["diagram"].varied(width=width) for width in (30, 50, 100))]
        learn, options = ("relaxed", {"width": PRACTICE_WIDTH}) if proofs else ("restricted", {})
        found.append(Lesson(learn, "es", options, 2, plans))
    if not proofs:
        plans = [plan_for(task, "anneal"), best["climb"]]
        found.append(Lesson("moves", "stage", {"sweeps": int(np.clip(sweeps, 10, MOST_SWEEPS))}, 2, plans))
    if not proofs and task.offers("step"):
        local = next(plan.method for plan in ranked if plan.method in LOCAL)
        plans = [plan_for(task, "beam"), *(plan_for(task, "greedy", then=name) for name in {local: 0, "climb": 0})]
        found.append(Lesson("steps", "es", {}, 2 if "beam" in leaders else 0.5, plans))
    return found
