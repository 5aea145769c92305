"""The textbook neighbourhood: one item goes to another bin, and nothing tells search which way is down."""

from dataclasses import dataclass

from hillwise.core.random import Random
from hillwise.problems.binpack.exchanges import Exchanges, Packing

TRIES = 16


@dataclass
class Shifts(Exchanges):
    check_indices = False

    def pick(self, state: Packing, rng: Random) -> int:
        """A bin in use and an item that fits it, as Boyan and Moore propose; now and then any bin, to open one."""
        n = len(self.sizes)
        for _ in range(TRIES if state.size[0] and rng.below(64) else 0):
            target = int(state.loose[rng.below(state.size[0])])
            if self.ranks[(state.room[target] >> self.shift) + 1] > 0:
                return target * n + self.between(0, state.room[target], rng)
        return rng.below(n) * n + rng.below(n)

    def nudge(self, state: Packing) -> float:
        return 0.0
