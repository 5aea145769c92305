"""Hill climbing, iterated or restarted."""

import math
from dataclasses import dataclass
from typing import Final

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.core.budget import require_number
from hillwise.core.search import Method, Search
from hillwise.core.states import State
from hillwise.core.task import Task
from hillwise.methods.local.guidance import Shaped, ShapedSearch
from hillwise.methods.local.walk import Walk

CURRENT, ANCHOR = 1, 2


@dataclass(frozen=True, kw_only=True)
class Climb(Shaped, Method):
    """Take moves that are no worse. At a local optimum, kick it and climb again; restart when that stops paying."""

    name = "climb"

    kicks: int | None = None
    """Kicks in a row that gain nothing before a restart; 0 restarts at every local optimum. Default: 50 a variable."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require_number("kicks", self.kicks, 0, 2**62, whole=True)

    def start(self, task: Task, rng: np.random.Generator, worker: int) -> Search:
        return _Climbing(self, task, rng)


@dataclass
class Climber(Kernel):
    """The anchor is the local optimum to go back to when a kick leads to a worse one.

    A problem's own kicks are small, so an anchor that none of them improves is shaken by a run of them and given up.
    That keeps most of a good solution, where a restart keeps nothing.
    """

    walk: Walk
    improves: Final[bool]
    own_kick: Final[bool]
    patience: int
    """Moves in a row that gain nothing before a state counts as a local optimum."""
    strongest: int
    """The most random moves in a kick."""
    most_kicks: int
    stall: int
    """Own kicks in a row that do not improve the anchor before it is shaken."""
    shake: int
    """The kicks in a shake."""
    failures: int = 0
    kicking: int = 0
    idle_kicks: int = 0
    stalled: int = 0
    peak: float = -math.inf
    """The best value since the last restart, if the kicks are the problem's own."""
    anchored: bool = False
    stuck: bool = False

    def run(self) -> None:
        state = self.walk.state()
        while self.walk.running() and not self.stuck:
            if self.kicking:
                self.kick(state)
            elif not self.rise(state):
                self.settle()

    def rise(self, state: State) -> bool:
        """Spend one evaluation on climbing. Returns False at a local optimum."""
        walk = self.walk
        if self.improves:
            gain = walk.signed(walk.problem.improve(state))
            walk.jump(gain)
            return gain > 0
        move = walk.next_move(state)
        gain = walk.gain(state, move)
        if self.walk.guided and gain > -math.inf:
            gain += walk.advice(state, move)  # type: ignore[attr-defined]
        if gain >= 0:
            walk.take(state, move)
        self.failures = 0 if gain > 0 else self.failures + 1
        if self.walk.penalised:
            walk.press()
        return self.failures < self.patience

    def kick(self, state: State) -> None:
        walk = self.walk
        if self.own_kick:
            walk.jump(walk.signed(walk.problem.kick(state, walk.rng)))
            self.kicking -= 1
            return
        move = walk.random_move(state)
        if walk.gain(state, move) > -math.inf:
            walk.take(state, move)
        else:
            self.failures += 1
            if self.failures < self.patience:
                return
        self.kicking, self.failures = self.kicking - 1, 0

    def settle(self) -> None:
        """At a local optimum: keep the better of it and the anchor in both rows, and plan the next kick."""
        walk = self.walk
        walk.adapt()
        walk.record()
        if self.walk.guided:
            walk.appraise()  # type: ignore[attr-defined]
        lead = walk.score(CURRENT) - walk.score(ANCHOR) if self.anchored else math.inf
        noise = 1e-12 * abs(walk.value)
        progress = walk.value - self.peak if self.own_kick else lead
        self.idle_kicks = 0 if progress > noise else self.idle_kicks + 1
        worse, better = (ANCHOR, CURRENT) if lead >= 0 else (CURRENT, ANCHOR)
        walk.copy(worse, better)
        self.anchored, self.failures, self.stuck = True, 0, self.idle_kicks >= self.most_kicks
        if self.own_kick:
            self.peak = max(self.peak, walk.value)
            self.stalled = 0 if lead > noise else self.stalled + 1
            self.anchored = self.stalled < self.stall
            self.kicking = 1 if self.anchored else self.shake
        else:
            self.kicking = int(2 * (self.strongest / 2 + 1) ** walk.rng.random())


class _Climbing(ShapedSearch):
    def __init__(self, options: Climb, task: Task, rng: np.random.Generator) -> None:
        super().__init__(options, task, rng, rows=2)
        n, moves = len(task.space), self.walk.moves
        self.engine = Climber(
            self.walk,
            improves=self.offers("improve"),
            own_kick=self.offers("kick"),
            patience=moves if self.walk.sweeps else min(2 * moves, 30 * n),
            strongest=max(2, n // 10),
            most_kicks=50 * n + 10 if options.kicks is None else options.kicks,
            stall=n + 10,
            shake=3 + n // 50,
        )
        self.run = task.bind(self.engine)

    def advance(self, limit: int) -> None:
        if (engine := self.engine).stuck:
            self.restart()
            engine.stuck, engine.anchored, engine.kicking, engine.peak = False, False, 0, -math.inf
        super().advance(limit)
