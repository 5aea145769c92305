"""Independent searches on an executor, one for each worker, gathered into one run.

Each covers the whole space, so the tightest of their bounds is valid. Under a limit on evaluations the answer must not
depend on which is faster: of those that reach a proof or the target, the one with the fewest evaluations wins.
"""

import math
import time
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

import numpy as np

from hillwise.core.bridge import compile_clock
from hillwise.core.driver import Driver
from hillwise.core.errors import ObjectiveError, log, warn_once
from hillwise.core.interrupts import deferring_interrupts
from hillwise.core.remote.executor import Remote
from hillwise.core.remote.lines import open_line
from hillwise.core.remote.parcels import ExecutorError
from hillwise.core.remote.reports import FIRST_PAUSE, Part, Report, arrival, pause_after
from hillwise.core.task import Candidate

GRACE_SECONDS, GRACE_SHARE = 0.1, 0.05  # the wait for the other searches, once one has used all its time
ENDS = ("interrupt", "seconds", "evaluations", "memory", "finished")  # the run's is the first that any search had


class Searches(Driver):
    """Its executor is a `Remote`."""

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.remote: Remote = self.task.terms.executor
        self.running, self.reports = dict[int, Future](), dict[int, Report]()
        self.spent = dict[int, float]()
        """Seconds of each search, with those before it lost its worker and began again."""
        self.leader: int | None = None
        self.lost: list[Exception] = []
        self.deadline, self.excused, self.count = math.inf, 0.0, 0

    @property
    def evaluations(self) -> int:
        return sum(report.evaluations for report in self.reports.values())

    def details(self) -> dict[str, Any]:
        report = self.reports.get(self.leader or 0)
        return (report.details if report else {}) | {"searches": self.count}

    def run(self, start: Candidate | None) -> str:
        self.line, stop = open_line(self.remote), "interrupt"
        try:
            with deferring_interrupts(self.interrupted):
                stop = self._record(start, math.inf) or self._wait(start)
        except KeyboardInterrupt:
            self.interrupted.set()
        finally:
            self.remote.cancel(self.running.values())
            self.line.close()
        if self.lost and stop != "interrupt":
            if not self.reports:
                raise self.lost[0]
            log.warning("%d of %d searches did not end: %s", len(self.lost), self.count, self.lost[0])
        if self.task.compiled and not all(report.compiled for report in self.reports.values()):
            self.task.compiled = False
            warn_once("the workers ran uncompiled, which is much slower; a solve with no executor tells why")
        return stop

    def _wait(self, start: Candidate | None) -> str:
        self._send(start)
        due = 0.0
        while not (stop := self._reason_to_stop()):
            done = wait(self.running.values(), FIRST_PAUSE, FIRST_COMPLETED).done
            for number in [number for number, future in self.running.items() if future in done]:
                self._receive(number)
            if (began := time.perf_counter()) >= due or self.interrupted.is_set():
                self._listen()
                due = time.perf_counter() + pause_after(began)
            if stop := self._record(self._best(), math.inf):
                return stop
            self._drop_losers()
        if self.budget.evaluations is not None and not self.running and stop != "error":
            self._settle(start)
            return self._reason_to_stop()
        return stop

    def _send(self, start: Candidate | None) -> None:
        task, total, self.sent_at = self.task, self.budget.evaluations, time.perf_counter()
        self.count = self.workers if total is None else max(1, min(self.workers, total))
        self.allowed = max(0.0, self.budget.seconds - self.budget.elapsed())
        for number in range(self.count):
            part = Part(
                number=number,
                problem=task.problem,
                method=self.method,
                start=start,
                compiled=task.compiled,
                seconds=self.allowed,
                evaluations=None if total is None else (total + number) // self.count,
                target=None if self.target == math.inf else task.sign * self.target,
                seed=int(np.random.default_rng([self.seed, number]).integers(2**62)) if number else self.seed,
                line=self.line,
            )
            self.running[number] = self.remote.submit(part.search)

    def _receive(self, number: int) -> None:
        try:
            report = self.running.pop(number).result()
        except ExecutorError as error:
            self.lost.append(error)
            return
        self._take(number, report)
        if report.failure and not self.interrupted.is_set():
            self.failure = self.failure or ObjectiveError.of(*report.failure)

    def _listen(self) -> None:
        for number, fields in self.line.read().items():
            if number in self.running:
                self._take(number, Report(**fields))

    def _take(self, number: int, report: Report) -> None:
        before, now = self.reports[number].seconds if number in self.reports else 0.0, time.perf_counter()
        self.spent[number] = self.spent.get(number, 0.0) + report.seconds - (before if report.seconds >= before else 0)
        if self.spent[number] >= self.allowed or report.stop == "seconds":
            self.deadline = min(self.deadline, now + GRACE_SECONDS + GRACE_SHARE * self.allowed)
        self.reports[number], self.bound = report, min(self.bound, report.bound)
        self.task.scale = max(self.task.scale, report.scale)
        excused = max(self.excused, min(report.excused, now - self.sent_at - max(self.spent.values())))
        compile_clock.seconds, self.excused = compile_clock.seconds + excused - self.excused, excused

    def _best(self) -> Candidate | None:
        best = self.best
        for number, report in sorted(self.reports.items()):
            if report.x is not None and (not best or (-report.violation, report.gain) > (-best.violation, best.gain)):
                best, self.leader = report.best, number
        return best

    def _winner(self) -> int | None:
        arrived = [number for number, report in self.reports.items() if report.stop in ("proof", "target")]
        return min(arrived, key=lambda number: (self.reports[number].evaluations, number), default=None)

    def _drop_losers(self) -> None:
        if (winner := self._winner()) is not None:
            least = self.reports[winner].evaluations
            losers = [at for at, report in self.reports.items() if at in self.running and report.evaluations > least]
            for number in losers:
                self.line.stop(number)
            self.remote.cancel([self.running.pop(number) for number in losers])

    def _settle(self, start: Candidate | None) -> None:
        """Choose again, in a way that does not depend on the order in which reports came."""
        if (winner := self._winner()) is not None:
            self.best, self.bound, self.leader = self.reports[winner].best, self.reports[winner].bound, winner
        elif not self.lost and self.deadline == math.inf:
            self.best = start
            self.best = self._best()
        self.history = [seen for seen in self.history if self.task.sign * (seen.value or 0) <= self.incumbent]

    def _reason_to_stop(self) -> str:
        if self.interrupted.is_set():
            return "interrupt"
        if self.failure:
            return "error"
        late = time.perf_counter() > self.deadline
        if (self.budget.evaluations is None or late or not self.running) and (stop := arrival(self)):
            return stop
        if self.running:
            return "seconds" if late else ""
        stops = {report.stop for report in self.reports.values()}
        return "error" if self.lost else next((end for end in ENDS if end in stops), "error")
