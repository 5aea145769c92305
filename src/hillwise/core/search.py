"""What a method gives the driver: one search for each worker, which does bounded work and can resume."""

import math
from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np

from hillwise.core.task import Candidate, Task


class Search(ABC):
    """Its results must not depend on how a stretch of evaluations is cut into calls of `advance`."""

    evaluations: int = 0
    finished: str = ""
    """Why it has no more work: "finished", "memory" or "target"; empty while it has."""

    @abstractmethod
    def advance(self, limit: int) -> None:
        """Work until `evaluations` reaches `limit`, or `finished` is set."""

    @abstractmethod
    def best(self, beating: Candidate | None) -> Candidate | None:
        """The best solution found. It may be left out if it does not beat the one given."""

    def bound(self) -> float:
        """A gain that no solution in this worker's part of the space beats, apart from the best one known."""
        return math.inf

    def opening(self) -> "Method | None":
        """While it is still on the way to its first solution: a quicker construction of one for it to beat."""
        return None

    def details(self) -> dict[str, Any]:
        """What else there is to report at the end, such as what was learned, as JSON data."""
        return {}

    def account(self, name: str) -> dict[str, int]:
        """The evaluations of each method that it ran. `name` is that of its own."""
        return {name: self.evaluations}

    def credit(self, name: str) -> str:
        """The method that found its best solution."""
        return name

    def hear(self, incumbent: float, goal: float) -> None:  # noqa: B027
        """Learn the best feasible gain known to anyone, and the gain at which to stop."""

    def pace(self, begin: float, end: float, evaluations: int) -> None:  # noqa: B027
        """The next `evaluations` will take the run from the share `begin` of its budget to the share `end`."""

    def take_work(self, other: Any) -> None:  # noqa: B027
        """Having finished, take over a part of another worker's space."""

    def close(self, stop: str) -> None:  # noqa: B027
        """The run has ended, for the reason given; an empty one means that nothing more should be waited for."""


class Portfolio(ABC):
    """A frozen dataclass of options for something that `solve` can run."""

    name: ClassVar[str]
    needs: ClassVar[tuple[str, ...]] = ()
    """The hooks that it cannot do without."""

    @classmethod
    def follows(cls, model: Any) -> bool:
        """Whether it can use this model, which it is then given in a field named `model`."""
        return False

    @abstractmethod
    def shares(self, task: Task) -> list[tuple["Method", float]]:
        """The methods that take turns under this name, each with its share of the budget."""


class Method(Portfolio):
    """A portfolio of one, which starts its own searches."""

    threaded: ClassVar[bool] = True
    divides: ClassVar[bool] = False
    """Whether its workers divide the space among them, so that only the loosest of their bounds is valid."""
    batches: ClassVar[bool] = False
    """Whether it scores whole solutions in batches, which an executor can take."""

    @abstractmethod
    def start(self, task: Task, rng: np.random.Generator, worker: int) -> Search: ...

    def shares(self, task: Task) -> list[tuple["Method", float]]:
        return [(self, 1.0)]
