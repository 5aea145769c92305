"""The one compiler of exact, restricted and relaxed diagrams. Its caller chooses the variables and ranks the nodes."""

import math
from dataclasses import dataclass
from typing import Final

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.core.states import Rows, State
from hillwise.methods.diagram.dominance import Dominance
from hillwise.methods.diagram.trace import Trace
from hillwise.methods.tree.selection import select
from hillwise.methods.tree.steps import Tree

UNKNOWN = math.inf


@dataclass
class Compiler(Kernel):
    """A layer is built by `open`, `expand`, `gather` and, if it is too wide, `shrink`.

    The rows have two halves of `room` each, which hold the layer and its children in turn.
    """

    tree: Tree
    rows: Rows
    trace: Trace
    dominance: Dominance
    any_order: Final[bool]
    charges: Final[bool]
    """Whether the problem has the hook `merge_reward`."""
    covers: Final[bool]
    drops_dominated: bool
    prunes: Final[bool]
    """Whether to drop the nodes that the problem's own bound rules out."""
    width: int
    room: int
    layer: np.ndarray
    """The rows of the layer's `size` nodes."""
    ranks: np.ndarray
    """Parallel to `layer`, for the caller to fill before `shrink`."""
    values: np.ndarray
    """By row, the longest path into the node; `ways` counts such paths, and `rests` holds the problem's bound."""
    ways: np.ndarray
    rests: np.ndarray
    slots: np.ndarray
    """An open-addressed table of the children. An entry below `stamp` is empty, so it never needs clearing."""
    bounding: bool = False
    """Whether to ask for that bound in the layers to come."""
    relaxed: bool = False
    exact: bool = True
    size: int = 0
    base: int = 0
    first_node: int = 0
    """The number in `trace` of the node in row `base`; `next_node` is that of the first child."""
    next_node: int = 0
    grown: int = 0
    stamp: int = 1
    cursor: int = 0
    variable: int = -1
    depth: int = 0
    earned: float = 0.0
    """The sum of the sizes of the rewards that are not 0, and `rewards` their number."""
    rewards: int = 0

    def begin(self, value: float, depth: int, relaxed: bool) -> None:
        """Start from the state in row 0."""
        self.layer[0], self.values[0], self.ways[0], self.rests[0] = 0, value, 1.0, UNKNOWN
        self.size, self.cursor, self.base, self.first_node, self.next_node = 1, 1, 0, 0, 1
        self.depth, self.relaxed, self.exact, self.trace.arcs = depth, relaxed, True, 0
        self.earned, self.rewards = 0.0, 0

    def state(self, place: int) -> State:
        return self.rows.at(self.layer[place])

    def node(self, row: int) -> int:
        return self.first_node + row - self.base

    def unit(self) -> float:
        """The size of a typical reward."""
        return self.earned / self.rewards if self.rewards else 1.0

    def decides(self, state: State, variable: int) -> int:
        """The variable that a state decides in the layer of `variable`, or -1 if it passes unchanged."""
        if self.any_order:
            return variable if self.tree.problem.is_open(state, variable) else -1
        return self.tree.variable(state, self.depth)

    def anyone_decides(self, variable: int) -> bool:
        for place in range(self.size):  # noqa: SIM110 (generators do not compile)
            if self.decides(self.state(place), variable) >= 0:
                return True
        return False

    def first_decided(self, variables: np.ndarray, position: int) -> int:
        """The first position from this one on whose variable some node still has to decide, or the end."""
        while position < len(variables) and not self.anyone_decides(variables[position]):
            position += 1
        return position

    def open(self, variable: int) -> None:
        self.variable, self.cursor, self.grown, self.stamp = variable, 0, 0, self.stamp + self.room

    def expand(self) -> None:
        """Make the children of the layer's nodes, until all are made or the evaluations run out."""
        tree = self.tree
        count = min(self.size - self.cursor, tree.limit - tree.evaluations)
        for place in range(self.cursor, self.cursor + count):
            parent, state = self.layer[place], self.state(place)
            variable = self.decides(state, self.variable)
            for action in range(tree.sizes[variable] if variable >= 0 else 1):
                if variable < 0 or tree.allowed(state, variable, action):
                    self.add_child(parent, variable, action)
        self.cursor, tree.evaluations = self.cursor + count, tree.evaluations + count

    def add_child(self, parent: int, variable: int, action: int) -> None:
        spare, reward = self.room - self.base, 0.0
        row = spare + self.grown
        self.rows.copy(row, parent)
        if variable >= 0:
            reward = self.tree.step(self.rows.at(row), variable, action)
            if not reward > -math.inf:
                return
            self.earned, self.rewards = self.earned + abs(reward), self.rewards + (reward != 0)
        slot, mask = self.rows.hash(row) & (len(self.slots) - 1), len(self.slots) - 1
        while self.slots[slot] >= self.stamp and not self.rows.equals(
            row, self.rows.words, spare + self.slots[slot] - self.stamp
        ):
            slot = (slot + 1) & mask
        if self.slots[slot] < self.stamp:
            self.slots[slot], self.values[row], self.rests[row] = self.stamp + self.grown, -math.inf, UNKNOWN
            self.grown += 1
        child = self.slots[slot] - self.stamp
        if self.prunes and variable < 0:
            self.rests[spare + child] = self.rests[parent]
        self.trace.link(self.node(parent), self.next_node + child, reward)
        if self.offer(spare + child, self.values[parent] + reward, self.ways[parent]):
            self.trace.reached(self.next_node + child, self.node(parent), variable, action)

    def offer(self, row: int, value: float, ways: float) -> bool:
        """Count paths into a node. Returns whether they are longer than any before."""
        if value > self.values[row]:
            self.values[row], self.ways[row] = value, ways
            return True
        if value == self.values[row]:
            self.ways[row] = min(self.ways[row] + ways, 1e300)
        return False

    def gather(self) -> None:
        """Make the children the layer."""
        self.base, self.first_node, self.size = self.room - self.base, self.next_node, 0
        self.next_node += self.grown + 1  # one more for a merged node
        self.depth += 0 if self.any_order else 1
        for row in range(self.base, self.base + self.grown):
            self.trace.settle(self.node(row), -math.inf)
            if self.prunes:
                if self.bounding and self.rests[row] == UNKNOWN:
                    self.rests[row] = self.tree.bound(self.rows.at(row), self.depth)
                if not self.values[row] + self.rests[row] > self.tree.floor:
                    self.trace.settle(self.node(row), self.rests[row])
                    continue
            self.layer[self.size] = row
            self.size += 1
        if self.covers and self.drops_dominated and self.size > self.width:
            self.drop_dominated()
        self.cursor = self.size

    def drop_dominated(self) -> None:
        """This loses nothing, so the diagram stays as exact as it was."""
        dominance, layer, kept = self.dominance, self.layer, 0
        dominance.prepare(self.tree.problem, self.rows, layer, self.size, self.values)
        for place in range(self.size):
            master = dominance.master(self.tree.problem, self.rows, layer, place)
            if master >= 0:
                self.trace.link(self.node(layer[place]), self.node(layer[master]), 0.0)
        for place in range(self.size):
            if not math.isnan(dominance.values[place]):
                layer[kept], kept = layer[place], kept + 1
        self.size = kept

    def shrink(self) -> None:
        """Keep the nodes of the highest ranks. A restricted diagram drops the rest, and a relaxed one merges them."""
        kept = self.width - 1 if self.relaxed else self.width
        select(self.layer, self.ranks, self.size, kept)
        if self.relaxed:
            self.layer[kept] = self.merge(kept)
        self.size, self.cursor, self.exact = self.width, self.width, False

    def merge(self, first: int) -> int:
        row, problem = self.base + self.grown, self.tree.problem
        self.rows.copy(row, self.layer[first])
        merged, self.values[row], self.rests[row] = self.rows.at(row), -math.inf, UNKNOWN
        self.trace.settle(self.node(row), -math.inf)
        for place in range(first + 1, self.size):
            problem.merge(merged, self.state(place))
        for place in range(first, self.size):
            other = self.layer[place]
            reward = self.tree.signed(problem.merge_reward(self.state(place), merged)) if self.charges else 0.0
            self.trace.link(self.node(other), self.node(row), reward)
            self.offer(row, self.values[other] + reward, self.ways[other])
        return row

    def leader(self) -> int:
        """The row of the layer's node with the longest path. The layer must not be empty."""
        best = self.layer[0]
        for place in range(1, self.size):
            if self.values[self.layer[place]] > self.values[best]:
                best = self.layer[place]
        return best

    def longest(self) -> float:
        return float(self.values[self.leader()]) if self.size else -math.inf
