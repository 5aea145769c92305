"""A walk that follows the features of its state, and so can tell what a move does to a value function."""

import math
from dataclasses import dataclass
from typing import Final

import numpy as np

from hillwise.core.derived.moves import summarise
from hillwise.core.derived.scorer import total_violation
from hillwise.core.errors import InputError
from hillwise.core.states import State
from hillwise.learning.trail import Trail
from hillwise.learning.value import ValueFunction
from hillwise.methods.local.trust import Trust
from hillwise.methods.local.walk import Walk

OBJECTIVE, VIOLATION, LEFT = "objective", "violation", "steps left"  # the features that follow the problem's own
WORTH = 3  # the column of the ledger that holds gamma V
MOST_PASSED = 2**22  # variables that `measure` passes over in one call of an engine


@dataclass(kw_only=True)
class GuidedWalk(Walk):
    """V is the gain still to come: `size` times the function, which lets one function serve instances of any size.

    The features are the problem's own, then its objective over `size`, its violation if moves can change that, and
    the share of the run that is left. A function may leave out the last.
    """

    function: ValueFunction
    schedule: np.ndarray
    """(2, terms): the function's weights at the start and at the end of a run."""
    slopes: np.ndarray
    """Of gamma V in each feature, without any curved terms."""
    now: np.ndarray
    after: np.ndarray
    own_now: np.ndarray
    """The problem's part of `now`, as `own_after` is of `after`."""
    own_after: np.ndarray
    path: Trail
    trust: Trust
    size: float
    gamma: float
    top: float
    """The largest value of a variable."""
    screen: float
    curved: bool
    own: Final[int]
    described: Final[bool]
    """Whether the problem has `state_features`."""
    incremental: Final[bool]
    tupled: Final[bool]

    stale: bool = True
    """Whether `now` and `worth` have yet to be found for the current state."""
    worth: float = 0.0
    worth_after: float = 0.0
    advised_at: int = -1
    offered: float = 0.0
    """The gain of the move last looked at."""
    left: float = 1.0
    margin: float = math.inf
    """The most that the problem's features are trusted to add to a move's gain."""
    squares: float = 0.0
    looks: float = 0.0
    passed: float = 0.0

    guided = True
    plain_gain, plain_take, plain_score, plain_resume = Walk.gain, Walk.take, Walk.score, Walk.resume

    def gain(self, state: State, move: int) -> float:
        if self.stale:
            self.refresh(state)
        self.offered = self.plain_gain(state, move)
        return self.offered

    def improving(self) -> bool:
        return self.delta > 0 and self.offered > 0

    def advice(self, state: State, move: int) -> float:
        """What the allowed move that `gain` looked at last would add to gamma V, as far as V is trusted."""
        advice = self.trust.level * self.change(state, move)
        if self.improving():
            self.trust.note(self.offered + advice < 0)
        return advice

    def change(self, state: State, move: int) -> float:
        self.advised_at = self.evaluations
        if self.incremental:
            for i in range(self.own):
                self.after[i] = self.now[i]
            self.problem.features_after(state, move, self.own_after)
        else:
            self.rows.copy(len(self.ledger) - 1, self.row)
            trial = self.rows.at(len(self.ledger) - 1)
            self.problem.apply(trial, move)
            self.measure(trial, self.own_after)
        violation = total_violation(self.penalty.after) if self.penalised else 0.0
        self.complete(self.after, self.value + self.delta, violation)
        if self.curved:
            self.worth_after = self.gamma * self.size * self.function.at(self.after)
            return self.worth_after - self.worth
        change = 0.0
        for i in range(self.own + 1 + self.penalised):
            change += self.slopes[i] * (self.after[i] - self.now[i])
        self.worth_after = self.worth + change
        return float(change)

    def approves(self, state: State, move: int, lead: float) -> bool:
        """Whether `lead` plus the advice is at least 0. Most moves lose too much to be worth finding features for."""
        foreseen = self.trust.level * self.slopes[self.own] * self.signed(self.delta) / self.size
        if not (lead + foreseen > -self.margin or self.improving()):
            return False
        advice = self.advice(state, move)
        self.squares, self.looks = self.squares + (advice - foreseen) * (advice - foreseen), self.looks + 1
        return lead + advice >= 0

    def take(self, state: State, move: int) -> None:
        self.stale = self.advised_at != self.evaluations
        if not self.incremental and not self.stale:
            self.problem.delta(state, move)  # the trial has used up what it left in scratch
        self.plain_take(state, move)
        for i in range(self.own + 1 + self.penalised):
            self.now[i] = self.after[i]
        self.worth = self.worth_after

    def measure(self, state: State, out: np.ndarray) -> None:
        self.passed += self.size
        if self.passed > MOST_PASSED:  # moves that need this cost far more than others, so their count tells no time
            self.passed, self.limit = 0.0, min(self.limit, self.evaluations)
        for i in range(self.own):
            out[i] = 0.0
        if self.described:
            self.problem.state_features(state, out)
        elif self.tupled:
            summarise(state[0], self.top, out)
        else:
            summarise(state, self.top, out)

    def complete(self, features: np.ndarray, value: float, violation: float) -> None:
        features[self.own] = self.signed(value) / self.size
        if self.penalised:
            features[self.own + 1] = violation / self.size
        features[self.own + 1 + self.penalised] = self.left

    def refresh(self, state: State) -> None:
        self.measure(state, self.own_now)
        for i in range(self.own):
            if not math.isfinite(self.now[i]):
                raise InputError("state_features must write finite numbers")
        self.complete(self.now, self.value, self.violation)
        self.stale = False
        self.reweigh()

    def reweigh(self) -> None:
        """Call after a change to the function, or to `left`."""
        function, scale = self.function, self.gamma * self.size
        for i in range(len(function.centre)):
            self.slopes[i] = scale * function.weights[1 + i] / function.spread[i]
        self.now[len(self.now) - 1] = self.left
        self.worth = scale * function.at(self.now)

    def age(self, progress: float) -> None:
        """Take the weights for this share of the run, and learn from the last moves how much features matter."""
        self.left = max(0.0, 1 - progress)
        self.trust.age(self.left)
        for term in range(len(self.function.weights)):
            self.function.weights[term] = self.left * self.schedule[0, term] + (1 - self.left) * self.schedule[1, term]
        self.reweigh()
        if self.looks >= 16 and self.screen < math.inf:
            self.margin = self.screen * math.sqrt(self.squares / self.looks) + 1e-300
            self.squares, self.looks = self.squares / 2, self.looks / 2
        if not self.stale:
            self.path.add(self.now)

    def jump(self, gain: float) -> None:
        self.value, self.evaluations, self.stale = self.value + gain, self.evaluations + 1, True

    def appraise(self) -> None:
        if self.stale:
            self.refresh(self.state())
        self.ledger[self.row, WORTH] = self.worth
        self.path.add(self.now)

    def score(self, row: int) -> float:
        return self.plain_score(row) + self.trust.level * self.ledger[row, WORTH]

    def resume(self, row: int) -> None:
        self.plain_resume(row)
        self.stale = True
