"""Boyan's decision process: a neighbour is offered, and is accepted or rejected."""

import math
from dataclasses import dataclass

from hillwise.core.bridge import Kernel
from hillwise.core.states import State
from hillwise.learning.trail import Trail
from hillwise.methods.local.guided import GuidedWalk

KICK, CLIMB, FOLLOW, FORESEE, CHOOSE = range(5)
FORBIDDEN = 1 / 16  # what a drawn move that is not allowed counts as an offer


@dataclass
class Process(Kernel):
    """Runs one stretch of search at a time, under one of these policies:

    KICK     accept every move
    CLIMB    accept what does not lower f
    FOLLOW   accept what does not lower f + gamma V
    FORESEE  likewise, but without the problem's nudge, which would drown a prediction's gentle slopes
    CHOOSE   take the best of `choices` moves by f + V, even if it is worse (Zhang and Dietterich 1995)
    """

    walk: GuidedWalk
    episode: Trail
    """The features of the states passed."""
    patience: int
    """Offers in a row that gain nothing before a stretch ends."""
    choices: int
    policy: int = CLIMB
    offers: float = 0.0
    """Left in this stretch, as are `moves`."""
    moves: int = 0
    failures: float = 0.0
    peak: float = -math.inf
    looked: int = 0
    choice: int = 0
    choice_gain: float = -math.inf

    def begin(self, policy: int, offers: float, moves: int) -> None:
        self.policy, self.offers, self.moves, self.failures = policy, offers, moves, 0
        self.peak, self.looked, self.choice_gain = -math.inf, 0, -math.inf
        self.walk.cursor = self.walk.rng.below(self.walk.moves)

    def over(self) -> bool:
        return self.offers <= 0 or self.moves <= 0 or self.failures >= self.patience

    def step(self, state: State) -> None:
        """Spend one evaluation."""
        walk, policy = self.walk, self.policy
        if self.looked == self.choices:
            move = self.choice  # looked at again, since `apply` must directly follow its `delta`
        else:
            move = walk.random_move(state) if policy == KICK or not walk.sweeps else walk.next_move(state)
        gain = walk.gain(state, move)
        cost = 1.0 if walk.sweeps or gain > -math.inf else FORBIDDEN
        self.offers, self.failures = self.offers - cost, self.failures + cost
        if not (gain >= 0 if policy == CLIMB else gain > -math.inf):
            return
        advice = walk.advice(state, move)
        if policy > CLIMB:
            gain += advice - (walk.nudge if policy == FORESEE else 0.0)
        if policy == CHOOSE and self.looked < self.choices:
            self.looked += 1
            if gain > self.choice_gain or self.looked == 1:
                self.choice, self.choice_gain = move, gain
            return
        noise = 1e-12 * (abs(walk.worth) + abs(walk.value))
        if gain >= -noise or policy in (KICK, CHOOSE):
            walk.take(state, move)
            self.episode.add(walk.now)
            self.moves, self.looked = self.moves - 1, 0
            if policy == KICK or (walk.value > self.peak if policy == CHOOSE else gain > noise):
                self.failures, self.peak = 0, walk.value
