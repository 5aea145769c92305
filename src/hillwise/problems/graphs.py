"""What the problems on graphs share: input, random families, and solutions that are sets of vertices."""

from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import Any, Self

import numpy as np

from hillwise.core.budget import require_number
from hillwise.core.errors import InputError
from hillwise.core.spaces import Binary
from hillwise.core.task import LARGEST_EXACT
from hillwise.formats.graph import Graph, as_graph, from_edges
from hillwise.formats.limits import LIMITS
from hillwise.problems.labels import chosen_bits, chosen_labels

MOST_GENERATED = 20_000_000  # edges


@dataclass(eq=False, repr=False)
class GraphProblem:
    """Made from a file, an adjacency matrix (NumPy or SciPy), a networkx graph, or a list of edges."""

    graph: Graph

    sense = "max"
    families = ("ba", "er")

    def __init__(self, graph: Any) -> None:
        self.graph = as_graph(graph)
        self.starts, self.neighbours = self.graph.starts, self.graph.neighbours

    def __repr__(self) -> str:
        return f"{type(self).__name__}({len(self.graph)} vertices, {len(self.neighbours) // 2} edges)"

    def space(self) -> Binary:
        return Binary(len(self.graph))

    def moves(self) -> int:
        return len(self.graph)

    @cached_property
    def tails(self) -> np.ndarray:
        """The vertex that each entry of `neighbours` belongs to."""
        return np.repeat(np.arange(len(self.graph), dtype=np.int32), np.diff(self.starts))

    def neighbour_sums(self, entries: np.ndarray) -> np.ndarray:
        """Per vertex, the sum of figures that lie parallel to `neighbours`."""
        return np.bincount(self.tails, entries, len(self.graph))

    def label(self, x: np.ndarray) -> list[Any]:
        return chosen_labels(x, self.graph.labels)

    def unlabel(self, solution: Any) -> np.ndarray:
        return chosen_bits(solution, self.graph.labels, "vertex")

    @classmethod
    def read(cls, path: str | PathLike[str]) -> Self:
        return cls(path)

    @classmethod
    def generate(
        cls, rng: np.random.Generator, family: str, n: int, m: int | None = None, p: float | None = None
    ) -> Self:
        require_number("n", n, 1, LIMITS["vertices"], whole=True)
        if (m is None, p is None) != (family == "er", family == "ba"):
            raise InputError("the families are ba:n=N,m=EDGES_PER_VERTEX and er:n=N,p=EDGE_PROBABILITY")
        ends = _erdos_renyi(rng, n, p) if m is None else _barabasi_albert(rng, n, m)
        return cls(from_edges(list(range(1, n + 1)), *ends))

    def write(self) -> tuple[str, str]:
        """As DIMACS, with the vertices numbered from 1."""
        graph, once = self.graph, self.tails < self.neighbours
        columns = [self.tails[once] + 1, self.neighbours[once] + 1] + [graph.weights[once]] * bool(
            (graph.weights != 1).any()
        )
        lines = [f"p edge {len(graph)} {once.sum()}"]
        if (graph.vertex_weights != 1).any():
            lines += [f"n {vertex} {weight}" for vertex, weight in enumerate(graph.vertex_weights.tolist(), 1)]
        lines += [
            "e " + " ".join(map(str, edge)) for edge in zip(*(column.tolist() for column in columns), strict=True)
        ]
        return ".col", "\n".join(lines) + "\n"


def summable(weights: np.ndarray, headroom: int = 1) -> np.ndarray:
    """The weights in the narrowest type in which `headroom` times any sum of them is exact."""
    total = headroom * np.abs(weights.astype(float)).sum()
    if weights.dtype.kind == "f" and total < 1e300:
        return weights
    if not total < LARGEST_EXACT:
        raise InputError(f"the weights are too large: sums of them are exact only up to {LARGEST_EXACT // headroom:,}")
    return weights.astype(np.int32 if total < 2**31 else np.int64)


def _erdos_renyi(rng: np.random.Generator, n: int, p: Any) -> tuple[np.ndarray, np.ndarray]:
    pairs = n * (n - 1) // 2
    require_number("p", p, 0, min(1, MOST_GENERATED / max(pairs, 1)))
    chosen = rng.choice(pairs, rng.binomial(pairs, p), replace=False)
    high = ((1 + np.sqrt(1 + 8 * chosen)) // 2).astype(np.int64)
    return high, chosen - high * (high - 1) // 2


def _barabasi_albert(rng: np.random.Generator, n: int, m: int) -> tuple[np.ndarray, np.ndarray]:
    """From a star, each new vertex joins m others, drawn by their degree. The labels are then shuffled."""
    require_number("m", m, 1, min(n - 1, MOST_GENERATED // n), whole=True)
    ends = [end for leaf in range(1, m + 1) for end in (leaf, 0)]
    for vertex in range(m + 1, n):
        targets: dict[int, None] = {}
        while len(targets) < m:
            targets.update((ends[int(share * len(ends))], None) for share in rng.random(m - len(targets)).tolist())
        ends += [end for target in targets for end in (vertex, target)]
    shuffled = rng.permutation(n)[ends]
    return shuffled[::2], shuffled[1::2]
