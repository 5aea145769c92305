"""Feed-forward networks of any wiring, as lists of links, and the kernel that computes them."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.core.errors import InputError
from hillwise.learning.model import Arrays

LARGEST_INPUT = 1e6  # after scaling; it keeps every sum finite
ABREAST = 4  # candidates that are summed side by side


class Networks(NamedTuple):
    """Nodes are numbered in the order inputs, bias, outputs, hidden. Hidden nodes are rectified and outputs are not.

    The links into a node are adjacent, and come before those out of it.
    """

    sources: np.ndarray
    """int64 (members, links), or one row for all members, as are `targets` and `counts`."""
    targets: np.ndarray
    counts: np.ndarray
    """The number of links in use."""
    weights: np.ndarray
    """(members, links)"""
    scaling: np.ndarray
    """(2, inputs): what to take from each input, and by what to multiply the rest."""
    nodes: int
    outputs: int = 1

    @classmethod
    def layered(cls, inputs: int, units: int, rule: float, rng: np.random.Generator) -> "Networks":
        """One network with a hidden layer beside direct links. With a `rule`, it hears only its first input so far."""
        output, hidden = inputs + 1, np.arange(units) + inputs + 2
        sources = np.concatenate([np.tile(np.arange(inputs + 1), units), np.arange(inputs), hidden])
        targets = np.concatenate([hidden.repeat(inputs + 1), np.full(inputs + units, output)])
        weights = rng.normal(0, 1 / math.sqrt(inputs), len(sources))
        if rule:
            weights[targets == output] = rule * (sources[targets == output] == 0)
        return cls.single(sources, targets, weights, unscaled(inputs))

    @classmethod
    def single(cls, sources: np.ndarray, targets: np.ndarray, weights: np.ndarray, scaling: np.ndarray) -> "Networks":
        wiring = np.array([sources], np.int64), np.array([targets], np.int64), np.array([len(sources)])
        nodes = int(targets.max(initial=scaling.shape[1] + 1)) + 1
        return cls(*wiring, np.array([weights], float), np.array(scaling, float), nodes)

    @classmethod
    def saved(cls, arrays: Arrays, inputs: int) -> "Networks":
        """The network of a model, checked so that compiled code can trust it."""
        sources, targets, weights, scaling = (
            arrays.get(name, np.array(math.nan)) for name in ("sources", "targets", "weights", "scaling")
        )
        shaped = weights.ndim == 1 and sources.shape == targets.shape == weights.shape and scaling.shape == (2, inputs)
        if not (shaped and np.isfinite(weights).all() and np.isfinite(scaling).all()) or not _ordered(
            sources.tolist(), targets.tolist(), inputs
        ):
            raise InputError(f"the model is damaged: it holds no feed-forward network of {inputs} inputs")
        return cls.single(sources, targets, weights, scaling)

    def arrays(self, member: int = 0) -> Arrays:
        """One member, as a model holds it."""
        row = member % len(self.counts)
        parts = {"sources": self.sources[row], "targets": self.targets[row], "weights": self.weights[member]}
        return {name: part[: self.counts[row]].copy() for name, part in parts.items()} | {
            "scaling": self.scaling.copy()
        }

    def weighted(self, weights: np.ndarray) -> "Networks":
        """The same wiring with other weights, of one member or of many."""
        return self._replace(weights=np.array(weights, float, order="C", ndmin=2))


def unscaled(inputs: int) -> np.ndarray:
    return np.array([np.zeros(inputs), np.ones(inputs)])


def _ordered(sources: list[int], targets: list[int], inputs: int) -> bool:
    known, nodes = set(range(inputs + 1)), range(inputs + 1, inputs + 2 + len(targets))
    for link, (source, target) in enumerate(zip(sources, targets, strict=True)):
        if source not in known or target in known or target not in nodes:
            return False
        if targets[link + 1 : link + 2] != [target]:
            known.add(target)
    return True


@dataclass
class Scoring(Kernel):
    """Computes `len(scores)` networks, from the member `first` on, for the candidates of each lane."""

    networks: Networks
    features: np.ndarray
    """float32 (lanes, slots, inputs)"""
    counts: np.ndarray
    scores: np.ndarray
    """(members, outputs, lanes, slots)"""
    values: np.ndarray
    """(nodes, slots) and some slots to spare."""
    first: int = 0

    @classmethod
    def of(cls, networks: Networks, features: np.ndarray, counts: np.ndarray, members: int = 1) -> "Scoring":
        lanes, slots, _ = features.shape
        scores = np.zeros((members, networks.outputs, lanes, slots))
        return cls(networks, features, counts, scores, np.zeros((networks.nodes, slots + ABREAST)))

    def use(self, networks: Networks) -> None:
        """Python only."""
        self.networks = networks
        if networks.nodes > len(self.values):
            self.values = np.zeros((networks.nodes, self.values.shape[1]))

    def run(self) -> None:
        output = self.features.shape[2] + 1
        for lane in range(len(self.counts)):
            count = self.counts[lane]
            self.load(lane, count)
            for member in range(len(self.scores)):
                for slot in range(0, count, ABREAST):
                    self.propagate(self.first + member, slot)
                for at in range(self.networks.outputs):
                    for slot in range(count):
                        self.scores[member, at, lane, slot] = self.values[output + at, slot]
                        self.values[output + at, slot] = 0.0  # the next member may have no link to it

    def load(self, lane: int, count: int) -> None:
        scaling, inputs = self.networks.scaling, self.features.shape[2]
        for slot in range(count):
            self.values[inputs, slot], self.values[inputs + 1, slot] = 1.0, 0.0
            for node in range(inputs):
                value = (self.features[lane, slot, node] - scaling[0, node]) * scaling[1, node]
                self.values[node, slot] = min(max(value, -LARGEST_INPUT), LARGEST_INPUT) if value == value else 0.0

    def propagate(self, member: int, slot: int) -> None:
        networks, values = self.networks, self.values
        row = min(member, len(networks.counts) - 1)
        links, hidden = networks.counts[row], self.features.shape[2] + 1 + networks.outputs
        a = b = c = d = 0.0
        for link in range(links):
            source, target, weight = (
                networks.sources[row, link],
                networks.targets[row, link],
                networks.weights[member, link],
            )
            a, b = a + weight * values[source, slot], b + weight * values[source, slot + 1]
            c, d = c + weight * values[source, slot + 2], d + weight * values[source, slot + 3]
            if link + 1 == links or networks.targets[row, link + 1] != target:
                floor = 0.0 if target >= hidden else -math.inf
                values[target, slot], values[target, slot + 1] = max(a, floor), max(b, floor)
                values[target, slot + 2], values[target, slot + 3] = max(c, floor), max(d, floor)
                a = b = c = d = 0.0
