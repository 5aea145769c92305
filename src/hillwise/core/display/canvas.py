"""What all pictures share: colours, text that stays text, and marks in any number."""

import io
from collections.abc import Callable
from typing import Any

import numpy as np

Axis = Any  # of Matplotlib
Panel = Callable[[Axis], Any]

SIZE, WIDE = (8, 4.5), (11, 4.8)  # inches, for one panel and for two
BLUE, ORANGE, PALE, GREY, INK = "#2166ac", "#e08214", "#dfe6ee", "#a9b2bc", "#333333"
AS_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}
MOST_DOTS = 20_000
MOST_VECTORS = 5_000  # marks; more go into an SVG or PDF as an image
STROKE = 300  # segments in a path; Agg is slow on many short paths, and overflows on a long one


def render(*panels: Panel, size: tuple[float, float] = SIZE, kind: str = "png") -> bytes:
    """The content of an image file. Each panel is a function that draws on an axis. They stand side by side."""
    from matplotlib.figure import Figure

    figure, content = Figure(figsize=size, layout="constrained"), io.BytesIO()
    for draw, axis in zip(panels, figure.subplots(1, len(panels), squeeze=False)[0], strict=True):
        draw(axis)
    figure.savefig(content, format=kind, dpi=130)
    return content.getvalue()


def new_axis() -> Axis:
    """On a figure that `pyplot.show` and notebooks know of."""
    from matplotlib import pyplot

    return pyplot.subplots(figsize=SIZE, layout="constrained")[1]


def shortened(label: Any, longest: int) -> str:
    """One printable line."""
    text, half = "".join(character if character.isprintable() else "?" for character in str(label)), longest // 2
    return text if len(text) <= longest else f"{text[:half]}...{text[-half:]}"


def spread(count: int, most: int = MOST_DOTS) -> np.ndarray:
    """All positions below `count`, or `most` of them at even distances, with the first and the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def dots(axis: Axis, points: np.ndarray, size: float, colour: str, **style: Any) -> None:
    """Discs at (n, 2) points, `size` points across."""
    style = {"markeredgewidth": 0, "marker": "o", "zorder": 3, "rasterized": len(points) > MOST_VECTORS} | style
    axis.plot(*points.T, linestyle="", markersize=size, color=colour, **style)


def segments(axis: Axis, starts: np.ndarray, ends: np.ndarray, width: float, colour: Any, **style: Any) -> None:
    """Straight lines between (n, 2) points."""
    from matplotlib.collections import LineCollection

    broken = np.stack([starts, ends, np.full(starts.shape, np.nan)], axis=1).reshape(-1, 2)
    strokes = [broken[at : at + 3 * STROKE] for at in range(0, len(broken), 3 * STROKE)]
    defaults: dict[str, Any] = {"capstyle": "round", "rasterized": len(starts) > MOST_VECTORS}
    axis.add_collection(LineCollection(strokes, linewidths=width, colors=colour, **defaults | style), autolim=False)
    axis.update_datalim(np.concatenate([starts, ends]))
    axis.autoscale_view()


def name_points(axis: Axis, points: np.ndarray, labels: Any, offset: float = 4) -> None:
    """Leaves out a name that would cover an earlier one. The room is reckoned for a panel of the usual size."""
    extent = np.ptp(points, axis=0) if len(points) else np.ones(2)
    extent = extent if axis.get_aspect() == "auto" else np.array([1.3, 1]) * (extent / (1.3, 1)).max()
    places, written = points / np.where(extent, extent, 1) * (65, 32), list[tuple[float, float, float]]()  # characters
    for point, (across, up), label in zip(points, places, labels, strict=True):
        end = across + len(text := shortened(label, 16))
        if all(abs(up - line) > 1 or end < left or right < across for left, right, line in written):
            written.append((across, end, up))
            place = {"xytext": (offset, offset), "textcoords": "offset points"}
            axis.annotate(text, point, size=8, color=INK, zorder=5, **place, **AS_TEXT)


def as_map(axis: Axis) -> None:
    """No frame, and one scale for both directions."""
    axis.set_aspect("equal", adjustable="datalim")
    axis.margins(0.06)
    axis.set_axis_off()


def as_chart(axis: Axis, across: str, up: str) -> None:
    axis.set(xlabel=across, ylabel=up)
    axis.spines[["top", "right"]].set_visible(False)


def count_along(*directions: Any) -> None:
    """Ticks at whole numbers only, on an axis's `xaxis` or `yaxis`."""
    from matplotlib.ticker import MaxNLocator

    for direction in directions:
        direction.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
        direction.set_major_formatter("{x:,.0f}")


def key(axis: Axis, *entries: tuple[str, str, str]) -> None:
    """A legend below the picture. An entry is a label, a colour, and a marker or a line style."""
    from matplotlib.lines import Line2D

    styles: list[Any] = [{"marker": mark, "ls": ""} if mark in "os*" else {"ls": mark} for *_, mark in entries]
    handles = [
        Line2D([], [], label=label, color=colour, markeredgecolor=INK, markeredgewidth=0.5, markersize=8, **style)
        for (label, colour, _), style in zip(entries, styles, strict=True)
    ]
    place = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "borderaxespad": 4 if axis.get_xlabel() else 0.5}
    axis.legend(handles=handles, ncols=5, frameon=False, fontsize=9, columnspacing=1.2, handletextpad=0.4, **place)


def message(axis: Axis, text: str, **style: Any) -> None:
    """Words in place of a picture."""
    axis.text(0.5, 0.5, text, transform=axis.transAxes, **{"ha": "center", "va": "center"} | style, **AS_TEXT)
    axis.set_axis_off()
