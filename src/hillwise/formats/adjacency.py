"""The undirected graph that every graph reader returns."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hillwise.core.errors import InputError, log
from hillwise.formats.decimals import exact, numeric_array
from hillwise.formats.limits import check_count
from hillwise.formats.table import Table
from hillwise.formats.text import FilePath


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """A graph without loops or repeated edges. Vertex i has `neighbours[starts[i]:starts[i + 1]]`."""

    labels: list[Any]
    """The name of each vertex in the input."""
    starts: np.ndarray
    """int64[n + 1]."""
    neighbours: np.ndarray
    """int32[2m]: each edge in both directions, sorted within each vertex."""
    weights: np.ndarray
    """[2m], parallel to `neighbours`: int64 if all are whole, else float64."""
    vertex_weights: np.ndarray
    """[n]: int64 if all are whole, else float64."""

    def __len__(self) -> int:
        return len(self.labels)

    def __repr__(self) -> str:
        return f"Graph({len(self)} vertices, {len(self.neighbours) // 2} edges)"


def from_edges(
    n_or_labels: int | Iterable[Any],
    u: ArrayLike,
    v: ArrayLike,
    weights: ArrayLike | None = None,
    vertex_weights: ArrayLike | None = None,
    *,
    path: FilePath | None = None,
    mirrored: bool = False,
) -> Graph:
    """The graph with the edges (u[k], v[k]), whose ends are positions from 0. A count n gives the labels 0 to n - 1.

    Loops are dropped. An edge given once in each direction with the same weight is one edge of that weight. Other
    repeats add their weights, or are one edge of weight 1 if no weights are given. One warning, which names `path`,
    says all this; `mirrored` says that both directions are the rule of the source, and so not worth a word.
    """
    if isinstance(n_or_labels, int | np.integer):
        n_or_labels = range(check_count(int(n_or_labels), "vertices", path))
    labels = list(n_or_labels)
    n = check_count(len(labels), "vertices", path)
    u, v = numeric_array(u, "the ends of edges"), numeric_array(v, "the ends of edges")
    weighted = weights is not None
    weights = numeric_array(weights, "edge weights") if weighted else np.ones(u.shape, np.int64)
    vertex_weights = np.ones(n, np.int64) if vertex_weights is None else numeric_array(vertex_weights, "vertex weights")
    if not (u.shape == v.shape == weights.shape == (u.size,) and vertex_weights.shape == (n,)):
        raise InputError("expected two ends and one weight for each edge, and one weight for each vertex", path)
    if any(ends.dtype != np.int64 or ((ends < 0) | (ends >= n)).any() for ends in (u, v)):
        raise InputError(f"the ends of edges must be whole numbers from 0 to {n - 1}", path)

    proper = u != v
    low, high, weights, pairs, repeats = _merge(u[proper], v[proper], weights[proper], n, weighted)
    check_count(len(low), "edges", path)
    changes = {
        "dropped {} loop{}": len(u) - int(proper.sum()),
        "merged {} edge{} given in both directions": 0 if mirrored else pairs,
        "merged {} repeated edge{}" + (" by adding the weights" if weighted else ""): repeats,
    }
    if notes := [note.format(count, "s" * (count > 1)) for note, count in changes.items() if count]:
        log.warning(("" if path is None else f"{path}: ") + ", ".join(notes))

    tails, heads = np.concatenate([high, low]), np.concatenate([low, high])
    order = sorting_order(tails * n + heads)
    starts = np.concatenate([[0], np.cumsum(np.bincount(tails, minlength=n))])
    return Graph(labels, starts, heads.astype(np.int32)[order], np.tile(weights, 2)[order], vertex_weights)


def sorting_order(keys: np.ndarray) -> np.ndarray:
    """`argsort` for int64 keys from 0. Where their positions fit in the low bits, `sort` does it faster."""
    bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        return np.argsort(keys)
    packed = keys << bits
    packed |= np.arange(len(keys))
    packed.sort()
    packed &= (1 << bits) - 1
    return packed


def _merge(
    u: np.ndarray, v: np.ndarray, weights: np.ndarray, n: int, weighted: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray, int, int]:
    """Each distinct edge's ends and weight, then how many were mirrored pairs and how many were otherwise repeated."""
    keys = np.minimum(u, v) * n + np.maximum(u, v)
    order = sorting_order(keys)
    keys, u, weights = keys[order], u[order], weights[order]
    first = np.flatnonzero(np.diff(keys, prepend=-1))
    sizes = np.diff(first, append=len(keys))
    last = first + sizes - 1
    pair = (sizes == 2) & (u[first] != u[last]) & (weights[first] == weights[last])
    repeated = (sizes > 1) & ~pair
    merged = weights[first]
    if weighted and repeated.any():
        if weights.dtype == np.int64:
            merged[repeated] = np.add.reduceat(weights, first)[repeated]
        else:
            # Added as decimals, so that 0.1 and 0.2 give 0.3.
            spans = zip(first[repeated], last[repeated] + 1, strict=True)
            merged[repeated] = [float(sum(map(exact, weights[start:stop]))) for start, stop in spans]
    low, high = np.divmod(keys[first], max(n, 1))
    return low, high, numeric_array(merged, "edge weights"), int(pair.sum()), int(repeated.sum())


def read_edge_rows(rows: Table, n: int) -> tuple[range, np.ndarray, np.ndarray, np.ndarray | None]:
    """The labels, ends from 0 and weights in rows of `u v [weight]`, whose vertices count from 1 or from 0."""
    widths = rows.widths()
    width = 3 if len(rows) and widths[0] > 2 else 2
    rows.require(widths == width, "two vertices and a weight" if width == 3 else "two vertices")
    u, v = rows.array(0), rows.array(1)
    low, high = np.minimum(u, v), np.maximum(u, v)
    base = 0 if (low == 0).any() and not (high == n).any() else 1
    inside = (low >= base) & (high < n + base)
    if low.dtype != np.int64:
        inside &= (u == np.rint(u)) & (v == np.rint(v))
    rows.require(inside, f"vertices from {base} to {n + base - 1}, as the header says there are {n}")
    return range(base, n + base), u - base, v - base, rows.array(2) if width == 3 else None
