"""Single diagrams of a whole instance, for their bounds and as episodes to learn from."""

import math
from collections.abc import Callable

import numpy as np

from hillwise.core.random import Random
from hillwise.core.states import Rows
from hillwise.core.task import Candidate, Task
from hillwise.learning.model import Model
from hillwise.learning.trainer import Cut, slices
from hillwise.methods.diagram.builder import COMPLETE, Builder, Episodes
from hillwise.methods.diagram.game import guided
from hillwise.methods.diagram.setup import Blueprint
from hillwise.methods.tree.steps import decoded

FIRST_SLICE = 1000  # nodes


class Bounder:
    """With `paths` it can tell the solution of a restricted diagram too."""

    def __init__(
        self,
        task: Task,
        width: int,
        order: str | None,
        model: Model | None,
        rng: np.random.Generator,
        paths: bool,
        dominance: bool = True,
    ) -> None:
        blueprint = Blueprint(task)
        self.task = task
        self.diagram = blueprint.compiler(blueprint.require_fits(width, paths), paths=paths, dominance=dominance)
        self.guide = guided(blueprint, self.diagram, order, model, rng)
        weights = self.guide.orderer.weights[None].copy(), self.guide.ranker.weights[None].copy()
        root = Rows.holding(blueprint.root, 1)
        self.engine = Episodes(Builder(self.diagram, self.guide), root, Random(1), *weights, np.zeros((1, 2)))
        self.run = task.bind(self.engine)

    @property
    def nodes(self) -> int:
        return self.diagram.tree.evaluations

    def play(self, relaxed: bool, variant: int = 0, over: Callable[[], bool] = lambda: False) -> np.ndarray:
        """The `results` of `Episodes`, in gains, for the weights that the engine holds."""
        engine, tree = self.engine, self.diagram.tree
        engine.relaxed, engine.variant, engine.at, engine.builder.stage = relaxed, variant, 0, COMPLETE
        engine.results = np.zeros((len(engine.orderers), 2))
        sizes = slices(FIRST_SLICE)
        while engine.at < len(engine.results):
            if over():
                raise Cut
            tree.limit = tree.evaluations + next(sizes)
            self.run()
        return engine.results

    def solution(self) -> Candidate | None:
        """Of the restricted diagram just built."""
        diagram = self.diagram
        if diagram.longest() == -math.inf:
            return None
        actions = np.zeros_like(diagram.tree.best_actions)
        diagram.trace.write_path(diagram.node(diagram.leader()), actions)
        return Candidate(decoded(self.task, self.task.problem, actions), diagram.longest())
