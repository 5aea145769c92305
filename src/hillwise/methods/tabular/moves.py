"""A problem's moves as an environment: a state is a whole solution, and an action changes it."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from hillwise.core.budget import require_number
from hillwise.core.derived.moves import DerivedMoves
from hillwise.core.protocol import Problem
from hillwise.core.random import Random
from hillwise.core.states import State
from hillwise.core.task import Task
from hillwise.methods.local.search import LocalSearch
from hillwise.methods.local.walk import Walk
from hillwise.methods.tabular.environment import NEVER
from hillwise.methods.tabular.problem import ProblemEnvironment, as_task
from hillwise.methods.tabular.rewards import DenseReward, Reward
from hillwise.methods.tabular.states import Contents, StateModel

ONGOING, FIRST, TESTED = 1, 2, 3  # rows of the walk
CHOICES = 32
SEEDS = 2**60 - 1


@dataclass(kw_only=True)
class MoveEnvironment(ProblemEnvironment):
    search: LocalSearch
    walk: Walk
    dice: Random
    drawn: bool
    """Whether the actions stand for a sample of the moves, and not for all."""
    restarts: bool
    offered: np.ndarray
    """The move of each action."""
    gains: np.ndarray
    looked: int = 0
    """The actions whose gains are known."""
    usable: int = 0
    """Those of them that are allowed."""
    peak: float = -math.inf
    """The best feasible gain of the episode."""

    @classmethod
    def of(
        cls,
        problem: Problem | Task,
        *,
        states: StateModel | None = None,
        reward: Reward | None = None,
        choices: int = CHOICES,
        horizon: int | None = None,
        restarts: bool = False,
        guided: bool = True,
        seed: int | np.random.Generator = 0,
    ) -> Self:
        """The reward and the hint of an action are what it adds to the score of local search.

        With more moves than `choices`, each solution offers that many, drawn by a generator that the solution seeds:
        an action then means the same move at every visit. An episode goes on where the last one was cut off, unless
        it `restarts` from the first solution, as the greedy policy's always do.
        """
        require_number("choices", choices, 1, 2**24, whole=True)
        require_number("horizon", horizon, 1, 2**31, whole=True)
        task = as_task(problem)
        search = LocalSearch(task, np.random.default_rng(seed), rows=3)
        walk, horizon = search.walk, horizon or int(np.clip(4 * len(task.space), 16, 4096))
        walk.limit = NEVER
        unnumbered = isinstance(walk.problem, DerivedMoves) and walk.picks  # its moves can only be drawn
        actions = max(1, min(walk.moves, choices)) if not unnumbered else choices
        return cls(
            actions=actions,
            horizon=horizon,
            task=task,
            states=states or Contents(),
            reward=reward or DenseReward(),
            guided=guided,
            taken=np.zeros(horizon, np.int64),
            search=search,
            walk=walk,
            dice=Random(1),
            drawn=unnumbered or walk.moves > choices,
            restarts=restarts,
            offered=np.zeros(actions, np.int64),
            gains=np.full(actions, math.nan),
        )

    def current(self) -> State:
        return self.walk.state()

    def contents(self) -> int:
        return self.walk.rows.hash(self.walk.row)

    def running(self) -> bool:
        return self.walk.running()

    def over(self) -> bool:
        return self.looked == self.actions and self.usable == 0

    def allowed(self, action: int) -> bool:
        return self.gains[action] > -math.inf

    def hint(self, action: int) -> float:
        return self.gains[action] if self.guided else 0.0

    def reset(self, rng: Random) -> None:
        walk, row = self.walk, TESTED if self.testing else ONGOING
        walk.switch(row)
        if self.testing or self.restarts or self.over():
            walk.copy(row, FIRST)
        self.clear()
        self.peak = -math.inf
        self.enter()
        walk.evaluations += walk.moves == 0

    def enter(self) -> None:
        walk = self.walk
        if walk.violation == 0:
            self.peak = max(self.peak, walk.value)
        self.looked, self.usable, self.key = 0, 0, self.states.number(self)
        if self.drawn:
            self.dice.seed = (self.contents() & SEEDS) + 1

    def ready(self) -> bool:
        """Look at each action's move. That costs evaluations, so it may be left half done."""
        walk, state = self.walk, self.current()
        while self.looked < self.actions and walk.moves > 0 and walk.running():
            move = self.draw(state) if self.drawn else self.looked
            gain = walk.gain(state, move)
            self.offered[self.looked], self.gains[self.looked] = move, gain
            self.looked, self.usable = self.looked + 1, self.usable + int(gain > -math.inf)
        return walk.running()

    def draw(self, state: State) -> int:
        walk = self.walk
        return walk.problem.pick(state, self.dice) if walk.picks else self.dice.below(walk.moves)

    def step(self, action: int, rng: Random) -> float:
        walk, state, move = self.walk, self.current(), int(self.offered[action])
        self.count_step(action, walk.gain(state, move))
        walk.take(state, move)
        walk.adapt()
        self.enter()
        return self.reward.pay(self)

    # The rest is Python only.

    @property
    def meter(self) -> Walk:
        return self.walk

    def outcome(self) -> float:
        return self.task.sign * self.peak + 0.0 if self.peak > -math.inf else math.nan
