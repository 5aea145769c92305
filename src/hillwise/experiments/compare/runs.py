"""One run of one entry on one instance, on one thread."""

import weakref
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from hillwise.api.bound import Bounds, bound
from hillwise.api.solve import solve
from hillwise.core.bridge import compile_clock
from hillwise.core.protocol import Problem
from hillwise.core.remote.lines import Line
from hillwise.core.result import Progress
from hillwise.core.search import Method
from hillwise.core.task import Task
from hillwise.experiments import unbroken
from hillwise.experiments.compare.entries import Entry
from hillwise.experiments.fresh import fresh

_warm = weakref.WeakKeyDictionary[type, set[str]]()  # on a worker: the entries warmed up for each class of problem


class Job(NamedTuple):
    instance: str
    entry: Entry
    seed: int


@dataclass(frozen=True, kw_only=True)
class Run:
    """For a diagram, `value` is the restricted bound and `bound` the relaxed one."""

    instance: str
    entry: str
    seed: int
    status: str
    stop: str
    value: float | None
    bound: float | None
    seconds: float
    evaluations: int
    trained_on: bool
    """Whether the entry's model was trained on this instance."""
    borrowed_from: str | None = None
    """The method whose answer this is, where the entry's own search was handed one and did not beat it."""
    history: list[Progress] = field(default_factory=list, repr=False, compare=False)

    @property
    def proved(self) -> bool:
        return self.status in ("optimal", "infeasible")

    @property
    def finished(self) -> bool:
        return self.proved or self.stop == "target"


@dataclass(frozen=True, kw_only=True)
class Terms:
    """What is equal for every run."""

    seconds: float | None
    evaluations: int | None
    target: float | None
    width: int | None

    def warm_up(self, problem: Problem, entry: Entry) -> bool:
        """Compile or load the code that a run needs. Returns whether all of it is compiled."""
        if entry.method is None:
            return _bound(problem, entry, 1, 0).compiled
        members = [member for member, _ in entry.followed.shares(Task(fresh(problem)))]
        results = [unbroken.solve(fresh(problem), member, evaluations=1, workers=1) for member in members]
        return all(result.compiled for result in results)

    def run(self, problem: Problem, entry: Entry, seed: int, stopped: Callable[[], bool]) -> dict[str, Any]:
        """The measured fields of a `Run`."""
        before = compile_clock.seconds
        measured = self._measure(problem, entry, seed, stopped)
        if compile_clock.seconds > before and not stopped():  # code that only a longer run reaches
            measured = self._measure(problem, entry, seed, stopped)
        return measured

    def run_elsewhere(self, problem: Problem, entry: Entry, seed: int, line: Line) -> dict[str, Any]:
        """As `run`, on a worker, which compiles for itself."""
        if entry.label not in (warm := _warm.setdefault(type(problem), set())):
            self.warm_up(problem, entry)
            warm.add(entry.label)
        return self.run(problem, entry, seed, line.stopped)

    def _measure(self, problem: Problem, entry: Entry, seed: int, stopped: Callable[[], bool]) -> dict[str, Any]:
        if self.width is None:
            result = solve(
                fresh(problem),
                entry.followed,
                seconds=self.seconds,
                evaluations=self.evaluations,
                target=self.target,
                seed=seed,
                workers=1,
                callback=lambda _: stopped(),
            )
            names = ("status", "stop", "value", "bound", "seconds", "evaluations", "history")
            winner = result.details.get("winner") if isinstance(entry.method, Method) else None
            borrowed_from = None if winner == result.method else winner
            return {name: getattr(result, name) for name in names} | {"borrowed_from": borrowed_from}
        found = _bound(problem, entry, self.width, seed)
        closed = found.restricted == found.relaxed
        statuses = ("unknown", "infeasible") if found.restricted is None else ("feasible", "optimal")
        figures = {"value": found.restricted, "bound": found.relaxed, "seconds": found.seconds}
        return {"status": statuses[closed], "stop": "finished", "evaluations": found.nodes, **figures}


def _bound(problem: Problem, entry: Entry, width: int, seed: int) -> Bounds:
    return bound(fresh(problem), width, order=entry.order, model=entry.model, seed=seed)
