"""A population of NEAT (Stanley and Miikkulainen 2002), for any fitness."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hillwise.core.bridge import bind
from hillwise.core.budget import require_number
from hillwise.core.errors import InputError
from hillwise.core.random import Random
from hillwise.learning.model import Arrays
from hillwise.methods.evolution.neat.breeding import UNCHANGED, Breeding
from hillwise.methods.evolution.neat.genomes import LEVEL, OUTPUT, Genomes
from hillwise.methods.evolution.networks import Networks, Scoring, unscaled

MOST_MEMBERS, MOST_ENDS = 4096, 1024
ROOM = 128  # genes beyond those of the first generation
PARENTS = 0.2  # the share of a species that breeds
CROSSOVER = 0.75
PRESSURE = 4  # a member's claim to offspring is its rank, from 0 to 1, to this power
SMALLEST_KEEPING = 5  # a species with so many children keeps its best member


@dataclass(frozen=True, kw_only=True)
class Heredity:
    species: int = 8
    """The number at which to aim, by moving the distance that parts them."""
    patience: int = 20
    """Generations without a new best, after which a species dies out unless it is one of the best two."""
    noise: float = 1.0
    """The standard deviation of a new weight, and of the largest changes to one."""
    new_link: float = 0.5
    """The chance that a child gains a link."""
    new_node: float = 0.2
    """The chance that it gains a node."""

    def __post_init__(self) -> None:
        require_number("species", self.species, 1, 256, whole=True)
        require_number("patience", self.patience, 1, whole=True)
        require_number("noise", self.noise, 1e-6, 100)
        require_number("new_link", self.new_link, 0, 1)
        require_number("new_node", self.new_node, 0, 1)


class Population:
    """Networks that start with a link from each input to each output, and grow. Further keywords are `Heredity`'s.

    population = Population(inputs=2)
    for generation in range(100):
        population.reproduce(-((population(rows)[:, :, 0] - wanted) ** 2).sum(axis=1))

    After `reproduce`, member 0 is the best of the generation before.
    """

    def __init__(self, inputs: int, outputs: int = 1, size: int = 150, seed: int = 0, **heredity: float) -> None:
        require_number("inputs", inputs, 1, MOST_ENDS, whole=True)
        require_number("outputs", outputs, 1, MOST_ENDS // inputs, whole=True)
        require_number("size", size, 2, MOST_MEMBERS, whole=True)
        require_number("seed", seed, 0, whole=True)
        self.size, self.seed, self.heredity = size, seed, Heredity(**heredity)  # type: ignore[arg-type]
        most, kinds = (inputs + 1) * outputs + ROOM, 4 * self.heredity.species
        self.genomes = Genomes.empty(2 * size, most, inputs, outputs)
        wiring = np.zeros((size, most), np.int64), np.zeros((size, most), np.int64), np.zeros(size, np.int64)
        self.networks = Networks(
            *wiring, np.zeros((size, most)), unscaled(inputs), inputs + 1 + outputs + most, outputs
        )
        self.species, self.generation, self.threshold = np.zeros(size, np.int64), np.zeros(1, np.int64), np.full(1, 3.0)
        self.records, self.stale = np.zeros(kinds), np.zeros(kinds, np.int64)
        self.breeding = Breeding(
            self.genomes,
            self.networks,
            parents=np.zeros((2, size), np.int64),
            species=self.species,
            types=np.zeros(kinds, np.int64),
            novelties=np.zeros((5 * size, 3), np.int64),
            innovations=np.zeros(1, np.int64),
            rng=Random(1),
            noise=self.heredity.noise,
            new_link=self.heredity.new_link,
            new_node=self.heredity.new_node,
        )
        self.breed = bind(self.breeding)
        sources, targets = np.tile(np.arange(inputs + 1), outputs), np.arange(outputs).repeat(inputs + 1)
        rng = np.random.default_rng(seed)
        self._found(sources, OUTPUT + targets, self.heredity.noise * rng.standard_normal((size, len(sources))))

    def __call__(self, rows: ArrayLike) -> np.ndarray:
        """(members, rows, outputs), for (rows, inputs)."""
        features = np.array(rows, np.float32, order="C")
        if features.ndim != 2 or features.shape[1] != self.genomes.inputs or not np.isfinite(features).all():
            raise InputError(f"expected rows of {self.genomes.inputs} finite numbers, got the shape {features.shape}")
        scoring = Scoring.of(self.networks, features[None], np.array([len(features)]), self.size)
        bind(scoring)()
        return scoring.scores[:, :, 0].swapaxes(1, 2)

    def adopt(self, network: Networks) -> None:
        """Start anew: member 0 is this network, and the others differ from it in their weights."""
        links, first = network.arrays(), self.genomes.inputs + 1
        if not 0 < len(links["weights"]) <= len(self.genomes.order):
            raise InputError(f"a genome has from 1 to {len(self.genomes.order)} links, got {len(links['weights'])}")
        hidden = [node for node in dict.fromkeys(links["targets"].tolist()) if node >= first + network.outputs]
        names = np.arange(network.nodes)
        names[first : first + network.outputs] += OUTPUT - first
        names[hidden] = np.arange(1, len(hidden) + 1) * (OUTPUT // LEVEL // (len(hidden) + 1)) * LEVEL
        rng = np.random.default_rng(self.seed)
        strengths = self.heredity.noise * np.linspace(0, 1, self.size)[:, None]
        weights = links["weights"] + strengths * rng.standard_normal((self.size, len(links["weights"])))
        self._found(names[links["sources"]], names[links["targets"]], weights)

    def _found(self, sources: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> None:
        genomes, count, members = self.genomes, len(sources), np.arange(self.size)
        genomes.genes[:, :count] = np.column_stack([np.arange(count), sources, targets, np.ones_like(sources)])
        genomes.weights[: self.size, :count], genomes.lengths[:], self.breeding.innovations[0] = weights, count, count
        self._replace(members, np.full(self.size, UNCHANGED), {}, np.random.default_rng(self.seed))

    def reproduce(self, fitness: ArrayLike) -> None:
        """Go on to the next generation, given a number for each member of which more is better."""
        fitness = np.asarray(fitness, float)
        if fitness.shape != (self.size,) or np.isnan(fitness).any():
            raise InputError(f"fitness must be {self.size} numbers with no NaN, got the shape {fitness.shape}")
        rng = np.random.default_rng([self.seed, 2, int(self.generation[0])])
        ranked = np.lexsort((rng.random(self.size), -fitness))  # ties fall either way, so that a plateau can be crossed
        kinds, leads, labels, counts = np.unique(self.species[ranked], True, True, True)
        better = fitness[ranked[leads]] > self.records[kinds]
        self.records[kinds] = np.maximum(self.records[kinds], fitness[ranked[leads]])
        self.stale[kinds] = np.where(better, 0, self.stale[kinds] + 1)
        alive = (self.stale[kinds] < self.heredity.patience) | (leads <= np.sort(leads)[:2].max())
        # Sharing: a species claims the mean of its members' claims, so that size alone earns it nothing.
        claims = (alive * np.bincount(labels, np.linspace(1, 0, self.size) ** PRESSURE) / counts).cumsum()
        homes = np.searchsorted(
            claims, (np.arange(self.size - 1) + rng.random()) / (self.size - 1) * claims[-1], "right"
        )
        homes = homes.clip(max=len(kinds) - 1)
        picks = np.sort(rng.integers(np.ceil(PARENTS * counts[homes]), size=(2, self.size - 1)), axis=0)
        alone = rng.random(self.size - 1) >= CROSSOVER
        picks[1, alone] = picks[0, alone]
        keeps = (np.diff(homes, prepend=-1) > 0) & (np.bincount(homes)[homes] >= SMALLEST_KEEPING) & (leads[homes] > 0)
        picks[0, keeps] = 0
        mothers, fathers = ranked[np.argsort(labels, kind="stable")][(counts.cumsum() - counts)[homes] + picks]
        fathers[keeps] = UNCHANGED
        self.threshold[:] = np.clip(self.threshold * 1.1 ** np.sign(len(kinds) - self.heredity.species), 0.1, ROOM)
        types = {kinds[at]: ranked[leads[at]] for at in {*homes.tolist(), labels[0]}}
        self._replace(np.append(ranked[0], mothers), np.append(UNCHANGED, fathers), types, rng)
        self.generation += 1

    def _replace(
        self, mothers: np.ndarray, fathers: np.ndarray, types: dict[int, int], rng: np.random.Generator
    ) -> None:
        """`types` gives the member that stands for each species which lives on."""
        breeding, genomes, size, longest = self.breeding, self.genomes, self.size, self.genomes.lengths.max()
        for array in (genomes.genes[:, :longest], genomes.weights[:, :longest], genomes.lengths):
            array[size:] = array[:size]
        breeding.parents[:] = mothers + size, np.where(fathers == UNCHANGED, UNCHANGED, fathers + size)
        breeding.types[:], breeding.types[list(types)] = -1, [member + size for member in types.values()]
        self.records[breeding.types < 0], self.stale[breeding.types < 0] = -math.inf, 0
        breeding.rng.seed, breeding.threshold = Random.drawn_from(rng).seed, float(self.threshold[0])
        self.breed()

    def arrays(self) -> Arrays:
        """All that changes, as views. To go on from a copy of them, write it into those of a new population."""
        genomes, networks = self.genomes, self.networks
        arrays = {name: getattr(genomes, name)[: self.size] for name in ("genes", "weights", "lengths")}
        arrays |= {f"link {name}": getattr(networks, name) for name in ("sources", "targets", "counts", "weights")}
        arrays |= {name: getattr(self, name) for name in ("species", "records", "stale", "threshold", "generation")}
        return arrays | {"innovations": self.breeding.innovations}
