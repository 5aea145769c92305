"""The deceptive trap function."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from hillwise.core.budget import require_number, require_switch
from hillwise.core.errors import InputError
from hillwise.core.spaces import MOST_VARIABLES, Binary
from hillwise.problems.pictures.rows import plot_blocks


@dataclass(eq=False)
class Trap:
    """Blocks of k bits, each worth k with all bits set, and otherwise one less than its number of zeros.

    It offers an objective and nothing else, as a test of methods that see only values.
    """

    blocks: np.ndarray
    """(blocks, k): the positions of each block's bits."""

    sense = "max"
    families = ("blocks",)

    def space(self) -> Binary:
        return Binary(self.blocks.size)

    def objective(self, x: np.ndarray) -> int:
        total, k = 0, self.blocks.shape[1]
        for block in range(len(self.blocks)):
            ones = 0
            for at in range(k):
                ones += x[self.blocks[block, at]]
            total += k if ones == k else k - 1 - ones
        return total

    def plot(self, x: np.ndarray, axis: Any) -> None:
        plot_blocks(x[self.blocks], axis)

    @classmethod
    def generate(cls, rng: np.random.Generator, n: int, k: int = 5, shuffle: bool = False) -> Self:
        require_number("n", n, 1, MOST_VARIABLES, whole=True)
        require_number("k", k, 1, n, whole=True)
        if n % k:
            raise InputError(f"n must be a multiple of k, got n={n} and k={k}")
        require_switch("shuffle", shuffle)
        return cls((rng.permutation(n) if shuffle else np.arange(n)).reshape(-1, k))
