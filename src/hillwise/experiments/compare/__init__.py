"""Compare methods and models on equal terms, and say whether learning helped."""

import math
from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from hillwise.api.instances import instance_name, problem_name
from hillwise.api.solve import require_limits
from hillwise.api.train import as_problems
from hillwise.core.budget import require_number
from hillwise.core.errors import InputError, unknown_name
from hillwise.core.protocol import Problem
from hillwise.core.remote.cluster import attached
from hillwise.experiments.compare.comparison import Comparison
from hillwise.experiments.compare.crew import Crew
from hillwise.experiments.compare.entries import line_up, unused
from hillwise.experiments.compare.files import is_page, journal_of, require_output
from hillwise.experiments.compare.journal import Journal
from hillwise.experiments.compare.plots import plot_anytime, plot_profiles
from hillwise.experiments.compare.runs import Terms
from hillwise.experiments.compare.schedule import ComparisonProgress, Schedule

__all__ = ["Comparison", "ComparisonProgress", "compare", "plot_anytime", "plot_profiles"]

LEAST_PAIRS = 10  # by default
MOST_RUNS = 1_000_000


def compare(
    instances: Problem | Iterable[Problem],
    entries: Any,
    *,
    seconds: float | None = None,
    evaluations: int | None = None,
    target: float | None = None,
    runs: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    width: int | None = None,
    measure: str | None = None,
    out: str | PathLike[str] | None = None,
    callback: Callable[[ComparisonProgress], Any] | None = None,
    executor: Any = None,
    cluster: Any = None,
    report: Callable[[Comparison], Any] | None = None,
) -> Comparison:
    """Run each entry on each instance with the same limits and seeds, and compare the results in pairs.

    `entries` is a list, or a dict by label, of method names, "NAME:KEY=VALUE,...", methods and models. Each model gets
    two controls: its method with no model, and its untrained self. The limits are those of `solve`, for each run.
    `runs` seeds are used from `seed` up; by default, enough for ten pairs. A run has one thread, and `workers` go side
    by side. `measure` is "value", "bound" or "seconds". With `width`, entries are orderings or models, a run is
    `bound`, and `measure` is "relaxed" or "restricted". `out` is a folder for the runs, summary and pictures,
    or NAME.html for the page alone. Runs are written there as they end, and are not done again by a later call.

    `executor` takes the runs: "processes", or any `concurrent.futures` executor. `cluster` is the address of a Dask
    scheduler to take them.

    `callback` gets a `ComparisonProgress` after each run, and stops the rest by returning True, as Ctrl-C does. An
    instance that fails is left out and named in `failures`; if all do, the first error is raised. `report` gets the
    comparison before it is saved, so that a full disk need not cost it.

        print(hw.compare(instances, ["anneal", "tabu", model], seconds=1, runs=10))
    """
    terms = require_terms(seconds, evaluations, target, seed, workers, runs=runs, width=width, measure=measure)
    lined_up, named = line_up(entries, diagrams=width is not None), _named(instances)
    if out is not None:
        require_output(Path(out))
    if runs is None:
        by_chance = width is None or any(entry.order == "random" for entry in lined_up)
        runs = math.ceil(LEAST_PAIRS / len(named)) if by_chance else 1
    timed = terms.seconds is not None or measure == "seconds"
    with attached(cluster, executor) as executor:
        crew = Crew.of(executor, workers, timed)
        conditions = [terms, timed and (crew.workers if crew.on_threads else "executor")]  # these sway timed runs
        journal = None if out is None else Journal(journal_of(Path(out)), named, lined_up, conditions)
        schedule = Schedule(named, lined_up, range(seed, seed + runs), terms, crew, journal, callback)
        paired = schedule.complete()
    if len(schedule.failures) == len(named):
        raise next(iter(schedule.failures.values()))
    good = [problem for name, problem in named.items() if name not in schedule.failures]
    comparison = Comparison(
        problem=", ".join(dict.fromkeys(map(problem_name, good))),
        entries=lined_up,
        runs=paired,
        terms=terms,
        sense=good[0].sense,
        asked=measure,
        stop=schedule.reason if schedule.stop.is_set() else "finished",
        workers=crew.workers,
        failures=schedule.failures,
    )
    if report:
        report(comparison)
    if out is not None:
        comparison.save(out)
        if journal and is_page(Path(out)) and comparison.stop == "finished" and not comparison.failures:
            journal.path.unlink(missing_ok=True)
    return comparison


def require_terms(
    seconds: Any, evaluations: Any, target: Any, seed: Any, workers: Any, *, runs: Any, width: Any, measure: Any
) -> Terms:
    budget = require_limits(seconds, evaluations, target, seed, workers)
    require_number("runs", runs, 1, MOST_RUNS, whole=True)
    require_number("width", width, 1, whole=True)
    measures = ("value", "bound", "seconds") if width is None else ("relaxed", "restricted")
    if measure is not None and measure not in measures:
        raise unknown_name(f"measure {'without' if width is None else 'with'} a width:", str(measure), measures)
    if width is None:
        limit = budget.seconds if math.isfinite(budget.seconds) else None
        return Terms(seconds=limit, evaluations=budget.evaluations, target=target, width=None)
    if not (seconds is evaluations is target is None):
        raise InputError(
            "a diagram of a given width is built to its end, so seconds, evaluations and target do not fit"
        )
    return Terms(seconds=None, evaluations=None, target=None, width=width)


def _named(instances: Any) -> dict[str, Problem]:
    named, taken = dict[str, Problem](), set[str]()
    for at, problem in enumerate(as_problems(instances), 1):
        taken.add(name := unused(instance_name(problem) or f"instance {at}", taken))
        named[name] = problem
    if not named:
        raise InputError("there are no instances to compare on")
    if {"min", "max"} <= {getattr(problem, "sense", None) for problem in named.values()}:
        raise InputError("some instances are minimised and some maximised; compare them apart")
    return named
