"""Build solutions by taking one action after another, by priority or at random."""

import math
from dataclasses import dataclass

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.core.bridge.primitives import copy
from hillwise.core.random import Random
from hillwise.core.states import Rows, State
from hillwise.core.task import Task
from hillwise.methods.tree.steps import Tree, TreeSearch

ROOT, CURRENT = 0, 1
MANY_ACTIONS = 2048  # of a variable, from which it pays to draw actions until one is allowed


@dataclass
class Rollout(Kernel):
    tree: Tree
    rng: Random
    rows: Rows
    actions: np.ndarray
    greedy: bool
    """A greedy rollout ends at its first solution. After each dead end it takes more of its actions at random."""
    built: int = 0
    dead_ends: int = 0
    depth: int = 0
    value: float = 0.0

    def run(self) -> None:
        tree, state = self.tree, self.rows.at(CURRENT)
        while (tree.running() or self.depth == len(tree.sizes) > 0) and not self.done():
            variable = tree.variable(state, self.depth)
            tree.evaluations += variable >= 0 or self.depth == 0
            if variable < 0:
                if tree.improves(self.value):
                    copy(tree.best_actions, self.actions)
                self.built += 1
                self.begin()
                continue
            action = self.actions[variable] = self.choose(state, variable)
            self.value += tree.step(state, variable, action) if action >= 0 else math.nan
            self.depth += 1
            if not self.value > -math.inf:
                self.dead_ends += 1
                self.begin()

    def done(self) -> bool:
        return self.greedy and self.built > 0

    def begin(self) -> None:
        self.rows.copy(CURRENT, ROOT)
        self.depth, self.value = 0, 0.0
        for variable in range(len(self.actions)):
            self.actions[variable] = 0

    def choose(self, state: State, variable: int) -> int:
        """An allowed action, or -1 if there is none."""
        tree, choice, highest = self.tree, -1, -math.inf
        by_rule = self.greedy and self.rng.random() * len(self.actions) >= math.log2(1 + self.dead_ends)
        size = tree.sizes[variable]
        for _ in range(size // 16 if size > MANY_ACTIONS and not by_rule else 0):
            action = self.rng.below(size)
            if tree.allowed(state, variable, action):
                return action
        for action in range(size):
            if tree.allowed(state, variable, action):
                priority = tree.priority(state, variable, action) if by_rule else self.rng.random()
                if choice < 0 or priority > highest:
                    choice, highest = action, priority
        return choice


class Rollouts(TreeSearch):
    def __init__(self, task: Task, rng: np.random.Generator, greedy: bool) -> None:
        super().__init__(task)
        actions = np.zeros_like(self.tree.best_actions)
        self.engine = Rollout(self.tree, Random.drawn_from(rng), Rows.holding(self.root, 2), actions, greedy)
        self.engine.begin()
        self.run = task.bind(self.engine)

    def in_first_pass(self) -> bool:
        return False  # a baseline gets no help

    def advance(self, limit: int) -> None:
        self.tree.limit = limit
        self.run()
        self.evaluations = self.tree.evaluations
        self.finished = "finished" if self.engine.done() else "target" if self.tree.best >= self.tree.goal else ""
