"""Annealing that learns, as it runs, which moves are not worth scoring."""

import math
from dataclasses import dataclass
from typing import Final

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.core.bridge.primitives import scramble
from hillwise.core.budget import require_number
from hillwise.core.protocol import names_of
from hillwise.core.search import Method, Search
from hillwise.core.states import State
from hillwise.core.task import Task
from hillwise.methods.local.anneal import Anneal, Annealing
from hillwise.methods.local.metropolis import Metropolis, require_temperatures, thresholds
from hillwise.methods.local.walk import Walk

RECALLED = ("always", "known", "lost", "lost much", "recent", "lost recently", "lost just now")
KEY, GAIN, TAKEN = range(3)
MOST_SLOTS = 1 << 14  # more would not stay in the processor's cache
LONGEST_SKIP = 64
MEMORY = 0.9999  # of the steps' sizes and of the share accepted, for each scored move


@dataclass(frozen=True, kw_only=True)
class Sieve(Method):
    """Anneal, but skip the moves that a classifier expects to be refused. It pays where `delta` is costly.

    The classifier learns from each move that is scored. It sees how the same move fared before, and `move_features`.
    """

    name = "sieve"

    hot: float | None = None
    """The first temperature. Without it, temperatures set themselves."""
    cold: float | None = None
    """The last temperature."""
    strictness: float = 4.0
    """A move is always scored if it seems this many times as likely to be taken as the average one."""
    rate: float = 0.3
    """The size of the classifier's steps. With 0 it learns nothing."""

    def __post_init__(self) -> None:
        require_temperatures(self.hot, self.cold)
        require_number("strictness", self.strictness, 1e-6, 1e6)
        require_number("rate", self.rate, 0, 100)

    def start(self, task: Task, rng: np.random.Generator, worker: int) -> Search:
        return _Sieving(self, task, rng)


@dataclass
class Forecast(Kernel):
    """Logistic regression of the chance that a move is taken, by AdaGrad that forgets, as the temperature falls."""

    inputs: np.ndarray
    own: np.ndarray
    """The problem's part of `inputs`."""
    weights: np.ndarray
    squares: np.ndarray
    past: np.ndarray
    """(slots, 3): a move's number plus 1, its last gain, and the count of moves `taken` at that time."""
    described: Final[bool]
    rate: float
    horizon: float
    """The number of moves taken after which a gain is hardly recent."""
    coldness: float = 0.0
    """One over the last temperature above 0."""
    taken: int = 0
    slot: int = 0

    def odds(self, walk: Walk, state: State, move: int) -> float:
        """Their logarithm."""
        inputs, past = self.inputs, self.past
        slot = self.slot = scramble(int(move), 0) & (len(past) - 1)
        known = 1.0 if past[slot, KEY] == move + 1 else 0.0
        loss = min(-past[slot, GAIN] * self.coldness, 30.0) if past[slot, GAIN] < 0 else 0.0
        lost, recent = known * loss / (loss + 4), known * self.horizon / (self.horizon + self.taken - past[slot, TAKEN])
        inputs[1], inputs[2], inputs[3], inputs[4] = known, lost, known * loss / 15, recent
        inputs[5], inputs[6] = lost * recent, lost * (recent * recent) * (recent * recent)
        if self.described:
            walk.problem.move_features(state, move, self.own)
        total = 0.0
        for at in range(len(inputs)):
            total += self.weights[at] * inputs[at]
        return total

    def remember(self, move: int, gain: float, taken: bool) -> None:
        """The move of the last `odds`. Once it is taken, its number means something else, such as its own undoing."""
        self.past[self.slot, KEY], self.past[self.slot, TAKEN] = 0 if taken else move + 1, self.taken
        self.past[self.slot, GAIN] = gain if gain > -1e300 else -1e300
        self.taken += taken

    def learn(self, chance: float, odds: float) -> None:
        """From the move of the last `odds`."""
        error = chance - 1 / (1 + math.exp(min(-odds, 50.0)))
        for at in range(len(self.inputs)):
            slope = error * self.inputs[at]
            self.squares[at] = MEMORY * self.squares[at] + slope * slope
            self.weights[at] += self.rate * slope / math.sqrt(self.squares[at] + 1)


@dataclass(kw_only=True)
class Sifter(Metropolis):
    """One random number decides both whether a move is scored and whether it is taken.

    So a move that would have been taken is skipped only where the forecast was too low, and otherwise the walk is
    that of plain annealing.
    """

    forecast: Forecast
    strictness: float
    draws: float = 1.0
    chances: float = 1.0
    """The recent moves drawn, and the sum of their chances to be taken."""
    bar: float = -math.inf
    """The log odds from which a move is always scored."""
    odds: float = 0.0
    """The log odds of the last move drawn."""
    skipped: int = 0
    """Since the last move that was scored."""
    all_skipped: int = 0

    sifts = True
    plain_begin = Metropolis.begin

    def begin(self, length: int) -> None:
        self.plain_begin(length)
        if self.temperature > 1e-300:
            self.forecast.coldness = 1 / self.temperature

    def skips(self, state: State, move: int, luck: float) -> bool:
        """The thermostat takes a skipped move for one that was refused."""
        self.odds = self.forecast.odds(self.walk, state, move)
        if luck > self.odds - self.bar and self.skipped < LONGEST_SKIP:
            self.skipped, self.worsening = self.skipped + 1, self.worsening + 1
            return True
        return False

    def study(self, move: int, gain: float, taken: bool) -> None:
        """Learn from a move that was scored."""
        temperature = self.temperature
        chance = 1.0 if gain >= 0 else math.exp(gain / temperature) if gain > -30 * temperature else 0.0
        self.forecast.remember(move, gain, taken)
        self.forecast.learn(chance, self.odds)
        self.draws, self.chances = MEMORY * self.draws + self.skipped + 1, MEMORY * self.chances + chance
        self.all_skipped, self.skipped = self.all_skipped + self.skipped, 0
        if self.walk.evaluations & 63 == 0 and self.walk.evaluations > 256:
            self.bar = math.log(self.strictness * (self.chances + 1e-9) / self.draws)


class _Sieving(Annealing):
    def __init__(self, options: Sieve, task: Task, rng: np.random.Generator) -> None:
        self.options = options
        super().__init__(Anneal(hot=options.hot, cold=options.cold), task, rng)

    def chain(self) -> Sifter:
        described, self.names = self.offers("move_features"), [*RECALLED, *names_of(self.problem, "move_features")]
        inputs, weights, squares = np.zeros((3, len(self.names)))
        inputs[0] = 1
        past = np.zeros((min(1 << (2 * self.walk.moves).bit_length(), MOST_SLOTS), 3))
        own, horizon = inputs[len(RECALLED) :], 1 + len(self.task.space) / 4
        forecast = Forecast(inputs, own, weights, squares, past, described, float(self.options.rate), horizon)
        self.sifter = Sifter(self.walk, thresholds(), forecast=forecast, strictness=float(self.options.strictness))
        return self.sifter

    def details(self) -> dict:
        weights = dict(zip(self.names, self.sifter.forecast.weights.tolist(), strict=True))
        return {"skipped": self.sifter.all_skipped, "weights": weights}
