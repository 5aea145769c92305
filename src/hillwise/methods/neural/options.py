"""The options of all networks, and the methods `actor-critic` and `ppo`."""

import dataclasses
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from hillwise.core.budget import require_number, require_switch
from hillwise.core.errors import InputError, unknown_name
from hillwise.core.extras import require_extra
from hillwise.core.search import Search
from hillwise.core.task import Task
from hillwise.learning.model import Arrays, Model
from hillwise.learning.trainer import Course, Training
from hillwise.methods.policy.arena import Policy, View
from hillwise.methods.policy.learner import Learner

NETWORKS = ("mlp", "pointer", "attention", "graph")
BASELINES = ("critic", "shared")


def sizes(network: str) -> dict[str, Any]:
    return {"units": 32, "rate": 3e-3} if network == "mlp" else {"units": 64, "rate": 1e-3}


@dataclass(frozen=True, kw_only=True)
class Neural(Learner):
    network: str = "mlp"
    """mlp, pointer (an LSTM pointer network), attention or graph (structure2vec)."""
    units: int | None = None
    """The width of the network. Default: 32 for mlp, and else 64."""
    layers: int = 2
    """Of attention, or rounds of the graph network."""
    features: bool = True
    """Whether the network sees the candidates' features and starts at the hand rule, or sees the elements alone."""
    rate: float | None = None
    """Adam's learning rate. Default: 0.003 for mlp, and else 0.001."""
    batch: int | None = None
    """Instances in a round. By default a round takes a fraction of a second."""
    episodes: int | None = None
    """On each instance in a round."""
    device: str | None = None
    """To train on: cpu, cuda or cuda:N. Default: cuda where there is one, but cpu in `solve`."""
    graphs: bool = False
    """On CUDA, replay steps and updates as CUDA graphs."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.network not in NETWORKS:
            raise unknown_name("network", str(self.network), NETWORKS)
        require_number("units", self.units, 8, 4096, whole=True)
        require_number("layers", self.layers, 1, 64, whole=True)
        require_number("rate", self.rate, 1e-9, 1)
        require_number("batch", self.batch, 1, 2**16, whole=True)
        require_number("episodes", self.episodes, 1, 2**16, whole=True)
        require_switch("features", self.features)
        require_switch("graphs", self.graphs)
        if (self.units or 0) % 8:
            raise InputError(f"units must be a multiple of 8, got {self.units}")
        if not self.features and (self.network == "mlp" or self.learn == "moves"):
            raise InputError("features=false needs steps, and a network that reads the elements; an mlp does not")
        if self.device is not None and not re.fullmatch(r"cpu|cuda(:\d+)?", str(self.device)):
            raise InputError(f"device must be cpu, cuda or cuda:N, got {self.device!r}")

    @classmethod
    def of(cls, model: Model) -> Learner:
        """The model may have been trained on another machine."""
        return dataclasses.replace(super().of(model), device=None)  # type: ignore[call-arg]

    def defaults(self) -> dict[str, Any]:
        return super().defaults() | (sizes(self.network) if (self.learn or "steps") in Learner.learns else {})

    def start(self, task: Task, rng: np.random.Generator, worker: int) -> Search:
        """A GPU takes seconds to start, which a run on one instance seldom wins back."""
        return Learner.start(dataclasses.replace(self, device=self.device or "cpu"), task, rng, worker)

    def view(self) -> View:
        return View(self.learn or "steps", self.candidates, self.features)

    def prior(self) -> float:
        """The first weight of the hand rule in the scores."""
        return 5.0

    def policy(self, weights: Arrays, task: Task) -> Policy:
        require_extra("torch", f"a model trained by {self.name}")
        from hillwise.methods.neural.policy import NetworkPolicy

        return NetworkPolicy.of(self, weights, task)


@dataclass(frozen=True, kw_only=True)
class Reinforced(Neural):
    discount: float | None = None
    """Of later rewards. Default: 1 for steps, and 0.95 for moves."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require_number("discount", self.discount, 0, 1)

    def defaults(self) -> dict[str, Any]:
        return super().defaults() | {"discount": 0.95 if self.learn == "moves" else 1.0}


@dataclass(frozen=True, kw_only=True)
class Gradient(Reinforced):
    baseline: str = "critic"
    """critic, or shared: the mean of an instance's episodes, from different starts where those are alike (POMO)."""
    fading: float = 0.9
    """The lambda of the critic's advantages (Schulman et al. 2016)."""
    entropy: float = 0.0
    """The weight of a bonus for keeping choices open."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.baseline not in BASELINES:
            raise unknown_name("baseline", str(self.baseline), BASELINES)
        if self.baseline == "shared":
            require_number("episodes, with the shared baseline,", self.episodes, 2, whole=True)
        require_number("fading", self.fading, 0, 1)
        require_number("entropy", self.entropy, 0, 100)

    def begin(self, course: Course) -> Training:
        require_extra("torch", self.name)
        from hillwise.methods.neural.gradient import GradientTraining

        return GradientTraining(self, course)


@dataclass(frozen=True, kw_only=True)
class ActorCritic(Gradient):
    """Learn a neural policy by one gradient step on each batch of episodes."""

    name = "actor-critic"


@dataclass(frozen=True, kw_only=True)
class PPO(Gradient):
    """Learn a neural policy by several clipped steps on each batch of episodes (Schulman et al. 2017)."""

    name = "ppo"

    epochs: int = 2
    """Passes over a batch."""
    parts: int = 2
    """Gradient steps in a pass."""
    clip: float = 0.2
    """The change in an action's probability, as a share, beyond which a batch gives no more credit."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require_number("epochs", self.epochs, 1, 1000, whole=True)
        require_number("parts", self.parts, 1, 1000, whole=True)
        require_number("clip", self.clip, 1e-6, 100)
