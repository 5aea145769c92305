"""Upper bounds on the value of items that fit together."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

MARGIN = 1 + 4e-15  # covers the rounding of ratios, so that a bound is never rounded down past the optimum


@dataclass
class Relaxation:
    """Bounds for the bundles from some position on. They are in order of falling value per weight.

    Values are counted in grains, which are their greatest common divisor if `whole`, so bounds can be rounded down.
    """

    weight_before: np.ndarray
    value_before: np.ndarray
    ratios: np.ndarray
    divisors: np.ndarray
    """The greatest common divisor of the weights from each position on."""
    whole: bool
    grain: float
    first: float
    """A bound for all items and the whole capacity."""

    check_indices = False

    @classmethod
    def of(cls, values: np.ndarray, weights: np.ndarray, starts: np.ndarray, capacity: int, scale: int) -> Self:
        """From single items, of which those from one of `starts` up to the next form a bundle."""
        whole = values.dtype.kind == "i"
        divisor = max(1, int(np.gcd.reduce(values))) if whole else 1
        grains = values / divisor
        first = counting_bound(grains, weights, capacity - capacity % max(1, int(np.gcd.reduce(weights))))
        grains, weights = np.add.reduceat(grains, starts), np.add.reduceat(weights, starts)
        divisors = np.append(np.gcd.accumulate(weights[::-1])[::-1], 1).clip(1)
        weight_before, value_before = np.append(0, weights.cumsum()), np.append(0, grains.cumsum())
        return cls(weight_before, value_before, grains / weights.clip(1), divisors, whole, divisor / scale, first)

    def usable(self, position: int, room: int) -> int:
        """The room less what the bundles from `position` on can never fill."""
        room = min(room, self.weight_before[len(self.ratios)] - self.weight_before[position])
        return room if self.divisors[position] == 1 else room - room % self.divisors[position]

    def all_fit(self, position: int, room: int) -> bool:
        return self.weight_before[position] + room >= self.weight_before[len(self.ratios)]

    def split(self, position: int, room: int) -> int:
        """The first bundle that does not fit when all are taken from `position` on."""
        reach, count = self.weight_before[position] + room, len(self.weight_before) - position
        while count > 1:
            half = count >> 1
            position += half if self.weight_before[position + half] <= reach else 0
            count -= half
        return position

    def assured(self, position: int, room: int) -> float:
        """The value of the bundles before the split, which is sure to be reached."""
        return (self.value_before[self.split(position, room)] - self.value_before[position]) * self.grain

    def bound(self, position: int, room: int) -> float:
        """Take bundles in order, and a fraction of the first that does not fit (Dantzig 1957)."""
        split = self.split(position, room)
        total = self.value_before[split] - self.value_before[position]
        if split < len(self.ratios):
            left = self.weight_before[position] + room - self.weight_before[split]
            total = min((total + left * self.ratios[split]) * MARGIN, self.first)
        return (math.floor(total) if self.whole else total) * self.grain


def counting_bound(values: np.ndarray, weights: np.ndarray, capacity: int) -> float:
    """A bound from the number of items, for items in order of falling value per weight (Martello and Toth 1997).

    Dantzig's solution takes k items and a fraction. A real one takes at most k or at least k + 1, and either rule
    can be moved into the objective at a price per item. Every price gives a valid bound.
    """
    k = int(np.searchsorted(weights.cumsum(), capacity, "right"))
    if k == len(values):
        return math.inf
    few = _least_bound(values, weights, capacity, k, 1)
    more_fit = np.partition(weights, k)[: k + 1].sum() <= capacity
    return max(few, _least_bound(values, weights, capacity, k + 1, -1)) if more_fit else few


def _least_bound(values: np.ndarray, weights: np.ndarray, capacity: int, count: int, sign: int) -> float:
    """The bound is convex and piecewise linear in the price, so go to where the tangents at both ends cross."""

    def tangent(price: float) -> tuple[float, float, float]:
        total, taken = _fractional(values - sign * price, weights, capacity)
        rounding = 1e-13 * (total + price * count)
        return price, total + sign * price * count + rounding, sign * (count - taken)

    low, high = tangent(0.0), tangent(float(values.max()))
    for _ in range(8):
        if high[2] < 0:
            low, high = high, tangent(8 * high[0])
    least = min(low[1], high[1])
    for _ in range(12):
        if not low[2] < 0 < high[2]:
            break
        price = max(0.0, (high[1] - low[1] + low[2] * low[0] - high[2] * high[0]) / (low[2] - high[2]))
        middle, hoped = tangent(price), low[1] + low[2] * (price - low[0])
        least = min(least, middle[1])
        if least <= hoped + 1e-12 * abs(hoped):
            break
        low, high = (middle, high) if middle[2] < 0 else (low, middle)
    return least


def _fractional(values: np.ndarray, weights: np.ndarray, capacity: int) -> tuple[float, float]:
    """The value and the number of items of the best solution that may take fractions."""
    values, weights = values[values > 0], weights[values > 0]
    order = np.argsort(weights / values)
    values, weights = values[order], weights[order]
    k = int(np.searchsorted(weights.cumsum(), capacity, "right"))
    if k == len(values):
        return float(values.sum()), k
    fraction = (capacity - weights[:k].sum()) / weights[k]
    return float(values[:k].sum() + fraction * values[k]), k + fraction
