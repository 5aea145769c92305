"""A problem's steps with the sense converted and a default for each optional hook."""

import math
from dataclasses import dataclass
from typing import Any, Final

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.core.derived.scorer import corrected
from hillwise.core.derived.steps import DerivedSteps
from hillwise.core.errors import InputError
from hillwise.core.protocol import Problem, offers
from hillwise.core.search import Method, Search
from hillwise.core.spaces import Space
from hillwise.core.states import State, require_state
from hillwise.core.task import Candidate, Task, slack


@dataclass
class Tree(Kernel):
    problem: Problem
    sizes: np.ndarray
    """The number of actions of each variable."""
    minimise: Final[bool]
    masks: Final[bool]
    chooses: Final[bool]
    bounded: Final[bool]
    estimates: Final[bool]
    ranks: Final[bool]
    derived: Final[bool]
    """Whether the steps are derived from the space, so that a state knows its own value."""
    best_actions: np.ndarray
    best: float = -math.inf
    floor: float = -math.inf
    """Only a solution above this is of interest."""
    goal: float = math.inf
    evaluations: int = 0
    limit: int = 0

    @classmethod
    def of(cls, task: Task) -> "Tree":
        problem: Any = task.problem if task.offers("step") else DerivedSteps.of(task)
        space = problem.steps() if offers(problem, "steps") else task.space
        if not isinstance(space, Space):
            raise InputError(f"steps must return hw.Binary, hw.Integers or hw.Permutation, got {space!r}")
        return cls(
            problem,
            space.sizes.copy(),
            task.minimise,
            masks=offers(problem, "allowed"),
            chooses=offers(problem, "variable"),
            bounded=offers(problem, "bound"),
            estimates=offers(problem, "estimate"),
            ranks=offers(problem, "priority"),
            derived=not task.offers("step"),
            best_actions=np.zeros(len(space), np.int64),
        )

    def running(self) -> bool:
        return self.evaluations < self.limit and self.best < self.goal

    def signed(self, value: float) -> float:
        return -float(value) if self.minimise else float(value)

    def variable(self, state: State, depth: int) -> int:
        if depth >= len(self.sizes):
            return -1
        variable = int(self.problem.variable(state, depth)) if self.chooses else depth
        if variable >= len(self.sizes):
            raise IndexError("the hook `variable` returned a number past the last variable")
        return variable

    def allowed(self, state: State, variable: int, action: int) -> bool:
        return self.problem.allowed(state, variable, action) if self.masks else True

    def step(self, state: State, variable: int, action: int) -> float:
        return self.signed(self.problem.step(state, variable, action))

    def gain_of(self, state: State, rewards: float) -> float:
        """The gain of a state, from the sum of the rewards that led to it."""
        return corrected(rewards, self.signed(self.problem.value_of(state))) if self.derived else rewards

    def bound(self, state: State, depth: int) -> float:
        if depth >= len(self.sizes):
            return 0.0
        return self.signed(self.problem.bound(state, depth)) if self.bounded else math.inf

    def priority(self, state: State, variable: int, action: int) -> float:
        return float(self.problem.priority(state, variable, action)) if self.ranks else 0.0

    def improves(self, value: float) -> bool:
        """Take a finished solution's value if it is the best so far. The caller then fills in `best_actions`."""
        if not value > max(self.floor, self.best):
            return False
        self.best = value
        self.floor = value + slack(value)
        for variable in range(len(self.best_actions)):
            self.best_actions[variable] = 0
        return True


class TreeSearch(Search):
    """The Python side that the searches over steps share."""

    breadth = 100
    """About the most evaluations that the first pass spends on a variable."""

    def __init__(self, task: Task, tree: Tree | None = None) -> None:
        self.task, self.tree = task, tree or Tree.of(task)
        self.root = require_state(self.tree.problem.root(), "root")
        self.evaluations = self.tree.evaluations = 0 if task.offers("step") else 1
        self.first: Candidate | None = None

    def begin_with_initial(self, rng: np.random.Generator) -> None:
        """Take the problem's own first solution, if it has one, as the one to beat."""
        if self.task.offers("initial"):
            self.first = self.task.candidate(self.task.initial(rng))
            self.evaluations = self.tree.evaluations = 1

    def opening(self) -> Method | None:
        from hillwise.methods.baselines.greedy import Greedy  # which is itself built on these searches

        has_rule = self.task.offers("greedy") or (self.task.offers("step") and self.tree.ranks)
        return Greedy() if has_rule and self.tree.best == -math.inf and self.in_first_pass() else None

    def in_first_pass(self) -> bool:
        """Whether it has not yet been down to the last variable."""
        return self.evaluations <= len(self.tree.sizes) * self.breadth

    def hear(self, incumbent: float, goal: float) -> None:
        self.tree.goal = goal
        self.tree.floor = max(self.tree.floor, incumbent + slack(incumbent))

    def best(self, beating: Candidate | None) -> Candidate | None:
        tree = self.tree
        found = Candidate(tree.best_actions, tree.best)
        if tree.best == -math.inf or not (found.beats(beating) and found.beats(self.first)):
            return self.first
        return Candidate(decoded(self.task, tree.problem, tree.best_actions), tree.best)


def decoded(task: Task, problem: Problem, actions: np.ndarray) -> np.ndarray:
    """The solution for an action per variable."""
    if offers(problem, "decode"):
        return task.returned("decode", problem.decode(actions.copy()))
    return task.returned("allowed", actions)


def lengthened(array: np.ndarray, length: int) -> np.ndarray:
    """With zeros added along the first axis."""
    if length == len(array):
        return array
    longer = np.zeros((length, *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer
