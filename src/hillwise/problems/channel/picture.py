"""A routed channel in plain text."""

import numpy as np

WIDTH, MOST_BANDS, MOST_TRACKS = 100, 8, 60


def draw(top: np.ndarray, bottom: np.ndarray, rows: list[list[int]]) -> str:
    """The wires of `[net, first column, last column, track]` rows, in bands. A `+` joins the two layers."""
    tracks = max((row[3] for row in rows), default=0)
    if tracks > MOST_TRACKS or not len(top):
        return ""
    cell = len(str(max(top.max(), bottom.max()))) + 1
    per_band = (WIDTH - 3) // cell
    shown = min(len(top), per_band * MOST_BANDS)
    grid, rows = np.full((tracks + 2, shown, cell), " "), [row for row in rows if row[1] <= shown]
    for _, first, last, track in rows:
        grid[track].reshape(-1)[(first - 1) * cell : (last - 1) * cell + 1] = "-"
    for column in range(shown):
        for side, net in ((0, top[column]), (tracks + 1, bottom[column])):
            met = [track for own, first, last, track in rows if own == net and first <= column + 1 <= last]
            ends = [0, tracks + 1] if net and top[column] == bottom[column] else [side, *met]
            grid[min(ends) + 1 : max(ends), column, 0] = "|"
            grid[met, column, 0], grid[side, column] = "+", list(str(net or "").ljust(cell))
    margin, bands = ["", *range(1, tracks + 1), ""], []
    for start in range(0, shown, per_band):
        lines = ["".join(line[start : start + per_band].flat) for line in grid]
        bands.append("\n".join(f"{name:>2} {line}".rstrip() for name, line in zip(margin, lines, strict=True)))
    return "\n\n".join(bands + [f"and {len(top) - shown:,} more columns"] * (shown < len(top)))
