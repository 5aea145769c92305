"""The plot of one run."""

from functools import partial
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np

from hillwise.core.display.canvas import AS_TEXT, SIZE, WIDE, new_axis, shortened
from hillwise.core.display.progress import plot_progress
from hillwise.core.result import Result
from hillwise.experiments.figures import save_figure
from hillwise.experiments.schemata_plot import plot_schemata
from hillwise.experiments.value_plot import plot_value
from hillwise.methods.tabular.simulation import Simulation

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot(result: Result | Simulation, axis: "Axes | None" = None) -> "Axes":
    """Draw what a result or simulation learned: a curve, a value function or a network; else the best value in time."""
    if axis is None:
        axis = new_axis()
    if isinstance(result, Result) and _has_network(result):
        return plot_schemata(result, axis)
    if isinstance(result, Simulation):
        _learning(result.columns(), axis)
        title = result.agent.rule
    else:
        if (curve := result.details.get("curve")) and len(curve["episodes"]) > 1:
            _learning(curve, axis)
        elif "surface" in result.details:
            plot_value(result, axis)
        else:
            plot_progress(result, axis)
        title = f"{result.method} on {result.problem} {result.instance or ''}".strip()
    axis.set_title(shortened(title, 60), size=11, **AS_TEXT)
    axis.grid(alpha=0.3)
    if axis.get_lines():
        axis.legend()
    return axis


def save_plot(result: Result | Simulation, path: str | PathLike[str]) -> None:
    """Write the plot, beside a result's solution, in the format that the file's extension names, or else as PNG."""
    if isinstance(result, Simulation):
        save_figure(path, partial(plot, result))
    else:
        size = (2 * SIZE[0], WIDE[1]) if _has_network(result) else WIDE  # its labels need the full width
        save_figure(path, result.plot, partial(plot, result), size=size)


def _has_network(result: Result) -> bool:
    return len(result.details.get("network") or ()) > 1


def _learning(curve: dict[str, list[Any]], axis: "Axes") -> None:
    episodes = curve["episodes"]
    axis.plot(episodes, np.array(curve["mean"], float), label="while exploring (mean)")
    axis.plot(episodes, np.array(curve["greedy"], float), drawstyle="steps-post", label="greedy policy")
    if max(episodes, default=0) > 1000:
        axis.set_xscale("symlog", linthresh=10)
    axis.set(xlabel="episodes", ylabel="rewards in an episode")
    axis.set_xlim(left=0)
