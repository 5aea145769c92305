"""A fold with its contacts. One in three dimensions is seen from an angle, so that it needs no special axis."""

import numpy as np

from hillwise.core.display import canvas
from hillwise.core.display.canvas import BLUE, INK, ORANGE, Axis

VIEW = np.array([[1, 0], [0, 1], [-0.42, -0.3]])  # where a step along each axis goes on the page; z points at us
MOST_WHOLE, PART = 5000, 1000  # residues
MOST_LAYERS = 12


def plot_fold(points: np.ndarray, is_h: np.ndarray, axis: Axis) -> None:
    """Residues at (n, 3) lattice points. Of a very long chain, those in the middle of the fold."""
    contacts, bonds = _contacts(points, is_h), np.arange(len(points) - 1) + np.arange(2)[:, None]
    apart = np.abs(points - points[np.abs(points - points.mean(axis=0)).sum(axis=1).argmin()]).max(axis=1)
    shown = apart <= (apart.max() if len(points) <= MOST_WHOLE else np.sort(apart)[PART])
    page, depth = points @ VIEW, points[:, 2] - points[shown, 2].min()
    layers = min(MOST_LAYERS, int(depth[shown].max()) + 1)
    layer = np.where(shown, depth * layers // (depth[shown].max() + 1), -1)
    unit = min(34, 230 / (np.ptp(page[shown], axis=0) / (1.3, 1) + 1).max()) * (0.8 if layers > 1 else 1)  # in points
    for at in range(layers):  # from the back, where residues are paler and smaller
        near = (at + 1) / layers
        size, haze = unit * (0.36 + 0.16 * near), 0.6 * (1 - near)
        for pairs, colour, width in ((contacts, ORANGE, 0.06), (bonds, INK, 0.09)):
            starts, ends = page[pairs[:, layer[pairs].min(axis=0) == at]]
            line = {"capstyle": "butt", "zorder": 2 * at + 1}
            canvas.segments(axis, starts, ends, max(0.3, width * unit * (1 - haze / 2)), _hazy(colour, haze), **line)
        for kind, colour in ((is_h, BLUE), (~is_h, "white")):
            rim = {"markeredgecolor": _hazy(INK, haze), "markeredgewidth": unit / 35, "zorder": 2 * at + 2}
            canvas.dots(axis, page[kind & (layer == at)], size, _hazy(colour, haze), **rim)
    canvas.dots(axis, page[:1][shown[:1]], max(6, unit * 0.36), ORANGE, marker="*", zorder=2 * layers + 1)
    axis.update_datalim([page[shown].mean(axis=0) + corner for corner in (-2, 2)])
    canvas.as_map(axis)
    first = [("first", ORANGE, "*")] * bool(shown[0])
    canvas.key(axis, ("H", BLUE, "o"), ("P", "white", "o"), *first, ("bond", INK, "-"), ("contact", ORANGE, "-"))
    notes = "; the middle is shown" * (not shown.all()) or "; paler is farther" * (layers > 1)
    axis.set_title(f"residues: {len(points):,}, contacts: {contacts.shape[1]:,}{notes}")


def _contacts(points: np.ndarray, is_h: np.ndarray) -> np.ndarray:
    """(2, contacts): the H residues that touch and are not bonded."""
    from scipy.spatial import KDTree

    residues = np.flatnonzero(is_h)
    pairs = residues[KDTree(points[residues]).query_pairs(1.1, output_type="ndarray")].T
    return pairs[:, pairs[1] - pairs[0] > 1]


def _hazy(colour: str, haze: float) -> str:
    from matplotlib.colors import to_hex, to_rgb

    return to_hex(tuple(part + (1 - part) * haze for part in to_rgb(colour)))  # type: ignore[arg-type]
