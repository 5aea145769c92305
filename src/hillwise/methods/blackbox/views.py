"""Ways to measure how far apart two solutions are. The objective may be expected to be alike where they lie close."""

import math
from dataclasses import dataclass

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.core.spaces import Permutation, Space

VIEWS = ("amounts", "ratios", "ratios from the top", "names", "places", "neighbours")
AMOUNTS, RATIOS, RATIOS_FROM_TOP, NAMES, PLACES, NEIGHBOURS = range(len(VIEWS))
KNEE = 1 / 8  # of a variable's range, added before the logarithm so that 0 has one


def views(space: Space) -> list[int]:
    """Values as quantities on three scales, or as names. In a permutation, where each element stands or by which."""
    if isinstance(space, Permutation):
        return [AMOUNTS, NAMES, PLACES] + [NEIGHBOURS] * (len(space) > 2)
    return [AMOUNTS, RATIOS, RATIOS_FROM_TOP, NAMES] if space.sizes.max(initial=0) > 2 else [AMOUNTS]


@dataclass
class Points(Kernel):
    """Solutions as one view sees them."""

    sizes: np.ndarray
    coordinates: np.ndarray
    """(2 * variables, solutions), of which only `NEIGHBOURS` needs the second half."""
    seen_as: int = AMOUNTS

    def dimensions(self) -> int:
        return len(self.sizes) * (2 if self.seen_as == NEIGHBOURS else 1)

    def locate(self, x: np.ndarray, point: np.ndarray) -> None:
        n = len(x)
        for i in range(n):
            if self.seen_as == NEIGHBOURS:
                before, after = x[i - 1 if i else n - 1], x[i + 1 if i + 1 < n else 0]
                point[2 * x[i]], point[2 * x[i] + 1] = min(before, after), max(before, after)
            elif self.seen_as == PLACES:
                point[x[i]] = i / n
            else:
                point[i] = x[i] / max(1, self.sizes[i] - 1)
                if self.seen_as in (RATIOS, RATIOS_FROM_TOP):
                    point[i] = math.log(KNEE + (point[i] if self.seen_as == RATIOS else 1 - point[i]))

    def add(self, dimension: int, coordinate: float, sign: float, distances: np.ndarray, count: int) -> None:
        """One dimension's part in the squared distances from a point to the first `count` solutions."""
        known = self.coordinates[dimension]
        if self.seen_as in (NAMES, NEIGHBOURS):
            # An element's two neighbours are in no order, so either may match.
            twin = self.coordinates[dimension ^ 1 if self.seen_as == NEIGHBOURS else dimension]
            for row in range(count):
                distances[row] += sign * ((known[row] != coordinate) & (twin[row] != coordinate))
        else:
            for row in range(count):
                distances[row] += sign * (known[row] - coordinate) * (known[row] - coordinate)
