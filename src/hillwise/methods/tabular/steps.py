"""A problem's steps as an environment: an episode builds one solution."""

import math
from dataclasses import dataclass
from typing import Final, Self

import numpy as np

from hillwise.core.bridge.primitives import copy, scramble
from hillwise.core.protocol import Problem, offers
from hillwise.core.random import Random
from hillwise.core.states import Rows, State
from hillwise.core.task import Task
from hillwise.methods.tabular.environment import NEVER
from hillwise.methods.tabular.problem import ProblemEnvironment, as_task
from hillwise.methods.tabular.rewards import DenseReward, Reward
from hillwise.methods.tabular.states import Contents, History, StateModel
from hillwise.methods.tree.steps import Tree, TreeSearch

ROOT, CURRENT = 0, 1
LARGEST_HINT = 1e100
MOST_HASHED = 16  # words of a state; larger ones seldom meet, and hashing them costs a good part of a step


class _Episodes(TreeSearch):
    def advance(self, limit: int) -> None:
        """The agent takes the steps."""
        self.tree.limit = limit


@dataclass(kw_only=True)
class StepEnvironment(ProblemEnvironment):
    tree: Tree
    rows: Rows
    decisions: np.ndarray
    """The action of each variable."""
    mask: np.ndarray
    masked: bool
    validates: Final[bool]
    variable: int = 0
    """The one to decide now, or -1 at the end."""

    @classmethod
    def of(
        cls,
        problem: Problem | Task,
        *,
        states: StateModel | None = None,
        reward: Reward | None = None,
        masked: bool = True,
        guided: bool = True,
    ) -> Self:
        """By default a state is its `Contents`, or its `History` if those are large, and rewards are dense.

        Unless it is `masked`, the agent may take any action, and an episode goes on to its full length after one that
        breaks a rule. The problem's hook `valid(state, variable, action)` tells which do, or else `allowed`.
        """
        task = as_task(problem)
        search = _Episodes(task)
        search.advance(NEVER)
        tree, rows = search.tree, Rows.holding(search.root, 2)
        actions, horizon = int(tree.sizes.max(initial=1)), len(tree.sizes)
        return cls(
            actions=actions,
            horizon=horizon,
            task=task,
            search=search,
            states=states or (Contents() if rows.words.shape[1] <= MOST_HASHED else History()),
            reward=reward or DenseReward(),
            guided=guided,
            taken=np.zeros(horizon, np.int64),
            tree=tree,
            rows=rows,
            decisions=np.zeros(horizon, np.int64),
            mask=np.zeros(actions, bool),
            masked=masked,
            validates=offers(tree.problem, "valid"),
        )

    def current(self) -> State:
        return self.rows.at(CURRENT)

    def contents(self) -> int:
        return scramble(self.rows.hash(CURRENT), 2 * self.depth + self.dead)

    def running(self) -> bool:
        return self.tree.running()

    def ready(self) -> bool:
        return self.variable < 0 or self.tree.running()

    def over(self) -> bool:
        return self.variable < 0

    def allowed(self, action: int) -> bool:
        return self.mask[action] if self.masked else action < self.tree.sizes[self.variable]

    def hint(self, action: int) -> float:
        if not (self.guided and self.mask[action]):
            return 0.0
        return min(max(self.tree.priority(self.current(), self.variable, action), -LARGEST_HINT), LARGEST_HINT)

    def reset(self, rng: Random) -> None:
        self.rows.copy(CURRENT, ROOT)
        self.clear()
        for variable in range(len(self.decisions)):
            self.decisions[variable] = 0
        self.enter()
        self.tree.evaluations += self.variable < 0

    def step(self, action: int, rng: Random) -> float:
        gain = self.tree.step(self.current(), self.variable, action) if self.mask[action] else math.nan
        self.tree.evaluations += 1
        self.decisions[self.variable], self.dead = action, not gain > -math.inf
        self.count_step(action, 0.0 if self.dead else gain)
        if not self.dead:
            self.gained = self.tree.gain_of(self.current(), self.gained)
        self.enter()
        return self.reward.pay(self)

    def enter(self) -> None:
        """Find the next variable and its actions, or take the solution if there is none."""
        tree, state, any_allowed = self.tree, self.current(), False
        if self.dead:
            self.variable = -1 if self.masked or self.depth == self.horizon else self.depth
        else:
            self.variable = tree.variable(state, self.depth)
        if self.variable >= 0:
            for action in range(len(self.mask)):
                possible = not self.dead and action < tree.sizes[self.variable] and self.permits(state, action)
                self.mask[action], any_allowed = possible, any_allowed | possible
            if self.masked and not any_allowed:
                self.variable, self.dead = -1, True
        elif not self.dead and tree.improves(self.gained):
            copy(tree.best_actions, self.decisions)
        self.key = self.states.number(self)

    def permits(self, state: State, action: int) -> bool:
        if self.validates and not self.masked:
            return bool(self.tree.problem.valid(state, self.variable, action))
        return bool(self.tree.allowed(state, self.variable, action))

    # The rest is Python only.

    @property
    def meter(self) -> Tree:
        return self.tree

    def outcome(self) -> float:
        return math.nan if self.dead else self.task.sign * self.gained + 0.0
