"""One pass of beam search, a layer at a time."""

import math
from dataclasses import dataclass

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.core.bridge.primitives import copy_row
from hillwise.core.random import Random
from hillwise.core.states import Rows
from hillwise.methods.tree.steps import Tree

VALUE, CEILING, RANK, TIE = range(4)
PARENT, VARIABLE, ACTION = range(3)


@dataclass
class Layers(Kernel):
    """The layer is in rows `0 .. size - 1`. Its children are in the rows `pool[:grown]`, of which the best stay."""

    tree: Tree
    rng: Random
    rows: Rows
    figures: np.ndarray
    """(rows, 4)"""
    origins: np.ndarray
    """(rows, 3)"""
    trail: np.ndarray
    """(depths, width, 3): the origins of every layer."""
    pool: np.ndarray
    slots: np.ndarray
    """An open-addressed table of the children's rows, with 0 for an empty slot."""
    size: int = 1
    grown: int = 0
    depth: int = 0
    node: int = 0
    variable: int = -1
    action: int = -1
    """The next action of the node to try; -1 before the node is looked at."""
    cutoff: float = -math.inf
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
                for depth in range(self.depth - 1, -1, -1):
                    tree.best_actions[self.trail[depth, node, VARIABLE]] = self.trail[depth, node, ACTION]
                    node = self.trail[depth, node, PARENT]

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
        bound = tree.bound(child, self.depth + 1)
        ceiling = min(self.figures[self.node, CEILING], value + bound)
        if not ceiling > tree.floor:
            return
        rank = value + (bound if bound < math.inf else 0.0)
        if tree.estimates and self.depth + 1 < len(tree.sizes):
            rank = value + tree.signed(tree.problem.estimate(child, self.depth + 1))
        if rank < self.cutoff:
            self.dropped = max(self.dropped, ceiling)
            return
        slot = self.slot(row)
        if self.slots[slot] == 0:
            self.slots[slot], self.grown = row, self.grown + 1
        elif value > self.figures[self.slots[slot], VALUE]:
            row = self.slots[slot]
        else:
            return
        self.figures[row, VALUE], self.figures[row, CEILING] = value, ceiling
        self.figures[row, RANK], self.figures[row, TIE] = rank, self.rng.random()
        self.origins[row, PARENT], self.origins[row, VARIABLE] = self.node, self.variable
        self.origins[row, ACTION] = self.action

    def slot(self, row: int) -> int:
        """The slot that holds a child equal to this one, or the empty slot where it belongs."""
        slot = self.rows.hash(row) & (len(self.slots) - 1)
        while self.slots[slot] != 0 and not self.rows.equals(row, self.rows.words, self.slots[slot]):
            slot = (slot + 1) & (len(self.slots) - 1)
        return slot

    def index(self) -> None:
        for slot in range(len(self.slots)):
            self.slots[slot] = 0
        for child in range(self.grown):
            self.slots[self.slot(self.pool[child])] = self.pool[child]

    def ahead(self, row: int, other: int) -> bool:
        rank, other_rank = self.figures[row, RANK], self.figures[other, RANK]
        return rank > other_rank or (rank == other_rank and self.figures[row, TIE] > self.figures[other, TIE])

    def trim(self) -> None:
        """Keep the best `width` children, by Hoare's selection."""
        pool, width = self.pool, self.trail.shape[1]
        if self.grown <= width:
            return
        low, high = 0, self.grown - 1
        while low < high:
            pivot, i, j = pool[width - 1], low, high
            while i <= j:
                while self.ahead(pool[i], pivot):
                    i += 1
                while self.ahead(pivot, pool[j]):
                    j -= 1
                if i <= j:
                    pool[i], pool[j] = pool[j], pool[i]
                    i, j = i + 1, j - 1
            low, high = i if j < width - 1 else low, j if width - 1 < i else high
        for child in range(width, self.grown):
            self.dropped = max(self.dropped, self.figures[pool[child], CEILING])
        self.grown, self.cutoff = width, self.figures[pool[width - 1], RANK]

    def next_layer(self) -> None:
        self.trim()
        for node in range(self.grown):
            self.rows.copy(node, self.pool[node])
            copy_row(self.figures, node, self.figures, self.pool[node])
            for column in range(3):
                self.trail[self.depth, node, column] = self.origins[self.pool[node], column]
        self.size, self.grown, self.node, self.depth, self.cutoff = self.grown, 0, 0, self.depth + 1, -math.inf
        self.index()
