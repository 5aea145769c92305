"""What a policy sees of a next city. Lengths are in units of the spacing nearby, so size and density do not show."""

import math
from dataclasses import dataclass

import numpy as np

from hillwise.core.bridge.primitives import lowest_bit, without_lowest_bit
from hillwise.problems.tsp.bounds import FIRST, Path
from hillwise.problems.tsp.distances import Distances
from hillwise.problems.tsp.neighbours import NEAREST, Neighbours
from hillwise.problems.tsp.skeleton import BELOW, CHILDREN, DEPTH, LINK, ROOM, Skeleton

FIGURES = (
    *("distance", "home", "towards home"),
    *("nearest", "second nearest", "detour later", "share nearer", "left behind", "worst left behind", "few left"),
    *("link", "below", "children", "leaf", "deeper", "way up", "longest link up"),
)


@dataclass(eq=False)
class Outlook:
    distances: Distances
    skeleton: Skeleton
    spacing: np.ndarray
    """Mostly each city's mean distance to its nearest ones, and never 0."""

    check_indices = False

    @classmethod
    def of(cls, distances: Distances, near: Neighbours) -> "Outlook":
        lengths = np.abs(near.lengths[:, :NEAREST])
        spacing = np.where(np.isfinite(lengths), lengths, 0).mean(axis=1)
        return cls(distances, Skeleton(distances, len(spacing)), 0.7 * spacing + 0.3 * (spacing.mean() or 1.0))

    def describe(self, path: Path, last: int, city: int, out: np.ndarray) -> None:
        """Write FIGURES for going from `last` to `city`."""
        distances, home, unit = self.distances, path.ends[FIRST], self.unit(path, last)
        leg, back = distances.between(last, city), distances.between(city, home)
        out[0], out[1] = squashed(leg / unit), squashed(back / unit)
        out[2] = squashed((distances.between(last, home) - back) / (abs(leg) + 0.01 * unit))
        closest = self.around(path, last, city, unit, out[3:])
        self.in_tree(path, closest, city, unit, out[10:])

    def unit(self, path: Path, last: int) -> float:
        """It grows where few cities are left, so that the end of a large tour looks like a small one."""
        self.skeleton.follow(path)
        return 0.3 * self.spacing[last] + 0.7 * abs(self.skeleton.figure(path, ROOM, 0))

    def around(self, path: Path, last: int, city: int, unit: float, out: np.ndarray) -> int:
        """The figures on the other open cities. Returns the open city that is nearest to the last."""
        distances, nearest = self.distances, int(path.ends[FIRST])
        first, second, runner_up = distances.between(city, nearest), math.inf, nearest
        closest, shortest, count, nearer, behind, worst = city, distances.between(last, city), 1, 0, 0.0, 0.0
        for word in range(len(path.open)):
            bits = path.open[word]
            while bits:
                other, bits = 64 * word + lowest_bit(bits), without_lowest_bit(bits)
                if other == city:
                    continue
                onward, direct = distances.between(city, other), distances.between(last, other)
                if direct < shortest:
                    closest, shortest = other, direct
                if onward < first:
                    first, second, nearest, runner_up = onward, first, other, nearest
                elif onward < second:
                    second, runner_up = onward, other
                weight = unit / (unit + abs(direct))
                away = (onward - direct) / unit * weight * weight
                count, nearer = count + 1, nearer + (onward < direct)
                behind, worst = behind + away * weight, max(worst, away)
        second = second if second < math.inf else first
        detour = first + second - distances.between(nearest, runner_up)
        out[0], out[1], out[2] = squashed(first / unit), squashed(second / unit), squashed(detour / unit)
        out[3], out[4], out[5], out[6] = nearer / count, squashed(behind), squashed(worst), 2 / count
        return closest

    def in_tree(self, path: Path, closest: int, city: int, unit: float, out: np.ndarray) -> None:
        """The figures on the city's place in the skeleton, the last three against that of the closest city."""
        tree = self.skeleton
        below, (way_up, longest) = tree.figure(path, BELOW, city), tree.climb(path, closest, city)
        out[0], out[1] = squashed(tree.figure(path, LINK, city) / unit), squashed(below / unit)
        out[2], out[3] = squashed(tree.figure(path, CHILDREN, city) / unit), below == 0
        out[4] = squashed((tree.figure(path, DEPTH, city) - tree.figure(path, DEPTH, closest)) / unit)
        out[5], out[6] = squashed(way_up / unit), squashed(longest / unit)


def squashed(ratio: float) -> float:
    return 4 * ratio / (3 + abs(ratio))
