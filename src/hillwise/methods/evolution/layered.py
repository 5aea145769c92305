"""Networks of one fixed wiring, whose weights `es` and `ga` evolve."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from hillwise.core.budget import require_number
from hillwise.core.errors import InputError
from hillwise.methods.evolution.networks import Networks
from hillwise.methods.evolution.options import MOST_UNITS, NeuroEvolution
from hillwise.methods.evolution.training import Breed

UNITS = 8


@dataclass(frozen=True, kw_only=True)
class Layered(NeuroEvolution):
    prior = 0.3

    units: int | None = None
    """In the hidden layer. Default: 8. With 0 the policy is linear."""
    noise: float = 0.1
    """The standard deviation of the changes tried."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require_number("units", self.units, 0, MOST_UNITS, whole=True)
        require_number("noise", self.noise, 1e-6, 100)

    def defaults(self) -> dict[str, Any]:
        return super().defaults() | ({"units": UNITS} if self.learns_policy else {})


class LayeredBreed(Breed):
    def __init__(self, options: Layered, inputs: int, ruled: bool, rng: np.random.Generator) -> None:
        self.options, self.size = options, options.population or options.members
        units = UNITS if options.units is None else options.units
        self.wiring = Networks.layered(inputs, units, options.prior * ruled, rng)
        self.begin(self.wiring.weights[0])

    @abstractmethod
    def begin(self, weights: np.ndarray) -> None: ...

    def adopt(self, network: Networks) -> None:
        if not np.array_equal(network.sources, self.wiring.sources):
            raise InputError("units must stay as the model has them")
        self.begin(network.weights[0])
