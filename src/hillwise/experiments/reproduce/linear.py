"""Linear-programming bounds on the weight of an independent set."""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import linprog
from scipy.sparse import csr_array

from hillwise.formats.graph import Graph


def _around(graph: Graph) -> list[set[int]]:
    return [set(neighbours.tolist()) for neighbours in np.split(graph.neighbours, graph.starts[1:-1])]


def _bound(graph: Graph, groups: list[list[int]]) -> float:
    """The most weight with a total of at most 1 in each group."""
    starts = np.cumsum([0, *map(len, groups)])
    rows = csr_array((np.ones(starts[-1]), np.concatenate(groups), starts), shape=(len(groups), len(graph)))
    return float(-linprog(-graph.vertex_weights, A_ub=rows, b_ub=np.ones(len(groups)), bounds=(0, 1)).fun)


def edge_bound(graph: Graph) -> float:
    return _bound(graph, [[u, v] for u, others in enumerate(_around(graph)) for v in others if u < v])


def clique_bound(graph: Graph) -> float:
    return _bound(graph, list(maximal_cliques(_around(graph), [], set(range(len(graph))), set())))


def maximal_cliques(
    around: list[set[int]], clique: list[int], candidates: set[int], done: set[int]
) -> Iterator[list[int]]:
    """Bron and Kerbosch's search, with a pivot."""
    if not candidates and not done:
        yield clique
        return
    pivot = max(candidates | done, key=lambda vertex: len(around[vertex] & candidates))
    for vertex in candidates - around[pivot]:
        yield from maximal_cliques(around, [*clique, vertex], candidates & around[vertex], done & around[vertex])
        candidates, done = candidates - {vertex}, done | {vertex}
