"""Cuts and sets of vertices: a drawing of a small graph, or the adjacency matrix of a large one."""

import numpy as np

from hillwise.core.display import canvas
from hillwise.core.display.canvas import AS_TEXT, BLUE, GREY, INK, ORANGE, PALE, Axis
from hillwise.formats.graph import Graph
from hillwise.problems.pictures.layout import graph_layout

MOST_VERTICES, MOST_EDGES, MOST_NAMED = 300, 1000, 60
BANDS = 30  # of vertices on each side, in the matrix


def plot_cut(graph: Graph, tails: np.ndarray, x: np.ndarray, axis: Axis) -> None:
    sides, cut = x == 1, x[tails] != x[graph.neighbours]
    axis.set_title(f"{cut.sum() // 2:,} of {len(tails) // 2:,} edges are cut")
    if not _is_small(graph):
        return _matrix(graph, tails, sides, ("one side", "other side"), graph.weights, axis)
    points, negative = _vertices(graph, sides, ORANGE, axis), graph.weights < 0
    for kept, style in ((~negative, "-"), (negative, ":")):
        _edges(graph, tails, points, kept & cut, INK, 1.0, axis, linestyle=style)
        _edges(graph, tails, points, kept & ~cut, GREY, 0.7, axis, linestyle=style)
    entries = [(f"one side ({sides.sum()})", BLUE, "o"), (f"other ({(~sides).sum()})", ORANGE, "o")]
    canvas.key(
        axis, *entries, ("cut", INK, "-"), ("not cut", GREY, "-"), *[("negative", INK, ":")] * bool(negative.any())
    )


def plot_vertex_set(graph: Graph, tails: np.ndarray, x: np.ndarray, axis: Axis) -> None:
    chosen = x == 1
    axis.set_title(f"{chosen.sum():,} of {len(x):,} vertices are chosen")
    if not _is_small(graph):
        return _matrix(graph, tails, chosen, ("chosen", "left out"), np.ones(len(tails)), axis)
    points, within = _vertices(graph, chosen, PALE, axis), chosen[tails] & chosen[graph.neighbours]
    _edges(graph, tails, points, ~within, GREY, 0.7, axis)
    _edges(graph, tails, points, within, BLUE, 2.2, axis, zorder=3.2)
    canvas.key(axis, ("chosen", BLUE, "o"), ("left out", PALE, "o"))


def _is_small(graph: Graph) -> bool:
    return len(graph) <= MOST_VERTICES and len(graph.neighbours) <= 2 * MOST_EDGES


def _vertices(graph: Graph, chosen: np.ndarray, other_colour: str, axis: Axis) -> np.ndarray:
    points, named = graph_layout(graph) if len(graph) else np.zeros((0, 2)), len(graph) <= MOST_NAMED
    inside = named and all(len(str(label)) <= 2 for label in graph.labels)
    size = 13 if inside else np.clip(80 / max(1, len(graph)) ** 0.5, 4, 9)
    for side, colour, layer in ((~chosen, other_colour, 3), (chosen, BLUE, 3.5)):
        canvas.dots(axis, points[side], size, colour, markeredgecolor=INK, markeredgewidth=0.5, zorder=layer)
    for point, label, dark in zip(points, graph.labels, chosen, strict=True) if inside else ():
        style = {"ha": "center", "va": "center_baseline", "size": 7, "color": "white" if dark else "black"}
        axis.text(*point, canvas.shortened(label, 2), zorder=4, **style, **AS_TEXT)
    canvas.as_map(axis)
    if named and not inside:
        canvas.name_points(axis, points, graph.labels)
    return points


def _edges(
    graph: Graph,
    tails: np.ndarray,
    points: np.ndarray,
    kept: np.ndarray,
    colour: str,
    width: float,
    axis: Axis,
    **style: object,
) -> None:
    kept, thinning = kept & (tails < graph.neighbours), np.clip(14 / max(1, len(tails)) ** 0.5, 0.4, 1)
    canvas.segments(axis, points[tails[kept]], points[graph.neighbours[kept]], width * thinning, colour, **style)


def _matrix(
    graph: Graph, tails: np.ndarray, first: np.ndarray, names: tuple[str, str], weights: np.ndarray, axis: Axis
) -> None:
    """Each group takes half of a side whatever its size, or a clique would be too small to see."""
    band, degrees, edges, ticks = np.zeros(len(graph), np.int32), np.diff(graph.starts), [0.0], {}
    for group, name in zip((first, ~first), names, strict=True):
        if count := int(group.sum()):
            members, bands = np.flatnonzero(group), min(count, BANDS)
            band[members[np.argsort(-degrees[members])]] = len(edges) - 1 + np.arange(count) * bands // count
            ticks[edges[-1] + 0.5] = f"{name} ({count:,})"
            edges += np.linspace(edges[-1], edges[-1] + 1, bands + 1)[1:].tolist()
    sizes = np.bincount(band).astype(float)
    totals = np.bincount(band[tails] * len(sizes) + band[graph.neighbours], weights, len(sizes) ** 2)
    means = totals.reshape(len(sizes), -1) / np.maximum(np.outer(sizes, sizes) - np.diag(sizes), 1)
    top, signed = np.quantile(np.abs(means[means != 0]), 0.95) if means.any() else 1, (weights < 0).any()
    mesh = axis.pcolormesh(edges, edges, means, cmap="RdBu" if signed else "Blues", vmin=-top * signed, vmax=top)
    label = "share of pairs with an edge" if (weights == 1).all() else "mean weight of a pair"
    beyond = "neither" if np.abs(means).max() <= top else "both" if signed else "max"
    axis.figure.colorbar(mesh, cax=axis.inset_axes((1.03, 0, 0.04, 1)), label=label, extend=beyond)
    axis.axhline(1, color=INK, linewidth=1)
    axis.axvline(1, color=INK, linewidth=1)
    axis.set_xticks(list(ticks), list(ticks.values()))
    axis.set_yticks(list(ticks), list(ticks.values()), rotation=90, va="center")
    axis.set(aspect="equal", ylim=(edges[-1], 0), xlabel="adjacency matrix, each group by falling degree")
    axis.tick_params(length=0)
