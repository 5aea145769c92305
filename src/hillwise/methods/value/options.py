"""The options of each rule, which its method and its trainer share."""

from dataclasses import dataclass
from typing import Any, ClassVar

from hillwise.core.budget import require_number, require_switch
from hillwise.core.errors import unknown_name
from hillwise.learning.value import FUNCTIONS
from hillwise.methods.value.learner import ROUT, STAGE, TD
from hillwise.methods.value.process import CHOOSE, FOLLOW, FORESEE

FORMULATIONS = {"accept": FOLLOW, "choose": CHOOSE}


@dataclass(frozen=True, kw_only=True)
class RuleOptions:
    rule: ClassVar[int]

    function: str = "linear"
    """The value function: `linear`, `quadratic` or `network`. A model brings its own."""
    patience: int | None = None
    """Offers in a row that gain nothing before a climb ends. Default: every move once, or one for each variable."""
    ridge: float = 2.0
    """The penalty on the squared weights of the standardised features, for each sample."""
    explore: float = 0.5
    """The noise added to the fitted weights in two of three new trials, as a share of their size."""
    keep: bool = True
    """Whether to go back to the functions that led to better local optima, and not always use the latest fit."""

    def __post_init__(self) -> None:
        if self.function not in FUNCTIONS:
            raise unknown_name("function", str(self.function), FUNCTIONS)
        require_number("patience", self.patience, 1, 2**40, whole=True)
        require_number("ridge", self.ridge, 1e-9, 1e9)
        require_number("explore", self.explore, 0, 1e6)
        require_switch("keep", self.keep)

    def settings(self, variables: int) -> dict[str, Any]:
        """What sets the rule apart in the engine."""
        return {"policy": FORESEE, "choices": 1, "trace": 1.0, "discount": 1.0, "tolerance": 0.0}


@dataclass(frozen=True, kw_only=True)
class StageOptions(RuleOptions):
    rule = STAGE


@dataclass(frozen=True, kw_only=True)
class TDOptions(RuleOptions):
    rule = TD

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
class RoutOptions(RuleOptions):
    rule = ROUT

    ridge: float = 0.3
    """The penalty on the squared weights of the standardised features, for each sample."""
    tolerance: float = 0.7
    """A Bellman residual is too large beyond this share of the recent ones' mean size."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require_number("tolerance", self.tolerance, 0, 1e6)

    def settings(self, variables: int) -> dict[str, Any]:
        return super().settings(variables) | {"policy": FOLLOW, "tolerance": self.tolerance}
