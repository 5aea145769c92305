"""A fold in plain text."""

import numpy as np

WIDTH = 100  # columns, after which layers go on in a further band
MOST_CELLS = 250_000
GAP = " " * 4


def picture(points: np.ndarray, is_h: np.ndarray) -> str:
    """Draw residues at `points`, (n, 3), with their bonds and contacts. Layers go side by side, from back to front."""
    points = points - points.min(axis=0)
    columns, rows, depth = (int(extent) + 1 for extent in points.max(axis=0))
    if columns * rows * depth > MOST_CELLS:
        return f"The fold spans {columns} x {rows} x {depth} points, which is too large to draw."
    canvas = np.full((depth, 2 * rows - 1, 4 * columns - 1), " ")
    spots = [(z, 2 * (rows - 1 - y), 4 * x + 1) for x, y, z in points.tolist()]
    _draw_contacts(canvas, {spot for spot, h in zip(spots, is_h, strict=True) if h})
    for residue in range(1, len(spots)):
        _draw_bond(canvas, *sorted(spots[residue - 1 : residue + 1]))
    for spot, h in zip(spots, is_h, strict=True):
        canvas[spot] = "●" if h else "○"
    canvas[spots[0]] = "■" if is_h[0] else "□"
    layers = [["".join(line) for line in layer] for layer in canvas]
    lines, legend = layers[0], f"● H   ○ P   {canvas[spots[0]]} first   · contact"
    if depth > 1:
        lines, legend = _side_by_side(layers), legend + "   < > bond to the layer before, after"
    return "\n".join(line.rstrip() for line in [*lines, "", legend])


def _draw_contacts(canvas: np.ndarray, spots: set[tuple[int, int, int]]) -> None:
    """Mark every pair of neighbours in a layer. Bonds are drawn over the marks."""
    for layer, row, column in spots:
        for down, right in ((0, 2), (1, 0)):
            if (layer, row + 2 * down, column + 2 * right) in spots:
                canvas[layer, row + down, column + right] = "·"


def _draw_bond(canvas: np.ndarray, first: tuple[int, int, int], second: tuple[int, int, int]) -> None:
    layer, row, column = first
    if second[0] > layer:
        canvas[layer, row, column + 1], canvas[layer + 1, row, column - 1] = ">", "<"
    elif second[1] > row:
        canvas[layer, row + 1, column] = "│"
    else:
        between = canvas[layer, row, column + 1 : column + 4]
        between[~np.isin(between, ["<", ">"])] = "─"


def _side_by_side(layers: list[list[str]]) -> list[str]:
    panels = [[f" layer {number}", *layer] for number, layer in enumerate(layers, 1)]
    width = max(len(line) for line in panels[-1])
    across, lines = max(1, WIDTH // (width + len(GAP))), []
    for start in range(0, len(panels), across):
        band = zip(*panels[start : start + across], strict=True)
        lines += ["", *(GAP.join(part.ljust(width) for part in parts) for parts in band)]
    return lines[1:]
