"""The method and trainer `neat`."""

import dataclasses
from dataclasses import dataclass

import numpy as np

from hillwise.learning.model import Arrays
from hillwise.methods.evolution.neat.population import Heredity, Population
from hillwise.methods.evolution.networks import Networks
from hillwise.methods.evolution.options import NeuroEvolution
from hillwise.methods.evolution.training import Breed


@dataclass(frozen=True, kw_only=True)
class NEAT(Heredity, NeuroEvolution):
    """Evolve a policy's wiring along with its weights, in species (Stanley and Miikkulainen 2002)."""

    name, members = "neat", 150
    prior = 2.0

    def __post_init__(self) -> None:
        Heredity.__post_init__(self)
        NeuroEvolution.__post_init__(self)

    def breed(self, inputs: int, ruled: bool, rng: np.random.Generator) -> Breed:
        return _Growing(self, inputs, ruled, rng)


class _Growing(Breed):
    batch = 16

    def __init__(self, options: NEAT, inputs: int, ruled: bool, rng: np.random.Generator) -> None:
        self.size = options.population or options.members
        heredity = {field.name: getattr(options, field.name) for field in dataclasses.fields(Heredity)}
        self.population = Population(inputs, 1, self.size, int(rng.integers(2**62)), **heredity)
        if ruled:
            self.adopt(Networks.layered(inputs, 0, options.prior, rng))

    def propose(self, batch: int, rng: np.random.Generator) -> list[Networks]:
        return [self.population.networks] * batch

    def select(self, fitness: np.ndarray, rng: np.random.Generator) -> None:
        self.population.reproduce(fitness.mean(axis=0))

    def champion(self) -> Networks:
        return Networks.single(**self.population.networks.arrays())

    def adopt(self, network: Networks) -> None:
        self.population.adopt(network)

    def arrays(self) -> Arrays:
        return self.population.arrays()
