"""Paired statistics. Results are arrays of shape (instances, seeds), with NaN where a run has no result."""

import math
from dataclasses import dataclass

import numpy as np

LEVEL = 0.05
TOLERANCE = 1e-9  # results that differ by a smaller share than this differ only by rounding


@dataclass(frozen=True, kw_only=True)
class Difference:
    """An entry's result minus another's, over the units: instances if there are several, and otherwise seeds."""

    mean: float | None
    """Over the pairs of runs in which both have a result."""
    interval: tuple[float, float] | None
    """Student's 95% interval. None with fewer than two units, or if all differ by the same amount."""
    wins: int
    ties: int
    losses: int
    one_sided: int
    """The pairs of runs that were won or lost with no two numbers to compare."""
    test: str
    """`t`, or `sign` where the differences leave out some pairs or have no spread."""
    p: float
    lead: int
    """The way that the test points: 1 if the entry is the better one, -1 if the other is, else 0."""

    @property
    def units(self) -> int:
        return self.wins + self.ties + self.losses


def row_means(values: np.ndarray) -> np.ndarray:
    """The mean of each row's numbers; NaN for a row with none."""
    counts = (~np.isnan(values)).sum(axis=-1)
    return np.where(counts, np.nansum(values, axis=-1) / np.maximum(counts, 1), np.nan)


def mean(values: np.ndarray) -> float | None:
    """Every instance weighs the same, however many of its runs have a result."""
    found = float(row_means(row_means(values)))
    return None if math.isnan(found) else found


def apart(first: np.ndarray, second: np.ndarray, relative: bool = False) -> np.ndarray:
    """`first - second` without rounding noise; if `relative`, as a share of the larger of their sizes."""
    size, distance = np.maximum(np.abs(first), np.abs(second)), first - second
    distance = np.where(np.abs(distance) <= np.minimum(TOLERANCE * size, 0.25), 0.0, distance)
    return distance / np.where(size > 0, size, 1) if relative else distance


def best_seen(results: np.ndarray, sign: float) -> np.ndarray:
    """Of each instance, in the shape (instances, 1), from results of shape (entries, instances, seeds)."""
    return sign * np.fmax.reduce(sign * results, axis=(0, 2), initial=np.nan)[:, None]


def gaps(results: np.ndarray, best: np.ndarray) -> np.ndarray:
    """As for a result's gap, a share of the larger size, which is defined for zero and negative values too."""
    return np.abs(apart(results, best, relative=True))


def scales_differ(results: np.ndarray) -> bool:
    """Whether large instances would drown out small ones, and shares mean something because no result crosses zero."""
    sizes, known = row_means(row_means(np.abs(results)).T), results[~np.isnan(results)]
    one_sign = known.size > 0 and bool((known > 0).all() or (known < 0).all())
    return one_sign and bool(np.nanmax(sizes) > 2 * np.nanmin(sizes))


def difference(own: np.ndarray, other: np.ndarray, edge: np.ndarray, sign: float, relative: bool) -> Difference:
    """Compare two entries' results. `sign` is 1 if higher is better, else -1.

    `edge` is 1 or -1 for a pair of runs that is won or lost with no two numbers to compare, NaN for one that was not
    run, and otherwise 0. A unit goes to the entry with the edge in more of its runs, or else with the better mean.
    """
    from scipy import stats

    if len(own) == 1:
        own, other, edge = own.T, other.T, edge.T
    both = ~np.isnan(own - other)
    by_unit = apart(row_means(np.where(both, own, np.nan)), row_means(np.where(both, other, np.nan)), relative)
    surplus = row_means(edge)
    outcomes = np.sign(np.where(surplus, surplus, sign * np.nan_to_num(by_unit)))
    wins, ties, losses = (int((outcomes == outcome).sum()) for outcome in (1, 0, -1))
    known, one_sided = by_unit[~np.isnan(by_unit)], int(np.nansum(np.abs(edge)))
    centre, interval = float(known.mean()) if known.size else None, None
    test, lead = "sign", int(np.sign(wins - losses))
    p = min(1.0, 2 * float(stats.binom.cdf(min(wins, losses), wins + losses, 0.5)))
    if centre is not None and np.ptp(known) > TOLERANCE * np.abs(known).max():
        error, student = float(known.std(ddof=1)) / math.sqrt(known.size), stats.t(known.size - 1)
        reach = float(student.isf(LEVEL / 2)) * error
        interval = (centre - reach, centre + reach)
        if not one_sided:
            test, p, lead = "t", 2 * float(student.sf(abs(centre) / error)), int(np.sign(sign * centre))
    counts = {"wins": wins, "ties": ties, "losses": losses, "one_sided": one_sided}
    return Difference(mean=centre, interval=interval, test=test, p=p, lead=lead, **counts)


def clear_lead(own: np.ndarray, other: np.ndarray, sign: float) -> int:
    """Of two rows of paired results: 1 or -1 if `own` is better or worse beyond chance, else 0."""
    edge = np.isnan(other).astype(float) - np.isnan(own)
    found = difference(own[:, None], other[:, None], edge[:, None], sign, relative=False)
    return found.lead if found.p < LEVEL else 0


def holm(p_values: list[float]) -> list[float]:
    """Adjust p-values so that the chance of any false claim among them stays at the level (Holm 1979)."""
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, at in enumerate(np.argsort(p_values)):
        adjusted[at] = highest = min(1.0, max(highest, (len(p_values) - rank) * p_values[at]))
    return adjusted
