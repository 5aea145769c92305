"""The knapsack's input, objective, moves and steps."""

import math
from collections.abc import Sequence
from functools import cached_property
from os import PathLike
from typing import Any, NamedTuple, Self

import numpy as np

from hillwise.core.budget import require_number
from hillwise.core.errors import InputError
from hillwise.core.random import Random
from hillwise.core.spaces import Binary
from hillwise.core.task import LARGEST_EXACT
from hillwise.formats.decimals import numeric_array, parse_capacity, scale_to_integers, unscaled_text
from hillwise.formats.knapsack import read_knapsack
from hillwise.formats.limits import LIMITS
from hillwise.problems.knapsack.bounds import Relaxation
from hillwise.problems.knapsack.bundles import bundle_starts
from hillwise.problems.labels import chosen_bits, chosen_labels, item_names
from hillwise.problems.pictures.items import plot_knapsack

MOST_DRAWN = 20  # items
FINE = 0.1  # the share of a typical bundle below which a policy sees differences in proportion
NEAR = 8  # bundles past the split that a policy is told of


class Load(NamedTuple):
    taken: np.ndarray
    room: np.ndarray


class Knapsack:
    """Choose items of the most value whose weights add up to at most the capacity. `x[i]` is 1 if item i is chosen.

        hw.solve(Knapsack(values=[7, 5, 5], weights=[4, 3, 3], capacity=6)).solution  # [2, 3]

    The fields `weights` and `capacity` hold whole numbers: the given ones times `weight_scale`, a power of ten.
    So does `values`, by `value_scale`, unless the values have too many digits for that.
    """

    sense = "max"
    families = ("uniform", "correlated")
    check_indices = False

    def __init__(self, values: Any, weights: Any, capacity: Any, names: Sequence[Any] | None = None) -> None:
        floats = numeric_array(values, "values")
        if floats.ndim != 1 or numeric_array(weights, "weights").shape != floats.shape:
            raise InputError("values and weights must be lists of the same length, with one number for each item")
        scaled, self.weight_scale = scale_to_integers([*weights, parse_capacity(capacity)])
        self.weights, self.capacity = scaled[:-1], int(scaled[-1])
        if (self.weights < 0).any():
            raise InputError(f"a weight cannot be negative, but that of item {np.argmax(self.weights < 0) + 1} is")
        if self.weights.sum() > LARGEST_EXACT:
            raise InputError("the weights have too many digits to add exactly; round them, or use a larger unit")
        self.values, self.value_scale = _summable(floats)
        self.names = item_names(names, len(floats))

    def __repr__(self) -> str:
        return f"Knapsack({len(self.values)} items, capacity {unscaled_text(self.capacity, self.weight_scale)})"

    def space(self) -> Binary:
        return Binary(len(self.values))

    def objective(self, x: np.ndarray) -> float:
        total = self.values[x == 1].sum()
        return total if self.value_scale == 1 else total / self.value_scale

    def violation(self, x: np.ndarray) -> float:
        return max(0, self.weights[x == 1].sum() - self.capacity) / self.weight_scale

    def effort(self) -> dict[str, float]:
        if len(self.values) <= 16:  # the whole tree takes less time than starting a second method
            return {"exact": 1.0}
        if len(self.values) <= 2000:
            return {"exact": 0.1, "beam": 0.85, "anneal": 0.05}
        return {"exact": 0.2, "beam": 0.6, "anneal": 0.2}  # among many items, a few swaps often meet the bound

    @cached_property
    def order(self) -> np.ndarray:
        """The items that can be of use, by falling value per weight and then by falling weight."""
        useful = np.flatnonzero((self.values > 0) & (self.weights <= self.capacity))
        values, weights = self.values[useful], self.weights[useful]
        return useful[np.lexsort((-weights, weights / values))]

    @cached_property
    def edge(self) -> int:
        """The first position in `order` at which the items so far do not fit."""
        return int(np.searchsorted(self.weights[self.order].cumsum(), self.capacity, "right"))

    def initial(self, rng: np.random.Generator) -> np.ndarray:
        x, rest = np.zeros(len(self.values), np.int64), self.order[self.edge :]
        x[self.order[: self.edge]] = 1
        room = self.capacity - self.weights @ x
        for item in rest[self.weights[rest] <= room].tolist():
            if self.weights[item] <= room:
                x[item], room = 1, room - self.weights[item]
        return x

    # Moves: `first * n + second` takes or drops each of two items, or just one if they are the same.

    def moves(self) -> int:
        return len(self.values) ** 2

    def to_state(self, x: np.ndarray) -> Load:
        return Load(x.astype(np.int8), np.array([self.capacity - self.weights @ x]))

    def from_state(self, state: Load) -> np.ndarray:
        return state.taken

    def pick(self, state: Load, rng: Random) -> int:
        n = len(self.values)
        first = self.doubtful(rng) if rng.below(16) else rng.below(n)
        return first * n + (self.doubtful(rng) if rng.below(8) else first)

    def doubtful(self, rng: Random) -> int:
        """An item whose distance from the edge is as likely to have one number of digits as another."""
        reach = 2 << rng.below(self.octaves)
        low, high = max(0, self.edge - reach), min(len(self.order), self.edge + reach)
        return int(self.order[low + rng.below(high - low)]) if high else 0

    @cached_property
    def octaves(self) -> int:
        return max(1, len(self.order).bit_length())

    def touched(self, state: Load, move: int) -> tuple[int, int]:
        return move // len(self.values), move % len(self.values)

    def change(self, state: Load, move: int, figures: np.ndarray) -> Any:
        first, second = self.touched(state, move)
        change = -figures[first] if state.taken[first] else figures[first]
        if first != second:
            change += -figures[second] if state.taken[second] else figures[second]
        return change

    def delta(self, state: Load, move: int) -> float:
        if self.change(state, move, self.weights) > state.room[0]:
            return math.nan
        return self.change(state, move, self.values) / self.value_scale

    def apply(self, state: Load, move: int) -> None:
        first, second = self.touched(state, move)
        state.room[0] -= self.change(state, move, self.weights)
        state.taken[first], state.taken[second] = 1 - state.taken[first], 1 - state.taken[second]

    # Steps: take or leave the next item of `order`, or bundle of equal items. The state is the room left.

    @cached_property
    def starts(self) -> np.ndarray:
        return bundle_starts(self.values[self.order], self.weights[self.order])

    @cached_property
    def gains(self) -> np.ndarray:
        return np.add.reduceat(self.values[self.order], self.starts) / self.value_scale

    @cached_property
    def costs(self) -> np.ndarray:
        return np.add.reduceat(self.weights[self.order], self.starts)

    @cached_property
    def relaxation(self) -> Relaxation:
        values, weights = self.values[self.order], self.weights[self.order]
        return Relaxation.of(values, weights, self.starts, self.capacity, self.value_scale)

    def steps(self) -> Binary:
        return Binary(len(self.starts))

    def root(self) -> np.ndarray:
        return np.array([self.relaxation.usable(0, self.capacity)], np.int64)

    def decode(self, actions: np.ndarray) -> np.ndarray:
        x = np.zeros(len(self.values), np.int64)
        x[self.order] = np.repeat(actions, np.diff(self.starts, append=len(self.order)))
        return x

    def allowed(self, state: np.ndarray, variable: int, action: int) -> bool:
        if action == 1:
            return self.costs[variable] <= state[0]
        return self.costs[variable] > 0 and not self.relaxation.all_fit(variable, state[0])

    def priority(self, state: np.ndarray, variable: int, action: int) -> float:
        return action

    def step(self, state: np.ndarray, variable: int, action: int) -> float:
        state[0] = self.relaxation.usable(variable + 1, state[0] - action * self.costs[variable])
        return action * self.gains[variable]

    def bound(self, state: np.ndarray, depth: int) -> float:
        return self.relaxation.bound(depth, state[0])

    def estimate(self, state: np.ndarray, depth: int) -> float:
        return self.relaxation.assured(depth, state[0])

    def resource(self, state: np.ndarray) -> float:
        return state[0]

    def merge(self, state: np.ndarray, other: np.ndarray) -> None:
        state[0] = max(state[0], other[0])

    def covers(self, state: np.ndarray, other: np.ndarray) -> bool:
        return state[0] >= other[0]

    # Policies

    action_feature_names = ("bound lost", "assured gained", "gap", "items ahead", "room left", "next that fits")

    @cached_property
    def typical(self) -> np.ndarray:
        """The mean value and the mean weight of a bundle."""
        return np.array([self.gains.mean(), max(1.0, self.costs.mean())]) if len(self.gains) else np.ones(2)

    def action_features(self, state: np.ndarray, variable: int, action: int, out: np.ndarray) -> None:
        """What the action does to Dantzig's solution, which takes bundles up to the first misfit: the split."""
        relaxation, after, unit = self.relaxation, variable + 1, self.typical[0] * FINE
        room, gain = state[0] - action * self.costs[variable], action * self.gains[variable]
        bound, assured = gain + relaxation.bound(after, room), gain + relaxation.assured(after, room)
        split = relaxation.split(after, room)
        left = room - (relaxation.weight_before[split] - relaxation.weight_before[after])
        out[0] = math.asinh((relaxation.bound(variable, state[0]) - bound) / unit)
        out[1] = math.asinh((assured - relaxation.assured(variable, state[0])) / unit)
        out[2], out[3] = math.asinh((bound - assured) / unit), 1 / (1 + split - after)
        out[4] = math.log1p(left / (self.typical[1] * FINE))
        out[5] = 0.0
        for bundle in range(min(split + NEAR, len(self.costs) - 1), split, -1):
            if self.costs[bundle] <= left:
                out[5] = math.asinh(self.gains[bundle] / unit)

    def elements(self) -> np.ndarray:
        inside = self.costs.cumsum() <= self.capacity
        return np.column_stack([self.gains, self.costs, np.log(self.gains / self.costs.clip(1)), inside])

    # Presentation

    def _labels(self) -> Sequence[Any]:
        return self.names or range(1, len(self.values) + 1)

    def label(self, x: np.ndarray) -> list[Any]:
        return chosen_labels(x, self._labels())

    def unlabel(self, solution: Any) -> np.ndarray:
        return chosen_bits(solution, self._labels(), "item")

    def broken(self, x: np.ndarray) -> list[str]:
        weight, capacity = (unscaled_text(number, self.weight_scale) for number in (self.weights @ x, self.capacity))
        return [f"the items weigh {weight}, and the capacity is {capacity}"] if self.violation(x) else []

    def draw(self, x: np.ndarray) -> str:
        chosen, labels = np.flatnonzero(x), self._labels()
        rows = [("item", "value", "weight"), *((str(labels[item]), *self._row(item)) for item in chosen[:MOST_DRAWN])]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.rjust, row, widths)) for row in rows]
        if len(chosen) > MOST_DRAWN:
            lines.append(f"and {len(chosen) - MOST_DRAWN:,} more")
        weight, capacity = (unscaled_text(number, self.weight_scale) for number in (self.weights @ x, self.capacity))
        return "\n".join([*lines, f"{len(chosen):,} of {len(x):,} items, weight {weight} of {capacity}"])

    def plot(self, x: np.ndarray, axis: Any) -> None:
        values, weights = self.values / self.value_scale, self.weights / self.weight_scale
        plot_knapsack(values, weights, self.capacity / self.weight_scale, self._labels(), x, axis)

    def _row(self, item: Any) -> tuple[str, str]:
        return unscaled_text(self.values[item], self.value_scale), unscaled_text(self.weights[item], self.weight_scale)

    @classmethod
    def read(cls, path: str | PathLike[str], capacity: Any = None) -> Self:
        items = read_knapsack(path, capacity)
        return cls(items.values, items.weights, items.capacity, items.names)

    @classmethod
    def generate(cls, rng: np.random.Generator, family: str, n: int) -> Self:
        """Weights from 1 to 1000, of which half fit. Values are drawn likewise, or are the weight plus 100."""
        require_number("n", n, 0, LIMITS["items"], whole=True)
        weights = rng.integers(1, 1001, n)
        return cls(weights + 100 if family == "correlated" else rng.integers(1, 1001, n), weights, weights.sum() // 2)

    def write(self) -> tuple[str, str]:
        """As `n capacity` and rows of `value weight`, which leaves out the names."""
        rows = (" ".join(self._row(item)) for item in range(len(self.values)))
        return ".txt", "\n".join([f"{len(self.values)} {unscaled_text(self.capacity, self.weight_scale)}", *rows, ""])


def _summable(values: np.ndarray) -> tuple[np.ndarray, int]:
    """Whole numbers and their scale if every sum of them is exact; failing that, fractional values as they are."""
    if (total := np.abs(values).sum()) > LARGEST_EXACT:
        raise InputError(f"the values are too large: sums of them are exact only up to {LARGEST_EXACT:,}")
    for scale in (10**places for places in range(10)):
        if total <= LARGEST_EXACT // scale and ((scaled := np.rint(values * scale)) / scale == values).all():
            return scaled.astype(np.int64), scale
    return values, 1
