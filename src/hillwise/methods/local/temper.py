"""Parallel tempering, also called replica exchange."""

import math
from dataclasses import dataclass

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.core.budget import require_number
from hillwise.core.search import Method, Search
from hillwise.core.task import Task
from hillwise.methods.local.metropolis import Metropolis, dilution, given_temperatures, require_temperatures, thresholds
from hillwise.methods.local.search import LocalSearch

HOT_SHARE, COLD_SHARE = 0.12, 0.01  # of worsening moves accepted


@dataclass(frozen=True, kw_only=True)
class Temper(Method):
    """Run replicas at several temperatures and let neighbours exchange them (Hukushima and Nemoto 1996)."""

    name = "temper"

    replicas: int = 5
    """The number of temperatures."""
    hot: float | None = None
    """The highest temperature. Without it, temperatures set themselves."""
    cold: float | None = None
    """The lowest temperature."""

    def __post_init__(self) -> None:
        require_number("replicas", self.replicas, 2, 1000, whole=True)
        require_temperatures(self.hot, self.cold)

    def start(self, task: Task, rng: np.random.Generator, worker: int) -> Search:
        search = LocalSearch(task, rng, rows=self.replicas)
        given = given_temperatures(search, self.hot, self.cold)
        temperatures = np.geomspace(*given, self.replicas) if given else np.zeros(self.replicas)
        shares = np.geomspace(HOT_SHARE, COLD_SHARE, self.replicas) * dilution(search)
        chain, block = Metropolis(search.walk, thresholds()), max(500, 2 * len(task.space))
        search.run = task.bind(
            Tempering(chain, block, not given, temperatures, shares, np.arange(1, self.replicas + 1))
        )
        return search


@dataclass
class Tempering(Kernel):
    """The rungs run in turn from hot to cold, a block each."""

    chain: Metropolis
    block: int
    steered: bool
    temperatures: np.ndarray
    shares: np.ndarray
    rows: np.ndarray
    """The row of the replica on each rung."""
    rung: int = 0
    cycles: int = 0

    def run(self) -> None:
        while self.chain.walk.running():
            if self.chain.left == 0:
                self.next_rung()
            self.chain.advance()

    def next_rung(self) -> None:
        chain, walk = self.chain, self.chain.walk
        if self.steered:
            chain.steer(self.shares[self.rung], max(0.02, 2 / math.sqrt(self.cycles + 1)))
            self.temperatures[self.rung] = chain.temperature
        self.rung += 1
        if self.rung == len(self.rows):
            walk.adapt()
            walk.record()
            for hotter in range(self.cycles % 2, len(self.rows) - 1, 2):
                self.exchange(hotter, hotter + 1)
            self.rung, self.cycles = 0, self.cycles + 1
        walk.switch(int(self.rows[self.rung]))
        chain.temperature = float(self.temperatures[self.rung])
        chain.begin(min(self.block, self.cycles * self.cycles + 8))  # short at first, to find the scale

    def exchange(self, hotter: int, colder: int) -> None:
        walk, hot, cold = self.chain.walk, self.temperatures[hotter], self.temperatures[colder]
        lead = walk.score(self.rows[hotter]) - walk.score(self.rows[colder])
        if hot > 0 and cold > 0 and lead / cold - lead / hot >= math.log(walk.rng.random()):
            self.rows[hotter], self.rows[colder] = self.rows[colder], self.rows[hotter]
