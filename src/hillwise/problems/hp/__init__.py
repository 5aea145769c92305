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
        return 0.45, 0.3

    def effort(self) -> dict[str, float]:
        return {"exact": 0.3, "temper": 0.7}


class HP3D(Pulls, Growth):
    """As `HP`, on the cubic lattice."""

    check_indices = False
    dimensions = 3

    def temperatures(self) -> tuple[float, float]:
        return 0.4, 0.28

    def effort(self) -> dict[str, float]:
        return {"exact": 0.3, "temper": 0.7}
