"""Ordering a diagram as a decision process (Cappart, Goutierre, Bergman and Rousseau 2019)."""

import math
from dataclasses import dataclass

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.core.budget import require_number
from hillwise.core.errors import InputError, unknown_name
from hillwise.core.protocol import Problem, require
from hillwise.core.task import Task
from hillwise.methods.diagram.builder import Builder
from hillwise.methods.diagram.setup import KINDS, Blueprint, feature_names


@dataclass
class Turn(Kernel):
    """Build the layer of one variable, if one is given, and describe the variables that are left."""

    builder: Builder
    variable: int = -1

    def run(self) -> None:
        builder = self.builder
        if self.variable >= 0:
            builder.decide(self.variable)
        builder.guide.survey.tally(builder.diagram)
        builder.guide.describe(builder.diagram)


class Ordering:
    """An action is a variable, whose layer is then built. The reward is how much that improves the bound.

    The rewards of an episode sum to the restricted bound, or to minus the relaxed one (both negated again where the
    problem is minimised). Variables are numbered as in `x`.

        process = hw.Ordering(problem, width=2, kind="relaxed")
        while not process.done:
            reward = process.step(process.allowed.argmax())
    """

    def __init__(
        self, problem: Problem, width: int, kind: str = "relaxed", *, dominance: bool = True, compiled: bool = True
    ) -> None:
        require_number("width", width, 1, whole=True)
        if kind not in KINDS:
            raise unknown_name("kind of diagram", kind, KINDS)
        self._task, self._relaxed = Task(problem, compiled=compiled), kind == "relaxed"
        require(problem, "the actions are variables in any order", "is_open")
        self._blueprint = blueprint = Blueprint(self._task)
        diagram = blueprint.compiler(blueprint.require_fits(width, traced=False), dominance=dominance)
        diagram.tree.limit = 2**62
        self._turn = Turn(Builder(diagram, blueprint.guide(diagram, None, None, np.random.default_rng(0))))
        self._run, self._positions = self._task.bind(self._turn), blueprint.positions()
        self.feature_names = feature_names(self._task)
        self.reset()

    def reset(self) -> None:
        builder = self._turn.builder
        builder.diagram.rows.put(0, self._blueprint.root)
        builder.begin(0.0, 0, self._relaxed)
        self._play(-1)

    def step(self, variable: int) -> float:
        if not (0 <= variable < len(self.allowed) and self.allowed[variable]):
            raise InputError(f"variable {variable} is not open in any node")
        before = self._gain
        self._play(int(np.argmax(self._positions == variable)))
        return (before - self._gain if self._relaxed else self._gain - before) + 0.0

    def _play(self, variable: int) -> None:
        self._turn.variable = variable
        self._run()
        builder, n = self._turn.builder, len(self._task.space)
        count = builder.guide.survey.count
        positions = self._positions[builder.guide.survey.alive[:count]]
        self._gain = builder.diagram.longest()
        self.allowed = np.zeros(max(n, len(self._positions)), bool)
        """Which variables are open in some node."""
        self.features = np.zeros((len(self.allowed), len(self.feature_names)), np.float32)
        """(variables, features): what the scorer of a trained model sees."""
        self.allowed[positions], self.features[positions] = True, builder.guide.orderer.features[:, :count].T

    @property
    def done(self) -> bool:
        return not self.allowed.any()

    @property
    def bound(self) -> float | None:
        """The longest path so far, which is the diagram's bound once it is done. None if no path is left."""
        return self._task.sign * self._gain + 0.0 if self._gain > -math.inf else None
