"""Branch and bound with diagrams: a restricted one for a solution, a relaxed one for bounds and an exact cutset."""

import math
from dataclasses import dataclass

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.core.bridge.primitives import copy, copy_row
from hillwise.core.states import Rows
from hillwise.methods.diagram.builder import COMPLETE, TOO_WIDE, Builder
from hillwise.methods.diagram.frontier import CEILING, DEPTH, URGENCY, VALUE, Frontier
from hillwise.methods.tree.memo import Memo

PAYS = 4  # finishing a relaxed diagram pays if it closes one in so many nodes of the cutset
LONGEST_PAUSE = 64  # subproblems between two tries of a diagram that has not been paying


@dataclass
class Backoff(Kernel):
    """Tries something less and less often while it does not pay."""

    pause: int = 0
    left: int = 0

    def due(self) -> bool:
        self.left -= 1
        return self.left < 0

    def report(self, paid: bool) -> None:
        self.left = self.pause = 0 if paid else min(self.pause + 1, LONGEST_PAUSE)


@dataclass
class Branching(Kernel):
    """The cutset is the first layer of a relaxed diagram that is too wide, as it is before its nodes are merged."""

    builder: Builder
    frontier: Frontier
    memo: Memo
    restricting: Backoff
    relaxing: Backoff
    local_bounds: bool
    subproblem: Rows
    figures: np.ndarray
    """(1, 4): those of the subproblem in hand; `actions` likewise."""
    actions: np.ndarray
    cutset: Rows
    cut_nodes: np.ndarray
    cut_figures: np.ndarray
    """(room, 2): the longest path into each node of the cutset, and the bound on the rest."""
    cut_size: int = 0
    cut_depth: int = 0
    cut_arc: int = 0
    busy: bool = False

    def run(self) -> None:
        builder, diagram = self.builder, self.builder.diagram
        while diagram.tree.running() and (self.busy or self.frontier.size) and not self.cramped():
            if not self.busy:
                self.take_subproblem()
                continue
            builder.advance()
            if builder.stage == TOO_WIDE and diagram.relaxed and diagram.exact:
                self.note_cutset()
                if not self.relaxing.due():
                    self.branch()
            elif builder.stage == COMPLETE:
                self.conclude()

    def cramped(self) -> bool:
        """Whether Python must enlarge the arrays before the search goes on."""
        return self.frontier.size + len(self.cut_nodes) > len(self.frontier.heap) or self.memo.crowded()

    def take_subproblem(self) -> None:
        frontier, slot = self.frontier, self.frontier.pop()
        if frontier.figures[slot, CEILING] > self.builder.diagram.tree.floor:
            copy_row(self.subproblem.words, 0, frontier.rows.words, slot)
            copy_row(self.figures, 0, frontier.figures, slot)
            copy(self.actions, frontier.actions[slot])
            self.begin(relaxed=not self.restricting.due())

    def begin(self, relaxed: bool) -> None:
        copy_row(self.builder.diagram.rows.words, 0, self.subproblem.words, 0)
        self.builder.begin(float(self.figures[0, VALUE]), int(self.figures[0, DEPTH]), relaxed)
        self.busy = True

    def conclude(self) -> None:
        diagram, tree = self.builder.diagram, self.builder.diagram.tree
        if diagram.relaxed and not diagram.exact:
            self.bound_cutset()
            self.branch()
            return
        improved = tree.improves(diagram.longest())
        if improved:
            for variable in range(len(self.actions)):
                tree.best_actions[variable] = self.actions[variable]
            diagram.trace.write_path(diagram.node(diagram.leader()), tree.best_actions)
        if not diagram.relaxed:
            self.restricting.report(improved)
        self.busy = False
        if not diagram.exact:
            self.begin(relaxed=True)

    def note_cutset(self) -> None:
        diagram = self.builder.diagram
        self.cut_size, self.cut_depth, self.cut_arc = diagram.size, diagram.depth, diagram.trace.arcs
        for place in range(diagram.size):
            row = diagram.layer[place]
            copy_row(self.cutset.words, place, diagram.rows.words, row)
            self.cut_nodes[place] = diagram.node(row)
            self.cut_figures[place, 0], self.cut_figures[place, 1] = diagram.values[row], diagram.rests[row]

    def bound_cutset(self) -> None:
        """Tighten the bounds of the cutset by the finished diagram: each by its own longest path down, if wanted."""
        diagram, trace, closed = self.builder.diagram, self.builder.diagram.trace, 0
        self.figures[0, CEILING] = min(self.figures[0, CEILING], diagram.longest())
        if self.local_bounds:
            for place in range(diagram.size):
                trace.settle(diagram.node(diagram.layer[place]), 0.0)
            trace.backward(self.cut_arc)
            for place in range(self.cut_size):
                rest = self.cut_figures[place, 1] = min(self.cut_figures[place, 1], trace.below[self.cut_nodes[place]])
                closed += self.cut_figures[place, 0] + rest <= diagram.tree.floor
        self.relaxing.report(PAYS * closed >= self.cut_size or self.figures[0, CEILING] <= diagram.tree.floor)

    def branch(self) -> None:
        """Queue the nodes of the cutset that may hold a better solution and have not been met with as good a value."""
        frontier, diagram, floor = self.frontier, self.builder.diagram, self.builder.diagram.tree.floor
        urgency = self.figures[0, URGENCY] + 1 if frontier.crowded() or self.figures[0, URGENCY] else 0.0
        for place in range(self.cut_size):
            value, rest = self.cut_figures[place, 0], self.cut_figures[place, 1]
            if self.memo.useful() and self.memo.seen(self.cutset, place, self.cut_depth + 1, value, floor - rest):
                continue
            ceiling = min(value + rest, self.figures[0, CEILING])
            if ceiling > floor:
                slot = frontier.free_slot()
                copy_row(frontier.rows.words, slot, self.cutset.words, place)
                frontier.figures[slot, VALUE], frontier.figures[slot, CEILING] = value, ceiling
                frontier.figures[slot, DEPTH], frontier.figures[slot, URGENCY] = self.cut_depth, urgency
                copy(frontier.actions[slot], self.actions)
                diagram.trace.write_path(self.cut_nodes[place], frontier.actions[slot])
                frontier.push()
        self.busy = False

    def ceiling(self) -> float:
        """Python only. No open subproblem holds a better gain."""
        return max(self.frontier.ceiling(), float(self.figures[0, CEILING]) if self.busy else -math.inf)
