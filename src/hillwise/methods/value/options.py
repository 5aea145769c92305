"""The options that `td`, `rout` and `stage` share."""

from dataclasses import dataclass
from typing import Any, ClassVar

from hillwise.core.budget import require_number, require_switch
from hillwise.core.errors import unknown_name
from hillwise.learning.value import FUNCTIONS
from hillwise.methods.local.guidance import Follower
from hillwise.methods.value.process import FORESEE


@dataclass(frozen=True, kw_only=True)
class RuleOptions(Follower):
    name: ClassVar[str]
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
    tune: bool = True
    """In `train`: whether to go on from the fit to the weights with which `anneal` ends best. Else all rounds fit."""
    sweeps: int = 300
    """In `train`: evaluations for each variable in a run of practice. Best near what later searches will have."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.function not in FUNCTIONS:
            raise unknown_name("function", str(self.function), FUNCTIONS)
        require_number("patience", self.patience, 1, 2**40, whole=True)
        require_number("ridge", self.ridge, 1e-9, 1e9)
        require_number("explore", self.explore, 0, 1e6)
        require_switch("keep", self.keep)
        require_switch("tune", self.tune)
        require_number("sweeps", self.sweeps, 1, 2**30, whole=True)

    def settings(self, variables: int) -> dict[str, Any]:
        """What sets the rule apart in the engine."""
        return {"policy": FORESEE, "choices": 1, "trace": 1.0, "discount": 1.0, "tolerance": 0.0}
