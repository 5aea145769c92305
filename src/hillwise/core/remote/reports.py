"""One of several independent searches, as it runs on a worker and tells how it stands."""

import dataclasses
import time
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hillwise.core.budget import Budget
from hillwise.core.driver import Driver
from hillwise.core.protocol import Problem
from hillwise.core.remote.lines import Line
from hillwise.core.remote.parcels import seconds_in_call
from hillwise.core.result import Progress
from hillwise.core.search import Portfolio
from hillwise.core.task import Candidate, Task, slack

FIRST_PAUSE, SHORTEST_PAUSE, LONGEST_PAUSE = 0.05, 0.2, 2.0  # seconds between reports
PAUSE_TO_COST = 50  # within those limits, reports take at most one part in so many of the time


@dataclass(frozen=True, kw_only=True)
class Report:
    """Gains and bounds are those of `Driver`. Until `stop` is set, it holds only JSON data."""

    x: list[int] | None
    gain: float
    violation: float
    bound: float
    evaluations: int
    seconds: float
    excused: float
    """Seconds on the worker that no limit counts: imports and compilation."""
    compiled: bool
    scale: float
    stop: str = ""
    details: dict[str, Any] = field(default_factory=dict)
    failure: tuple[str, np.ndarray] | None = None
    """Why the objective failed, and on what."""

    @property
    def best(self) -> Candidate | None:
        return None if self.x is None else Candidate(np.array(self.x, np.int64), self.gain, self.violation)


@dataclass(frozen=True, kw_only=True)
class Part:
    number: int
    problem: Problem
    method: Portfolio
    start: Candidate | None
    compiled: bool
    seconds: float
    evaluations: int | None
    target: float | None
    seed: int
    line: Line

    def search(self) -> Report:
        self.line.connect()
        task, due = Task(self.problem, compiled=self.compiled), FIRST_PAUSE
        task.start = self.start.x if self.start else None

        def tell(progress: Progress) -> bool:
            nonlocal due
            if self.line.stopped(self.number):
                return True
            if progress.seconds >= due and not arrival(driver):  # the caller is to hear of an end with its details
                began = time.perf_counter()
                self.line.post(self.number, vars(_report(driver)))
                due = progress.seconds + pause_after(began)
            return False

        budget = Budget(self.seconds, self.evaluations)
        driver = Driver(task, self.method, budget, target=self.target, seed=self.seed, workers=1, callback=tell)
        stop = driver.run(self.start)
        failure = (driver.failure.args[0], driver.failure.x) if driver.failure else None
        return dataclasses.replace(_report(driver), stop=stop, details=driver.details(), failure=failure)


def arrival(driver: Driver) -> str:
    """The stop `proof` or `target`, if the run has reached one."""
    if driver.proved:
        return "proof"
    return "target" if driver.incumbent >= driver.target - slack(driver.target) else ""


def pause_after(began: float) -> float:
    """The time to leave after sending or fetching reports, which began at this `time.perf_counter`."""
    return min(max(PAUSE_TO_COST * (time.perf_counter() - began), SHORTEST_PAUSE), LONGEST_PAUSE)


def _report(driver: Driver) -> Report:
    best, seconds = driver.best, driver.budget.elapsed()
    return Report(
        x=best.x.tolist() if best else None,
        gain=float(best.gain) if best else 0.0,
        violation=float(best.violation) if best else 0.0,
        bound=float(driver.bound),
        evaluations=int(driver.evaluations),
        seconds=seconds,
        excused=max(seconds_in_call() - seconds, driver.budget.compile_seconds()),
        compiled=driver.task.compiled,
        scale=float(driver.task.scale),
    )
