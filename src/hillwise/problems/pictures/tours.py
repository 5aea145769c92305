"""A tour on a map, or as the lengths of its legs where no map fits the distances."""

import numpy as np

from hillwise.core.display import canvas
from hillwise.core.display.canvas import AS_TEXT, BLUE, INK, ORANGE, Axis
from hillwise.formats.cities import Cities
from hillwise.problems.pictures.layout import scaled_to_plane

MOST_NAMED, MOST_MARKED, MOST_FOLLOWED, MOST_JOINED = 40, 2000, 20_000, 200_000  # cities
MOST_INK = 2000  # the length of all lines, in widths of the picture; a random tour would only paint it over
MOST_ERROR = 0.15  # of a map that is made from distances
MOST_BARS = 200


def plot_tour(cities: Cities, chart: np.ndarray, x: np.ndarray, axis: Axis) -> None:
    """`chart` holds the cities' points, or is empty."""
    notes = [f"{len(x):,} cities" if len(x) > 1 else "1 city"]
    if not len(chart):
        assert cities.matrix is not None
        chart, error = scaled_to_plane(cities.matrix)
        if error > MOST_ERROR:
            return _legs(cities, cities.matrix, x, axis)
        notes.append("placed to fit their distances")
    starts = chart[x[canvas.spread(len(x), MOST_JOINED)]]
    ends = np.roll(starts, -1, axis=0)
    ink = np.linalg.norm(ends - starts, axis=1).sum() / (np.ptp(starts, axis=0).max() or 1)
    drawn = canvas.spread(len(starts), int(len(starts) * MOST_INK / max(ink, MOST_INK)))
    canvas.segments(axis, starts[drawn], ends[drawn], np.clip(60 / max(ink, 1), 0.25, 1.4), BLUE)
    notes += [f"through {len(starts):,} of them"] * (len(starts) < len(x))
    notes += [f"{len(drawn):,} legs drawn"] * (len(drawn) < len(starts))
    canvas.as_map(axis)
    if len(x) > MOST_FOLLOWED and len(drawn) == len(starts):
        _close_up(chart[x], axis)
    if len(x) <= MOST_MARKED:
        canvas.dots(axis, starts, np.clip(40 / len(x) ** 0.5, 1.5, 5), INK)
    if len(x) <= MOST_NAMED:
        canvas.name_points(axis, chart, cities.labels, offset=3)
        arrow = {"arrowstyle": "-|>", "color": BLUE, "shrinkA": 0, "shrinkB": 0, "linewidth": 0, "mutation_scale": 16}
        axis.annotate("", 0.4 * starts[0] + 0.6 * ends[0], starts[0], arrowprops=arrow)
    canvas.dots(axis, starts[:1], 8, ORANGE, markeredgecolor=INK, markeredgewidth=0.5)
    canvas.key(axis, ("start", ORANGE, "o"))
    axis.set_title(", ".join(notes))


def _close_up(points: np.ndarray, axis: Axis) -> None:
    """Of a few hundred cities, where the whole tour is too fine to follow."""
    centre = points[np.abs(points - np.median(points, axis=0)).max(axis=1).argmin()]
    apart = np.abs(points - centre).max(axis=1)
    if reach := np.partition(apart, 300)[300]:
        inset, near = axis.inset_axes((0.62, 0.02, 0.36, 0.36)), apart < 2 * reach
        legs = np.flatnonzero(near | np.roll(near, 1))[: canvas.MOST_VECTORS]
        canvas.segments(inset, points[legs - 1], points[legs], 0.8, BLUE)
        across, up = ((middle - reach, middle + reach) for middle in centre)
        inset.set(xlim=across, ylim=up, xticks=[], yticks=[], aspect=1)
        axis.indicate_inset_zoom(inset, edgecolor="black", alpha=1)


def _legs(cities: Cities, matrix: np.ndarray, x: np.ndarray, axis: Axis) -> None:
    shown = canvas.spread(len(x), 2000)
    lengths, rows = matrix[x, np.roll(x, -1)][shown], matrix[x[shown]].astype(float)
    rows[np.arange(len(shown)), x[shown]] = np.inf
    shortest = np.column_stack([shown + 1, rows.min(axis=1)])
    if len(x) <= MOST_BARS:
        axis.bar(shown + 1, lengths, color=BLUE)
    else:
        axis.fill_between(shown + 1, lengths, step="mid", color=BLUE, linewidth=0)
    canvas.dots(axis, shortest, np.clip(40 / len(x) ** 0.5, 1.5, 5), ORANGE, clip_on=False)
    if named := len(x) <= MOST_NAMED:
        labels = [canvas.shortened(cities.labels[city], 16) for city in x]
        axis.set_xticks(shown + 1, labels, rotation=90 * (sum(map(len, labels)) > 45), size=8, **AS_TEXT)
    legs = "leg" + f" ({len(shown):,} drawn)" * (len(shown) < len(x))
    canvas.as_chart(axis, "city, in the order of the tour" if named else legs, "distance to the next city")
    axis.set_title(f"{len(x):,} cities; a dot is the distance to the nearest one")
