"""Ordering a diagram as a game for a policy. A candidate is a variable that is open in some node."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hillwise.core.bridge.primitives import copy_row
from hillwise.core.protocol import Problem, require
from hillwise.core.states import Rows
from hillwise.core.task import Task
from hillwise.learning.model import Model
from hillwise.methods.diagram.builder import Builder
from hillwise.methods.diagram.compiler import Compiler
from hillwise.methods.diagram.guide import FIXED, Guide
from hillwise.methods.diagram.setup import HOOKS, KINDS, Blueprint, feature_names
from hillwise.methods.policy.arena import Arena, View, played
from hillwise.methods.policy.board import (
    DEAD,
    EVALUATIONS,
    FIRST_LANE,
    SOLVED,
    Board,
    Game,
    Play,
    Shape,
    new_tally,
    standardised,
)
from hillwise.methods.policy.learner import Learner
from hillwise.methods.policy.steps import element_data

ROOT, FIRST_ROW = range(2)
SIZE, EARNED, REWARDS = range(3)


@dataclass
class OrderingPlay(Play):
    """The lanes share a compiler, and each keeps its last layer between its turns.

    On the board, a variable stays open until it is chosen, so that a network sees nothing of the diagram there.
    Its action there is the number of its layer, from 1.
    """

    builder: Builder
    rows: Rows
    """ROOT, and then a width of rows for each lane."""
    values: np.ndarray
    """(lanes, width): the longest path into each node."""
    figures: np.ndarray
    """(lanes, 3): SIZE, EARNED and REWARDS, as the compiler has them."""
    relaxed: bool
    shows: bool

    def begin(self, lane: int, opening: int) -> None:
        diagram = self.builder.diagram
        copy_row(diagram.rows.words, 0, self.rows.words, ROOT)
        diagram.begin(0.0, 0, self.relaxed)
        self.board.clear(lane, len(diagram.tree.sizes))
        self.gather(lane)

    def take(self, lane: int, slot: int) -> None:
        board, variable = self.board, self.board.elements[lane, slot]
        self.recall(lane - self.tally[FIRST_LANE])
        self.builder.decide(variable)
        board.actions[lane, variable], board.open[lane, variable] = board.depths[lane] + 1, False
        board.mark(lane, variable)
        self.tally[EVALUATIONS] += 1
        self.gather(lane)

    def gather(self, lane: int) -> None:
        """Pay for the layer in the compiler, and list its candidates."""
        board, diagram, guide = self.board, self.builder.diagram, self.builder.guide
        if diagram.longest() == -math.inf:
            board.end(lane, DEAD)
            return
        value = -diagram.longest() if self.relaxed else diagram.longest()
        board.rewards[lane], board.values[lane] = value - board.values[lane], value
        guide.survey.tally(diagram)
        board.counts[lane] = board.left[lane] = guide.survey.count
        if guide.survey.count == 0:
            board.end(lane, SOLVED)
            return
        for slot in range(guide.survey.count):
            board.elements[lane, slot] = guide.survey.alive[slot]
        if self.shows:
            self.describe(lane, guide)
        self.keep(lane - self.tally[FIRST_LANE])

    def describe(self, lane: int, guide: Guide) -> None:
        guide.survey.forget()  # the worths that it holds are another lane's
        guide.survey.sum_around()
        guide.describe(self.builder.diagram)
        for slot in range(guide.survey.count):
            for feature in range(len(guide.orderer.features)):
                self.board.features[lane, slot, feature] = guide.orderer.features[feature, slot]

    def keep(self, own: int) -> None:
        diagram, figures = self.builder.diagram, self.figures
        figures[own, SIZE], figures[own, EARNED], figures[own, REWARDS] = diagram.size, diagram.earned, diagram.rewards
        for place in range(diagram.size):
            copy_row(self.rows.words, FIRST_ROW + own * diagram.width + place, diagram.rows.words, diagram.layer[place])
            self.values[own, place] = diagram.values[diagram.layer[place]]

    def recall(self, own: int) -> None:
        diagram, figures = self.builder.diagram, self.figures
        diagram.begin(0.0, 0, self.relaxed)
        diagram.size, diagram.earned = int(figures[own, SIZE]), figures[own, EARNED]
        diagram.rewards = int(figures[own, REWARDS])
        for place in range(diagram.size):
            copy_row(diagram.rows.words, place, self.rows.words, FIRST_ROW + own * diagram.width + place)
            diagram.layer[place], diagram.values[place] = place, self.values[own, place]


@dataclass(frozen=True)
class OrderingView(View):
    """`learn` is the kind of diagram. An episode's value is its bound as a gain, negated if it is relaxed."""

    width: int = 2
    dominance: bool = True

    def feature_names(self, task: Task) -> list[str]:
        require(task.problem, "a diagram merges states", *HOOKS)
        require(task.problem, "an ordering decides variables in any order", "is_open")
        if not self.shows:
            require(task.problem, "with features=false, a network has only the graph to read", "links")
        return feature_names(task) if self.shows else []

    def shape(self, *tasks: Task) -> Shape:
        n = max(len(task.problem.steps() if task.offers("steps") else task.space) for task in tasks)
        return Shape(max(1, n), n, n)

    def game(self, task: Task, board: Board, lanes: int, rng: np.random.Generator) -> Game:
        return OrderingGame(task, board, lanes, self, rng)


