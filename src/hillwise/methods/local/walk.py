"""A walk over a problem's moves. It hides sense, rules and optional hooks, so an engine sees one gain to maximise."""

import math
from dataclasses import dataclass
from typing import Final

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.core.bridge.primitives import copy_row, store
from hillwise.core.derived.scorer import corrected, total_violation
from hillwise.core.protocol import Problem
from hillwise.core.random import Random
from hillwise.core.states import Rows, State
from hillwise.methods.local.penalty import Penalty

BEST = 0  # the row of the best state; engines use the rows from 1
VALUE, NUDGED, VIOLATION = range(3)
LONG_CLIMB = 2048  # evaluations after which the rules' weights rise, while no feasible state has been met


@dataclass
class Walk(Kernel):
    problem: Problem
    rows: Rows
    ledger: np.ndarray
    """(rows, 3): value, sum of nudges and violation of each row. Those of the current row are the fields below."""
    penalty: Penalty
    rng: Random
    moves: int
    minimise: Final[bool]
    sweeps: Final[bool]
    """Whether the moves are few enough to try in order, which is faster and more even than drawing them."""
    picks: Final[bool]
    nudges: Final[bool]
    penalised: Final[bool]
    derived: Final[bool]
    """Whether the moves are derived from the space, so that a state knows its own value."""

    row: int = 1
    value: float = 0.0
    nudged: float = 0.0
    violation: float = 0.0
    best: float = -math.inf
    least_violation: float = math.inf
    goal: float = math.inf
    evaluations: int = 0
    limit: int = 0
    copied: int = 0
    cursor: int = 0
    delta: float = 0.0
    """Of the move last looked at, as is `nudge`."""
    nudge: float = 0.0

    guided = False  # see `GuidedWalk`

    def running(self) -> bool:
        return self.evaluations < self.limit and not self.arrived()

    def arrived(self) -> bool:
        return self.value >= self.goal and self.violation == 0

    def state(self) -> State:
        return self.rows.at(self.row)

    def random_move(self, state: State) -> int:
        if self.picks:
            return self.problem.pick(state, self.rng)
        return self.rng.below(self.moves)

    def next_move(self, state: State) -> int:
        if self.sweeps:
            self.cursor = self.cursor + 1 if self.cursor + 1 < self.moves else 0
            return self.cursor
        return self.random_move(state)

    def signed(self, change: float) -> float:
        return -float(change) if self.minimise else float(change)

    def gain(self, state: State, move: int) -> float:
        """What the move would add to the score; NaN, or minus infinity, if it is not allowed."""
        self.evaluations += 1
        gain = self.delta = self.signed(self.problem.delta(state, move))
        if self.nudges and gain > -math.inf:
            self.nudge = self.signed(self.problem.nudge(state, move))
            gain += self.nudge
        if self.penalised and gain > -math.inf:
            store(self.penalty.after, self.problem.violation_after(state, move))
            gain -= self.penalty.increase(self.row, self.delta)
        return gain

    def take(self, state: State, move: int) -> None:
        """Make the move that `gain` looked at last."""
        violation = total_violation(self.penalty.after) if self.penalised else self.violation
        if self.delta < 0 or violation > self.violation:
            self.keep()
        self.problem.apply(state, move)
        self.value += self.delta
        if self.derived:
            self.value = corrected(self.value, self.signed(state.value[0]))
        if self.nudges:
            self.nudged += self.nudge
        if self.penalised:
            self.violation = violation
            for rule in range(len(self.penalty.after)):
                self.penalty.figures[self.row, rule] = self.penalty.after[rule]

    def jump(self, gain: float) -> None:
        """Count a change that the problem has made by itself."""
        self.value, self.evaluations = self.value + gain, self.evaluations + 1

    def leads(self) -> bool:
        """Whether the current state beats the best one kept."""
        return self.violation < self.least_violation or (
            self.value > self.best and self.violation == self.least_violation
        )

    def keep(self) -> None:
        """Call before the state may get worse. Copies are rationed, or they would swamp a walk on a huge state."""
        if self.leads() and (self.copied < 64 * self.evaluations + 10_000_000 or self.violation < self.least_violation):
            self.rows.copy(BEST, self.row)
            self.best, self.least_violation = self.value, self.violation
            self.copied += self.rows.words.shape[1]

    def adapt(self) -> None:
        if self.penalised:
            self.penalty.adapt(self.row)

    def press(self) -> None:
        """Under rules, call after each evaluation of a climb, which on a large instance may not end in time."""
        if self.evaluations % LONG_CLIMB == 0 and min(self.violation, self.least_violation) > 0:
            self.adapt()

    def record(self) -> None:
        """Bring the ledger up to date."""
        self.ledger[self.row, VALUE], self.ledger[self.row, NUDGED] = self.value, self.nudged
        self.ledger[self.row, VIOLATION] = self.violation

    def score(self, row: int) -> float:
        """Of a row as last recorded."""
        return self.ledger[row, VALUE] + self.ledger[row, NUDGED] - self.penalty.total(row)

    def switch(self, row: int) -> None:
        """Go on from the state in another row."""
        self.keep()
        self.record()
        self.resume(row)

    def resume(self, row: int) -> None:
        self.row, self.value, self.nudged = row, float(self.ledger[row, VALUE]), float(self.ledger[row, NUDGED])
        self.violation = float(self.ledger[row, VIOLATION])

    def copy(self, target: int, source: int) -> None:
        """Overwrite one row with another. Either may be the current one."""
        self.keep()
        self.record()
        self.rows.copy(target, source)
        copy_row(self.ledger, target, self.ledger, source)
        copy_row(self.penalty.figures, target, self.penalty.figures, source)
        self.resume(self.row)
