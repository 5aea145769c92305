"""What the engine can see in a layer, whatever the problem: which variables are open where, and their neighbours."""

import math
from dataclasses import dataclass
from typing import Final

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.core.bridge.primitives import bit, count_bits, lowest_bit, without_lowest_bit
from hillwise.core.states import State
from hillwise.methods.diagram.compiler import Compiler
from hillwise.methods.diagram.links import Links

SHARE, LEAD, ALIVE, WORTH = range(4)
"""Of a variable: the share of nodes in which it is open; that share with the nodes of high value counting more;
1 if it is open anywhere; and its share divided by one more than its neighbours' shares."""
ONE = 1 << 10  # a variable's two shares are summed in the halves of one integer, in fixed point
LOW = (1 << 32) - 1
DIGITS = 3
HIGHEST = (1 << DIGITS) - 1

VARIABLE_FEATURES = [
    "share", "lead share", "degree", "neighbour share", "neighbour lead share", "neighbour worth", "closed links",
    "variables left", "fill", "open in last node",
]  # fmt: skip
NODE_FEATURES = ["estimate", "open variables", "open worth", "open rarity", "behind", "variables left"]
LOGARITHMS = 7  # the first features are logarithms
SAMPLED = 4  # nodes over which a problem's own features are averaged


@dataclass
class Survey(Kernel):
    links: Links
    packed: Final[bool]
    """Whether the problem has the hook `open_set`."""
    words: np.ndarray
    union: np.ndarray
    tallies: np.ndarray
    alive: np.ndarray
    """The `count` variables that are open in some node."""
    signals: np.ndarray
    """(variables, 4), which are 0 for a closed variable."""
    around: np.ndarray
    """(variables, 4): by position in `alive`, the sums of the neighbours' signals."""
    raw: np.ndarray
    """(LOGARITHMS, variables), float32; `raw_bits` is the same memory as integers."""
    raw_bits: np.ndarray
    planes: np.ndarray
    """(words, 2 * DIGITS): the binary digits of two figures per variable, for sums by counting bits."""
    own: np.ndarray
    """Room for the problem's own features."""
    count: int = 0

    @classmethod
    def of(cls, links: Links, n: int, packed: bool, own_features: int) -> "Survey":
        words, union = np.zeros((2, (n + 63) // 64), np.int64)
        signals, around = np.zeros((2, n, 4), np.float32)
        tallies, alive = np.zeros(n, np.int64), np.zeros(n, np.int32)
        planes = np.zeros((len(words), 2 * DIGITS), np.int64)
        raw = np.zeros((LOGARITHMS, n), np.float32)
        return cls(
            links,
            packed,
            words,
            union,
            tallies,
            alive,
            signals,
            around,
            raw,
            raw.view(np.int32),
            planes,
            np.zeros(own_features),
        )

    def open_set(self, diagram: Compiler, state: State) -> np.ndarray:
        if self.packed:
            return diagram.tree.problem.open_set(state)
        for word in range(len(self.words)):
            self.words[word] = 0
        for variable in range(len(self.tallies)):
            if diagram.tree.problem.is_open(state, variable):
                self.words[variable >> 6] |= bit(variable)
        return self.words

    def tally(self, diagram: Compiler) -> None:
        """Fill `alive`, and all the signals but the worth, which `sum_around` brings up to date."""
        for at in range(self.count):
            variable = self.alive[at]
            self.tallies[variable] = 0
        top, unit, total = diagram.longest(), diagram.unit(), 0
        for word in range(len(self.union)):
            self.union[word] = 0
        for place in range(diagram.size):
            behind = (top - diagram.values[diagram.layer[place]]) / unit
            lead, words = int(ONE / (1 + 3 * behind * behind)), self.open_set(diagram, diagram.state(place))
            total += lead
            for word in range(len(self.union)):
                bits = words[word]
                self.union[word] |= bits
                while bits:
                    self.tallies[64 * word + lowest_bit(bits)] += (lead << 32) + 1
                    bits = without_lowest_bit(bits)
        for at in range(self.count):
            if self.tallies[self.alive[at]] == 0:
                for signal in range(4):
                    self.signals[self.alive[at], signal] = 0
        self.count = 0
        for word in range(len(self.union)):
            bits = self.union[word]
            while bits:
                variable, bits = 64 * word + lowest_bit(bits), without_lowest_bit(bits)
                self.alive[self.count], self.count = variable, self.count + 1
                self.signals[variable, SHARE] = (self.tallies[variable] & LOW) / diagram.size
                self.signals[variable, LEAD] = (self.tallies[variable] >> 32) / total
                self.signals[variable, ALIVE] = 1

    def forget(self) -> None:
        """Before a new diagram, so that it does not depend on the last."""
        for variable in range(len(self.tallies)):
            self.signals[variable, WORTH] = 0

    def neighbour_sum(self, variable: int, signal: int) -> float:
        total, links = np.float32(0), self.links
        for link in range(links.starts[variable], links.starts[variable + 1]):
            total += links.weights[link] * self.signals[links.neighbours[link], signal]
        return float(total)

    def sum_around(self) -> None:
        links, signals = self.links, self.signals
        for at in range(self.count):
            variable = self.alive[at]
            share = lead = alive = worth = np.float32(0)
            for link in range(links.starts[variable], links.starts[variable + 1]):
                other, weight = links.neighbours[link], links.weights[link]
                share, lead = share + weight * signals[other, SHARE], lead + weight * signals[other, LEAD]
                alive, worth = alive + weight * signals[other, ALIVE], worth + weight * signals[other, WORTH]
            self.around[at, SHARE], self.around[at, LEAD] = share, lead
            self.around[at, ALIVE], self.around[at, WORTH] = alive, worth
        for at in range(self.count):
            signals[self.alive[at], WORTH] = signals[self.alive[at], SHARE] / (1 + self.around[at, SHARE])

    def describe_variables(self, diagram: Compiler, features: np.ndarray) -> None:
        """Fill a column of `features` for each variable in `alive`. Call after `tally`."""
        self.sum_around()
        raw, around = self.raw, self.around
        last = self.open_set(diagram, diagram.state(diagram.size - 1))
        for at in range(self.count):
            variable = self.alive[at]
            raw[0, at], raw[1, at] = self.signals[variable, SHARE], self.signals[variable, LEAD] + np.float32(0.01)
            raw[2, at], raw[3, at] = around[at, ALIVE] + np.float32(0.3), around[at, SHARE] + np.float32(0.01)
            raw[4, at], raw[5, at] = around[at, LEAD] + np.float32(0.1), around[at, WORTH] + np.float32(0.1)
            raw[6, at] = max(self.links.totals[variable] - around[at, ALIVE], 0) + np.float32(1)
            features[7, at] = 2 * self.count / len(self.alive) - 1
            features[8, at] = 2 * diagram.size / diagram.width - 1
            features[9, at] = last[variable >> 6] & bit(variable) != 0
        for feature in range(LOGARITHMS):
            centred_logarithms(self.raw_bits[feature], features[feature], self.count)

    def describe_own(self, diagram: Compiler, features: np.ndarray) -> None:
        """Add the problem's features below the engine's."""
        samples = min(SAMPLED, diagram.size)
        for at in range(self.count):
            for feature in range(len(self.own)):
                features[len(features) - len(self.own) + feature, at] = 0
            for sample in range(samples):
                diagram.tree.problem.features(diagram.state(sample * diagram.size // samples), self.alive[at], self.own)
                for feature in range(len(self.own)):
                    features[len(features) - len(self.own) + feature, at] += self.own[feature] / samples

    def describe_nodes(self, diagram: Compiler, features: np.ndarray) -> None:
        """Fill the features that count open variables, for each node of a layer that is too wide."""
        planes = self.planes
        for word in range(len(planes)):
            for plane in range(2 * DIGITS):
                planes[word, plane] = 0
        for at in range(self.count):
            variable = self.alive[at]
            worth = int(HIGHEST / (1 + self.around[at, SHARE]) + 0.5)
            digits = worth | int(HIGHEST * (1 - self.signals[variable, SHARE]) + 0.5) << DIGITS
            for plane in range(2 * DIGITS):
                planes[variable >> 6, plane] |= bit(variable) & -(digits >> plane & 1)
        for place in range(diagram.size):
            words, count, worth, rarity = self.open_set(diagram, diagram.state(place)), 0, 0, 0
            for word in range(len(planes)):
                count += count_bits(words[word])
                for digit in range(DIGITS):
                    worth += count_bits(words[word] & planes[word, digit]) << digit
                    rarity += count_bits(words[word] & planes[word, DIGITS + digit]) << digit
            features[1, place], features[2, place] = math.sqrt(count), worth / HIGHEST
            features[3, place] = math.sqrt(rarity / HIGHEST)
            features[5, place] = 2 * self.count / len(self.alive) - 1
        for feature in range(1, 4):
            centre(features[feature], diagram.size)


def centred_logarithms(bits: np.ndarray, logarithms: np.ndarray, count: int) -> None:
    """From the bits of positive float32 numbers: exponent plus a cubic in the mantissa, right to 0.001.

    Unlike calls of `math.log`, these loops vectorise.
    """
    total = 0
    for at in range(count):
        total += np.int64(bits[at]) >> 8  # type: ignore[assignment]
    mean = np.float32(total / count / 2**15 + 0.057)
    for at in range(count):
        whole, part = np.float32(bits[at] >> 23), np.float32(bits[at] & 0x7F_FFFF) * np.float32(2.0**-23)
        bend = part * (np.float32(1) - part) * (np.float32(0.4229) - np.float32(0.1563) * part)
        logarithms[at] = (whole - mean + part + bend) * np.float32(0.693147)


def centre(figures: np.ndarray, count: int) -> None:
    total = np.float32(0)
    for at in range(count):
        total += figures[at]
    mean = total / np.float32(count)
    for at in range(count):
        figures[at] -= mean
