"""Maximum cut."""

import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from hillwise.core.bridge.primitives import bit
from hillwise.problems.bitsets import full_set, holds
from hillwise.problems.graphs import GraphProblem, summable
from hillwise.problems.pictures.graphs import plot_cut

NORM, OPEN_WEIGHT, UNPAID, DECIDED = range(4)


class Sides(NamedTuple):
    side: np.ndarray
    """+1 or -1."""
    field: np.ndarray
    """The sum of side times weight over each vertex's neighbours."""


class Partial(NamedTuple):
    open: np.ndarray
    pull: np.ndarray
    """For an open vertex, the sum of side times weight over its decided neighbours; otherwise 0."""
    totals: np.ndarray
    """The L1 norm of `pull`, the absolute weight of the open edges, what the first step pays, and the steps made."""


class MaxCut(GraphProblem):
    """Split the vertices in two so that the edges between the sides weigh most."""

    check_indices = False

    def __init__(self, graph: Any) -> None:
        super().__init__(graph)
        self.weights = summable(self.graph.weights, headroom=2)

    def objective(self, x: np.ndarray) -> float:
        side = x.astype(np.int8)  # which fits the processor's cache
        return self.graph.weights[side.take(self.tails) > side.take(self.neighbours)].sum()

    def effort(self) -> dict[str, float]:
        n = len(self.graph)
        proof = 0.5 if n <= 50 else 0.1 if n <= 100 else 0.005 if n <= 10_000 else 0.0
        return {"exact": proof, "anneal": 1 - proof}

    def plot(self, x: np.ndarray, axis: Any) -> None:
        plot_cut(self.graph, self.tails, x, axis)

    # Moves: a vertex changes sides.

    def to_state(self, x: np.ndarray) -> Sides:
        side = (2 * x - 1).astype(np.int8)
        return Sides(side, self.neighbour_sums(self.weights * side[self.neighbours]).astype(self.weights.dtype))

    def from_state(self, state: Sides) -> np.ndarray:
        return state.side > 0

    def delta(self, state: Sides, move: int) -> float:
        return state.side[move] * state.field[move]

    def apply(self, state: Sides, move: int) -> None:
        state.side[move] = -state.side[move]
        twice = 2 * state.side[move]
        for edge in range(self.starts[move], self.starts[move + 1]):
            state.field[self.neighbours[edge]] += twice * self.weights[edge]

    # Values: how firmly the vertices are held, and the share of them that could change sides at no loss.

    state_feature_names = ("squared fields", "loose vertices")

    @cached_property
    def softness(self) -> np.ndarray:
        """One over the absolute weight of each vertex's edges."""
        totals = self.neighbour_sums(np.abs(self.weights))
        return np.divide(1, totals, out=np.zeros(len(totals)), where=totals > 1e-300)

    def state_features(self, state: Sides, out: np.ndarray) -> None:
        n, squares, loose = len(state.side), 0.0, 0
        for vertex in range(n):
            gain = float(state.side[vertex] * state.field[vertex])
            squares, loose = squares + gain * self.softness[vertex] * gain, loose + int(gain >= 0)
        out[0], out[1] = squares / max(1, n), loose / max(1, n)

    def features_after(self, state: Sides, move: int, out: np.ndarray) -> None:
        gain = float(state.side[move] * state.field[move])
        twice, squares, loose = -2.0 * state.side[move], 0.0, int(gain <= 0) - int(gain >= 0)
        for edge in range(self.starts[move], self.starts[move + 1]):
            other = self.neighbours[edge]
            side, field, change = state.side[other], float(state.field[other]), twice * self.weights[edge]
            squares += change * self.softness[other] * (2 * field + change)
            loose += int(side * (field + change) >= 0) - int(side * field >= 0)
        out[0] += squares / len(state.side)
        out[1] += loose / len(state.side)

    # Steps: a vertex gets its side. The rewards so far are what the cut weighs if every open edge turns out badly
    # (Bergman, Cire, van Hoeve and Hooker 2016).

    @cached_property
    def order(self) -> np.ndarray:
        return np.argsort(-self.neighbour_sums(np.abs(self.weights)), kind="stable")

    def root(self) -> Partial:
        weights, n = self.weights[self.tails < self.neighbours], len(self.graph)
        totals = np.array([0, np.abs(weights).sum(), weights[weights < 0].sum(), 0], float)
        return Partial(full_set(n), np.zeros(n, weights.dtype), totals)

    def variable(self, state: Partial, depth: int) -> int:
        return self.order[depth]

    def allowed(self, state: Partial, variable: int, action: int) -> bool:
        return action == 0 or state.totals[DECIDED] > 0  # a cut equals its mirror image

    def priority(self, state: Partial, variable: int, action: int) -> float:
        return (1 - 2 * action) * state.pull[variable]

    def step(self, state: Partial, variable: int, action: int) -> float:
        side, pull, totals = 2 * action - 1, state.pull, state.totals
        own, growth, weight = pull[variable], -abs(pull[variable]), 0
        state.open[variable >> 6] ^= bit(variable)
        pull[variable] = 0
        for edge in range(self.starts[variable], self.starts[variable + 1]):
            other = self.neighbours[edge]
            if holds(state.open, other):
                growth -= abs(pull[other])
                pull[other] += side * self.weights[edge]
                growth, weight = growth + abs(pull[other]), weight + abs(self.weights[edge])
        reward = totals[UNPAID] + (weight - growth - side * own) / 2
        totals[NORM], totals[OPEN_WEIGHT] = totals[NORM] + growth, totals[OPEN_WEIGHT] - weight
        totals[UNPAID], totals[DECIDED] = 0, totals[DECIDED] + 1
        return reward

    def bound(self, state: Partial, depth: int) -> float:
        return state.totals[NORM] + state.totals[OPEN_WEIGHT] + state.totals[UNPAID]

    def estimate(self, state: Partial, depth: int) -> float:
        return state.totals[NORM]

    # Diagrams

    feature_names = ("pull", "strong pull")

    def is_open(self, state: Partial, variable: int) -> bool:
        return holds(state.open, variable)

    def open_set(self, state: Partial) -> np.ndarray:
        return state.open

    def merge(self, state: Partial, other: Partial) -> None:
        """Each pull becomes the one nearer to 0, or 0 if they disagree."""
        pull, norm = state.pull, 0
        for vertex in range(len(pull)):
            mine, theirs = pull[vertex], other.pull[vertex]
            pull[vertex] = max(min(mine, theirs), 0) + min(max(mine, theirs), 0)
            norm += abs(pull[vertex])
        state.totals[NORM] = norm

    def merge_reward(self, state: Partial, merged: Partial) -> float:
        return state.totals[NORM] - merged.totals[NORM]

    def links(self) -> tuple[np.ndarray, ...]:
        once = self.tails < self.neighbours
        return self.tails[once], self.neighbours[once], self.weights[once]

    @cached_property
    def typical_weight(self) -> float:
        return float(np.abs(self.weights).mean()) if self.weights.any() else 1.0

    def features(self, state: Partial, variable: int, out: np.ndarray) -> None:
        pull = abs(state.pull[variable]) / self.typical_weight
        out[0], out[1] = math.sqrt(pull), pull * pull / (4 + pull * pull)

    # Policies

    action_feature_names = ("gain", "open weight", "pulls helped", "pulls reversed")

    def action_features(self, state: Partial, variable: int, action: int, out: np.ndarray) -> None:
        side, weight, helped, reversed_ = 2 * action - 1, 0.0, 0.0, 0.0
        for edge in range(self.starts[variable], self.starts[variable + 1]):
            if holds(state.open, self.neighbours[edge]):
                pull, push = state.pull[self.neighbours[edge]], side * self.weights[edge]
                weight, helped = weight + abs(push), helped + abs(pull + push) - abs(pull)
                reversed_ += abs(push) if pull * push < 0 and abs(push) >= abs(pull) else 0
        unit = self.typical_weight
        out[0], out[1] = math.asinh(-side * state.pull[variable] / unit), math.log1p(weight / unit)
        out[2], out[3] = math.asinh(helped / unit), math.log1p(reversed_ / unit)
