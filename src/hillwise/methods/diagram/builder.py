"""Build one diagram after another under a guide."""

import math
from dataclasses import dataclass

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.core.bridge.primitives import copy_row
from hillwise.core.random import Random
from hillwise.core.states import Rows
from hillwise.methods.diagram.compiler import Compiler
from hillwise.methods.diagram.guide import Guide

BUILDING, TOO_WIDE, COMPLETE = range(3)
MOST_DECIDED = 0.15  # the share of the variables that a variant decides beforehand


@dataclass
class Builder(Kernel):
    diagram: Compiler
    guide: Guide
    stage: int = COMPLETE

    def begin(self, value: float, depth: int, relaxed: bool) -> None:
        self.diagram.begin(value, depth, relaxed)
        self.guide.begin()
        self.stage = BUILDING

    def advance(self) -> None:
        """Work on one layer. A layer that is too wide is left so until the next call, for the caller to look at."""
        diagram = self.diagram
        if self.stage == TOO_WIDE:
            self.narrow()
        if diagram.cursor == diagram.size:
            variable = self.guide.choose(diagram) if diagram.size else -1
            if variable < 0:
                self.stage = COMPLETE
                return
            diagram.open(variable)
        self.extend()

    def extend(self) -> None:
        """Work on the layer that is open."""
        diagram = self.diagram
        diagram.expand()
        if diagram.cursor == diagram.size:
            diagram.gather()
            self.stage = TOO_WIDE if diagram.size > diagram.width else BUILDING

    def decide(self, variable: int) -> None:
        """Build the whole layer of a variable that the caller has chosen."""
        self.diagram.open(variable)
        self.extend()
        if self.stage == TOO_WIDE:
            self.narrow()

    def narrow(self) -> None:
        self.guide.rank(self.diagram)
        self.diagram.shrink()
        self.stage = BUILDING


@dataclass
class Episodes(Kernel):
    """A diagram of the whole instance for each of several sets of weights."""

    builder: Builder
    root: Rows
    rng: Random
    orderers: np.ndarray
    """(episodes, hidden + 1, features + 2), as is `rankers`."""
    rankers: np.ndarray
    results: np.ndarray
    """(episodes, 2): the longest path, and the logarithm of the number of paths that long."""
    relaxed: bool = True
    variant: int = 0
    """If not 0, the seed of a random subproblem to take in place of the instance."""
    at: int = 0

    def run(self) -> None:
        builder, diagram = self.builder, self.builder.diagram
        while self.at < len(self.results) and diagram.tree.running():
            if builder.stage == COMPLETE:
                self.begin()
            builder.advance()
            if builder.stage == COMPLETE:
                self.results[self.at, 0] = diagram.longest()
                self.results[self.at, 1] = math.log(diagram.ways[diagram.leader()]) if diagram.size else 0.0
                self.at += 1

    def begin(self) -> None:
        guide = self.builder.guide
        guide.orderer.load(self.orderers[self.at])
        guide.ranker.load(self.rankers[self.at])
        copy_row(self.builder.diagram.rows.words, 0, self.root.words, 0)
        value, depth = self.decide_some() if self.variant else (0.0, 0)
        self.builder.begin(value, depth, self.relaxed)

    def decide_some(self) -> tuple[float, int]:
        """Take a few random steps, mostly by the lowest action, which for a choice of elements leaves one out."""
        diagram, tree, rng = self.builder.diagram, self.builder.diagram.tree, self.rng
        rng.seed, diagram.depth, value, n = self.variant, 0, 0.0, len(tree.sizes)
        for _ in range(rng.below(int(MOST_DECIDED * n) + 2) if n else 0):
            variable = diagram.decides(diagram.rows.at(0), rng.below(n))
            action = rng.below(tree.sizes[variable]) if variable >= 0 and rng.below(4) == 0 else 0
            if variable >= 0 and tree.allowed(diagram.rows.at(0), variable, action):
                diagram.rows.copy(1, 0)
                reward = tree.step(diagram.rows.at(1), variable, action)
                if reward > -math.inf:
                    diagram.rows.copy(0, 1)
                    value, diagram.depth = value + reward, diagram.depth + (0 if diagram.any_order else 1)
        return value, diagram.depth
