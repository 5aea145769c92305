"""Bin packing's input and objective, and the hooks that lead to its moves and steps."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from os import PathLike
from typing import Any, Self

import numpy as np

from hillwise.core.budget import require_number
from hillwise.core.errors import InputError, unknown_name
from hillwise.core.random import Random
from hillwise.core.spaces import Integers
from hillwise.core.task import LARGEST_EXACT
from hillwise.formats.binpack import read_binpack
from hillwise.formats.decimals import numeric_array, parse_capacity, scale_to_integers, unscaled_text
from hillwise.formats.limits import LIMITS
from hillwise.problems.binpack.completion import Completion, Stock
from hillwise.problems.binpack.exchanges import Exchanges, Packing
from hillwise.problems.binpack.first_fit import first_fit
from hillwise.problems.binpack.shifts import Shifts
from hillwise.problems.labels import item_names, positions
from hillwise.problems.pictures.items import plot_bins

MOVES = ("exchanges", "single")
MOST_DRAWN, BAR = 20, 30  # bins, and characters for a full one


class BinPacking:
    """Put items into the fewest bins of one capacity. `x[i]` is the bin of item i, from 0 to n - 1.

        hw.solve(BinPacking(sizes=[6, 5, 4, 5], capacity=10)).solution  # [[1, 3], [2, 4]]

    The fields `sizes` and `capacity` hold whole numbers: the given ones times `scale`, a power of ten.
    With `moves="single"`, local search is the textbook's: from one item per bin, one item at a time, with no `nudge`.
    """

    sense = "min"
    families = ("uniform",)
    check_indices = False

    def __init__(self, sizes: Any, capacity: Any, moves: str = "exchanges", names: Sequence[Any] | None = None) -> None:
        if moves not in MOVES:
            raise unknown_name("kind of moves", str(moves), MOVES)
        self.single = moves == "single"
        if numeric_array(sizes, "sizes").ndim != 1:
            raise InputError("sizes must be a list with one number for each item")
        scaled, self.scale = scale_to_integers([*sizes, parse_capacity(capacity)])
        self.sizes, self.capacity = scaled[:-1], int(scaled[-1])
        if (self.sizes < 0).any():
            raise InputError(f"a size cannot be negative, but that of item {np.argmax(self.sizes < 0) + 1} is")
        if self.sizes.sum() > LARGEST_EXACT:
            raise InputError("the sizes have too many digits to add exactly; round them, or use a larger unit")
        self.names = item_names(names, len(self.sizes))

    def __repr__(self) -> str:
        return f"BinPacking({len(self.sizes)} items, capacity {self._text(self.capacity)})"

    def space(self) -> Integers:
        return Integers(np.full(len(self.sizes), len(self.sizes)))

    def objective(self, x: np.ndarray) -> int:
        return int(np.count_nonzero(np.bincount(x)))

    def violation(self, x: np.ndarray) -> float:
        """The size by which bins overflow, in all."""
        return np.maximum(np.bincount(x, self.sizes) - self.capacity, 0).sum() / self.scale

    def best_possible(self) -> float:
        return math.inf if (self.sizes > self.capacity).any() else -math.inf

    def effort(self) -> dict[str, float]:
        if len(self.sizes) <= 12:  # a proof takes less time than starting a second method
            return {"exact": 1.0}
        if len(self.sizes) <= 1000:
            return {"exact": 0.15, "temper": 0.65, "beam": 0.2}
        return {"exact": 0.1, "anneal": 0.9}

    @cached_property
    def reduced(self) -> tuple[np.ndarray, int]:
        """Sizes and a positive capacity under which the same items fit together, in the largest unit possible."""
        unit = max(1, int(np.gcd.reduce(self.sizes)))
        if self.capacity < unit:
            return np.where(self.sizes > 0, 2, 0), 1
        return self.sizes // unit, max(1, min(self.capacity, int(self.sizes.sum())) // unit)

    @cached_property
    def falling(self) -> np.ndarray:
        return np.argsort(-self.sizes, kind="stable")

    def greedy(self) -> np.ndarray:
        """First fit decreasing."""
        (sizes, capacity), x = self.reduced, np.zeros(len(self.sizes), np.int64)
        x[self.falling] = first_fit(sizes[self.falling], capacity)
        return x

    def initial(self, rng: np.random.Generator) -> np.ndarray:
        return np.arange(len(self.sizes)) if self.single else self.greedy()

    # Moves: see `exchanges`.

    @cached_property
    def exchanges(self) -> Exchanges:
        return (Shifts if self.single else Exchanges).of(*self.reduced)

    def moves(self) -> int:
        return 0 if (self.sizes > self.capacity).any() else (1 if self.single else 3) * len(self.sizes) ** 2

    def to_state(self, x: np.ndarray) -> Packing:
        return self.exchanges.packing(x)

    def from_state(self, state: Packing) -> np.ndarray:
        return state.bin

    def pick(self, state: Packing, rng: Random) -> int:
        return self.exchanges.pick(state, rng)

    def delta(self, state: Packing, move: int) -> float:
        return self.exchanges.delta(state, move)

    def nudge(self, state: Packing, move: int) -> float:
        return self.exchanges.nudge(state)

    def apply(self, state: Packing, move: int) -> None:
        self.exchanges.apply(state)

    def temperatures(self) -> tuple[float, float]:
        """On the scale of `nudge`, which does not depend on the unit of size."""
        return 0.03, 0.007

    def touched(self, state: Packing, move: int) -> tuple[int, int]:
        n = len(self.sizes)
        return move % n, move % n if move < n * n else move // n % n

    # Values: sums over the bins, per item. Among equally many bins, the first grows with the variance of fullness.

    state_feature_names = ("squared fullness", "root of room", "full bins")

    def state_features(self, state: Packing, out: np.ndarray) -> None:
        self.exchanges.features(state, out)

    def features_after(self, state: Packing, move: int, out: np.ndarray) -> None:
        self.exchanges.features_after(state, out)

    # Steps: see `completion`.

    @cached_property
    def completion(self) -> Completion:
        return Completion.of(*self.reduced)

    def steps(self) -> Integers:
        return Integers(np.full(len(self.sizes), len(self.completion.sizes)))

    def root(self) -> Stock:
        return self.completion.root()

    def decode(self, actions: np.ndarray) -> np.ndarray:
        x = np.zeros(len(self.sizes), np.int64)
        x[self.falling] = self.completion.bins(actions)[np.argsort(actions, kind="stable")]
        return x

    def allowed(self, state: Stock, variable: int, action: int) -> bool:
        return self.completion.allowed(state, action)

    def priority(self, state: Stock, variable: int, action: int) -> float:
        return self.completion.priority(state, action)

    def step(self, state: Stock, variable: int, action: int) -> float:
        return self.completion.step(state, action)

    def bound(self, state: Stock, depth: int) -> float:
        return self.completion.bound(state, depth)

    def estimate(self, state: Stock, depth: int) -> float:
        return self.completion.estimate(state)

    # Presentation

    def _labels(self) -> Sequence[Any]:
        return self.names or range(1, len(self.sizes) + 1)

    def label(self, x: np.ndarray) -> list[list[Any]]:
        return [[self.names[item] for item in items] for items in self._bins(x)] if self.names else self._bins(x, 1)

    def _bins(self, x: np.ndarray, base: int = 0) -> list[list[int]]:
        """The bins in use, in the order of their first items, which are numbered from `base`."""
        n, first = len(x), np.full(len(x), len(x))
        np.minimum.at(first, x, np.arange(n))
        leaders, items = np.divmod(np.sort(first[x] * n + np.arange(n)), max(1, n))
        starts, numbers = np.flatnonzero(leaders == items).tolist(), (items + base).tolist()
        return [numbers[start:end] for start, end in pairwise([*starts, n])]

    def unlabel(self, solution: Any) -> np.ndarray:
        lists = list | tuple | np.ndarray
        if not isinstance(solution, lists) or not all(isinstance(items, lists) for items in solution):
            raise InputError(f"a solution must be a list of bins, each a list of items, got {str(solution)[:60]}")
        bins, x = [items for items in solution if len(items)], np.full(len(self.sizes), -1)
        packed = positions([item for items in bins for item in items], self._labels(), "item")
        x[packed] = np.repeat(np.arange(len(bins)), [len(items) for items in bins])
        if (x < 0).any():
            raise InputError(f"item {self._labels()[int(np.argmax(x < 0))]} is in no bin")
        return x

    def broken(self, x: np.ndarray) -> list[str]:
        capacity, labels = self._text(self.capacity), self._labels()
        for item in np.flatnonzero(self.sizes > self.capacity).tolist():
            return [f"item {labels[item]} has size {self._text(self.sizes[item])}, and the capacity is {capacity}"]
        return [
            f"the bin with item {labels[items[0]]} holds {self._text(load)}, and the capacity is {capacity}"
            for items in self._bins(x)
            if (load := self.sizes[items].sum()) > self.capacity
        ]

    def draw(self, x: np.ndarray) -> str:
        bins, lines = self._bins(x), []
        for number, items in enumerate(bins[:MOST_DRAWN], 1):
            sizes = self.sizes[items].tolist()
            bar = "#" * min(BAR, BAR * sum(sizes) // max(1, self.capacity))
            parts = " + ".join([*map(self._text, sizes[:8]), *["..."] * (len(sizes) > 8)])
            lines.append(f"{number:>2} |{bar:<{BAR}}| {self._text(sum(sizes))} = {parts}")
        return "\n".join(lines + [f"and {len(bins) - MOST_DRAWN:,} more"] * (len(bins) > MOST_DRAWN))

    def plot(self, x: np.ndarray, axis: Any) -> None:
        plot_bins(self.sizes / self.scale, self.capacity / self.scale, x, axis)

    def _text(self, size: Any) -> str:
        return unscaled_text(size, self.scale)

    @classmethod
    def read(cls, path: str | PathLike[str], capacity: Any = None, moves: str = "exchanges") -> Self | dict[str, Self]:
        """The instance in a file, or those of an OR-Library file by name."""
        read = read_binpack(path, capacity)
        found = {name: cls(given.sizes, given.capacity, moves, given.names) for name, given in read.items()}
        return found.get("", found)

    @classmethod
    def generate(cls, rng: np.random.Generator, n: int, moves: str = "exchanges") -> Self:
        """Sizes from 20 to 100 and a capacity of 150 (Falkenauer 1996)."""
        require_number("n", n, 0, LIMITS["items"], whole=True)
        return cls(rng.integers(20, 101, n), 150, moves)

    def write(self) -> tuple[str, str]:
        return ".txt", "\n".join([str(len(self.sizes)), *map(self._text, [self.capacity, *self.sizes.tolist()]), ""])
