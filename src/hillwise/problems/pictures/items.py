"""Knapsacks and bins."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hillwise.core.display import canvas
from hillwise.core.display.canvas import BLUE, GREY, INK, ORANGE, Axis
from hillwise.core.result import number

MOST_NAMED = 30  # items of a knapsack, or bins
MOST_STACKED, MOST_BINS = 1500, 150
SHADES = (BLUE, "#6aa5d2")


def plot_knapsack(
    values: np.ndarray, weights: np.ndarray, capacity: float, labels: Sequence[Any], x: np.ndarray, axis: Axis
) -> None:
    points, size = np.column_stack([weights, values]), np.clip(70 / max(1, len(x)) ** 0.5, 1.5, 9)
    shown = canvas.spread(len(x))
    shown = shown if (x[shown] == 1).sum() > 100 else np.union1d(shown, np.flatnonzero(x)[:100])  # or none may show
    for taken, colour in ((0, GREY), (1, BLUE)):
        canvas.dots(axis, points[shown[x[shown] == taken]], size, colour)
    if len(x) <= MOST_NAMED:
        canvas.name_points(axis, points, labels)
    axis.update_datalim([(0, 0)])
    axis.autoscale_view()
    canvas.as_chart(axis, "weight" + f" ({len(shown):,} items drawn)" * (len(shown) < len(x)), "value")
    canvas.key(axis, (f"taken ({x.sum():,})", BLUE, "o"), (f"left ({len(x) - x.sum():,})", GREY, "o"))
    axis.set_title(f"weight {number(weights @ x)} of {number(capacity)}")


def plot_bins(sizes: np.ndarray, capacity: float, x: np.ndarray, axis: Axis) -> None:
    """A few bins are in the order of the solution, with their items. Many show their loads alone, the fullest first."""
    _, firsts, bins = np.unique(x, return_index=True, return_inverse=True)
    bins = np.argsort(np.argsort(firsts))[bins]
    loads = np.bincount(bins, sizes)
    if stacked := len(x) <= MOST_STACKED and len(loads) <= MOST_BINS:
        _stacks(sizes, capacity, bins, len(loads), axis)
    else:
        shown = canvas.spread(len(loads), 1000)
        axis.stairs(np.sort(loads)[::-1][shown], np.r_[shown, len(loads)] + 0.5, fill=True, color=BLUE)
    axis.axhline(capacity, color=ORANGE, linestyle="--")
    axis.set(xlim=(0.3, len(loads) + 0.7), ylim=(0, 1.05 * loads.max(initial=capacity) or 1))
    canvas.as_chart(axis, "bin" if stacked else "bins, the fullest first", "load")
    canvas.count_along(axis.xaxis)
    canvas.key(axis, (f"capacity {number(capacity)}", ORANGE, "--"))
    axis.set_title(f"{len(x):,} items fill {loads.sum() / (len(loads) * capacity or 1):.1%} of the bins")


def _stacks(sizes: np.ndarray, capacity: float, bins: np.ndarray, count: int, axis: Axis) -> None:
    order = np.lexsort((-sizes, bins))
    sizes, bins = sizes[order], bins[order]
    first, below = np.searchsorted(bins, bins), sizes.cumsum() - sizes
    below, shades = below - below[first], (np.arange(len(bins)) - first) % 2
    width = 0.85 if count <= 60 else 1  # thinner gaps would flicker
    axis.bar(bins + 1, sizes, bottom=below, width=width, color=[SHADES[shade] for shade in shades], linewidth=0)
    for at, size, base, shade in zip(bins, sizes, below, shades, strict=True) if count <= MOST_NAMED else ():
        if size > 0.04 * capacity and len(text := number(size)) * count <= 75:
            colour = INK if shade else "white"
            axis.text(at + 1, base + size / 2, text, ha="center", va="center", size=7, color=colour)
