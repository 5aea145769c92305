"""Random numbers for compiled code."""

from dataclasses import dataclass

import numpy as np

from hillwise.core.bridge import Kernel

# Marsaglia's multiply-with-carry generator, with a period near 2**62. Its state never reaches 2**63, so the same
# source gives the same numbers compiled and uncompiled.
MULTIPLIER = 2083801278


@dataclass
class Random(Kernel):
    """The `rng` that compiled hooks are given."""

    seed: int

    @classmethod
    def drawn_from(cls, rng: np.random.Generator) -> "Random":
        return cls(int(rng.integers(1, MULTIPLIER << 31)))

    def bits(self) -> int:
        """32 random bits."""
        self.seed = MULTIPLIER * (self.seed & 0xFFFF_FFFF) + (self.seed >> 32)
        return (self.seed ^ (self.seed >> 32)) & 0xFFFF_FFFF

    def below(self, n: int) -> int:
        """A whole number from 0 to `n - 1`."""
        if n < 1 << 24:
            return (self.bits() * int(n)) >> 32
        return ((self.bits() << 30) ^ self.bits()) % int(n)

    def random(self) -> float:
        """A number between 0 and 1, and equal to neither."""
        return (self.bits() + 0.5) / 2.0**32
