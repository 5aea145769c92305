"""A result as a notebook shows it."""

from functools import partial

from hillwise.core.display import markup
from hillwise.core.display.canvas import WIDE, Axis, render
from hillwise.core.display.progress import plot_progress
from hillwise.core.display.solution import plot_solution
from hillwise.core.errors import explain
from hillwise.core.result import Result

MOST_SHOWN = 400  # characters of a solution


def result_html(result: Result) -> str:
    head, *notes = str(result).split("\n")
    parts = [f"<p>{markup.tag('b', head)}</p>", *(markup.tag("p", note, "note") for note in notes)]
    if result.x is not None:
        solution = result.solution_text()
        solution = solution[:MOST_SHOWN] + "..." * (len(solution) > MOST_SHOWN)
        parts += [f"<p>{markup.tag('code', solution)}</p>", _pictures(result)]
    return markup.block(*parts)


def _pictures(result: Result) -> str:
    def progress(axis: Axis) -> None:
        plot_progress(result, axis)
        axis.set_title("progress", size=11)

    try:
        png = render(partial(plot_solution, result), progress, size=WIDE)
    except Exception as error:  # a fault in the user's `plot` must not hide the answer
        return markup.tag("p", f"No picture: {explain(error)}", "note")
    return markup.image(png, "The solution, and the best value against time", 900)
