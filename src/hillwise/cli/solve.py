"""`hillwise solve`."""

import textwrap
from pathlib import Path
from typing import Any

from hillwise.api.options import make_method, option_names
from hillwise.api.solve import require_limits, solve
from hillwise.cli.inputs import Inputs, Item
from hillwise.cli.output import ANSWER, INTERRUPTED, NO_SOLUTION, say, show, show_json
from hillwise.cli.progress import progress_display
from hillwise.core.calls import require_executor
from hillwise.core.errors import ObjectiveError
from hillwise.core.exports import export_format
from hillwise.core.protocol import Problem, offers
from hillwise.core.result import Result
from hillwise.experiments.figures import figure_format
from hillwise.experiments.plots import save_plot
from hillwise.learning.model import load

MOST_SHOWN = 400  # characters of a solution in the summary


def solve_all(
    problem: str,
    sources: list[str],
    method: str,
    model: Path | None,
    limits: dict[str, Any],
    start: Path | None,
    out: Path | None,
    plot: Path | None,
    settings: list[str],
    as_json: bool,
) -> int:
    inputs = Inputs(problem, sources, settings, [*option_names(make_method(method, {})), "executor"])
    require_executor(executor := inputs.other_options.pop("executor", None))
    chosen = make_method(method, inputs.other_options, load(model) if model else None)
    require_limits(**limits)
    if plot and not plot.is_dir():
        figure_format(plot)

    def solve_one(item: Item) -> int:
        exported = out and export_format(item.instance, item.file(out))
        with progress_display(item.instance, item.name) as callback:
            given = {"start": start and item.file(start), "callback": callback, "executor": executor}
            try:
                result, failure = solve(item.instance, chosen, **given, **limits), None
            except ObjectiveError as error:
                if error.result is None:
                    raise
                result, failure = error.result, error
        try:
            if out and result.x is None and item.file(out).exists():
                say(f"note: {item.file(out)} is left as it was, as this run has no solution to put there")
            elif out and result.x is None and exported:
                say(f"note: {item.file(out)} is not written, as this run has no solution to put there")
            elif out:
                result.save(item.file(out))
        finally:  # a full disk must not cost the printed answer, nor a closed pipe the saved one
            show_json(result.to_dict()) if as_json else show(
                _in_full(item.instance, result) if item.alone else str(result)
            )
        if failure:
            raise failure
        if plot:
            save_plot(result, item.file(plot, ".png"))
        return INTERRUPTED if result.stop == "interrupt" else NO_SOLUTION if result.x is None else ANSWER

    return inputs.each(solve_one, out, plot)


def _in_full(problem: Problem, result: Result) -> str:
    if result.x is None:
        return str(result)
    text = result.solution_text()
    if len(text) > MOST_SHOWN:
        text = f"{text[:MOST_SHOWN]}... (--out or --json gives all of it)"
    picture = problem.draw(result.x.copy()) if offers(problem, "draw") else ""
    return "\n".join([str(result), textwrap.fill(f"solution: {text}", 100), *(["", picture] if picture else [])])
