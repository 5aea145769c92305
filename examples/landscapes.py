"""Three rugged landscapes that offer an objective and nothing else. Their variables are in no helpful order.

hillwise solve examples/landscapes.py:NK random:n=60 --method linkage --evaluations 5000
hillwise solve examples/landscapes.py:SpinGlass random:side=10 --method linkage --evaluations 5000
hillwise solve examples/landscapes.py:MaxSat random:n=50 --method linkage --evaluations 5000
"""

from dataclasses import dataclass

import numpy as np

import hillwise as hw


@dataclass
class NK:
    """A sum of random tables, each of which reads k bits."""

    n: int
    reads: np.ndarray
    """(tables, k)"""
    tables: np.ndarray
    """(tables, 2**k)"""
    sense = "max"

    def space(self):
        return hw.Binary(self.n)

    def objective(self, x):
        total = 0
        for table in range(len(self.reads)):
            row = 0
            for bit in self.reads[table]:
                row = 2 * row + x[bit]
            total += self.tables[table, row]
        return total

    @classmethod
    def generate(cls, rng, n=60, k=5, step=1):
        """The tables read overlapping stretches of a hidden order, `step` bits apart."""
        order = rng.permutation(n)
        reads = np.array([order[first : first + k] for first in range(0, n - k + 1, step)])
        return cls(n, reads, rng.integers(0, 1000, (len(reads), 2**k)))


@dataclass
class SpinGlass:
    """The energy of Ising spins, with a coupling for each bond."""

    n: int
    bonds: np.ndarray
    """(bonds, 2)"""
    couplings: np.ndarray
    sense = "min"

    def space(self):
        return hw.Binary(self.n)

    def objective(self, x):
        energy = 0
        for bond in range(len(self.bonds)):
            energy -= self.couplings[bond] * (2 * x[self.bonds[bond, 0]] - 1) * (2 * x[self.bonds[bond, 1]] - 1)
        return energy

    @classmethod
    def generate(cls, rng, side=10):
        """A square grid on a torus, with couplings of 1 or -1."""
        grid = rng.permutation(side * side).reshape(side, side)
        bonds = np.concatenate([np.stack([grid, np.roll(grid, 1, axis)], -1).reshape(-1, 2) for axis in (0, 1)])
        return cls(grid.size, bonds, rng.choice([-1, 1], len(bonds)))


@dataclass
class MaxSat:
    """The number of clauses in which some variable has the value that is wanted of it."""

    n: int
    variables: np.ndarray
    """(clauses, k)"""
    wanted: np.ndarray
    """(clauses, k)"""
    sense = "max"

    def space(self):
        return hw.Binary(self.n)

    def objective(self, x):
        satisfied = 0
        for clause in range(len(self.variables)):
            for at in range(self.variables.shape[1]):
                if x[self.variables[clause, at]] == self.wanted[clause, at]:
                    satisfied += 1
                    break
        return satisfied

    @classmethod
    def generate(cls, rng, n=50, ratio=4.27, k=3, planted=False):
        """Uniform random clauses. If `planted`, only such as a hidden solution satisfies."""
        variables = np.array([rng.choice(n, k, replace=False) for _ in range(round(ratio * n))])
        wrong = rng.integers(0, 2**k - bool(planted), (len(variables), 1)) >> np.arange(k) & 1
        return cls(n, variables, rng.integers(0, 2, n)[variables] ^ wrong)
