"""The plot of one run."""

from functools import partial
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np

from hillwise.core.result import Result
from hillwise.experiments.figures import SIZE, save_figure
from hillwise.experiments.schemata_plot import plot_schemata
from hillwise.experiments.value_plot import plot_value
from hillwise.methods.tabular.simulation import Simulation

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot(result: Result | Simulation, axis: "Axes | None" = None) -> "Axes":
    """Draw what a result or simulation learned: a curve, a value function or a network; else the best value in time."""
    if axis is None:
        from matplotlib import pyplot

        axis = pyplot.subplots(figsize=SIZE, layout="constrained")[1]
    if isinstance(result, Result) and result.details.get("network"):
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
            _progress(result, axis)
        title = f"{result.method} on {result.problem} {result.instance or ''}".strip()
    axis.set_title(title if len(title) <= 70 else f"{title[:67]}...", parse_math=False)
    axis.grid(alpha=0.3)
    if axis.get_lines():
        axis.legend()
    return axis


def save_plot(result: Result | Simulation, path: str | PathLike[str]) -> None:
    """Write the plot in the format that the file's extension names, or as PNG if it has none."""
    save_figure(path, partial(plot, result))


def _learning(curve: dict[str, list[Any]], axis: "Axes") -> None:
    episodes = curve["episodes"]
    axis.plot(episodes, np.array(curve["mean"], float), label="while exploring (mean)")
    axis.plot(episodes, np.array(curve["greedy"], float), drawstyle="steps-post", label="greedy policy")
    if max(episodes, default=0) > 1000:
        axis.set_xscale("symlog", linthresh=10)
    axis.set(xlabel="episodes", ylabel="rewards in an episode")
    axis.set_xlim(left=0)


def _progress(result: Result, axis: "Axes") -> None:
    if result.value is None:
        axis.text(0.5, 0.5, "no feasible solution", ha="center", transform=axis.transAxes)
    else:
        seconds = [*(step.seconds for step in result.history), result.seconds]
        values = np.array([*(step.value for step in result.history), result.value], float)
        axis.plot(seconds, values, drawstyle="steps-post", marker=".", label="best value")
        if seconds[-1] > 100 * seconds[0] > 0:
            axis.set_xscale("log")
    if result.bound is not None:
        axis.axhline(result.bound, color="grey", linestyle="--", label="final bound")
    axis.set(xlabel="seconds", ylabel="value")
