"""The method `dqn`."""

from dataclasses import dataclass
from typing import Any

from hillwise.core.budget import require_number
from hillwise.core.errors import InputError
from hillwise.core.extras import require_extra
from hillwise.learning.trainer import Course, Training
from hillwise.methods.diagram.game import OrderingView
from hillwise.methods.diagram.setup import KINDS
from hillwise.methods.neural.options import Reinforced, sizes
from hillwise.methods.policy.arena import View

DEFAULTS = {  # for steps or moves, and for orderings
    "units": (None, 16),
    "layers": (2, 3),
    "batch": (None, 4),
    "episodes": (None, 8),
    "sample": (512, 96),
    "lookahead": (32, 8),
    "temperature": (0.15, 0.015),
    "width": (None, 2),
}


@dataclass(frozen=True, kw_only=True)
class DQN(Reinforced):
    """Learn the return of each action by double Q-learning from a replay (van Hasselt, Guez and Silver 2016)."""

    name = "dqn"
    learns = (*Reinforced.learns, *KINDS)

    learn: str | None = None
    """`steps` (the default) or `moves`; or the order of the variables in `relaxed` or `restricted` diagrams."""
    network: str | None = None  # type: ignore[assignment]
    """mlp, pointer, attention or graph. Default: mlp, but graph for orderings and without features."""
    features: bool | None = None  # type: ignore[assignment]
    """Whether the network sees the candidates' features. Default: true, but for orderings only with an mlp."""
    units: int | None = None
    """The width of the network. Default: 32 for mlp and else 64, but 16 for orderings."""
    layers: int | None = None  # type: ignore[assignment]
    """Of attention, or rounds of the graph network. Default: 2, but 3 for orderings."""
    rate: float | None = None
    """Adam's first learning rate. Default: 0.01 for mlp, 0.006 for the graph network on orderings, else 0.001."""
    replay: int = 50_000
    """The most steps kept."""
    updates: int = 10
    """Gradient steps in a round."""
    sample: int | None = None
    """Steps of the replay in each. Default: 512, but 96 for orderings."""
    lookahead: int | None = None
    """The rewards that a target sums before it trusts the network. Default: 32, but 8 for orderings."""
    temperature: float | None = None
    """The loss in typical rewards that makes an action e times less likely. Default: 0.15, but 0.015 for orderings."""
    exploration: float = 0.01
    """The share of wholly random choices."""
    width: int | None = None
    """Of the diagrams to train on. Default: 2."""
    validation_width: int | None = None
    """Of the diagrams by which the best model is chosen. Default: `width`, but at least 100 for relaxed ones."""

    def __post_init__(self) -> None:
        if self.settled() is not self:  # which has been checked
            return
        super().__post_init__()
        for name in ("replay", "updates", "sample", "lookahead"):
            require_number(name, getattr(self, name), 1, 10**8 if name == "replay" else 10**4, whole=True)
        require_number("temperature", self.temperature, 1e-6, 10**6)
        require_number("exploration", self.exploration, 0, 1)
        for name in ("width", "validation_width"):
            require_number(name, getattr(self, name), 1, whole=True)
            if getattr(self, name) and self.learn in Reinforced.learns:
                raise InputError(f"{name} is that of a diagram, so it needs learn to be relaxed or restricted")
        if self.candidates and self.learn in KINDS:
            raise InputError("an ordering chooses among all open variables, so it takes no `candidates`")

    def defaults(self) -> dict[str, Any]:
        orders = self.learn in KINDS
        network = self.network or ("graph" if orders or self.features is False else "mlp")
        own: dict[str, Any] = {name: pair[orders] for name, pair in DEFAULTS.items()}
        own |= {"network": network, "features": network == "mlp" or not orders}
        own["rate"] = 0.01 if network == "mlp" else 0.006 if orders and network == "graph" else None
        return super().defaults() | sizes(network) | {name: value for name, value in own.items() if value is not None}

    def view(self) -> View:
        options = self.settled()
        if options.learn in KINDS:
            return OrderingView(options.learn, None, bool(options.features), options.width or 2)
        return Reinforced.view(options)

    def prior(self) -> float:
        return 0.5

    def begin(self, course: Course) -> Training:
        require_extra("torch", self.name)
        from hillwise.methods.neural.dqn.training import OrderingTraining, QTraining

        return (OrderingTraining if course.learn in KINDS else QTraining)(self.settled(course.learn), course)
