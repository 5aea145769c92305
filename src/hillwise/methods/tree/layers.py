"""One pass of beam search, a layer at a time."""

import math
from dataclasses import dataclass
from typing import Final

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.core.random import Random
from hillwise.core.states import Rows
from hillwise.methods.tree.pareto import CEILING, RANK, RESOURCE, TIE, VALUE, keep_undominated, sort_by_resource
from hillwise.methods.tree.selection import select
from hillwise.methods.tree.steps import Tree

PARENT, VARIABLE, ACTION = range(3)


@dataclass
class Layers(Kernel):
    """The layer is in rows `0 .. size - 1`. Its children are in the rows `pool[:grown]`, of which the best stay."""

    tree: Tree
    rng: Random
    rows: Rows
    dominates: Final[bool]
    """Whether the problem has the hook `resource`. Children are then sorted by it, in place of being hashed."""
    width: int
    figures: np.ndarray
    """(rows, 5): value, ceiling, rank, a number that breaks ties, and resource."""
    origins: np.ndarray
    """(rows, 3): parent, variable and action."""
    trail: np.ndarray
    """(entries, 3): the origins of one layer after another. A parent is an entry, or -1 for the root."""
    pool: np.ndarray
    spare: np.ndarray
    """Workspace as long as `pool`, as is `keys`."""
    keys: np.ndarray
    slots: np.ndarray
    """An open-addressed table of the children's rows, with 0 for an empty slot."""
    size: int = 1
    grown: int = 0
    used: int = 0
    """The length of the part of `pool` that this layer has shuffled."""
    depth: int = 0
    base: int = -1
    """The entry of the layer's first state in `trail`."""
    node: int = 0
    variable: int = -1
    action: int = -1
    """The next action of the node to try; -1 before the node is looked at."""
    cutoff: float = -math.inf
    """The rank below which a child cannot stay."""
    spacing: float = math.inf
    """See `spread`."""
    dropped: float = -math.inf
    """The highest ceiling among the states dropped for want of room."""

    def run(self) -> None:
        while self.size > 0 and (self.tree.running() or self.depth == len(self.tree.sizes)):
            if self.node == self.size:
                self.next_layer()
            elif self.action < 0:
                self.open_node()
            else:
                self.grow()

    def open_node(self) -> None:
        tree, node = self.tree, self.node
        if self.depth == 0:
            tree.evaluations += 1
            self.figures[0, CEILING] = tree.bound(self.rows.at(0), 0)
        self.node += 1
        if self.figures[node, CEILING] > tree.floor:
            self.variable = tree.variable(self.rows.at(node), self.depth)
            if self.variable >= 0:
                self.node, self.action = node, 0
            elif tree.improves(float(self.figures[node, VALUE])):
                entry = self.base + node
                while entry >= 0:
                    tree.best_actions[self.trail[entry, VARIABLE]] = self.trail[entry, ACTION]
                    entry = int(self.trail[entry, PARENT])

    def grow(self) -> None:
        tree, state = self.tree, self.rows.at(self.node)
        while self.action < tree.sizes[self.variable] and tree.evaluations < tree.limit:
            if tree.allowed(state, self.variable, self.action):
                if self.grown == len(self.pool):
                    self.trim()
                    self.index()
                self.make_child(self.pool[self.grown])
            self.action += 1
        if self.action == tree.sizes[self.variable]:
            self.node, self.action = self.node + 1, -1

    def make_child(self, row: int) -> None:
        tree = self.tree
        tree.evaluations += 1
        self.rows.copy(row, self.node)
        child = self.rows.at(row)
        value = self.figures[self.node, VALUE] + tree.step(child, self.variable, self.action)
        if not value > -math.inf:
            return
        value, bound = tree.gain_of(child, value), tree.bound(child, self.depth + 1)
        ceiling = min(self.figures[self.node, CEILING], value + bound)
        if not ceiling > tree.floor:
            return
        rank = value + (bound if bound < math.inf else 0.0)
        if tree.estimates and self.depth + 1 < len(tree.sizes):
            rank = value + tree.signed(tree.problem.estimate(child, self.depth + 1))
        if rank < self.cutoff:
            self.dropped = max(self.dropped, ceiling)
            return
        if self.dominates:
            self.figures[row, RESOURCE], self.grown = tree.problem.resource(child), self.grown + 1
        else:
            slot = self.slot(row)
            if self.slots[slot] == 0:
                self.slots[slot], self.grown = row, self.grown + 1
            elif value > self.figures[self.slots[slot], VALUE]:
                row = self.slots[slot]
            else:
                return
        self.figures[row, VALUE], self.figures[row, CEILING] = value, ceiling
        self.figures[row, RANK], self.figures[row, TIE] = rank, self.rng.random()
        self.origins[row, PARENT], self.origins[row, VARIABLE] = self.base + self.node, self.variable
        self.origins[row, ACTION] = self.action

    def slot(self, row: int) -> int:
        """The slot that holds a child equal to this one, or the empty slot where it belongs."""
        slot = self.rows.hash(row) & (len(self.slots) - 1)
        while self.slots[slot] != 0 and not self.rows.equals(row, self.rows.words, self.slots[slot]):
            slot = (slot + 1) & (len(self.slots) - 1)
        return slot

    def index(self) -> None:
        if self.dominates:
            return
        for slot in range(len(self.slots)):
            self.slots[slot] = 0
        for child in range(self.grown):
            self.slots[self.slot(self.pool[child])] = self.pool[child]

    def ahead(self, row: int, other: int) -> bool:
        rank, other_rank = self.figures[row, RANK], self.figures[other, RANK]
        return rank > other_rank or (rank == other_rank and self.figures[row, TIE] > self.figures[other, TIE])

    def affordable(self) -> int:
        """The width, or less if the trail runs short. Half of the trail is shared evenly among the layers."""
        layers = len(self.tree.sizes)
        reserved = min(self.width, max(1, len(self.trail) // (2 * layers))) * (layers - self.depth - 1)
        return min(self.width, len(self.trail) - self.base - self.size - reserved)

    def trim(self) -> None:
        """Keep the best children, in the order that they have."""
        self.used = max(self.used, self.grown)
        if self.dominates:
            self.sort()
            self.grown = keep_undominated(self.pool, self.grown, self.figures)
        pool, width = self.pool, self.affordable()
        if self.grown <= width:
            return
        spread = self.spread(width // 2) if self.dominates else 0
        last, places, kept, level = self.ranking(width - spread), width - spread, 0, -math.inf
        for child in range(self.grown):
            row = pool[child]
            spaced = spread > 0 and self.figures[row, VALUE] - level >= self.spacing
            level = self.figures[row, VALUE] if spaced else level
            ranked = places > 0 and not self.ahead(last, row)
            if spaced or ranked:
                pool[child], pool[kept] = pool[kept], row
                kept, places = kept + 1, places - (1 if ranked else 0)
            else:
                self.dropped = max(self.dropped, self.figures[row, CEILING])
        self.grown, self.cutoff = kept, -math.inf if self.dominates else self.figures[last, RANK]

    def spread(self, most: int) -> int:
        """Set `spacing` so that at most `most` of the sorted children lie that far apart in value, and count them.

        Ranks can be blind, but keeping these loses less than `spacing` whatever comes later (Ibarra and Kim 1975).
        """
        if most == 0:
            return 0
        span = self.figures[self.pool[self.grown - 1], VALUE] - self.figures[self.pool[0], VALUE]
        self.spacing = max(min(self.spacing / 1.5, span / most), 1e-12 * span, 1e-300)
        while True:
            count, level = 0, -math.inf
            for child in range(self.grown):
                if self.figures[self.pool[child], VALUE] - level >= self.spacing:
                    count, level = count + 1, self.figures[self.pool[child], VALUE]
            if count <= most:
                return count
            self.spacing *= 1.5

    def sort(self) -> None:
        """Order the children by falling resource.

        The layer is in that order already, so the children of action 0 mostly form one run, and the rest another.
        """
        pool, spare, front, back = self.pool, self.spare, 0, 0
        for child in range(self.grown):
            row = pool[child]
            pool[front], spare[back] = row, row
            zero = 1 if self.origins[row, ACTION] == 0 else 0
            front, back = front + zero, back + 1 - zero
        for child in range(back):
            pool[front + child] = spare[child]
        sort_by_resource(pool, self.grown, spare, self.figures)

    def ranking(self, place: int) -> int:
        """The row of the child that ranks in this place, counted from 1."""
        rows, keys = self.spare, self.keys
        for child in range(self.grown):
            rows[child], keys[child] = self.pool[child], self.figures[self.pool[child], RANK]
        select(rows, keys, self.grown, place)
        rank, tied, ahead = keys[place - 1], 0, 0
        for child in range(self.grown):
            ahead += 1 if keys[child] > rank else 0
            if keys[child] == rank:
                rows[tied], keys[tied], tied = rows[child], self.figures[rows[child], TIE], tied + 1
        select(rows, keys, tied, place - ahead)
        return rows[place - ahead - 1]

    def next_layer(self) -> None:
        if self.grown > 0:
            self.trim()
        self.base += self.size
        for node in range(self.grown):
            row = self.pool[node]
            self.rows.copy(node, row)
            self.figures[node, VALUE] = self.figures[row, VALUE]
            self.figures[node, CEILING] = self.figures[row, CEILING]
            for column in range(3):
                self.trail[self.base + node, column] = self.origins[row, column]
        for child in range(self.used):  # rows in order are kinder to the processor's cache
            self.pool[child] = self.width + child
        self.size, self.depth, self.cutoff = self.grown, self.depth + 1, -math.inf
        self.grown = self.used = self.node = 0
        self.index()
