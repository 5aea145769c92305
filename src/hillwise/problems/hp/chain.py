"""A chain of residues: its energy, and how people read and write it."""

import re
from typing import Any, ClassVar, Self

import numpy as np

from hillwise.core.budget import require_number
from hillwise.core.errors import InputError, unknown_name
from hillwise.core.spaces import Integers
from hillwise.formats.folds import MOST_IN_PDB, fold_text, read_fold
from hillwise.formats.limits import LIMITS
from hillwise.formats.sequences import parse_sequence, read_sequences
from hillwise.formats.text import FilePath
from hillwise.problems.hp.lattice import HYDROPHOBIC, POLAR, lattice_for
from hillwise.problems.hp.named import BENCHMARKS
from hillwise.problems.hp.picture import picture
from hillwise.problems.pictures.folds import plot_fold

LETTERS = "LRUDFB"
VECTORS = np.array([[-1, 0, 0], [1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]])


class Chain:
    """`x[i]` is the direction from residue i to the next, as a position in "LRUDFB"."""

    sense = "min"
    families = ("random",)
    dimensions: ClassVar[int]

    def __init__(self, sequence: str, hydrophobic: str | None = None) -> None:
        if not isinstance(sequence, str):
            raise InputError(f"the sequence must be a string such as HPPH, got {str(sequence)[:60]}")
        self.sequence = parse_sequence(sequence, hydrophobic)
        self.n = len(self.sequence)
        self.is_h = np.array([letter == "H" for letter in self.sequence])
        self.h = int(self.is_h.sum())
        self.core_width = max(1, self.h) ** (1 / self.dimensions)
        self.contents = np.where(self.is_h, HYDROPHOBIC, POLAR)
        self.stride = (self.n + 5) | 1  # odd, so that neighbours do not compete for a set of the processor's cache
        self.offsets = VECTORS @ self.stride ** np.arange(3)
        self.lattice = lattice_for(self.n, self.stride, self.dimensions)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.sequence!r})"

    def space(self) -> Integers:
        return Integers(np.full(self.n - 1, 2 * self.dimensions))

    def coordinates(self, x: np.ndarray) -> np.ndarray:
        """(n, 3): where each residue lies, with the first at the origin."""
        points = np.zeros((self.n, 3), np.int64)
        points[1:] = VECTORS[np.asarray(x, np.int64)].cumsum(axis=0)
        return points

    def objective(self, x: np.ndarray) -> int:
        places = np.sort(self._places(x)[self.is_h])
        beside = places[:, None] + (1 << 20 * np.arange(3))
        touching = (np.searchsorted(places, beside, "right") - np.searchsorted(places, beside)).sum()
        return int((self.is_h[1:] & self.is_h[:-1]).sum() - touching)

    def violation(self, x: np.ndarray) -> int:
        """The number of residues that lie on an earlier one."""
        return int((np.diff(np.sort(self._places(x))) == 0).sum())

    def _places(self, x: np.ndarray) -> np.ndarray:
        return self.coordinates(x) @ (1 << 20 * np.arange(3))

    def initial(self, rng: np.random.Generator) -> np.ndarray:
        """Rows that run to and fro. A long chain would take far longer to collapse from a line."""
        width = max(2, round(self.n**0.5 * rng.uniform(0.7, 1.4)))
        row, column = np.divmod(np.arange(self.n - 1) + rng.integers(width), width)
        return np.where(column == width - 1, 2, row % 2)

    def around(self, grid: np.ndarray, cell: int) -> int:
        """The sum of the contents of a cell's neighbours."""
        lattice, row = self.lattice, self.stride
        total = lattice.get(grid, cell - 1) + lattice.get(grid, cell + 1)
        total += lattice.get(grid, cell - row) + lattice.get(grid, cell + row)
        if self.dimensions == 3:
            total += lattice.get(grid, cell - row * row) + lattice.get(grid, cell + row * row)
        return total

    def label(self, x: np.ndarray) -> str:
        return "".join(LETTERS[direction] for direction in x)

    def unlabel(self, solution: Any) -> np.ndarray:
        letters = LETTERS[: 2 * self.dimensions]
        moves = "".join(solution.split()).upper() if isinstance(solution, str) else None
        if moves is None or set(moves) - set(letters):
            raise InputError(f"a fold must be a string of the letters {letters}, got {str(solution)[:60]!r}")
        if len(moves) != self.n - 1:
            raise InputError(f"a fold of {self.n} residues must have {self.n - 1} moves, got {len(moves)}")
        return np.array([letters.index(move) for move in moves], np.int64)

    def broken(self, x: np.ndarray) -> list[str]:
        first: dict[int, int] = {}
        return [
            f"residues {first[place]} and {residue} lie on the same point"
            for residue, place in enumerate(self._places(x).tolist(), 1)
            if first.setdefault(place, residue) != residue
        ]

    def draw(self, x: np.ndarray) -> str:
        return picture(self.coordinates(x), self.is_h)

    def plot(self, x: np.ndarray, axis: Any) -> None:
        plot_fold(self.coordinates(x), self.is_h, axis)

    @property
    def export_formats(self) -> tuple[str, ...]:
        return (".csv", ".xyz", ".pdb") if self.n <= MOST_IN_PDB else (".csv", ".xyz")

    def export(self, x: np.ndarray, extension: str) -> str:
        return fold_text(self.sequence, self.coordinates(x), self.objective(x), extension)

    def read_export(self, path: FilePath) -> str:
        return self.label((read_fold(path, self.sequence) @ VECTORS.T).argmax(axis=1))

    @classmethod
    def read(cls, path: FilePath, hydrophobic: str | None = None) -> dict[str, Self]:
        return {name: cls(sequence) for name, sequence in read_sequences(path, hydrophobic).items()}

    @classmethod
    def literal(cls, text: str, hydrophobic: str | None = None) -> Self:
        """From a sequence, or from the name of a benchmark such as 2d50 or 3d48-1."""
        name = text.strip().lower()
        if re.match(r"\d+d", name) and name not in BENCHMARKS:
            raise unknown_name("benchmark", text, BENCHMARKS)
        return cls(BENCHMARKS.get(name, text), hydrophobic)

    @classmethod
    def generate(cls, rng: np.random.Generator, n: int) -> Self:
        """Each residue is H or P with equal chance."""
        require_number("n", n, 1, LIMITS["residues"], whole=True)
        return cls("".join(rng.choice(["H", "P"], n)))

    def write(self) -> tuple[str, str]:
        return ".txt", self.sequence + "\n"
