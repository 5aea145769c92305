"""`hillwise compare`."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from hillwise.api.options import option_names
from hillwise.cli.inputs import Inputs, Item
from hillwise.cli.output import ANSWER, INTERRUPTED, NO_SOLUTION, reported, say, show, show_json, worst
from hillwise.cli.progress import LINE_SECONDS
from hillwise.core.protocol import Problem
from hillwise.experiments.compare import Comparison, ComparisonProgress, compare, require_folder, require_terms
from hillwise.experiments.compare.entries import line_up, make_entry


def compare_all(
    problem: str,
    sources: list[str],
    methods: list[str],
    models: list[Path],
    runs: int | None,
    width: int | None,
    measure: str | None,
    limits: dict[str, Any],
    out: Path | None,
    settings: list[str],
    as_json: bool,
    cluster: str | None = None,
) -> int:
    given, diagrams = [*methods, *models], width is not None
    require_terms(**limits, runs=runs, width=width, measure=measure)
    of_methods = [key for entry in line_up(given, diagrams) if entry.method for key in option_names(entry.method)]
    inputs, instances = Inputs(problem, sources, settings, dict.fromkeys(of_methods)), list[Problem]()
    entries = [make_entry(item, None, diagrams, inputs.other_options) for item in given]
    if out:
        require_folder(out)

    def collect(item: Item) -> int:
        instances.append(item.instance)
        return ANSWER

    codes = [inputs.each(collect)]
    if INTERRUPTED in codes or (any(codes) and not instances):
        return worst(codes)

    def report(found: Comparison) -> None:
        codes.extend(reported(partial(_raise, error), name) for name, error in found.failures.items())
        show_json(found.to_dict()) if as_json else show(str(found))

    options: dict[str, Any] = {"runs": runs, "width": width, "measure": measure, "out": out, **limits}
    found = compare(instances, entries, callback=_progress(), report=report, cluster=cluster, **options)
    solved = diagrams or any(run.value is not None for run in found.runs)
    return worst([*codes, INTERRUPTED if found.stop == "interrupt" else ANSWER if solved else NO_SOLUTION])


def _raise(error: Exception) -> int:
    raise error


def _progress() -> Callable[[ComparisonProgress], None]:
    shown = time.perf_counter()

    def line(progress: ComparisonProgress) -> None:
        nonlocal shown
        if time.perf_counter() >= shown + LINE_SECONDS:
            shown = time.perf_counter()
            say(f"run {progress.done:,} of {progress.total:,}: {progress.run.entry} on {progress.run.instance}")

    return line
