"""`hillwise solve`."""

import textwrap
from functools import partial
from typing import Any

from hillwise.api.options import make_method, option_names
from hillwise.api.saving import save_best
from hillwise.api.solve import require_limits, solve
from hillwise.cli.flags import Limits, SolveFlags
from hillwise.cli.inputs import Inputs, Item
from hillwise.cli.output import ANSWER, INTERRUPTED, NO_SOLUTION, show
from hillwise.cli.progress import progress_display
from hillwise.core.errors import ObjectiveError
from hillwise.core.exports import export_format
from hillwise.core.protocol import Problem, offers
from hillwise.core.remote.cluster import attached
from hillwise.core.remote.parcels import ExecutorError
from hillwise.core.remote.pools import require_executor
from hillwise.core.result import Result
from hillwise.experiments.figures import figure_format
from hillwise.experiments.plots import save_plot
from hillwise.learning.model import load

MOST_SHOWN = 400  # characters of a solution in the summary


def solve_all(problem: str, sources: list[str], flags: SolveFlags, limits: Limits, settings: list[str]) -> int:
    inputs = Inputs(problem, sources, settings, [*option_names(make_method(flags.method, {})), "executor"])
    require_executor(executor := inputs.other_options.pop("executor", None))
    method = make_method(flags.method, inputs.other_options, load(flags.model) if flags.model else None)
    require_limits(**vars(limits))
    if flags.plot and not flags.plot.is_dir():
        figure_format(flags.plot)
    with attached(flags.cluster) as cluster:
        terms = vars(limits) | {"method": method, "executor": executor, "cluster": cluster}
        return inputs.each(partial(_solve_one, flags, terms), flags.out, flags.plot)


def _solve_one(flags: SolveFlags, terms: dict[str, Any], item: Item) -> int:
    failure = None
    if flags.out:
        export_format(item.instance, item.file(flags.out))
    with progress_display(item.instance, item.name) as callback:
        try:
            result = solve(item.instance, start=flags.start and item.file(flags.start), callback=callback, **terms)
        except ObjectiveError as error:
            if error.result is None:
                raise
            result, failure = error.result, error
    try:
        if flags.out:
            save_best(result, item.file(flags.out), replace=flags.replace)
    finally:  # a full disk must not cost the printed answer, nor a closed pipe the saved one
        show(result.to_dict(), lambda: _in_full(item.instance, result) if item.alone else str(result))
    if result.stop == "error":
        raise failure or ExecutorError(
            "searches were lost before their limit, so this is only the best that was reported"
        )
    if flags.plot:
        save_plot(result, item.file(flags.plot, ".png"))
    return INTERRUPTED if result.stop == "interrupt" else NO_SOLUTION if result.x is None else ANSWER


def _in_full(problem: Problem, result: Result) -> str:
    if result.x is None:
        return str(result)
    text = result.solution_text()
    if len(text) > MOST_SHOWN:
        text = f"{text[:MOST_SHOWN]}... (--out or --json gives all of it)"
    picture = problem.draw(result.x.copy()) if offers(problem, "draw") else ""
    return "\n".join([str(result), textwrap.fill(f"solution: {text}", 100), *(["", picture] if picture else [])])
