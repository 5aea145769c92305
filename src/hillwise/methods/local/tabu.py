"""Tabu search."""

import math
from dataclasses import dataclass
from typing import Final

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.core.budget import require_number
from hillwise.core.search import Method, Search
from hillwise.core.states import State
from hillwise.core.task import Task
from hillwise.methods.local.search import LocalSearch
from hillwise.methods.local.walk import Walk

MOST_LOOKED_AT = 4096  # moves in one iteration
LARGE, NARROWEST = 8192, 8  # variables from which the first iterations look at so few moves


@dataclass(frozen=True, kw_only=True)
class Tabu(Method):
    """Take the best move that touches nothing changed lately, even if it is worse (Glover 1989)."""

    name = "tabu"

    tenure: int | None = None
    """The mean number of iterations for which a change stays. Without it, it is drawn anew whenever progress stalls."""

    def __post_init__(self) -> None:
        require_number("tenure", self.tenure, 1, 2**40, whole=True)

    def start(self, task: Task, rng: np.random.Generator, worker: int) -> Search:
        search = LocalSearch(task, rng, rows=1)
        n, moves, touches = len(task.space), search.walk.moves, search.offers("touched")
        elements = min(2 * n if touches else moves, 1 << 20)
        shortest, longest = (self.tenure, self.tenure) if self.tenure else (2, max(2, min(n, MOST_LOOKED_AT) // 5))
        widest = min(moves, MOST_LOOKED_AT, 16 * n + 16)
        engine = TabuSearch(
            search.walk,
            touches,
            until=np.zeros(1 << elements.bit_length(), np.int64),
            window=min(widest, NARROWEST) if n >= LARGE else widest,
            widest=widest,
            shortest=shortest,
            longest=longest,
            tenure=round(math.sqrt(shortest * longest)),
            stall=max(200, 2 * n),
        )
        search.run = task.bind(engine)
        return search


@dataclass
class TabuSearch(Kernel):
    walk: Walk
    touches: Final[bool]
    until: np.ndarray
    """The iteration at which each element may change again. Its length is a power of two; elements wrap around."""
    window: int
    """The moves looked at in an iteration. It grows whenever none of them gains, so a long descent stays quick."""
    widest: int
    shortest: int
    longest: int
    tenure: int
    stall: int
    iteration: int = 0
    improved_at: int = 0
    record: float = -math.inf
    """The best feasible value since the tenure was drawn."""
    wanders_until: int = 0
    """After a stall, all moves tie for a few iterations, which breaks any cycle."""
    looked: int = 0
    choice: int = -1
    choice_gain: float = -math.inf
    ties: int = 0

    def run(self) -> None:
        walk, state = self.walk, self.walk.state()
        while walk.running():
            if self.looked < self.window:
                count = min(self.window - self.looked, walk.limit - walk.evaluations)
                for _ in range(count):
                    self.consider(state, walk.next_move(state))
                self.looked += count
            else:
                self.move(state)

    def elements(self, state: State, move: int) -> tuple[int, int]:
        first, second = self.walk.problem.touched(state, move) if self.touches else (move, move)
        return int(first) & (len(self.until) - 1), int(second) & (len(self.until) - 1)

    def consider(self, state: State, move: int) -> None:
        walk = self.walk
        gain = walk.gain(state, move)
        if self.iteration < self.wanders_until and gain > -math.inf:
            gain = 0.0
        if gain >= self.choice_gain and gain > -math.inf:
            first, second = self.elements(state, move)
            aspires = walk.violation == 0 and walk.value + min(gain, walk.delta) > max(walk.best, walk.value)
            if aspires or max(self.until[first], self.until[second]) <= self.iteration:
                self.ties = self.ties + 1 if gain == self.choice_gain else 1
                if walk.rng.below(self.ties) == 0:
                    self.choice, self.choice_gain = move, gain

    def move(self, state: State) -> None:
        walk = self.walk
        self.iteration += 1
        self.window = min(self.window + (self.choice_gain <= 0), self.widest)
        if self.choice >= 0 and walk.gain(state, self.choice) > -math.inf:
            first, second = self.elements(state, self.choice)
            self.until[first] = self.until[second] = self.iteration + 1 + walk.rng.below(2 * self.tenure - 1)
            walk.take(state, self.choice)
        walk.adapt()
        if walk.violation == 0 and walk.value > self.record:
            self.record, self.improved_at = walk.value, self.iteration
        elif self.iteration > self.improved_at + self.stall:
            self.tenure = round(self.shortest * (self.longest / self.shortest) ** walk.rng.random())
            self.record, self.improved_at = -math.inf, self.iteration
            self.wanders_until = self.iteration + 2 + walk.rng.below(self.tenure + 2)
        self.looked, self.choice, self.choice_gain, self.ties = 0, -1, -math.inf, 0
