"""Searches that race for the budget: all run a short heat, the best three a longer one, and the winner has the rest.

An annealing shows its worth only at the end of its schedule, so each heat is a whole run for it. One long run may well
end where a short one did, while the others never stop improving. So after a close race it shares the rest.
"""

import math
import time
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hillwise.core.search import Method, Search
from hillwise.core.task import Candidate, Task
from hillwise.core.team import SLICE_SECONDS

FINALISTS = 3
SHARED = 0.3  # of the race's budget, for an annealing that has won narrowly


@dataclass(frozen=True, kw_only=True)
class Race(Method):
    name = "race"

    entrants: tuple[Method, ...]
    """The earlier one wins a tie."""
    share: float
    """Of the run's budget."""
    heats: tuple[float, ...] = (0.02, 0.07)
    """Each entrant's share of the race's budget."""

    def start(self, task: Task, rng: np.random.Generator, worker: int) -> Search:
        return _Racing(self, task, rng, worker)


@dataclass(eq=False)
class _Entrant:
    method: Method
    search: Search | None = None
    standings: list[tuple[float, float]] = field(default_factory=list)
    """After each of its heats; less is better."""

    @property
    def scheduled(self) -> bool:
        return self.search is not None and type(self.search).pace is not Search.pace


class _Racing(Search):
    """Its clock counts the share of the run's budget that it has had, and moves with its evaluations."""

    def __init__(self, race: Race, task: Task, rng: np.random.Generator, worker: int) -> None:
        entrants = [_Entrant(method) for method in race.entrants if method.threaded or not worker]
        self.entrants, self.alive, self.waiting = entrants, entrants, list(entrants)
        self.rival: _Entrant | None = None
        self.heats, self.task, self.rng, self.worker = [race.share * heat for heat in race.heats], task, rng, worker
        self.share = race.share
        self.spent, self.heard = Counter[str](), (-math.inf, math.inf)
        self.found: Candidate | None = None
        self.clock = self.progress = self.speed = 0.0
        self.paced_at = self.heat = 0
        self._next()

    def pace(self, begin: float, end: float, evaluations: int) -> None:
        self._tick()
        self.progress, self.speed = begin, (end - begin) / max(1, evaluations)
        self._pace_runner()

    def _tick(self) -> None:
        passed, self.paced_at = self.speed * (self.evaluations - self.paced_at), self.evaluations
        self.clock, self.progress = self.clock + passed, self.progress + passed

    def _pace_runner(self) -> None:
        """To the runner, its heat is the whole budget."""
        if self.heat < len(self.heats):
            length = self.heats[self.heat]
            done = (self.clock - self.began[0]) / length
            self.ends_at = self.evaluations + (1 - done) * length / self.speed if self.speed > 0 else math.inf
        else:
            length, self.ends_at = max(1e-9, 1 - self.began[1]), math.inf
            done = (self.progress - self.began[1]) / length
        self.search.pace(done, done + self.speed / length, 1)

    def _next(self) -> None:
        """Begin the next entrant's heat."""
        self._tick()
        self.waiting = self.waiting or self._qualified()
        if not self.waiting:
            self.finished = "finished"
            return
        self.runner = runner = self.waiting.pop(0)
        if runner.search is None or runner.scheduled:
            runner.search = runner.method.start(self.task, self.rng, self.worker)
            self._count(runner.search.evaluations)
        self.search, self.began, self.stride = runner.search, (self.clock, self.progress), 8
        self.search.hear(*self.heard)
        self._tick()
        self._pace_runner()

    def _qualified(self) -> list[_Entrant]:
        """Move on to the next heat, and return those that run in it."""
        able = [entrant for entrant in self.alive if not (entrant.search and entrant.search.finished)]
        self.heat, self.alive = min(self.heat + 1, len(self.heats)), sorted(able, key=lambda e: e.standings[-1])
        if self.heat < len(self.heats) or not self.alive:
            return self.alive[:FINALISTS]
        if self.rival in self.alive:
            return [self.rival]
        winner = self.alive[0]
        if winner.scheduled and len(winner.standings) == 2:
            close = (e for e in self.alive if not e.scheduled and e.standings[-1] <= winner.standings[0])
            if rival := next(close, None):
                self.rival, self.heats = rival, [*self.heats, SHARED * self.share]
        return [winner]

    def _count(self, evaluations: int) -> None:
        self.evaluations += evaluations
        self.spent[self.runner.method.name] += evaluations

    def hear(self, incumbent: float, goal: float) -> None:
        self.heard = incumbent, goal
        self.search.hear(incumbent, goal)

    def advance(self, limit: int) -> None:
        """It may stop short, since one entrant's evaluations can take far longer than another's."""
        search = self.search
        if search.finished or self.evaluations >= self.ends_at:
            found = search.best(None)
            self.runner.standings.append((found.violation, -found.gain) if found else (math.inf, 0.0))
            self.best(None)
            self._next()
            return
        before, began = search.evaluations, time.perf_counter()
        search.advance(before + math.ceil(min(limit, self.ends_at, self.evaluations + self.stride)) - self.evaluations)
        self._count(done := search.evaluations - before)
        if done >= self.stride and time.perf_counter() - began < SLICE_SECONDS / 2:
            self.stride *= 4
        if search.finished == "target" or search.bound() == -math.inf:
            self.finished = search.finished

    def best(self, beating: Candidate | None) -> Candidate | None:
        if (found := self.search.best(self.found)) and found.beats(self.found):
            self.found, self.finder = found, (self.runner.method.name, self.search)
        return self.found

    def bound(self) -> float:
        return min(entrant.search.bound() for entrant in self.entrants if entrant.search)

    def close(self, stop: str) -> None:
        for entrant in self.entrants:
            if entrant.search:
                entrant.search.close(stop)

    def account(self, name: str) -> dict[str, int]:
        return self.spent

    def credit(self, name: str) -> str:
        return self.finder[0]

    def details(self) -> dict[str, Any]:
        return self.finder[1].details() if self.found else {}
