"""A generation's offspring: crossover, mutation, and their sorting into species."""

from dataclasses import dataclass

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.core.random import Random
from hillwise.methods.evolution.neat.genomes import ENABLED, INNOVATION, LEVEL, OUTPUT, SOURCE, TARGET, Genomes
from hillwise.methods.evolution.networks import Networks

MOTHER, FATHER = range(2)
UNCHANGED = -1  # in place of a father
SPLIT = -1  # in place of a source: the novelty is a node on the link whose innovation follows
REMOVAL, TOGGLE = 0.1, 0.05  # chances for a child
REPLACEMENT = 0.02  # the chance that a weight is drawn anew
OCTAVES = 4  # by which a child's changes of weight may be finer than `noise`
HEAVIEST = 30.0
TRIES = 8  # at finding two nodes to link


@dataclass
class Breeding(Kernel):
    """The children are the first half of the genomes, and their parents the second."""

    genomes: Genomes
    networks: Networks
    parents: np.ndarray
    """(2, children): rows. The mother is the fitter."""
    species: np.ndarray
    """Of each child."""
    types: np.ndarray
    """For each species, the row that stands for it, or -1 if there is no such species."""
    novelties: np.ndarray
    """(most, 3): the source, target and innovation number of this generation's new structure, so that twins match."""
    innovations: np.ndarray
    """The next number."""
    rng: Random
    noise: float
    new_link: float
    new_node: float
    threshold: float = 0.0
    novel: int = 0

    def run(self) -> None:
        self.novel = 0
        for child in range(len(self.species)):
            mother, father = self.parents[MOTHER, child], self.parents[FATHER, child]
            self.cross(child, mother, mother if father == UNCHANGED else father)
            if father != UNCHANGED:
                self.mutate(child)
            self.classify(child)
            self.genomes.express(child, self.networks)

    def cross(self, child: int, mother: int, father: int) -> None:
        """The mother's genes, each of which is as likely to come from the father if he has it too."""
        genomes, place = self.genomes, 0
        genomes.lengths[child] = genomes.lengths[mother]
        for at in range(genomes.lengths[mother]):
            innovation = genomes.genes[mother, at, INNOVATION]
            place = genomes.seek(father, place, innovation)
            paternal = genomes.holds(father, place, innovation) and self.rng.random() < 0.5
            genomes.copy_gene(child, at, father if paternal else mother, place if paternal else at)

    def normal(self) -> float:
        """Nearly so, and the same on every machine."""
        return 2 * (self.rng.random() + self.rng.random() + self.rng.random()) - 3

    def mutate(self, child: int) -> None:
        genomes, rng = self.genomes, self.rng
        strength = self.noise / (1 << rng.below(OCTAVES))
        for at in range(genomes.lengths[child]):
            kept = genomes.weights[child, at] + strength * self.normal()
            weight = self.noise * self.normal() if rng.random() < REPLACEMENT else kept
            genomes.weights[child, at] = min(max(weight, -HEAVIEST), HEAVIEST)
        if rng.random() < TOGGLE:
            genomes.genes[child, rng.below(genomes.lengths[child]), ENABLED] ^= 1
        if rng.random() < REMOVAL and genomes.lengths[child] > 1:
            genomes.remove(child, rng.below(genomes.lengths[child]))
        if rng.random() < self.new_node and genomes.lengths[child] + 3 <= len(genomes.order):
            self.split(child, rng.below(genomes.lengths[child]))
        if rng.random() < self.new_link and genomes.lengths[child] < len(genomes.order):
            self.link(child)

    def innovation(self, source: int, target: int) -> int:
        novelties = self.novelties
        for at in range(self.novel):
            if novelties[at, 0] == source and novelties[at, 1] == target:
                return novelties[at, 2]
        novelties[self.novel, 0], novelties[self.novel, 1], novelties[self.novel, 2] = (
            source,
            target,
            self.innovations[0],
        )
        self.novel += 1
        self.innovations[0] += 1
        return self.innovations[0] - 1

    def connect(self, child: int, source: int, target: int, weight: float) -> None:
        self.genomes.insert(child, self.innovation(source, target), source, target, weight)

    def split(self, child: int, gene: int) -> None:
        """Put a node, with a bias, in place of a link."""
        genes, weight = self.genomes.genes, self.genomes.weights[child, gene]
        source, target = genes[child, gene, SOURCE], genes[child, gene, TARGET]
        level = (source // LEVEL + target // LEVEL) // 2
        if genes[child, gene, ENABLED] and level > source // LEVEL and source != self.genomes.inputs:
            node = level * LEVEL + self.innovation(SPLIT, genes[child, gene, INNOVATION]) % LEVEL
            genes[child, gene, ENABLED] = 0
            self.connect(child, source, node, 1.0)
            self.connect(child, self.genomes.inputs, node, 0.0)
            self.connect(child, node, target, weight)

    def link(self, child: int) -> None:
        genomes, rng, length = self.genomes, self.rng, self.genomes.lengths[child]
        for _ in range(TRIES):
            source, target = genomes.genes[child, rng.below(length), TARGET], OUTPUT + rng.below(genomes.outputs)
            if source >= OUTPUT or rng.below(4):
                source = rng.below(genomes.inputs + 1)
            if rng.below(4):
                target = genomes.genes[child, rng.below(length), TARGET]
            if source < target and genomes.find(child, source, target) < 0:
                self.connect(child, source, target, self.noise * self.normal())
                return

    def classify(self, child: int) -> None:
        """It joins the nearest species, or founds one if none is near."""
        nearest, least, vacant = -1, self.threshold, -1
        for species in range(len(self.types)):
            if self.types[species] < 0:
                vacant = species
            else:
                distance = self.genomes.distance(child, self.types[species])
                if distance <= least:
                    nearest, least = species, distance
        if nearest < 0 and vacant >= 0:
            nearest, self.types[vacant] = vacant, child
        self.species[child] = nearest if nearest >= 0 else self.rng.below(len(self.types))
