"""The picture of a solution: the problem's own, or else one that fits any `x`."""

import inspect
import math
import textwrap

import numpy as np

from hillwise.core.display import canvas
from hillwise.core.display.canvas import AS_TEXT, BLUE, INK, PALE, Axis, shortened
from hillwise.core.errors import InputError
from hillwise.core.protocol import Problem, offers, signature
from hillwise.core.result import Result

COLOURS = (PALE, BLUE, canvas.ORANGE, "#5aae61", "#9970ab", "#d6604d", "#92c5de", "#8c510a", "#f1b6da", INK)
MOST_CELLS, MOST_FRAMED = 100_000, 2_500
LONGEST_TITLE = 52  # characters in a line
MOST_LINES, MOST_COLUMNS = 50, 110  # of a picture in text


def plot_solution(result: Result, axis: Axis | None) -> Axis:
    """A title that the problem sets goes below the result's own."""
    axis = canvas.new_axis() if axis is None else axis
    axis.set_title("")
    if result.x is None:
        rules = [shortened(rule, 240) for rule in (result.nearest.broken[:5] if result.nearest else [])]
        lines = ["The nearest solution breaks rules:", *rules] if rules else ["There is no solution to draw."]
        canvas.message(axis, "\n".join(textwrap.fill(line, 60) for line in lines))
    elif offers(result.subject, "plot"):
        _own_picture(result.subject, result.x.copy(), axis)
    elif not (offers(result.subject, "draw") and _text_picture(result.subject.draw(result.x.copy()), axis)):
        plot_vector(result.x, axis)
    name, _, outcome = (headline := result.headline()).rpartition(": ")
    between = ": " if len(headline) <= LONGEST_TITLE else "\n"
    lines = [shortened(name, LONGEST_TITLE) + between + outcome, axis.get_title()]
    axis.set_title("\n".join(filter(None, lines)), size=11, **AS_TEXT)
    return axis


def _own_picture(problem: Problem, x: np.ndarray, axis: Axis) -> None:
    try:
        inspect.signature(problem.plot).bind(x, axis)
    except TypeError:
        raise InputError(f"to draw a solution, {type(problem).__name__} needs `{signature('plot')}`") from None
    problem.plot(x, axis)


def _text_picture(text: str, axis: Axis) -> bool:
    """Draw the text if it fits."""
    lines = str(text or "").expandtabs().splitlines()
    columns = max(map(len, lines), default=0)
    if fits := 0 < columns <= MOST_COLUMNS and len(lines) <= MOST_LINES:
        text, size = "\n".join(shortened(line, columns) for line in lines), min(12, 600 / columns, 240 / len(lines))
        canvas.message(axis, text, family="monospace", multialignment="left", size=size)
    return fits


def plot_vector(x: np.ndarray, axis: Axis) -> None:
    """Coloured cells if there are few values, and else a dot for each variable."""
    if not len(x):
        canvas.message(axis, "There are no variables.")
    elif len(x) <= MOST_CELLS and x.max() < len(COLOURS) and (x.max() < 2 or len(np.unique(x)) < len(x)):
        _cells(x, axis)
    elif x.max() < len(COLOURS) and len(x) > MOST_CELLS:
        edges = canvas.spread(len(x) + 1, 201)
        shares = [np.add.reduceat(x == value, edges[:-1], dtype=int) / np.diff(edges) for value in range(x.max() + 1)]
        axis.stackplot(edges, np.pad(shares, ((0, 0), (0, 1)), "edge"), step="post", colors=COLOURS)
        axis.margins(0)
        canvas.as_chart(axis, "variable", "share of each value")
        canvas.count_along(axis.xaxis)
        _value_key(x, axis)
    else:
        shown = canvas.spread(len(x))
        canvas.dots(axis, np.column_stack([shown, x[shown]]), np.clip(60 / len(shown) ** 0.5, 1.5, 8), BLUE)
        canvas.as_chart(axis, "i" + f" ({len(shown):,} of {len(x):,} drawn)" * (len(shown) < len(x)), "x[i]")
        canvas.count_along(axis.xaxis, axis.yaxis)


def _cells(x: np.ndarray, axis: Axis) -> None:
    from matplotlib.colors import ListedColormap

    columns = min(len(x), 10 * math.ceil(math.sqrt(1.5 * len(x)) / 10))
    grid = np.ma.masked_less(np.pad(x, (0, -len(x) % columns), constant_values=-1).reshape(-1, columns), 0)
    style = {"cmap": ListedColormap(COLOURS), "vmin": -0.5, "vmax": len(COLOURS) - 0.5}
    frames = {"edgecolors": "white", "linewidth": 0.6} if len(x) <= MOST_FRAMED else {"rasterized": True}
    axis.pcolormesh(np.arange(columns + 1) - 0.5, np.arange(len(grid) + 1) - 0.5, grid, **style, **frames)
    axis.set(aspect="equal", ylim=(len(grid) - 0.5, -0.5), xlabel="variables" + ", row by row" * (len(grid) > 1))
    canvas.count_along(axis.xaxis, axis.yaxis)
    axis.yaxis.set_major_formatter(lambda row, _: f"{row * columns:,.0f}")
    axis.spines[:].set_visible(False)
    axis.tick_params(length=0)
    _value_key(x, axis)


def _value_key(x: np.ndarray, axis: Axis) -> None:
    counts = enumerate(np.bincount(x).tolist())
    canvas.key(axis, *((f"{value} ({count:,})", COLOURS[value], "s") for value, count in counts if count))
