"""The default method."""

import math
from dataclasses import dataclass

from hillwise.core.budget import require_number
from hillwise.core.errors import unknown_name
from hillwise.core.oracle import seconds_per_call
from hillwise.core.search import Method, Portfolio
from hillwise.core.task import Task
from hillwise.learning.model import Model
from hillwise.methods.blackbox import Linkage
from hillwise.methods.blackbox.surrogate import Surrogate
from hillwise.methods.catalogue import SEARCHES, follower

ENUMERABLE = 26  # the base-2 logarithm of the most solutions that are worth trying to enumerate
FEW_CALLS = 20_000  # a limit on evaluations that tells of a slow objective
FEWEST_CALLS, OPENING = 1000, 300  # the surrogate chooses all of so few calls, and else the first ones
MOST_MODELLED = 2000  # variables
COSTLY_SECONDS = 2e-4  # of a call: several times what `linkage` spends on choosing a solution
MODELLED_SECONDS = 5e-3  # of a batch of calls: about what the surrogate spends on choosing it
SHORTCUTS = ("effort", "delta", "step", "improve")  # hooks with which search need not call the objective


@dataclass(frozen=True, kw_only=True)
class Auto(Portfolio):
    """Take turns between a proof and the problem's best search, which hands the proof its best value.

    Where the objective is all there is and calls of it are few or slow, learn from each of them instead.
    """

    name = "auto"

    model: Model | None = None

    @classmethod
    def follows(cls, model: Model) -> bool:
        return any(kind.follows(model) for kind in SEARCHES.values())

    def shares(self, task: Task) -> list[tuple[Method, float]]:
        if self.model:
            return [(follower(self.model)(model=self.model), 1.0)]  # type: ignore[call-arg]
        if frugal := _frugal(task):
            return [(frugal, 1.0)]
        effort = task.problem.effort() if task.offers("effort") else _default_effort(task)
        for name, share in effort.items():
            if name not in SEARCHES:
                raise unknown_name("method in `effort`", name, SEARCHES)
            require_number(f"the share of {name} in `effort`", share, 0)
        return [(SEARCHES[name](), share) for name, share in effort.items() if share]


def _frugal(task: Task) -> Method | None:
    """The method for a slow objective, or None. Under a limit on evaluations, the clock has no say."""
    terms, budget = task.terms, task.terms.budget
    if terms.executor is None and any(map(task.offers, SHORTCUTS)):
        return None
    if budget.evaluations is not None:
        return _learner(task, budget.evaluations) if budget.evaluations <= FEW_CALLS or terms.executor else None
    if terms.executor is not None:  # the objective may not even work on this machine, so no call is timed
        return _learner(task, 0)
    if budget.seconds == 0 or (cost := seconds_per_call(task, COSTLY_SECONDS)) < COSTLY_SECONDS:
        return None
    return _learner(task, budget.seconds / cost) if cost >= MODELLED_SECONDS else Linkage()


def _learner(task: Task, calls: float) -> Method:
    if len(task.space) > MOST_MODELLED or task.space.log2_count() <= math.log2(8 * calls + 1):  # too small to need it
        return Linkage()
    return Surrogate(modelled=FEWEST_CALLS if calls <= FEWEST_CALLS else OPENING)


def _default_effort(task: Task) -> dict[str, float]:
    provable = task.offers("step") and (task.offers("bound") or task.offers("branch"))
    proof = 0.5 if task.space.log2_count() <= ENUMERABLE else 0.25 if provable else 0.0
    return {"exact": proof, "climb" if task.offers("improve") else "anneal": 1 - proof}
