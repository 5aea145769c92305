"""Protein folding in the HP model (Lau and Dill 1989)."""

from hillwise.problems.hp.growth import Growth
from hillwise.problems.hp.pulls import Pulls


class HP(Pulls, Growth):
    """Fold a chain on the square lattice so that the most H residues touch. Each contact has energy -1.

    hw.solve(HP("HPHPPHHPHPPHPHHPPHPH")).value  # -9
    """

    check_indices = False
    dimensions = 2

    def temperatures(self) -> tuple[float, float]:
        return 0.51, 0.42

    def effort(self) -> dict[str, float]:
        if self.n <= 30:
            return {"exact": 0.8, "temper": 0.2}
        return {"temper": 0.8, "beam": 0.15, "exact": 0.05}


class HP3D(Pulls, Growth):
    """As `HP`, on the cubic lattice."""

    check_indices = False
    dimensions = 3

    def temperatures(self) -> tuple[float, float]:
        return 0.46, 0.39

    def effort(self) -> dict[str, float]:
        if self.n <= 20:
            return {"exact": 0.8, "temper": 0.2}
        return {"temper": 0.7, "beam": 0.28, "exact": 0.02}
