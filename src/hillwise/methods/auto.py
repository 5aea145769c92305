"""The default method."""

import dataclasses
import math
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from hillwise.core.budget import require_number, require_switch
from hillwise.core.errors import InputError, unknown_name
from hillwise.core.oracle import seconds_per_call
from hillwise.core.search import Method, Portfolio
from hillwise.core.spaces import Permutation
from hillwise.core.task import Task
from hillwise.learning.model import Model, load
from hillwise.methods.baselines.greedy import LOCAL, Greedy
from hillwise.methods.blackbox import Linkage
from hillwise.methods.blackbox.surrogate import Surrogate
from hillwise.methods.catalogue import SEARCHES, follower
from hillwise.methods.local.anneal import Anneal
from hillwise.methods.local.guidance import Shaped
from hillwise.methods.policy.learner import is_policy
from hillwise.methods.race import Race

ENUMERABLE = 26  # the base-2 logarithm of the most solutions that are worth trying to enumerate
FEW_CALLS = 20_000  # a limit on evaluations that tells of a slow objective
FEWEST_CALLS, OPENING = 1000, 300  # the surrogate chooses all of so few calls, and else the first ones
MOST_MODELLED = 2000  # variables
COSTLY_SECONDS = 2e-4  # of a call: several times what `linkage` spends on choosing a solution
MODELLED_SECONDS = 1e-3  # of a call: about twice what the surrogate spends on choosing it
LONG_ROLLOUT = 2000  # variables, from which a policy may not reach a solution in time
SHORTEST_RACE = 0.1  # seconds; in less, heats would tell only how soon a search is set up
SHORTCUTS = ("effort", "delta", "step", "improve")  # hooks with which search need not call the objective


@dataclass(frozen=True, kw_only=True)
class Auto(Portfolio):
    """Race the promising searches, and take turns with a proof, which is handed their best value.

    A problem's `effort` takes the place of the race. Where the objective is all there is and calls of it are few or
    slow, learn from each of them instead.
    """

    name = "auto"

    shipped: bool = True
    """Whether to use the model that a problem brings along, if it has one for the instance."""
    model: Model | None = None

    def __post_init__(self) -> None:
        require_switch("shipped", self.shipped)

    @classmethod
    def follows(cls, model: Model) -> bool:
        return model.plan is not None or any(kind.follows(model) for kind in SEARCHES.values())

    def shares(self, task: Task) -> list[tuple[Method, float]]:
        model = self.model
        if model is None or model.plan == []:
            model = _shipped(task) if self.shipped else None
        if model is None:
            return [(frugal, 1.0)] if (frugal := _frugal(task)) else _usual(task)
        return _planned(model) if model.plan else _following(task, model)


def is_provable(task: Task) -> bool:
    bounded = task.offers("step") and (task.offers("bound") or task.offers("branch"))
    return bounded or task.space.log2_count() <= ENUMERABLE


def is_black_box(task: Task) -> bool:
    return not any(map(task.offers, ("delta", "step", "improve"))) and not isinstance(task.space, Permutation)


def _usual(task: Task) -> list[tuple[Method, float]]:
    if task.offers("effort"):
        effort = task.problem.effort()
        for name, share in effort.items():
            if name not in SEARCHES:
                raise unknown_name("method in `effort`", name, SEARCHES)
            require_number(f"the share of {name} in `effort`", share, 0)
        return [(SEARCHES[name](), share) for name, share in effort.items() if share]
    proof = 0.5 if task.space.log2_count() <= ENUMERABLE else 0.25 * is_provable(task)
    entrants, budget = tuple(SEARCHES[name]() for name in _promising(task)), task.terms.budget
    hurried = budget.evaluations is None and budget.seconds < SHORTEST_RACE
    search = entrants[0] if hurried else Race(entrants=entrants, share=1 - proof)
    return [(method, share) for method, share in ((SEARCHES["exact"](), proof), (search, 1 - proof)) if share]


def _promising(task: Task) -> list[str]:
    """The likeliest winner first."""
    if task.offers("improve"):
        names = ["climb", "anneal"]
    elif task.offers("delta"):
        names = [*["sieve"] * task.offers("move_features"), "anneal", "tabu", "temper"]
    else:
        names = ["sieve", "tabu", "temper", *["climb"] * isinstance(task.space, Permutation)]
    return names + ["beam"] * task.offers("step") + ["linkage"] * is_black_box(task)


def _planned(model: Model) -> list[tuple[Method, float]]:
    """The first method of a plan is the one that the model is for."""
    try:
        shares = [(SEARCHES[part["method"]](**part["options"]), float(part["share"])) for part in model.plan or ()]
    except (KeyError, TypeError):
        raise InputError("the model's plan names a method or option that this release lacks") from None
    (first, share), *others = shares
    return [(_given(first, model, share) if first.follows(model) else first, share), *others]


def _given(method: Any, model: Model, share: float) -> Method:
    """On instances or in times unlike those of its training, a value function can lead far astray. A heat shows it."""
    entrants = dataclasses.replace(method, model=model), method
    return Race(entrants=entrants, share=share, heats=(0.02,)) if isinstance(method, Shaped) else entrants[0]


def _following(task: Task, model: Model) -> list[tuple[Method, float]]:
    """A policy starts the local search and a value function guides it, beside the usual proof."""
    if not (is_policy(model) or Anneal.follows(model)):
        return [(follower(model)(model=model), 1.0)]  # type: ignore[call-arg]
    usual = {method.name: share for method, share in _usual(task)}
    local = max(LOCAL, key=lambda name: usual.get(name, 1e-9 * (name == "climb")))
    proof = usual.get("exact", 0) / sum(usual.values())
    share = max(0.2, 1 - proof)
    method = _given(Greedy(then=local) if is_policy(model) else Anneal(), model, share)
    beside = [(SEARCHES[local](), share)] * (is_policy(model) and len(task.space) >= LONG_ROLLOUT)
    return [(method, share), *beside, *[(SEARCHES["exact"](), proof)] * (proof > 0)]


def _shipped(task: Task) -> Model | None:
    path = task.problem.model_file() if task.offers("model_file") else None
    return (
        None if path is None else _loaded(Path(path).resolve(), Path(path).exists() and Path(path).stat().st_mtime_ns)
    )


@lru_cache(16)
def _loaded(path: Path, version: int) -> Model:
    return load(path)


def _frugal(task: Task) -> Method | None:
    """The method for a slow objective, or None. Under a limit on evaluations, the clock has no say."""
    terms, budget = task.terms, task.terms.budget
    if any(map(task.offers, SHORTCUTS)):
        return None
    if budget.evaluations is not None:
        return _learner(task, budget.evaluations) if budget.evaluations <= FEW_CALLS else None
    if terms.executor is not None:  # the objective may not even work on this machine, so no call is timed
        return _learner(task, 0)
    if budget.seconds == 0 or (cost := seconds_per_call(task, COSTLY_SECONDS)) < COSTLY_SECONDS:
        return None
    return _learner(task, budget.seconds / cost) if cost >= MODELLED_SECONDS else Linkage()


def _learner(task: Task, calls: float) -> Method:
    if len(task.space) > MOST_MODELLED or task.space.log2_count() <= math.log2(8 * calls + 1):  # too small to need it
        return Linkage()
    return Surrogate(modelled=FEWEST_CALLS if calls <= FEWEST_CALLS else OPENING)
