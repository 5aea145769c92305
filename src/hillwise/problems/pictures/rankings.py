"""The weights of a ranking, beside the first documents that they give each query."""

import numpy as np

from hillwise.core.display import canvas
from hillwise.core.display.canvas import BLUE, INK, ORANGE, PALE, Axis

MOST_FEATURES, MOST_QUERIES, RANKS = 25, 60, 20


def plot_ranking(weights: np.ndarray, scores: np.ndarray, relevant: np.ndarray, starts: np.ndarray, axis: Axis) -> None:
    """`weights` are in comparable units. The documents of query q are those from `starts[q]`."""
    axis.set_axis_off()
    _weights(weights, axis.inset_axes((0, 0, 0.4, 1)))
    _lists(scores, relevant, starts, axis.inset_axes((0.54, 0, 0.46, 1)))
    axis.set_title("weights, and the relevant documents (dark)")


def _weights(weights: np.ndarray, axis: Axis) -> None:
    shown = np.sort(np.argsort(-np.abs(weights), kind="stable")[:MOST_FEATURES])
    shares = weights[shown] / (np.abs(weights).max() or 1)
    axis.barh(range(len(shown)), shares, color=np.where(shares < 0, ORANGE, BLUE))
    axis.axvline(0, color=INK, linewidth=0.8)
    axis.set_yticks(range(len(shown)), shown + 1, size=8)
    axis.set_ylim(len(shown) - 0.4, -0.6)
    part = f" (the weightiest of {len(weights):,})" * (len(shown) < len(weights))
    canvas.as_chart(axis, "relative weight", f"feature{part}")


def _lists(scores: np.ndarray, relevant: np.ndarray, starts: np.ndarray, axis: Axis) -> None:
    from matplotlib.colors import ListedColormap

    queries, rng = canvas.spread(len(starts) - 1, MOST_QUERIES), np.random.default_rng(0)
    grid = np.full((len(queries), min(RANKS, np.diff(starts).max())), np.nan)
    for row, query in zip(grid, queries, strict=True):
        documents = rng.permutation(np.arange(starts[query], starts[query + 1]))  # ties must not favour the relevant
        first = documents[np.argsort(-scores[documents], kind="stable")[:RANKS]]
        row[: len(first)] = relevant[first]
    edges = (np.arange(count + 1) + 0.5 for count in grid.shape[::-1])
    axis.pcolormesh(*edges, grid, cmap=ListedColormap([PALE, BLUE]), vmin=0, vmax=1, edgecolors="white", linewidth=0.3)
    part = f"{len(queries)} of " * (len(queries) < len(starts) - 1)
    axis.set(xlabel="rank", ylabel=f"{part}{len(starts) - 1:,} queries", yticks=[], ylim=(len(queries) + 0.5, 0.5))
    axis.set_xticks([1, *range(5, grid.shape[1] + 1, 5)])
    axis.spines[:].set_visible(False)
