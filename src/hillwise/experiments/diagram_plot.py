"""A picture of a small decision diagram."""

from functools import partial
from os import PathLike
from typing import Any

from hillwise.core.display.canvas import INK
from hillwise.core.result import number
from hillwise.experiments.figures import save_figure
from hillwise.methods.diagram.sketch import Sketch

PLAIN, MERGED = "#e8eef6", "#fbd9b5"


def plot_diagram(sketch: Sketch, axis: Any) -> None:
    """Nodes show their longest path and state. Arcs with a reward are solid, and merged nodes are orange."""
    places = {}
    for depth, layer in enumerate(sketch.layers):
        for at, node in enumerate(layer):
            places[node.number] = x, y = (at + 0.5) / len(layer), -depth
            box = {"boxstyle": "round,pad=0.3", "facecolor": MERGED if node.merged else PLAIN, "edgecolor": INK}
            state = node.state if len(node.state) * len(layer) < 50 else ""
            axis.text(x, y, f"{number(node.value)} {state}".strip(), ha="center", va="center", size=8, bbox=box)
    for tail, head, reward in sketch.arcs:
        (x, y), (next_x, next_y), bend = places[tail], places[head], 0.15 if reward else 0.0
        line = {
            "arrowstyle": "-",
            "color": INK,
            "linestyle": "-" if reward else ":",
            "connectionstyle": f"arc3,rad={bend}",
        }
        axis.annotate("", (next_x, next_y), (x, y), arrowprops=line, zorder=1)
        if reward:
            label = {"facecolor": "white", "edgecolor": "none", "pad": 1}
            axis.text(0.6 * x + 0.4 * next_x - 0.02, y - 0.45, f"{reward:g}", ha="right", size=8, bbox=label)
    axis.set(xlim=(0, 1), ylim=(0.5 - len(sketch.layers), 0.5), xticks=[], title=sketch.kind)
    axis.set_yticks([0.5 - depth for depth in range(1, len(sketch.layers))], sketch.variables[1:])
    axis.tick_params(length=0)
    axis.spines[:].set_visible(False)


def save_diagrams(sketches: list[Sketch], path: str | PathLike[str]) -> None:
    widest = max(len(layer) for sketch in sketches for layer in sketch.layers)
    size = len(sketches) * max(4, 1.1 * widest), 1 + 0.8 * max(len(sketch.layers) for sketch in sketches)
    save_figure(path, *(partial(plot_diagram, sketch) for sketch in sketches), size=size)
