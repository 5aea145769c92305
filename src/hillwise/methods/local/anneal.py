"""Simulated annealing."""

import math
from dataclasses import dataclass

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.core.budget import require_number
from hillwise.core.search import Method, Search
from hillwise.core.task import Task
from hillwise.methods.local.guidance import Shaped, ShapedSearch
from hillwise.methods.local.metropolis import Metropolis, dilution, given_temperatures, require_temperatures, thresholds

FIRST_SHARE, LAST_SHARE = 0.13, 0.0007  # of worsening moves accepted
QUENCH = 0.98  # the share of the budget after which no worsening move is accepted


@dataclass(frozen=True, kw_only=True)
class Anneal(Shaped, Method):
    """Accept ever fewer worsening moves, over the whole budget (Kirkpatrick, Gelatt and Vecchi 1983)."""

    name = "anneal"

    hot: float | None = None
    """The first temperature. Without it, temperatures set themselves."""
    cold: float | None = None
    """The last temperature."""
    screen: float | None = 0.5
    """A move that falls short by this many times the usual effect of features is refused without finding them."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require_number("screen", self.screen, 0)
        require_temperatures(self.hot, self.cold)

    def start(self, task: Task, rng: np.random.Generator, worker: int) -> Search:
        return Annealing(self, task, rng)


@dataclass
class Annealer(Kernel):
    chain: Metropolis
    block: int
    steered: bool
    first: float
    """Shares to accept if `steered`, and otherwise temperatures; as is `last`."""
    last: float
    progress: float = 0.0
    """At evaluation `paced_at`; it grows by `speed` with each further one."""
    speed: float = 0.0
    paced_at: int = 0
    blocks: int = 0

    def run(self) -> None:
        chain, walk = self.chain, self.chain.walk
        while walk.running():
            if chain.left == 0:
                self.cool(self.progress + self.speed * (walk.evaluations - self.paced_at))
                self.blocks += 1
                chain.begin(min(self.block, self.blocks * self.blocks + 3))  # short at first, to find the scale
                walk.adapt()
            chain.advance()

    def cool(self, progress: float) -> None:
        if self.chain.walk.guided:
            self.chain.walk.age(progress)  # type: ignore[attr-defined]
        level = self.first * (self.last / self.first) ** min(progress, 1.0)
        if progress > QUENCH:
            self.chain.temperature = 0.0
        elif self.steered:
            self.chain.steer(level, max(0.1, 2 / math.sqrt(self.blocks + 1)))
        else:
            self.chain.temperature = level


class Annealing(ShapedSearch):
    def __init__(self, options: Anneal, task: Task, rng: np.random.Generator) -> None:
        super().__init__(options, task, rng, rows=1)
        if self.guidance and options.screen is not None:
            self.guidance.walk.screen = options.screen
        given = given_temperatures(self, options.hot, options.cold)
        first, last = given or (FIRST_SHARE * dilution(self), LAST_SHARE * dilution(self))
        block = max(64, self.walk.moves if self.walk.sweeps else 4 * len(task.space))
        self.engine = Annealer(self.chain(), block, not given, first, last)
        self.run = task.bind(self.engine)

    def chain(self) -> Metropolis:
        return Metropolis(self.walk, thresholds())

    def pace(self, begin: float, end: float, evaluations: int) -> None:
        self.engine.progress, self.engine.paced_at = begin, self.evaluations
        self.engine.speed = (end - begin) / max(1, evaluations)
