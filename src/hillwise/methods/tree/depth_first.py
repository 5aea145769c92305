"""Depth-first branch and bound, with its stack in arrays so that it can stop, resume and hand work over."""

import math
from dataclasses import dataclass
from typing import Final

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.core.states import Rows, State
from hillwise.methods.tree.memo import Memo
from hillwise.methods.tree.steps import Tree


@dataclass
class DepthFirst(Kernel):
    """The state at depth d is in row d. Its open branches are the entries from `bases[d]` up to the next base."""

    tree: Tree
    rows: Rows
    memo: Memo
    branches: Final[bool]
    """Whether the problem has the hook `branch`."""
    looks_ahead: Final[bool]
    """Whether to order the children by their bounds, for want of priorities."""
    fan: int
    """The most entries that one state can add."""
    values: np.ndarray
    bases: np.ndarray
    path: np.ndarray
    """(depths, 2): the variable and action that lead on from each depth."""
    variables: np.ndarray
    actions: np.ndarray
    ceilings: np.ndarray
    """A gain that no solution through the entry beats; minus infinity once another worker has taken it."""
    priorities: np.ndarray
    depth: int = -1
    top: int = 0
    started: bool = False

    def run(self) -> None:
        while self.tree.running() and not self.cramped() and (self.top > 0 or not self.started):
            if self.started:
                while self.top == self.bases[self.depth]:
                    self.depth -= 1
                ceiling = self.descend()
            else:
                self.started, self.tree.evaluations = True, self.tree.evaluations + 1
                ceiling = self.tree.bound(self.rows.at(0), 0)
            if ceiling > self.tree.floor:
                self.expand(self.depth + 1, ceiling)

    def cramped(self) -> bool:
        """Whether Python must enlarge the arrays before the search goes on."""
        return self.depth + 3 > len(self.values) or self.top + self.fan > len(self.actions) or self.memo.crowded()

    def descend(self) -> float:
        """Make the next child of the deepest state. Returns its ceiling, which is NaN or low if it needs no visit."""
        tree, depth = self.tree, self.depth
        variable, action, ceiling = self.pop()
        value = self.values[depth]
        if ceiling > tree.floor:
            tree.evaluations += 1
            self.rows.copy(depth + 1, depth)
        if self.branches:
            self.values[depth] += tree.step(self.rows.at(depth), variable, 0)
        if not ceiling > tree.floor:
            self.abandon()
            return ceiling
        child = self.rows.at(depth + 1)
        value += tree.step(child, variable, action)
        self.values[depth + 1], self.path[depth, 0], self.path[depth, 1] = value, variable, action
        if not value > -math.inf:
            return math.nan
        if not self.branches and not self.looks_ahead:
            ceiling = min(ceiling, value + tree.bound(child, depth + 1))
        if (
            ceiling > tree.floor
            and self.memo.useful()
            and self.memo.seen(self.rows, depth + 1, depth + 1, value, value)
        ):
            return math.nan
        return ceiling

    def pop(self) -> tuple[int, int, float]:
        """Remove the entry of the deepest state with the highest priority, or with the lowest action among equals."""
        self.top -= 1
        last = best = self.top
        if not self.branches:
            for entry in range(self.bases[self.depth], last):
                lead = self.priorities[entry] - self.priorities[best]
                if lead > 0 or (lead == 0 and self.actions[entry] < self.actions[best]):
                    best = entry
        chosen = int(self.variables[best]), int(self.actions[best]), float(self.ceilings[best])
        if best != last:
            self.actions[best], self.ceilings[best] = self.actions[last], self.ceilings[last]
            self.priorities[best] = self.priorities[last]
        return chosen

    def abandon(self) -> None:
        """Drop the deepest state's entries if none needs a visit. One at a time, each would cost a pass over all."""
        if not self.branches:
            for entry in range(self.bases[self.depth], self.top):
                if self.ceilings[entry] > self.tree.floor:
                    return
            self.top = int(self.bases[self.depth])

    def expand(self, depth: int, ceiling: float) -> None:
        tree, state = self.tree, self.rows.at(depth)
        self.depth, self.bases[depth] = depth, self.top
        if self.branches:
            self.push_run(state, ceiling)
            if self.top == self.bases[depth] and self.values[depth] > tree.floor and tree.variable(state, depth) < 0:
                self.finish()
        else:
            variable = tree.variable(state, depth)
            if variable < 0:
                self.finish()
            else:
                self.push_actions(state, variable, ceiling)

    def push_actions(self, state: State, variable: int, ceiling: float) -> None:
        tree, depth = self.tree, self.depth
        for action in range(tree.sizes[variable]):
            if tree.allowed(state, variable, action):
                priority, own = tree.priority(state, variable, action), ceiling
                if self.looks_ahead:
                    self.rows.copy(depth + 1, depth)
                    child = self.rows.at(depth + 1)
                    priority = self.values[depth] + tree.step(child, variable, action)
                    priority += tree.bound(child, depth + 1) if priority > -math.inf else 0.0
                    own = min(ceiling, priority) if priority > tree.floor else -math.inf
                if own > tree.floor:
                    self.variables[self.top], self.actions[self.top] = variable, action
                    self.ceilings[self.top], self.priorities[self.top] = own, priority
                    self.top += 1

    def push_run(self, state: State, ceiling: float) -> None:
        tree, base, value = self.tree, self.top, self.values[self.depth]
        need = tree.signed(tree.floor - value)
        count = tree.problem.branch(state, need, self.variables[base:], self.ceilings[base:])
        if not 0 <= count <= self.fan:
            raise IndexError("the hook `branch` must return a count from 0 to the number of variables")
        self.top += count
        for entry in range(base, self.top):
            if not 0 <= self.variables[entry] < len(tree.sizes):
                raise IndexError("the hook `branch` listed a number that is no variable")
            self.actions[entry], self.ceilings[entry] = 1, min(ceiling, value + tree.signed(self.ceilings[entry]))

    def finish(self) -> None:
        if self.tree.improves(float(self.values[self.depth])):
            for depth in range(self.depth):
                self.tree.best_actions[self.path[depth, 0]] = self.path[depth, 1]
