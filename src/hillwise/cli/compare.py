"""`hillwise compare`."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from hillwise.api.options import option_names
from hillwise.cli.flags import CompareFlags, Limits
from hillwise.cli.inputs import Inputs, Item
from hillwise.cli.output import ANSWER, INTERRUPTED, NO_SOLUTION, reported, say, show, worst
from hillwise.cli.progress import LINE_SECONDS
from hillwise.core.protocol import Problem
from hillwise.experiments.compare import Comparison, ComparisonProgress, compare, require_terms
from hillwise.experiments.compare.entries import line_up, make_entry
from hillwise.experiments.compare.files import files_of, require_output


def compare_all(problem: str, sources: list[str], flags: CompareFlags, limits: Limits, settings: list[str]) -> int:
    given, diagrams = [*(flags.method or ()), *(flags.model or ())], flags.width is not None
    terms: dict[str, Any] = vars(limits) | {"runs": flags.runs, "width": flags.width, "measure": flags.measure}
    require_terms(**terms)
    of_methods = [key for entry in line_up(given, diagrams) if entry.method for key in option_names(entry.method)]
    inputs, instances = Inputs(problem, sources, settings, dict.fromkeys(of_methods)), list[Problem]()
    entries = [make_entry(item, None, diagrams, inputs.other_options) for item in given]
    if flags.out:
        require_output(flags.out)
        for file in files_of(flags.out):
            inputs.require_apart(file)

    def collect(item: Item) -> int:
        instances.append(item.instance)
        return ANSWER

    codes = [inputs.each(collect)]
    if INTERRUPTED in codes or (any(codes) and not instances):
        return worst(codes)

    def report(found: Comparison) -> None:
        codes.extend(reported(partial(_raise, error), name) for name, error in found.failures.items())
        show(found.to_dict(), partial(str, found))

    found = compare(
        instances, entries, callback=_progress(), report=report, out=flags.out, cluster=flags.cluster, **terms
    )
    if found.stop == "interrupt":
        return INTERRUPTED
    solved = diagrams or any(run.value is not None for run in found.runs)
    return worst([*codes, ANSWER if solved else NO_SOLUTION])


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
