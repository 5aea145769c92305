"""The best value of a run against time."""

import numpy as np

from hillwise.core.display.canvas import BLUE, Axis
from hillwise.core.result import Result


def plot_progress(result: Result, axis: Axis) -> None:
    if result.value is None:
        axis.text(0.5, 0.6, "no feasible solution", ha="center", transform=axis.transAxes)
    else:
        seconds = [*(step.seconds for step in result.history), result.seconds]
        values = np.array([*(step.value for step in result.history), result.value], float)
        axis.plot(seconds, values, drawstyle="steps-post", marker=".", color=BLUE, label="best value")
        if seconds[-1] > 100 * seconds[0] > 0:
            axis.set_xscale("log")
        else:
            axis.set_xlim(left=0)
        if isinstance(result.value, int):
            axis.locator_params("y", integer=True, min_n_ticks=1)
    if result.bound is not None:
        axis.axhline(result.bound, color="grey", linestyle="--", label="final bound")
    axis.ticklabel_format(axis="y", useOffset=False, scilimits=(-4, 9))
    axis.set(xlabel="seconds", ylabel="value")
    axis.grid(True, alpha=0.3)
    if axis.get_lines():
        axis.legend()
