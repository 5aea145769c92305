"""Sorted numbers, and the blocks of a trap."""

import numpy as np

from hillwise.core.display import canvas
from hillwise.core.display.canvas import BLUE, GREY, ORANGE, PALE, Axis

MOST_BARS, MOST_NAMED = 100, 15
MOST_BLOCKS, MOST_BITS = 60, 30


def plot_row(row: np.ndarray, axis: Axis) -> None:
    placed, shown = row == np.sort(row), canvas.spread(len(row))
    if len(row) <= MOST_BARS:
        bars = axis.bar(shown + 1, row, color=np.where(placed, BLUE, ORANGE))
        if len(row) <= MOST_NAMED:
            axis.bar_label(bars, fmt="%.4g", size=8)
    else:
        for part, colour in ((shown[~placed[shown]], ORANGE), (shown[placed[shown]], BLUE)):
            canvas.dots(axis, np.column_stack([part + 1, row[part]]), 2, colour)
    canvas.as_chart(axis, "position", "number")
    canvas.count_along(axis.xaxis)
    canvas.key(axis, (f"in place ({placed.sum():,})", BLUE, "s"), (f"out of place ({(~placed).sum():,})", ORANGE, "s"))


def plot_blocks(bits: np.ndarray, axis: Axis) -> None:
    """From (blocks, k) bits: all of them, or how many blocks have each number of ones."""
    from matplotlib.colors import ListedColormap

    (blocks, k), ones = bits.shape, bits.sum(axis=1)
    axis.set_title(f"{(ones == k).sum():,} of {blocks:,} blocks are complete, {(ones == 0).sum():,} in the trap")
    if blocks <= MOST_BLOCKS and k <= MOST_BITS:
        edges, cells = (np.arange(count + 1) + 0.5 for count in bits.shape), bits.T * np.where(ones == k, 2, 1)
        axis.pcolormesh(*edges, cells, cmap=ListedColormap([PALE, ORANGE, BLUE]), vmin=0, vmax=2, edgecolors="white")
        axis.set(xlabel="block", ylabel="bit")
        axis.spines[:].set_visible(False)
        canvas.key(axis, ("0", PALE, "s"), ("1", ORANGE, "s"), ("1 in a complete block", BLUE, "s"))
    else:
        found, counts = np.unique(ones, return_counts=True)
        colours = np.where(found == k, BLUE, np.where(found == 0, GREY, ORANGE))
        axis.bar(found, counts, color=colours, edgecolor=colours)
        axis.set_xlim(-0.6 - k / 100, 1.01 * k + 0.6)
        canvas.as_chart(axis, "ones in a block", "blocks")
    canvas.count_along(axis.xaxis, axis.yaxis)
