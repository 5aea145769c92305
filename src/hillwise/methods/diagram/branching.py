"""Branch and bound with diagrams: a restricted one for a solution, a relaxed one for bounds and an exact cutset."""

import math
from dataclasses import dataclass

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.core.bridge.primitives import copy, copy_row
from hillwise.core.states import Rows
from hillwise.methods.diagram.builder import COMPLETE, Builder
from hillwise.methods.diagram.frontier import CEILING, DEPTH, URGENCY, VALUE, Frontier
from hillwise.methods.tree.memo import Memo

LONGEST_PAUSE = 256  # subproblems between two restricted diagrams, while those find nothing better
# Relaxed diagrams are worth finishing if the root's leaves at most these shares of the gap that the problem's own bound
# leaves, and of the best value known.
PAYS, TIGHT = 0.5, 0.08


@dataclass
class Branching(Kernel):
    """The cutset is an early layer of a relaxed diagram, from before any node is merged.

    Subproblems get easy fastest when the best linked variables are decided first, but a diagram's bound is tightest
    when they come last. So where the guide knows them, they make a small cutset, and its own order follows, free
    of the cost of the problem's bound. If the root's diagram is loose or hardly beats that bound, later ones end at
    their cutset, which is then the first layer that is too wide.
    """

    builder: Builder
    frontier: Frontier
    memo: Memo
    local_bounds: bool
    subproblem: Rows
    figures: np.ndarray
    """(1, 4): those of the subproblem in hand; `actions` likewise."""
    actions: np.ndarray
    cutset: Rows
    cut_nodes: np.ndarray
    cut_figures: np.ndarray
    """(room, 2): the longest path into each node of the cutset, and the bound on the rest."""
    cut_after: int = 0
    """The first layer with more nodes is the cutset."""
    finishing: bool = True
    judged: bool = False
    """Whether the first relaxed diagram has settled `finishing`."""
    pause: int = 0
    paused: int = 0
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
            if builder.stage == COMPLETE:
                self.conclude()
            elif builder.guide.splitting and diagram.cursor == diagram.size > self.cut_after:
                self.note_cutset()
                if not self.finishing:
                    self.branch()

    def cramped(self) -> bool:
        """Whether Python must enlarge the arrays before the search goes on."""
        return self.frontier.size + len(self.cut_nodes) > len(self.frontier.heap) or self.memo.crowded()

    def take_subproblem(self) -> None:
        frontier, slot = self.frontier, self.frontier.pop()
        if frontier.figures[slot, CEILING] > self.builder.diagram.tree.floor:
            copy_row(self.subproblem.words, 0, frontier.rows.words, slot)
            copy_row(self.figures, 0, frontier.figures, slot)
            copy(self.actions, frontier.actions[slot])
            self.paused += 1
            self.begin(relaxed=self.paused <= self.pause)

    def begin(self, relaxed: bool) -> None:
        copy_row(self.builder.diagram.rows.words, 0, self.subproblem.words, 0)
        self.builder.begin(float(self.figures[0, VALUE]), int(self.figures[0, DEPTH]), relaxed)
        guide, diagram = self.builder.guide, self.builder.diagram
        self.busy, guide.splitting = True, relaxed
        self.cut_after = 1 if self.finishing and len(guide.hubs) else diagram.width
        diagram.bounding = relaxed or not (self.finishing and len(guide.hubs))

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
            self.paused, self.pause = 0, 0 if improved else min(2 * self.pause + 1, LONGEST_PAUSE)
        self.busy = False
        if not diagram.exact:
            self.begin(relaxed=True)

    def note_cutset(self) -> None:
        diagram = self.builder.diagram
        self.builder.guide.splitting, diagram.bounding = False, len(self.builder.guide.hubs) == 0
        self.cut_size, self.cut_depth, self.cut_arc = diagram.size, diagram.depth, diagram.trace.arcs
        for place in range(diagram.size):
            row = diagram.layer[place]
            copy_row(self.cutset.words, place, diagram.rows.words, row)
            self.cut_nodes[place] = diagram.node(row)
            self.cut_figures[place, 0], self.cut_figures[place, 1] = diagram.values[row], diagram.rests[row]

    def bound_cutset(self) -> None:
        """Tighten the bounds of the cutset by the finished diagram: each by its own longest path down, if wanted."""
        diagram, trace = self.builder.diagram, self.builder.diagram.trace
        longest, floor, before = diagram.longest(), diagram.tree.floor, -math.inf
        self.figures[0, CEILING] = min(self.figures[0, CEILING], longest)
        if self.local_bounds:
            for place in range(diagram.size):
                trace.settle(diagram.node(diagram.layer[place]), 0.0)
            trace.backward(self.cut_arc)
        for place in range(self.cut_size):
            before = max(before, self.cut_figures[place, 0] + self.cut_figures[place, 1])
            if self.local_bounds:
                self.cut_figures[place, 1] = min(self.cut_figures[place, 1], trace.below[self.cut_nodes[place]])
        if not self.judged:
            self.judged = True
            self.finishing = before == math.inf or longest - floor <= min(PAYS * (before - floor), TIGHT * abs(floor))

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