class OrderingGame(Game):
    play: OrderingPlay
    cost = 1

    def __init__(self, task: Task, board: Board, lanes: int, view: OrderingView, rng: np.random.Generator) -> None:
        self.task, self.blueprint = task, (blueprint := Blueprint(task))
        diagram = blueprint.compiler(blueprint.require_fits(view.width, traced=False), dominance=view.dominance)
        diagram.tree.limit = 2**62
        self.play = OrderingPlay(
            board,
            lanes,
            new_tally(),
            Builder(diagram, blueprint.guide(diagram, None, None, rng)),
            Rows.holding(blueprint.root, FIRST_ROW + lanes * view.width),
            np.zeros((lanes, view.width)),
            np.zeros((lanes, 3)),
            relaxed=view.learn == "relaxed",
            shows=view.shows,
        )

    @cached_property
    def run(self) -> Any:  # type: ignore[override]
        return self.task.bind(self.play).quick()

    @cached_property
    def elements(self) -> np.ndarray:  # type: ignore[override]
        """The problem's data on its variables, or else their features at the root."""
        task, n = self.task, self.blueprint.n
        if task.offers("elements"):
            return element_data(task, n)
        data = np.zeros((n, max(1, len(self.play.builder.guide.survey.own))))
        for variable in range(n * task.offers("features")):
            task.problem.features(self.blueprint.root, variable, data[variable])
        return standardised(data)

    @property
    def links(self) -> tuple[np.ndarray, ...]:
        links = self.play.builder.guide.survey.links
        return np.arange(self.blueprint.n).repeat(np.diff(links.starts)), links.neighbours, links.weights

    def best(self, beating: Any) -> None:
        """It keeps no paths."""


def is_network(model: Model | None) -> bool:
    """Whether a model orders by playing this game, and not from within the compiled code."""
    return model is not None and model.method == "dqn"


def guided(
    blueprint: Blueprint, diagram: Compiler, order: str | None, model: Model | None, rng: np.random.Generator
) -> Guide:
    """For a diagram of the whole instance. A network first plays it through, and the guide repeats its choices."""
    if model is None or not is_network(model):
        return blueprint.guide(diagram, order, model, rng)
    guide, kind = blueprint.guide(diagram, order, None, rng), KINDS.index(model.learn)
    turns = _ordered(model, [blueprint.task], diagram.width, diagram.drops_dominated).actions[0, : blueprint.n]
    guide.rules[kind], guide.sequences[kind] = FIXED, np.argsort(np.where(turns > 0, turns, len(turns) + 1))
    return guide


def network_bounds(model: Model, problems: list[Problem], width: int) -> np.ndarray:
    """What `bound` gives for the model's kind, or NaN. Small instances are ordered much faster side by side."""
    tasks = [Task(problem) for problem in problems]
    board, sign = _ordered(model, tasks, width, True), tasks[0].sign * (-1 if model.learn == "relaxed" else 1)
    return np.where(board.status == SOLVED, sign * board.values, np.nan)


def _ordered(model: Model, tasks: list[Task], width: int, dominance: bool) -> Board:
    learner = Learner.of(model)
    view = OrderingView(model.learn, None, learner.view().shows, width, dominance)
    model.require_features(view.feature_names(tasks[0]))
    arena = Arena(view, tasks, len(tasks), 1)
    arena.seat(range(len(tasks)))
    for _ in played(arena, learner.policy(model.weights, tasks[0]), np.random.default_rng(0)):
        pass
    return arena.board
