"""A learned value function over two features, with the path that the search took."""

from typing import TYPE_CHECKING

import numpy as np

from hillwise.core.errors import InputError
from hillwise.core.result import Result
from hillwise.experiments.figures import SIZE

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_value(result: Result, axis: "Axes | None" = None) -> "Axes":
    """Draw V over the two features that moved it most. The others are held at their medians on the path."""
    if "surface" not in result.details:
        raise InputError("the result holds no value function; it needs td, rout, stage or a model, and some moves")
    if axis is None:
        from matplotlib import pyplot

        axis = pyplot.subplots(figsize=SIZE, layout="constrained")[1]
    surface = result.details["surface"]
    across, up = (result.details["path"][name] for name in surface["features"])
    filled = axis.contourf(surface["x"], surface["y"], np.array(surface["value"]), levels=14, cmap="viridis", alpha=0.7)
    axis.figure.colorbar(filled, ax=axis, label="V, the gain still to come")
    axis.plot(across, up, color="black", linewidth=0.8, marker=".", markersize=3, label="path of the search")
    axis.plot(across[:1], up[:1], "o", color="white", markeredgecolor="black", label="start")
    axis.plot(across[-1:], up[-1:], "*", color="red", markeredgecolor="black", markersize=12, label="end")
    names = ["objective per variable" if name == "objective" else name for name in surface["features"]]
    axis.set_xlabel(names[0], parse_math=False)
    axis.set_ylabel(names[1], parse_math=False)
    return axis
