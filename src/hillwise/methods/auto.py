"""The default method."""

from dataclasses import dataclass

from hillwise.core.budget import require_number
from hillwise.core.errors import unknown_name
from hillwise.core.search import Method, Portfolio
from hillwise.core.task import Task
from hillwise.learning.model import Model
from hillwise.methods.catalogue import SEARCHES, follower

ENUMERABLE = 26  # the base-2 logarithm of the most solutions that are worth trying to enumerate


@dataclass(frozen=True, kw_only=True)
class Auto(Portfolio):
    """Take turns between a proof and the problem's best search, which hands the proof its best value."""

    name = "auto"

    model: Model | None = None

    @classmethod
    def follows(cls, model: Model) -> bool:
        return any(kind.follows(model) for kind in SEARCHES.values())

    def shares(self, task: Task) -> list[tuple[Method, float]]:
        if self.model:
            return [(follower(self.model)(model=self.model), 1.0)]  # type: ignore[call-arg]
        effort = task.problem.effort() if task.offers("effort") else _default_effort(task)
        for name, share in effort.items():
            if name not in SEARCHES:
                raise unknown_name("method in `effort`", name, SEARCHES)
            require_number(f"the share of {name} in `effort`", share, 0)
        return [(SEARCHES[name](), share) for name, share in effort.items() if share]


def _default_effort(task: Task) -> dict[str, float]:
    provable = task.offers("step") and (task.offers("bound") or task.offers("branch"))
    proof = 0.5 if task.space.log2_count() <= ENUMERABLE else 0.25 if provable else 0.0
    return {"exact": proof, "climb" if task.offers("improve") else "anneal": 1 - proof}
