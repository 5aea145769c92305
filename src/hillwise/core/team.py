"""The workers of one method, which advance together in rounds."""

import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Executor, wait
from dataclasses import dataclass, field

from hillwise.core.search import Method, Search

SLICE_SECONDS = 0.02  # Ctrl-C and the clock are looked at between calls of a kernel
LONGEST_COPY = 2**24  # bytes that may be copied between two such looks


@dataclass(frozen=True)
class Round:
    deadline: float
    """By `time.perf_counter`."""
    share_at: Callable[[float], float] | None
    """The share of the budget gone at a time; None in a round that is measured in evaluations."""
    interrupted: threading.Event
    failed: threading.Event = field(default_factory=threading.Event)

    def stopped(self) -> bool:
        return self.interrupted.is_set() or self.failed.is_set()


@dataclass
class Worker:
    search: Search
    rate: float = 0.0
    """Evaluations a second in the last slice."""
    last: int = 0

    def run(self, turn: Round, limit: float) -> None:
        search, began = self.search, time.perf_counter()
        now, ending = began, turn.deadline - min(0.02 * (turn.deadline - began), 1e-3)
        while search.evaluations < limit and not search.finished and not turn.stopped():
            seconds, before = min(SLICE_SECONDS, 0.75 * (turn.deadline - now)), search.evaluations
            count = int(max(1, min(self.rate * seconds, 8 * self.last, limit - before)))
            if turn.share_at:
                search.pace(turn.share_at(now), turn.share_at(now + (count / self.rate if self.rate else 0)), count)
            search.advance(before + count)
            then, now = now, time.perf_counter()
            self.last = max(search.evaluations - before, self.last // 2, 1)
            self.rate = max(search.evaluations - before, 1) / (now - then + 1e-9)
            if now >= ending:
                break


@dataclass
class Team:
    method: Method
    share: float
    spent: float
    """Seconds or evaluations so far, after a head start for the teams before it."""
    worked: float = 0.0
    """The part of that in rounds."""
    hiring: float = 0.0
    """Seconds spent on starting workers."""
    workers: list[Worker] = field(default_factory=list)

    @property
    def searches(self) -> list[Search]:
        return [worker.search for worker in self.workers]

    @property
    def finished(self) -> str:
        reasons = {search.finished for search in self.searches}
        return "memory" if "memory" in reasons else "" if "" in reasons or not reasons else "finished"

    def bound(self) -> float:
        bounds = [search.bound() for search in self.searches] or [math.inf]
        return max(bounds) if self.method.divides else min(bounds)

    def balance(self) -> list[Worker]:
        """Give idle workers something to do, and return those that have work."""
        for idle in self.searches:
            busy = [search for search in self.searches if not search.finished]
            if idle.finished == "finished" and busy:
                idle.take_work(max(busy, key=lambda search: search.bound()))
        return [worker for worker in self.workers if not worker.search.finished]


def run_round(workers: list[Worker], limits: list[float], turn: Round, pool: Executor) -> None:
    """Run the first worker on this thread and the others on the pool."""
    futures = [pool.submit(worker.run, turn, limit) for worker, limit in zip(workers[1:], limits[1:], strict=True)]
    try:
        workers[0].run(turn, limits[0])
    except BaseException:
        turn.failed.set()
        raise
    finally:
        wait(futures)
    for future in futures:
        future.result()
