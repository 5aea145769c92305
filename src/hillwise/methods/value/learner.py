"""The engine of `td`, `rout` and `stage`: episodes of the decision process, and what each rule learns from one.

An episode starts at the anchor, which is the best recent local optimum, perhaps after a kick. It follows a value
function, and then climbs on the objective. The regression fits f + V per variable, that is, the result to expect.
"""

import math
from dataclasses import dataclass

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.core.bridge.primitives import copy
from hillwise.learning.regression import Regression
from hillwise.methods.value.process import CLIMB, KICK, Process
from hillwise.methods.value.stable import Stable

TD, ROUT, STAGE = range(3)
LEARNED, RANDOM, FIXED = range(3)
CURRENT, ANCHOR, FIRST_LEG = 1, 2, 3
LEGS = 5  # the steps of `rout`'s acyclic process, each a stretch of offers
ENDLESS = 1 << 62
NEWCOMERS = 0.4  # the share of episodes that try a new function, once a kept one has paid
LONGEST = 5  # times the patience: the most offers under one function, which limits what a bad one wastes


@dataclass
class Learner(Kernel):
    process: Process
    regression: Regression
    stable: Stable
    marks: np.ndarray
    """(LEGS, features): those at the start of each leg."""
    rule: int
    source: int
    """Of the weights."""
    policy: int
    trace: float
    discount: float
    explore: float
    tolerance: float
    keeps: bool
    strongest: int
    """The most moves in a kick."""
    most_idle: int
    idle: int = 0
    episodes: int = 0
    anchored: bool = False
    fitted_at: int = 0
    leg: int = LEGS - 1
    origin: int = LEGS
    """The leg that `rout` hunts from; LEGS before the first hunt."""
    residual: float = 0.0
    """The running mean size of its Bellman residuals."""

    def run(self) -> None:
        process, walk = self.process, self.process.walk
        state = walk.state()
        while walk.running():
            if process.over():
                self.turn()
            while walk.running() and not process.over():
                process.step(state)
                if self.process.walk.penalised:
                    walk.press()

    def turn(self) -> None:
        """Begin the next stretch."""
        process, walk = self.process, self.process.walk
        if process.policy == CLIMB:
            kick = self.finish()
            if kick:
                return process.begin(KICK, ENDLESS, kick)
        if walk.stale:
            walk.refresh(walk.state())
        walk.path.add(walk.now)
        starting = process.policy <= CLIMB
        if starting != (self.rule == STAGE):  # `stage` fits only the climb, and the others the whole episode
            process.episode.clear()
            process.episode.add(walk.now)
        follows, offers = starting, LONGEST * process.patience
        if self.rule == ROUT:
            self.mark(self.origin if starting else self.leg + 1)
            follows, offers = self.leg < LEGS - 1, process.patience
        return process.begin(self.policy if follows else CLIMB, offers if follows else ENDLESS, ENDLESS)

    def mark(self, leg: int) -> None:
        """Keep the state and the features with which a leg begins."""
        walk, self.leg = self.process.walk, leg
        walk.copy(FIRST_LEG + leg, CURRENT)
        copy(self.marks[leg], walk.now)
        self.marks[leg, len(walk.now) - 1], walk.left = 1 - leg / LEGS, 1 - (leg + 1) / LEGS

    def finish(self) -> int:
        """Learn from the episode, and choose the state and the function of the next. Returns the length of a kick."""
        walk = self.process.walk
        walk.record()
        if not walk.stale:
            walk.path.add(walk.now)
        result = (walk.value - walk.penalty.total(CURRENT)) / walk.size
        hunting = False
        if self.rule == ROUT:
            hunting = self.hunt(result)
        else:
            self.label(result)
        walk.adapt()
        lead, noise = walk.score(CURRENT) - walk.score(ANCHOR), 1e-12 * (abs(walk.value) + abs(walk.nudged))
        outcome = 1 if lead > noise or not self.anchored else -1 if lead < -noise else 0
        if self.anchored:
            self.stable.settle(outcome)
        if outcome >= 0:
            walk.copy(ANCHOR, CURRENT)
        walk.copy(CURRENT, FIRST_LEG + self.origin if hunting else ANCHOR)
        self.episodes, self.anchored = self.episodes + 1, True
        self.idle = 0 if outcome > 0 else self.idle + 1
        if hunting:
            return 0
        self.choose()
        if self.idle >= self.most_idle:  # a restart
            self.anchored, self.idle = False, 0
            return 2 * int(walk.size) + walk.rng.below(2)
        return 0 if outcome > 0 or walk.rng.below(2) else int((self.strongest + 1) ** walk.rng.random())

    def label(self, result: float) -> None:
        """Store the lambda-return of each state of the episode, from the last to the first."""
        walk, episode, fitted = self.process.walk, self.process.episode, self.regression.function
        target, discount = result, self.discount**episode.stride
        for at in range(episode.count - 1, -1, -1):
            point = episode.points[at]
            self.regression.store(point, target)
            here, expected = walk.signed(point[walk.own]), self.trace * target + (1 - self.trace) * fitted.at(point)
            target = here + discount * (expected - here)

    def hunt(self, result: float) -> bool:
        """Find the last leg whose Bellman residual is too large. Returns whether to roll out again from there.

        If it is the one that this rollout began with, it is the frontier, and its backed-up value is stored.
        """
        backup, origin, self.origin = result, self.origin, 0
        for leg in range(LEGS - 1, origin - 1, -1):
            expected = self.regression.function.at(self.marks[leg])
            large = abs(backup - expected) > self.tolerance * self.residual
            self.residual += (abs(backup - expected) - self.residual) / 8
            if large and leg > origin:
                self.origin = leg
                return True
            if large or 0 < origin == leg:  # chance may hide the residual that the hunt came for
                self.regression.store(self.marks[leg], backup)
            backup = expected
        return False

    def choose(self) -> None:
        """Set the function for the next episode: a kept one, or else the latest fit, which is often disturbed."""
        walk, regression, function = self.process.walk, self.regression, self.process.walk.function
        if self.source == FIXED:
            return
        if self.source == LEARNED and self.keeps and self.stable.recall(function) and walk.rng.random() > NEWCOMERS:
            return
        if regression.stored and walk.evaluations - self.fitted_at >= min(self.fitted_at // 4, regression.cost() // 4):
            regression.fit()
            self.fitted_at = walk.evaluations
        copy(function.parameters, regression.function.parameters)
        self.disturb(function.weights)
        function.add(walk.own, -walk.signed(1.0))
        strength = min(1.0, walk.rng.below(4) / 2) if self.keeps else 1.0  # half of V, or none, may pay better
        for term in range(len(function.weights)):
            function.weights[term] *= strength
        self.stable.admit(function)

    def disturb(self, weights: np.ndarray) -> None:
        """Add noise of the weights' own size to all but the constant. The control keeps only the noise."""
        walk, squares = self.process.walk, 0.0
        for term in range(1, len(weights)):
            squares += weights[term] * weights[term]
        size = math.sqrt(squares / len(weights)) or 1 / walk.size
        noise = size if self.source == RANDOM else size * self.explore * walk.rng.below(3)
        for term in range(1, len(weights)):
            bell = 2 * (walk.rng.random() + walk.rng.random() + walk.rng.random() - 1.5)
            weights[term] = noise * bell + (0.0 if self.source == RANDOM else weights[term])
