"""The method and trainer `ga`."""

from dataclasses import dataclass

import numpy as np

from hillwise.core.budget import require_number
from hillwise.learning.model import Arrays
from hillwise.methods.evolution.layered import Layered, LayeredBreed
from hillwise.methods.evolution.networks import Networks

OCTAVES = 3  # by which a child's mutation may be finer than `noise`


@dataclass(frozen=True, kw_only=True)
class GeneticAlgorithm(Layered):
    """Evolve a policy's weights by selection, crossover and mutation, starting from the hand rule."""

    name, members = "ga", 64

    parents: float = 0.25
    """The share of a generation that breeds."""
    elite: int = 2
    """The best networks, which go on unchanged. At most half of a generation do."""
    crossover: float = 0.75
    """The chance that a child has two parents."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require_number("parents", self.parents, 0, 1)
        require_number("elite", self.elite, 1, whole=True)
        require_number("crossover", self.crossover, 0, 1)

    def breed(self, inputs: int, ruled: bool, rng: np.random.Generator) -> "_Pool":
        pool = _Pool(self, inputs, ruled, rng)
        if not ruled:
            pool.members[1:] = rng.normal(0, pool.members[0].std(), pool.members[1:].shape)
        return pool


class _Pool(LayeredBreed):
    """Holds the last generation that played, from the best down."""

    options: GeneticAlgorithm
    batch = 32

    def begin(self, weights: np.ndarray) -> None:
        self.members, self.fitness = np.tile(weights, (self.size, 1)), np.zeros(self.size)
        self.parents = max(1, round(self.options.parents * self.size))

    def propose(self, batch: int, rng: np.random.Generator) -> list[Networks]:
        options, members, elite = self.options, self.members, min(self.options.elite, self.size // 2)
        couples: np.ndarray = members[rng.integers(self.parents, size=(2, self.size))]
        crossed = rng.random((self.size, 1)) < options.crossover
        strengths = options.noise * 2 ** -rng.uniform(0, OCTAVES, (self.size, 1))
        paternal = crossed & (rng.random(members.shape) < 0.5)
        self.children = np.where(paternal, couples[1], couples[0])
        self.children += strengths * rng.standard_normal(members.shape)
        self.children[:elite] = members[:elite]
        return [self.wiring.weighted(self.children)] * batch

    def select(self, fitness: np.ndarray, rng: np.random.Generator) -> None:
        means = fitness.mean(axis=0)
        order = np.lexsort((rng.random(self.size), -means))  # ties fall either way, so that a plateau can be crossed
        self.members, self.fitness = self.children[order], means[order]

    def champion(self) -> Networks:
        return self.wiring.weighted(self.members[0])

    def arrays(self) -> Arrays:
        return {"members": self.members, "fitness": self.fitness}
