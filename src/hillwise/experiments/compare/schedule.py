"""Run every entry on every instance and seed, side by side, and keep the runs that pair."""

import contextlib
import itertools
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from typing import Any

from hillwise.core.errors import log, users_fault
from hillwise.core.interrupts import deferring_interrupts
from hillwise.core.protocol import Problem
from hillwise.core.remote.parcels import ExecutorError, WorkersDied
from hillwise.experiments.compare.crew import Crew
from hillwise.experiments.compare.entries import Entry
from hillwise.experiments.compare.journal import Journal
from hillwise.experiments.compare.runs import Job, Run, Terms

POLL_SECONDS = 0.1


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
    crew: Crew
    journal: Journal | None
    callback: Callable[[ComparisonProgress], Any] | None
    runs: list[Run] = field(default_factory=list)
    failures: dict[str, Exception] = field(default_factory=dict)
    seen: set[tuple[str, str]] = field(default_factory=set)
    recalled: set[tuple[str, str, int]] = field(default_factory=set)
    """The instance, entry and seed of each run that came from the journal."""
    stop: threading.Event = field(default_factory=threading.Event)
    reason: str = "interrupt"
    """Why `stop` was set, if it was."""

    def complete(self) -> list[Run]:
        """Do the runs, and return those of each instance and seed that every entry finished."""
        try:
            self._recall()
            if self.crew.on_threads:
                self._warm_up()
            with deferring_interrupts(self.stop):
                self._run_all()
        except KeyboardInterrupt:
            self.stop.set()
        counts = Counter((run.instance, run.seed) for run in self.runs)
        paired = {key for key, count in counts.items() if count == len(self.entries) and key[0] not in self.failures}
        instances = {name: at for at, name in enumerate(self.instances)}
        self.failures = {name: self.failures[name] for name in self.instances if name in self.failures}
        entries = {entry.label: at for at, entry in enumerate(self.entries)}
        kept = [run for run in self.runs if (run.instance, run.seed) in paired]
        return sorted(kept, key=lambda run: (instances[run.instance], run.seed, entries[run.entry]))

    def _recall(self) -> None:
        for name, problem in self.instances.items():
            self.seen |= {
                (name, entry.label) for entry in self.entries if entry.model and entry.model.has_seen(problem)
            }
        if not (self.journal and self.journal.runs):
            return
        for job in self._jobs():
            if measured := self.journal.get(job):
                self._keep(job, measured)
                self.recalled.add((job.instance, job.entry.label, job.seed))
        path, total = self.journal.path, len(self.instances) * len(self.seeds) * len(self.entries)
        if self.runs:
            log.warning("%d of %d runs are taken from %s; remove it to run them again", len(self.runs), total, path)
        else:
            log.warning("the runs in %s had other instances, entries, limits or code, so none is taken", path)

    def _warm_up(self) -> None:
        """On every instance, because the code depends on the types of an instance's arrays."""
        compiled = True
        for name, problem in self.instances.items():
            with self._leaving_out(name):
                for entry in self.entries:
                    if any((name, entry.label, seed) not in self.recalled for seed in self.seeds):
                        compiled &= self.terms.warm_up(problem, entry)
        if not compiled and self.crew.workers > 1:
            log.info("uncompiled runs would slow each other down, so they go one at a time")
            self.crew.workers = 1

    @contextlib.contextmanager
    def _leaving_out(self, instance: str) -> Iterator[None]:
        """An error that is neither ours nor the executor's costs only its instance."""
        try:
            yield
        except Exception as error:
            if users_fault(error) is None or (isinstance(error, ExecutorError) and not isinstance(error, WorkersDied)):
                raise
            self.failures.setdefault(instance, error)

    def _jobs(self) -> Iterator[Job]:
        """Seed by seed, so that a stop leaves many instances. Entries take turns at going first."""
        for turn, (seed, name) in enumerate((seed, name) for seed in self.seeds for name in self.instances):
            first = turn % len(self.entries)
            for entry in self.entries[first:] + self.entries[:first]:
                if self.stop.is_set():
                    return
                if name not in self.failures and (name, entry.label, seed) not in self.recalled:
                    yield Job(name, entry, seed)

    def _run_all(self) -> None:
        jobs, running = self._jobs(), dict[Future, Job]()
        with self.crew.working(self.terms, self.stop.is_set, running) as submit:
            try:
                while self.crew.on_threads or not self.stop.is_set():
                    for job in itertools.islice(jobs, max(0, self.crew.room() - len(running))):
                        running[submit(self.instances[job.instance], job)] = job
                    if not running:
                        return
                    for future in wait(running, POLL_SECONDS, FIRST_COMPLETED).done:
                        self._collect(future, running.pop(future))
            except BaseException:
                self.stop.set()
                raise

    def _collect(self, future: Future, job: Job) -> None:
        if self.stop.is_set() and future.exception():  # Ctrl-C in a terminal also reaches a pool's processes
            return
        measured = None
        with self._leaving_out(job.instance):
            measured = future.result()
        if measured is None or measured["stop"] in ("callback", "interrupt"):  # cut short, so not at the equal limit
            return
        if self.journal:
            self.journal.add(job, measured)
        run = self._keep(job, measured)
        total = (len(self.instances) - len(self.failures)) * len(self.seeds) * len(self.entries)
        if self.callback and self.callback(ComparisonProgress(min(len(self.runs), total), total, run)) is True:
            self.reason = self.reason if self.stop.is_set() else "callback"
            self.stop.set()

    def _keep(self, job: Job, measured: dict[str, Any]) -> Run:
        name, label = job.instance, job.entry.label
        self.runs.append(
            Run(instance=name, entry=label, seed=job.seed, trained_on=(name, label) in self.seen, **measured)
        )
        return self.runs[-1]
