"""`hillwise solve`."""

import dataclasses
import textwrap
from functools import partial
from typing import Any

from hillwise.api.options import make_method, option_names
from hillwise.api.solve import require_limits, solve
from hillwise.cli.flags import Limits, SolveFlags
from hillwise.cli.inputs import Inputs, Item
from hillwise.cli.output import ANSWER, INTERRUPTED, NO_SOLUTION, show
from hillwise.cli.progress import drawing, progress_display
from hillwise.cli.saving import save_best, stamp_of
from hillwise.core.errors import ObjectiveError
from hillwise.core.exports import export_format
from hillwise.core.files import require_writable_file
from hillwise.core.protocol import Problem
from hillwise.core.remote.cluster import attached
from hillwise.core.remote.parcels import ExecutorError
from hillwise.core.remote.pools import require_executor
from hillwise.core.result import Result
from hillwise.experiments.figures import require_figure_file
from hillwise.experiments.plots import save_plot
from hillwise.learning.model import load

MOST_SHOWN = 400  # characters of a solution in the summary


def solve_all(problem: str, sources: list[str], flags: SolveFlags, limits: Limits, settings: list[str]) -> int:
    inputs = Inputs(problem, sources, settings, [*option_names(make_method(flags.method, {})), "executor"])
    require_executor(executor := inputs.other_options.pop("executor", None))
    method = make_method(flags.method, inputs.other_options, load(flags.model) if flags.model else None)
    require_limits(**vars(limits))
    inputs.require_apart(flags.out, flags.model)
    inputs.require_apart(flags.plot, flags.model, flags.start)
    with attached(flags.cluster) as cluster:
        terms = vars(limits) | {"method": method, "executor": executor, "cluster": cluster}
        return inputs.each(partial(_solve_one, flags, terms), flags.out, flags.plot)


def _solve_one(flags: SolveFlags, terms: dict[str, Any], item: Item) -> int:
    failure, out, plot = None, flags.out and item.file(flags.out), flags.plot and item.file(flags.plot, ".png")
    if out:
        export_format(item.instance, out)
        require_writable_file(out)
    if plot:
        require_figure_file(plot)
    stamp = stamp_of(item.instance) if out else {}  # before the objective has counted or cached anything
    with progress_display(item.instance, item.name) as callback:
        try:
            result = solve(item.instance, start=flags.start and item.file(flags.start), callback=callback, **terms)
        except ObjectiveError as error:
            if error.result is None:
                raise
            result, failure = error.result, error
    result = dataclasses.replace(result, details=result.details | stamp)
    try:
        if out:
            save_best(result, out, replace=flags.replace)
    finally:  # a full disk must not cost the printed answer, nor a closed pipe the saved one
        show(result.to_dict(), lambda: _in_full(item.instance, result) if item.alone else str(result))
    if result.stop == "error":
        raise failure or ExecutorError(
            "searches were lost before their limit, so this is only the best that was reported"
        )
    if plot:
        save_plot(result, plot)
    return INTERRUPTED if result.stop == "interrupt" else NO_SOLUTION if result.x is None else ANSWER


def _in_full(problem: Problem, result: Result) -> str:
    if result.x is None:
        return str(result)
    text = result.solution_text()
    if len(text) > MOST_SHOWN:
        text = f"{text[:MOST_SHOWN]}... (--out or --json gives all of it)"
    summary, picture = f"{result}\n{textwrap.fill(f'solution: {text}', 100)}", drawing(problem, result.x)
    return f"{summary}\n\n{picture}" if picture else summary
