"""A problem's steps as a game. A candidate is an allowed action, of the next variable or of any that is open."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from hillwise.core.errors import InputError
from hillwise.core.protocol import Problem, names_of, offers
from hillwise.core.spaces import Permutation, Space
from hillwise.core.states import Rows, require_state
from hillwise.core.task import Candidate, Task
from hillwise.methods.policy.board import RULE, Board, Game, Shape, new_tally, standardised
from hillwise.methods.policy.stepping import FIRST_ROW, StepPlay, TryingPlay
from hillwise.methods.tree.steps import Tree, decoded

SHORTLIST = 8  # candidates, where a priority tells which to keep
MOST_SLOTS, MOST_ACTIONS = 10_000, 10**7
LOOKS, NARROWEST = 2**25, 32  # at open variables: about the most in an episode, and the fewest in a step


def _space(task: Task) -> Space:
    return task.problem.steps() if task.offers("step") and task.offers("steps") else task.space


def _own(task: Task, hook: str) -> bool:
    """Steps that are derived from the objective have none of the problem's hooks on steps."""
    return task.offers("step") and task.offers(hook)


def _free(task: Task) -> bool:
    return _own(task, "is_open") and _own(task, "action_features")


def element_data(task: Task, count: int) -> np.ndarray:
    """The problem's data on its elements, or else their positions."""
    if not task.offers("elements"):
        return standardised(np.arange(count, dtype=float)[:, None])
    data = np.asarray(task.problem.elements(), float)
    if data.ndim != 2 or len(data) != count or not np.isfinite(data).all():
        raise InputError(
            f"elements must return a row of finite numbers for each of {count}, got the shape {data.shape}"
        )
    return standardised(data)


class StepGame(Game):
    play: StepPlay

    @staticmethod
    def shape(task: Task, candidates: int | None, shows: bool) -> Shape:
        sizes = _space(task).sizes
        actions = int(sizes.sum() if _free(task) else sizes.max(initial=1))
        slots = max(1, min(actions, candidates or SHORTLIST) if shows and _own(task, "priority") else actions)
        if slots > MOST_SLOTS or actions > MOST_ACTIONS:
            limits = f"{MOST_SLOTS:,}, or among {MOST_ACTIONS:,} that have a `priority`"
            raise InputError(f"a step has up to {actions:,} actions, and a policy chooses among at most {limits}")
        return Shape(slots, len(sizes), len(sizes))

    @staticmethod
    def feature_names(task: Task) -> list[str]:
        names = [RULE, "priority"] * _own(task, "priority") + ["progress"]
        names += ["action"] * (not isinstance(_space(task), Permutation))
        if _own(task, "action_features"):
            return names + names_of(task.problem, "action_features")
        if _own(task, "elements"):
            return names + [f"data {at + 1}" for at in range(element_data(task, len(_space(task))).shape[1])]
        return [*names, "reward", "bound", "estimate"]

    def __init__(self, task: Task, board: Board, lanes: int, slots: int, rng: np.random.Generator) -> None:
        self.task, self.tree = task, Tree.of(task)
        problem: Problem = self.tree.problem
        self.root = require_state(problem.root(), "root")
        shows = board.features.shape[2] > 0
        describes = shows and offers(problem, "action_features")
        shows_data = shows and offers(problem, "elements") and not describes
        tries = shows and not (describes or shows_data)
        self.cost, self.costly = 1 + slots * tries, tries or not task.offers("step")
        self.play = (TryingPlay if tries else StepPlay)(
            board,
            lanes,
            new_tally(not task.offers("step")),
            self.tree,
            Rows.holding(self.root, FIRST_ROW + lanes),
            slots,
            window=max(NARROWEST, LOOKS // max(1, len(self.tree.sizes))),
            keys=np.zeros((4, slots)),
            data=self.elements if shows_data else np.zeros((0, 0), np.float32),
            openings=self._openings() if lanes > 1 else np.zeros(0, np.int64),
            record=np.array([-math.inf]),
            shows=shows,
            ranked=shows and self.tree.ranks,
            ordering=isinstance(_space(task), Permutation),
            free=_free(task),
            describes=describes,
        )
        self.openings = max(1, len(self.play.openings))

    @cached_property
    def run(self) -> Any:  # type: ignore[override]
        return self.task.bind(self.play).quick()

    @cached_property
    def elements(self) -> np.ndarray:  # type: ignore[override]
        return element_data(self.task, len(self.tree.sizes))

    @cached_property
    def links(self) -> tuple[np.ndarray, ...]:
        if not _own(self.task, "links"):
            return super().links
        first, second, *weights = map(np.asarray, self.task.problem.links())
        return first, second, weights[0] if weights else np.ones(len(first))

    def _openings(self) -> np.ndarray:
        """The first steps that break no rule, by falling priority."""
        tree, root = self.tree, self.root
        free, test = _free(self.task), tree.problem.valid if offers(tree.problem, "valid") else tree.allowed
        variables = (
            (v for v in range(len(tree.sizes)) if tree.problem.is_open(root, v)) if free else [tree.variable(root, 0)]
        )
        numbers, priorities, allowed = list[int](), list[float](), 0
        for at, (variable, action) in enumerate((v, a) for v in variables if v >= 0 for a in range(tree.sizes[v])):
            if at % 1024 == 1023 and self.task.terms.over():  # the hooks run uncompiled here
                break
            if test(root, variable, action):
                numbers.append((variable << 32) + action)
                priorities.append(tree.priority(root, variable, action))
                allowed += allowed < 2 and bool(tree.allowed(root, variable, action))
        self.symmetric = len(numbers) > 1 and allowed == 1
        return np.array(numbers, np.int64)[np.argsort(np.negative(priorities), kind="stable")]

    def branch(self, parents: np.ndarray) -> None:
        """Make each lane a copy of its parent. The game must have the board to itself."""
        for array in vars(self.play.board).values():
            array[:] = array[parents]
        self.play.rows.words[FIRST_ROW:] = self.play.rows.words[FIRST_ROW + parents]

    def best(self, beating: Candidate | None) -> Candidate | None:
        gain = float(self.play.record[0])
        if gain == -math.inf or not Candidate(self.tree.best_actions, gain).beats(beating):
            return None
        return Candidate(decoded(self.task, self.tree.problem, self.tree.best_actions), gain)
