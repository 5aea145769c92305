"""What a policy sees of a next city. Lengths are in units of the spacing nearby, so size and density do not show."""

import math
from dataclasses import dataclass

import numpy as np

from hillwise.core.bridge.primitives import lowest_bit, without_lowest_bit
from hillwise.problems.tsp.bounds import FIRST, Path
from hillwise.problems.tsp.distances import Distances
from hillwise.problems.tsp.neighbours import NEAREST, Neighbours

FIGURES = (
    *("distance", "nearest", "second nearest", "third nearest", "detour later", "share nearer", "pull of those left"),
    *("worst left behind", "towards the rest", "towards home", "home", "few left"),
)


@dataclass(eq=False)
class Outlook:
    distances: Distances
    spacing: np.ndarray
    """Each city's mean distance to its nearest ones, and never 0."""

    check_indices = False

    @classmethod
    def of(cls, distances: Distances, near: Neighbours) -> "Outlook":
        lengths = np.abs(near.lengths[:, :NEAREST])
        spacing = np.where(np.isfinite(lengths), lengths, 0).mean(axis=1)
        return cls(distances, 0.7 * spacing + 0.3 * (spacing.mean() or 1.0))

    def describe(self, path: Path, last: int, city: int, out: np.ndarray) -> None:
        """Write FIGURES for going from `last` to `city`."""
        between, home = self.distances, path.ends[FIRST]
        leg, unit = between.between(last, city), self.spacing[last]
        first, second, third, nearest, runner_up = math.inf, math.inf, math.inf, home, home
        count, nearer, pull, worst, towards = 0, 0, 0.0, 0.0, 0.0
        for word in range(len(path.open)):
            bits = path.open[word]
            while bits:
                other, bits = 64 * word + lowest_bit(bits), without_lowest_bit(bits)
                if other == city:
                    continue
                onward, direct = between.between(city, other), between.between(last, other)
                if onward < first:
                    first, second, third, nearest, runner_up = onward, first, second, other, nearest
                elif onward < second:
                    second, third, runner_up = onward, second, other
                else:
                    third = min(third, onward)
                away = (onward - direct) * unit / (unit + abs(direct)) ** 2
                count, nearer, towards = count + 1, nearer + (onward < direct), towards + direct - onward
                pull, worst = pull + away * unit / (unit + abs(direct)), max(worst, away)
        back, count = between.between(city, home), max(1, count)
        first = first if first < math.inf else back
        second = second if second < math.inf else max(first, back)
        third = third if third < math.inf else max(second, back)
        detour = between.between(nearest, city) + between.between(city, runner_up) - between.between(nearest, runner_up)
        span = abs(leg) + 0.01 * unit
        out[0], out[1], out[2] = squashed(leg / unit), squashed(first / unit), squashed(second / unit)
        out[3], out[4], out[5], out[6] = squashed(third / unit), squashed(detour / unit), nearer / count, squashed(pull)
        out[7], out[8] = squashed(worst), squashed(towards / count / span)
        out[9], out[10], out[11] = (
            squashed((between.between(last, home) - back) / span),
            squashed(back / unit),
            2 / (1 + count),
        )


def squashed(ratio: float) -> float:
    return 4 * ratio / (3 + abs(ratio))
