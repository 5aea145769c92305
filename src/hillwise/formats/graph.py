"""Graphs from any file format or Python object."""

from collections.abc import Iterable
from contextlib import nullcontext
from os import PathLike
from typing import Any

import numpy as np

from hillwise.core.errors import InputError, log
from hillwise.formats import adjacency_matrix, dimacs, edge_list, matrix_market, metis
from hillwise.formats.adjacency import Graph, from_edges
from hillwise.formats.lookalikes import SAMPLE, expecting
from hillwise.formats.rows import parse_table
from hillwise.formats.signatures import GRAPH
from hillwise.formats.table import Table
from hillwise.formats.text import FilePath, decode, extension, read_bytes

__all__ = ["Graph", "as_graph", "from_edges", "read_graph"]


def read_graph(path: FilePath) -> Graph:
    """Read DIMACS (text or binary), Gset, METIS, Matrix Market, a matrix or an edge list, told apart by content."""
    content = read_bytes(path, GRAPH)
    if dimacs.is_binary_dimacs(content):
        return dimacs.read_binary_dimacs(content, path)
    text = decode(content, path)
    if matrix_market.is_matrix_market(text):
        return matrix_market.read_matrix_market(text, path)
    table = parse_table(text, path)
    if dimacs.is_dimacs(table):
        return dimacs.read_dimacs(table)
    table = edge_list.without_attributes(table)
    listed = edge_list.is_named_as_edges(table)
    if not listed and (graph := adjacency_matrix.read_clear_matrix(table)) is not None:
        return graph
    if (graph := edge_list.read_headed(table)) is not None:
        return graph
    if not listed and (graph := adjacency_matrix.read_small_matrix(table)) is not None:
        return graph
    table = edge_list.without_title(table)
    with nullcontext() if listed else expecting(GRAPH, table, "put the header 'source target' on top"):
        return _read_unnamed(table, text)


def _read_unnamed(table: Table, text: str) -> Graph:
    """METIS, Gset and bare edge lists all start with two or three numbers, so only the rest can tell."""
    rows = table[1:]
    if metis.has_metis_header(table):
        named_metis = extension(table.path) in (".graph", ".metis")
        try:
            graph = metis.read_metis(table, text)
        except InputError:
            if _meant_as_metis(table, rows, named_metis):
                raise
        else:
            # With two neighbours on each line, the lines are also the n edges that the header promises.
            both = len(table.cells(0)) == 2 and len(rows) > 3 and rows.grid is not None and rows.grid.shape[1] == 2
            if both and not named_metis:
                raise table.error("this could be METIS or an edge list; name it *.graph, or give each edge a weight", 0)
            if not named_metis and len(rows) and (table[:SAMPLE].widths() == 3).all():
                log.warning(f"{table.path}: read as METIS; if these are edges, put 'source target weight' on top")
            if not len(rows) and not named_metis:
                log.warning(
                    f"{table.path}: read the only line as the numbers of vertices and edges; {edge_list.SAY_SO}"
                )
            return graph
    return edge_list.read_gset(table, rows) if edge_list.has_counts(table, rows) else edge_list.read_bare(table)


def _meant_as_metis(table: Table, rows: Table, named_metis: bool) -> bool:
    """Whether a file that is not valid METIS is better explained as a broken one than as a list of edges."""
    widths = np.bincount(rows[:1000].widths(), minlength=4)
    if widths[2:4].max() < 0.75 * widths.sum() - 1:
        return True
    if not named_metis:
        return False
    n, m = (table.number(cell, 0) for cell in table.cells(0)[:2])
    return rows.grid is None or (m != len(rows) and rows.grid[:, :2].max() <= n)


def as_graph(source: Any) -> Graph:
    """A Graph from a Graph, a path, a square array or sparse matrix, a networkx graph, or (u, v[, weight]) tuples.

    A matrix has an edge wherever it is not zero, and its labels count from 0.
    """
    if isinstance(source, Graph):
        return source
    if isinstance(source, str | PathLike):
        return read_graph(source)
    if isinstance(source, np.ndarray) or hasattr(source, "tocoo"):
        return _from_matrix(source)
    if hasattr(source, "is_multigraph"):
        vertices = dict(source.nodes(data="weight", default=1))
        edges = [(u, v) if weight is None else (u, v, weight) for u, v, weight in source.edges(data="weight")]
        return _from_tuples(edges, list(vertices), list(vertices.values()))
    if not isinstance(source, Iterable):
        raise InputError(f"expected a path, a matrix, a networkx graph or a list of edges, got {type(source).__name__}")
    edges = list(source)
    for edge in edges:
        if not isinstance(edge, tuple | list | np.ndarray) or len(edge) not in (2, 3):
            raise InputError(f"an edge is (u, v) or (u, v, weight), got {edge!r}; give a matrix as a NumPy array")
    try:
        ends = dict.fromkeys(end for edge in edges for end in edge[:2])
    except TypeError:
        raise InputError("the vertices of a list of edges must be hashable, such as numbers or strings") from None
    labels = [end.item() if isinstance(end, np.generic) else end for end in ends]
    return _from_tuples(edges, sorted(labels) if all(isinstance(label, int) for label in labels) else labels, None)


def _from_tuples(edges: list[Any], labels: list[Any], vertex_weights: list[Any] | None) -> Graph:
    index = {label: position for position, label in enumerate(labels)}
    weighted = any(len(edge) == 3 for edge in edges)
    weights = [edge[2] if len(edge) == 3 else 1 for edge in edges] if weighted else None
    u, v = [index[edge[0]] for edge in edges], [index[edge[1]] for edge in edges]
    return from_edges(labels, u, v, weights, vertex_weights)


def _from_matrix(matrix: Any) -> Graph:
    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"the matrix of a graph is square, got shape {matrix.shape}; give edges as a list of tuples")
    if isinstance(matrix, np.ndarray):
        u, v = np.nonzero(matrix)
        weights = np.asarray(matrix)[u, v]
    else:
        entries = matrix.tocoo(copy=True)
        entries.sum_duplicates()
        entries.eliminate_zeros()
        u, v, weights = entries.row, entries.col, entries.data
    return from_edges(matrix.shape[0], u, v, weights, mirrored=True)
