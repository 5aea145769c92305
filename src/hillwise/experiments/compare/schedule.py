"""Run every entry on every instance and seed, side by side, and keep the runs that pair."""

import contextlib
import itertools
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import Any

from hillwise.core.errors import InputError, VerificationError, describe_failure, log
from hillwise.core.interrupts import deferring_interrupts
from hillwise.core.protocol import Problem
from hillwise.experiments.compare.entries import Entry
from hillwise.experiments.compare.runs import Run, Terms

Job = tuple[str, Entry, int]  # instance, entry, seed


@dataclass(frozen=True)
class ComparisonProgress:
    done: int
    total: int
    run: Run
    """The one that has just ended."""


@dataclass
class Schedule:
    instances: dict[str, Problem]
    entries: list[Entry]
    seeds: range
    terms: Terms
    workers: int
    callback: Callable[[ComparisonProgress], Any] | None
    runs: list[Run] = field(default_factory=list)
    failures: dict[str, Exception] = field(default_factory=dict)
    seen: set[tuple[str, str]] = field(default_factory=set)
    stop: threading.Event = field(default_factory=threading.Event)
    reason: str = "interrupt"
    """Why `stop` was set, if it was."""

    def complete(self) -> list[Run]:
        """Do the runs, and return those of each instance and seed that every entry finished."""
        try:
            self._warm_up()
            with deferring_interrupts(self.stop):
                self._run_all()
        except KeyboardInterrupt:
            self.stop.set()
        counts = Counter((run.instance, run.seed) for run in self.runs)
        paired = {key for key, count in counts.items() if count == len(self.entries) and key[0] not in self.failures}
        instances = {name: at for at, name in enumerate(self.instances)}
        entries = {entry.label: at for at, entry in enumerate(self.entries)}
        kept = [run for run in self.runs if (run.instance, run.seed) in paired]
        return sorted(kept, key=lambda run: (instances[run.instance], run.seed, entries[run.entry]))

    def _warm_up(self) -> None:
        """On every instance, because the code depends on the types of an instance's arrays."""
        compiled = True
        for name, problem in self.instances.items():
            with self._leaving_out(name):
                for entry in self.entries:
                    compiled &= self.terms.warm_up(problem, entry)
                    if entry.model and entry.model.has_seen(problem):
                        self.seen.add((name, entry.label))
        if not compiled and self.workers > 1:
            log.info("uncompiled runs would slow each other down, so they go one at a time")
            self.workers = 1

    @contextlib.contextmanager
    def _leaving_out(self, instance: str) -> Iterator[None]:
        """An error that is not our fault costs only its instance."""
        try:
            yield
        except Exception as error:
            if explain(error) is None:
                raise
            self.failures.setdefault(instance, error)

    def _jobs(self) -> Iterator[Job]:
        """Seed by seed, so that a stop leaves many instances. Entries take turns at going first."""
        for turn, (seed, name) in enumerate((seed, name) for seed in self.seeds for name in self.instances):
            first = turn % len(self.entries)
            for entry in self.entries[first:] + self.entries[:first]:
                if self.stop.is_set():
                    return
                if name not in self.failures:
                    yield name, entry, seed

    def _run_all(self) -> None:
        jobs, running = self._jobs(), dict[Future, str]()
        with ThreadPoolExecutor(self.workers) as pool:
            try:
                while True:
                    for job in itertools.islice(jobs, self.workers - len(running)):
                        running[pool.submit(self._run, *job)] = job[0]
                    if not running:
                        return
                    for future in wait(running, return_when=FIRST_COMPLETED).done:
                        self._collect(future, running.pop(future))
            except BaseException:
                self.stop.set()
                raise

    def _run(self, name: str, entry: Entry, seed: int) -> Run:
        measured = self.terms.run(self.instances[name], entry, seed, self.stop)
        return Run(instance=name, entry=entry.label, seed=seed, trained_on=(name, entry.label) in self.seen, **measured)

    def _collect(self, future: Future, instance: str) -> None:
        run = None
        with self._leaving_out(instance):
            run = future.result()
        if run is None or run.stop in ("callback", "interrupt"):  # cut short, so not at the equal limit
            return
        self.runs.append(run)
        total = (len(self.instances) - len(self.failures)) * len(self.seeds) * len(self.entries)
        if self.callback and self.callback(ComparisonProgress(min(len(self.runs), total), total, run)) is True:
            self.reason = self.reason if self.stop.is_set() else "callback"
            self.stop.set()


def explain(error: Exception) -> str | None:
    """One line on an error in the input or in a user's code. None for a fault of ours."""
    return str(error) if isinstance(error, InputError | VerificationError) else describe_failure(error)
