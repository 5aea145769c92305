"""A routed channel."""

import numpy as np

from hillwise.core.display import canvas
from hillwise.core.display.canvas import GREY, INK, Axis

MOST_COLUMNS, MOST_NAMED = 200, 60
COLOURS = ("#2166ac", "#e08214", "#1b7837", "#b2182b", "#762a83", "#35978f", "#8c510a", "#de77ae", "#7f9a1d")


def plot_channel(top: np.ndarray, bottom: np.ndarray, rows: list[list[int]], axis: Axis) -> None:
    """The wires of `[net, first column, last column, track]` rows, in the first columns."""
    wires, columns = np.array(rows, np.int64).reshape(-1, 4), min(len(top), MOST_COLUMNS)
    floor, wires = int(wires[:, 3].max(initial=0)) + 1, wires[wires[:, 1] <= columns]
    width = min(3, 130 / max(columns, floor))
    uprights, joints = _uprights(top[:columns], bottom[:columns], wires, floor)
    for shade, colour in enumerate(COLOURS):
        flat, upright = (lines[lines[:, 0] % len(COLOURS) == shade] for lines in (wires, uprights))
        canvas.segments(axis, flat[:, [1, 3]], flat[:, [2, 3]], 1.2 * max(width, 1), colour, zorder=2.5)
        canvas.segments(axis, upright[:, [1, 2]], upright[:, [1, 3]], 0.45 * width, colour)
    canvas.dots(axis, joints, 1 + 1.6 * width, INK, marker="s")
    characters = columns * len(str(max(top.max(initial=0), bottom.max(initial=0))))
    turned = characters > 55
    for pins, edge, side in ((top, 0, "bottom"), (bottom, floor, "top")):
        axis.axhline(edge, color=GREY, linewidth=1)
        for column in np.flatnonzero(pins) if columns <= MOST_NAMED else ():
            style = {
                "color": COLOURS[pins[column] % len(COLOURS)],
                "size": min(9, 330 / (columns if turned else characters)),
                "rotation": 90 * turned,
            }
            place = {"xytext": (0, -3 if edge else 3), "textcoords": "offset points", "ha": "center", "va": side}
            axis.annotate(str(pins[column]), (column + 1, edge), **style, **place)
    axis.set(xlim=(0.3, columns + 0.7), ylim=(1.08 * floor, -0.08 * floor), xlabel="column", ylabel="track")
    canvas.count_along(axis.xaxis)
    axis.set_yticks(np.arange(1, floor, 1 + floor // 16))
    axis.spines[:].set_visible(False)
    axis.tick_params(length=0)
    part = f"the first {columns} of {len(top):,} columns; " * (columns < len(top))
    axis.set_title(f"{part}a square joins the two layers")


def _uprights(top: np.ndarray, bottom: np.ndarray, wires: np.ndarray, floor: int) -> tuple[np.ndarray, np.ndarray]:
    """Rows `[net, column, from, to]` for the vertical wires, and the points where they meet horizontal ones."""
    uprights, joints = [], []
    for column, (upper, lower) in enumerate(zip(top.tolist(), bottom.tolist(), strict=True), 1):
        passing = wires[(wires[:, 1] <= column) & (column <= wires[:, 2])]
        for net in {upper, lower} - {0}:
            tracks = passing[passing[:, 0] == net, 3].tolist()
            reached = tracks + [0] * (net == upper) + [floor] * (net == lower)
            uprights.append((net, column, min(reached), max(reached)))
            joints += [(column, track) for track in tracks]
    return np.array(uprights, np.int64).reshape(-1, 4), np.array(joints).reshape(-1, 2)
