"""A picture of a small network of schemata."""

from typing import Any

import numpy as np

from hillwise.core.display.canvas import INK, Axis
from hillwise.core.result import Result, number

LINK = "#b8b8b8"
ROW_CHARACTERS, MOST_LABELLED_ROWS = 110, 22  # what fits a figure of the usual size


def plot_schemata(result: Result, axis: Axis) -> Axis:
    """Draw the network of a `schemata` run, and return the axis. Each schema hangs below its parents.

    A darker schema has a higher mean. Rows with room for it show each schema's pattern and mean.
    """
    nodes = result.details["network"]
    rows: dict[int, list[int]] = {}
    for at, node in enumerate(nodes):
        rows.setdefault(node["order"], []).append(at)
    across: dict[int, float] = {}
    for _, row in sorted(rows.items()):
        row.sort(key=lambda at: np.mean([across[parent] for parent in nodes[at]["parents"]] or [0]))
        across |= {at: (place + 0.5) / len(row) for place, at in enumerate(row)}
    for at, node in enumerate(nodes):
        for parent in node["parents"]:
            axis.plot([across[parent], across[at]], [node["order"] - 1, node["order"]], color=LINK, lw=0.7, zorder=1)
    means = np.array([node["mean"] for node in nodes], float)
    places = [across[at] for at in range(len(nodes))], [node["order"] for node in nodes]
    dots = axis.scatter(*places, c=means, cmap="Blues", edgecolors=INK, linewidths=0.6, plotnonfinite=True, zorder=2)
    for row in rows.values() if len(rows) <= MOST_LABELLED_ROWS else ():
        labels = {at: _label(nodes[at]) for at in row}
        for at in row if (max(map(len, labels.values())) + 4) * len(row) <= ROW_CHARACTERS else ():
            style = {"textcoords": "offset points", "va": "center", "size": 6.5, "family": "monospace"}
            backing = {"facecolor": "white", "edgecolor": "none", "pad": 0.5, "alpha": 0.8}
            axis.annotate(labels[at], (across[at], nodes[at]["order"]), (6, 0), bbox=backing, **style)
    axis.figure.colorbar(dots, ax=axis, label="mean value of the samples")
    axis.set(xlim=(0, 1.1), ylim=(max(rows) + 0.5, -0.5), xticks=[], ylabel="variables fixed")
    axis.set_title(f"{len(nodes)} schemata after {result.evaluations:,} evaluations")
    axis.locator_params("y", integer=True)
    axis.spines[["top", "right", "bottom"]].set_visible(False)
    return axis


def _label(node: dict[str, Any]) -> str:
    return node["schema"] if node["mean"] is None else f"{node['schema']} {number(float(format(node['mean'], '.3g')))}"
