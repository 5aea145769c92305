"""Sorting, as a test of learners."""

from os import PathLike
from typing import Any, Self

import numpy as np

from hillwise.core.bridge.primitives import bit
from hillwise.core.budget import require_number
from hillwise.core.errors import InputError
from hillwise.core.spaces import Permutation
from hillwise.formats.arrays import MOST_NUMBERS, as_numbers, parse_array, read_arrays, table_text
from hillwise.problems.bitsets import full_set, holds
from hillwise.problems.pictures.rows import plot_row


class Sort:
    """Put numbers in rising order. The value is the number of pairs that are the wrong way round.

        hw.solve(Sort([5, 9, 1, 3, 7])).solution  # [1, 3, 5, 7, 9]

    Its steps have no priority and no features, so a policy sees the raw numbers alone.
    """

    sense = "min"
    families = ("random",)
    check_indices = False

    def __init__(self, numbers: Any) -> None:
        self.numbers = as_numbers(numbers)

    def __repr__(self) -> str:
        return f"Sort({len(self.numbers)} numbers)"

    def space(self) -> Permutation:
        return Permutation(len(self.numbers))

    def objective(self, x: np.ndarray) -> int:
        row, total = self.numbers[x], 0
        for at in range(len(row)):
            total += (row[at + 1 :] < row[at]).sum()
        return total

    def greedy(self) -> np.ndarray:
        return np.argsort(self.numbers, kind="stable")

    def effort(self) -> dict[str, float]:
        return {"greedy": 0.5, "exact": 0.5}

    # Steps: the variable is a position, and the action is the number to put there. The state is the numbers left.

    def root(self) -> np.ndarray:
        return full_set(len(self.numbers))

    def allowed(self, state: np.ndarray, variable: int, action: int) -> bool:
        return holds(state, action)

    def step(self, state: np.ndarray, variable: int, action: int) -> float:
        state[action >> 6] &= ~bit(action)
        smaller = 0
        for other in range(len(self.numbers)):
            smaller += int(holds(state, other) and self.numbers[other] < self.numbers[action])
        return smaller

    def bound(self, state: np.ndarray, depth: int) -> float:
        return 0

    def elements(self) -> np.ndarray:
        return self.numbers[:, None]

    # Presentation

    def label(self, x: np.ndarray) -> list[float]:
        return self.numbers[x].tolist()

    def unlabel(self, solution: Any) -> np.ndarray:
        row, order = as_numbers(solution), self.greedy()
        if len(row) != len(order) or (np.sort(row) != self.numbers[order]).any():
            raise InputError(f"a solution must hold the same {len(order)} numbers, got {str(solution)[:60]}")
        x = np.zeros_like(order)
        x[np.argsort(row, kind="stable")] = order
        return x

    def plot(self, x: np.ndarray, axis: Any) -> None:
        plot_row(self.numbers[x], axis)

    @classmethod
    def read(cls, path: str | PathLike[str]) -> Self | list[Self]:
        instances = [cls(numbers) for numbers in read_arrays(path)]
        return instances if len(instances) > 1 else instances[0]

    @classmethod
    def literal(cls, text: str) -> Self:
        return cls(parse_array(text))

    @classmethod
    def generate(cls, rng: np.random.Generator, n: int, below: int | None = None) -> Self:
        """Different whole numbers from 0 up to `below`, which is 10 unless n is more."""
        require_number("n", n, 1, MOST_NUMBERS, whole=True)
        require_number("below", below, n, 2**53, whole=True)
        return cls(rng.choice(below or max(10, n), n, replace=False))

    def write(self) -> tuple[str, str]:
        return ".txt", " ".join(map(str, self.numbers.tolist())) + "\n"

    @classmethod
    def write_table(cls, instances: list[Self]) -> str:
        return table_text([instance.numbers for instance in instances])
