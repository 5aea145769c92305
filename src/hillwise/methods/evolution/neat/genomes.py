"""Genomes as rows of genes in the order of their innovation numbers, and how they become networks."""

from dataclasses import dataclass

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.methods.evolution.networks import Networks

INNOVATION, SOURCE, TARGET, ENABLED = range(4)
LEVEL = 2**32
"""A node's name is its level times this, plus a serial number. Links lead to higher names, so none closes a cycle."""
OUTPUT = 2**30 * LEVEL  # the name of the first output; inputs and the bias are on level 0
UNMATCHED, WEIGHTS = 1.0, 0.4  # in the distance between genomes


@dataclass
class Genomes(Kernel):
    genes: np.ndarray
    """(rows, most genes, 4)"""
    weights: np.ndarray
    lengths: np.ndarray
    inputs: int
    outputs: int
    order: np.ndarray
    """Workspace for a genome, as is `names`."""
    names: np.ndarray

    @classmethod
    def empty(cls, rows: int, most: int, inputs: int, outputs: int) -> "Genomes":
        arrays = np.zeros((rows, most, 4), np.int64), np.zeros((rows, most)), np.zeros(rows, np.int64)
        return cls(*arrays, inputs, outputs, np.zeros(most, np.int64), np.zeros(most, np.int64))

    def copy_gene(self, row: int, at: int, other: int, place: int) -> None:
        for field in range(4):
            self.genes[row, at, field] = self.genes[other, place, field]
        self.weights[row, at] = self.weights[other, place]

    def insert(self, row: int, innovation: int, source: int, target: int, weight: float) -> None:
        genes, at = self.genes, self.lengths[row]
        while at > 0 and genes[row, at - 1, INNOVATION] > innovation:
            self.copy_gene(row, at, row, at - 1)
            at -= 1
        genes[row, at, INNOVATION], genes[row, at, SOURCE], genes[row, at, TARGET] = innovation, source, target
        genes[row, at, ENABLED], self.weights[row, at] = 1, weight
        self.lengths[row] += 1

    def remove(self, row: int, gene: int) -> None:
        self.lengths[row] -= 1
        for at in range(gene, self.lengths[row]):
            self.copy_gene(row, at, row, at + 1)

    def find(self, row: int, source: int, target: int) -> int:
        for at in range(self.lengths[row]):
            if self.genes[row, at, SOURCE] == source and self.genes[row, at, TARGET] == target:
                return at
        return -1

    def seek(self, row: int, at: int, innovation: int) -> int:
        """The first position from `at` on whose innovation is not older than this one."""
        while at < self.lengths[row] and self.genes[row, at, INNOVATION] < innovation:
            at += 1
        return at

    def holds(self, row: int, at: int, innovation: int) -> bool:
        return at < self.lengths[row] and self.genes[row, at, INNOVATION] == innovation

    def distance(self, row: int, other: int) -> float:
        """From the number of genes that only one has, and the mean difference in weight of the rest."""
        place, matched, difference = 0, 0, 0.0
        for at in range(self.lengths[row]):
            innovation = self.genes[row, at, INNOVATION]
            place = self.seek(other, place, innovation)
            if self.holds(other, place, innovation):
                matched, difference = matched + 1, difference + abs(self.weights[row, at] - self.weights[other, place])
        unmatched = self.lengths[row] + self.lengths[other] - 2 * matched
        return UNMATCHED * unmatched + WEIGHTS * difference / max(1, matched)

    def express(self, row: int, networks: Networks) -> None:
        """Write the enabled links that a signal can reach, in the order of their targets."""
        genes, order, enabled = self.genes, self.order, 0
        for gene in range(self.lengths[row]):
            if genes[row, gene, ENABLED]:
                at, enabled = enabled, enabled + 1
                while at > 0 and genes[row, order[at - 1], TARGET] > genes[row, gene, TARGET]:
                    order[at], at = order[at - 1], at - 1
                order[at] = gene
        links, hidden, first_hidden = 0, 0, self.inputs + 1 + self.outputs
        for at in range(enabled):
            source, target = genes[row, order[at], SOURCE], genes[row, order[at], TARGET]
            for node in range(hidden if source >= LEVEL else 0):
                if self.names[node] == source:
                    source = first_hidden + node
            if source < LEVEL:
                if target < OUTPUT and (hidden == 0 or self.names[hidden - 1] != target):
                    self.names[hidden], hidden = target, hidden + 1
                target = first_hidden + hidden - 1 if target < OUTPUT else self.inputs + 1 + target - OUTPUT
                networks.sources[row, links], networks.targets[row, links] = source, target
                networks.weights[row, links], links = self.weights[row, order[at]], links + 1
        networks.counts[row] = links
