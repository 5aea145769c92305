"""Protein folding in the HP model (Lau and Dill 1989)."""

from hillwise.problems.hp.growth import Growth
from hillwise.problems.hp.shape import Shape

LONGEST_TEMPERED = 200  # residues; a longer chain does not have time to settle at several temperatures


class HP(Shape, Growth):
    """Fold a chain on the square lattice so that the most H residues touch. Each contact has energy -1.

    hw.solve(HP("HPHPPHHPHPPHPHHPPHPH")).value  # -9
    """

    check_indices = False
    dimensions = 2

    def temperatures(self) -> tuple[float, float]:
        return (0.51, 0.42) if self.n <= 70 else (0.47, 0.38)

    def effort(self) -> dict[str, float]:
        if self.n <= 30:
            return {"exact": 0.8, "temper": 0.2}
        if self.n <= LONGEST_TEMPERED:
            return {"temper": 0.8, "beam": 0.15, "exact": 0.05}
        return {"anneal": 0.6, "beam": 0.4}


class HP3D(Shape, Growth):
    """As `HP`, on the cubic lattice."""

    check_indices = False
    dimensions = 3

    def temperatures(self) -> tuple[float, float]:
        return 0.42, 0.36

    def effort(self) -> dict[str, float]:
        if self.n <= 20:
            return {"exact": 0.8, "temper": 0.2}
        if self.n <= LONGEST_TEMPERED:
            return {"temper": 0.89, "beam": 0.1, "exact": 0.01}
        return {"anneal": 0.8, "beam": 0.2}
