"""What the moves tried so far tell about a problem's rules, of which only the totals can be seen."""

from dataclasses import dataclass

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.core.bridge.primitives import copy
from hillwise.core.random import Random

TRIES = 8  # for which a variable stays a suspect
REMEMBERED = 64  # exchanges
LONGEST = 8  # stretch to exchange


@dataclass
class Clues(Kernel):
    """A variable is a suspect if changing it lately eased a rule, even in a move that was refused.

    Where `x` is a table, only exchanges within a row or a column keep its counts. The distances of those that were
    made show its shape: sums of them are good distances too.
    """

    figures: np.ndarray
    """The violations after the last move made."""
    suspects: np.ndarray
    """The first `count` entries."""
    tries: np.ndarray
    """By variable; 0 unless it is a suspect."""
    distances: np.ndarray
    lengths: np.ndarray
    longest: int
    count: int = 0
    exchanges: int = 0

    @classmethod
    def of(cls, sizes: np.ndarray, figures: np.ndarray) -> "Clues":
        longest = LONGEST if (sizes == sizes[:1]).all() else 1  # else a value may not fit its new place
        variables, exchanges = np.zeros((2, len(sizes)), np.int64), np.zeros((2, REMEMBERED), np.int64)
        return cls(np.zeros_like(figures), variables[0], variables[1], exchanges[0], exchanges[1], longest)

    def forget(self) -> None:
        """Python."""
        self.figures[:] = self.tries[:] = self.count = self.exchanges = 0

    def tried(self, variable: int, figures: np.ndarray) -> None:
        eased = False
        for rule in range(len(figures)):
            eased |= figures[rule] < self.figures[rule]
        if eased:
            if self.tries[variable] == 0:
                self.suspects[self.count] = variable
                self.count += 1
            self.tries[variable] = TRIES

    def made(self, distance: int, length: int, figures: np.ndarray) -> None:
        """`length` is 0 for a move that is no exchange."""
        copy(self.figures, figures)
        if length:
            self.distances[self.exchanges % REMEMBERED], self.lengths[self.exchanges % REMEMBERED] = distance, length
            self.exchanges += 1

    def variable(self, rng: Random) -> int:
        if self.count == 0 or rng.below(2):
            return rng.below(len(self.tries))
        at = rng.below(self.count)
        variable = int(self.suspects[at])
        self.tries[variable] -= 1
        if self.tries[variable] == 0:
            self.count -= 1
            self.suspects[at] = self.suspects[self.count]
        return variable

    def partner(self, i: int, rng: Random) -> tuple[int, int]:
        """A position and a length for an exchange with the stretch from i, like some that were made."""
        n, known = len(self.tries), min(self.exchanges, REMEMBERED)
        model = rng.below(known)
        j = (i + int(self.distances[model]) + int(self.distances[rng.below(known)]) * (rng.below(3) - 1)) % n
        length = int(self.lengths[model])
        if rng.below(4) == 0:
            length = 1 + rng.below(min(self.longest, 2 * length))
        return j, min(length, abs(i - j), n - max(i, j))
