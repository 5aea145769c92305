"""The Metropolis rule, with a thermostat.

The right temperature depends on the scale of the objective, but the right share of worsening moves to accept hardly
depends on the problem. So schedules are given in that share, and the temperature follows by feedback.
"""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.core.budget import require_number
from hillwise.core.errors import InputError
from hillwise.methods.local.search import LocalSearch
from hillwise.methods.local.walk import Walk

THRESHOLDS = 1 << 13
FLAT = 1e-3  # a loss below this share of the temperature does not count as worsening


@cache
def thresholds() -> np.ndarray:
    """Logarithms of uniform numbers. Reading them from a table is much faster than computing one for each move."""
    return np.random.default_rng(0).permutation(np.log((np.arange(THRESHOLDS) + 0.5) / THRESHOLDS)).astype(np.float32)


@dataclass
class Metropolis(Kernel):
    """Works in blocks of moves at one temperature."""

    walk: Walk
    thresholds: np.ndarray
    temperature: float = 0.0
    left: int = 0
    at: int = 0
    worsening: int = 0
    accepted: int = 0
    loss: float = 0.0
    """Of the last move that was scored."""

    sifts = False  # see `Sifter`

    def begin(self, length: int) -> None:
        self.left, self.worsening, self.accepted = length, 0, 0
        self.at = self.walk.rng.below(THRESHOLDS)
        self.walk.cursor = self.walk.rng.below(self.walk.moves)

    def advance(self) -> None:
        """Draw the moves that are left in the block, but no more than the walk has evaluations."""
        walk, state = self.walk, self.walk.state()
        temperature, flat, gain = self.temperature, -FLAT * self.temperature, -self.loss
        end = self.at + min(self.left, walk.limit - walk.evaluations)
        for at in range(self.at, end):
            move, luck = walk.next_move(state), float(self.thresholds[at & (THRESHOLDS - 1)])
            if self.sifts and self.skips(state, move, luck):  # type: ignore[attr-defined]
                continue
            gain, least = walk.gain(state, move), temperature * luck
            self.worsening += (gain < flat) & (gain > -math.inf)  # no heat would make a forbidden move be taken
            if self.sifts:
                self.study(move, gain, gain >= least)  # type: ignore[attr-defined]
            if self.walk.guided:  # the thermostat counts as if there were no value function, whose scale is its own
                self.accepted += (gain >= least) & (gain < flat)
                if not walk.approves(state, move, gain - least):  # type: ignore[attr-defined]
                    continue
            elif gain >= least:
                self.accepted += gain < flat
            else:
                continue
            walk.take(state, move)
            if walk.arrived():
                end = at + 1
                break
        self.at, self.left, self.loss = end, self.left - (end - self.at), -gain

    def steer(self, share: float, speed: float) -> None:
        """After a block, move the temperature towards the one that accepts `share` of the worsening moves."""
        if self.temperature == 0:
            self.temperature = self.loss / -math.log(share) if 0 < self.loss < math.inf else 0.0
        else:
            expected = share * self.worsening
            error = max((expected - self.accepted) / (expected + 4), -2.0)
            self.temperature *= math.exp(speed * error)


def require_temperatures(hot: float | None, cold: float | None) -> None:
    require_number("hot", hot, 1e-300, 1e300)
    require_number("cold", cold, 1e-300, hot or 1e300)
    if (hot is None) != (cold is None):
        raise InputError("hot and cold go together: give both, or neither")


def given_temperatures(search: LocalSearch, hot: float | None, cold: float | None) -> tuple[float, float] | None:
    """The user's temperatures, or else the problem's."""
    if hot is None and search.offers("temperatures"):
        hot, cold = search.problem.temperatures()
        require_temperatures(hot, cold)
    return None if hot is None or cold is None else (float(hot), float(cold))


def dilution(search: LocalSearch) -> float:
    """Scales the shares to accept. Where each variable has many moves, a smaller share of them is any good."""
    return math.sqrt(min(1.0, 4 * max(1, len(search.task.space)) / max(1, search.walk.moves)))
