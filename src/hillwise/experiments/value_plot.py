"""A learned value function over two features, with the path that the search took."""

import numpy as np

from hillwise.core.display.canvas import AS_TEXT, Axis, shortened
from hillwise.core.result import Result

LONGEST_NAME = 60


def plot_value(result: Result, axis: Axis) -> None:
    """Draw V over the two features that moved it most. The others are held at their medians on the path."""
    surface = result.details["surface"]
    across, up = (result.details["path"][name] for name in surface["features"])
    filled = axis.contourf(surface["x"], surface["y"], np.array(surface["value"]), levels=14, cmap="viridis", alpha=0.7)
    axis.figure.colorbar(filled, ax=axis, label="V, the gain still to come")
    axis.plot(across, up, color="black", linewidth=0.8, marker=".", markersize=3, label="path of the search")
    axis.plot(across[:1], up[:1], "o", color="white", markeredgecolor="black", label="start")
    axis.plot(across[-1:], up[-1:], "*", color="red", markeredgecolor="black", markersize=12, label="end")
    names = ["objective per variable" if name == "objective" else name for name in surface["features"]]
    axis.set_xlabel(shortened(names[0], LONGEST_NAME), **AS_TEXT)
    axis.set_ylabel(shortened(names[1], LONGEST_NAME), **AS_TEXT)
