"""The methods and trainers `td`, `rout` and `stage`."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hillwise.core.budget import require_number
from hillwise.core.errors import InputError, unknown_name
from hillwise.core.search import Method, Search
from hillwise.core.task import Task
from hillwise.learning.trainer import Course, Trainer, Training
from hillwise.methods.value import learner
from hillwise.methods.value.options import RuleOptions
from hillwise.methods.value.process import CHOOSE, FOLLOW
from hillwise.methods.value.search import Learning
from hillwise.methods.value.training import Valuing

FORMULATIONS = {"accept": FOLLOW, "choose": CHOOSE}


class ValueLearner(RuleOptions, Method, Trainer):
    """As a trainer it fits V by its rule, and then tunes it for the result of annealing."""

    learns = ("moves",)

    def start(self, task: Task, rng: np.random.Generator, worker: int) -> Search:
        return Learning(self, task, rng)

    def begin(self, course: Course) -> Training:
        if self.weights != "learned" or self.model:
            raise InputError("`weights` and `model` are for a search; training learns its own, or goes on by `resume`")
        return Valuing(self, course)


class Stage(ValueLearner):
    """Learn where climbing ends from where it starts, and climb on that to the next start (Boyan and Moore 2000)."""

    name, rule = "stage", learner.STAGE


@dataclass(frozen=True, kw_only=True)
class TD(ValueLearner):
    """Accept the moves that raise f + gamma V, and learn V by TD(lambda) (Boyan 1996)."""

    name, rule = "td", learner.TD

    ridge: float = 0.03
    """The penalty on the squared weights of the standardised features. It is mild, since a fit feeds the next."""
    trace: float = 0.8
    """Lambda, for each of the 16 to 32 states of an episode that are fitted."""
    gamma: float | None = None
    """The discount for each move taken. Default: a horizon of ten moves for each variable."""
    formulation: str = "accept"
    """`accept` or reject each move, as Boyan does; or `choose` among several for a final reward, as Zhang does."""
    choices: int = 8
    """The moves to choose among."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require_number("trace", self.trace, 0, 1)
        require_number("gamma", self.gamma, 0, 1)
        require_number("choices", self.choices, 1, 2**30, whole=True)
        if self.formulation not in tuple(FORMULATIONS):
            raise unknown_name("formulation", str(self.formulation), FORMULATIONS)

    def settings(self, variables: int) -> dict[str, Any]:
        usual = 1.0 if self.formulation == "choose" else 1 - 0.1 / variables
        own = {"policy": FORMULATIONS[self.formulation], "choices": self.choices, "trace": self.trace}
        return super().settings(variables) | own | {"discount": usual if self.gamma is None else self.gamma}


@dataclass(frozen=True, kw_only=True)
class Rout(ValueLearner):
    """Accept the moves that raise f + V, and learn V backwards from the end of a run (Boyan and Moore 1996)."""

    name, rule = "rout", learner.ROUT

    ridge: float = 0.3
    """The penalty on the squared weights of the standardised features, for each sample."""
    tolerance: float = 0.7
    """A Bellman residual is too large beyond this share of the recent ones' mean size."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require_number("tolerance", self.tolerance, 0, 1e6)

    def settings(self, variables: int) -> dict[str, Any]:
        return super().settings(variables) | {"policy": FOLLOW, "tolerance": self.tolerance}
