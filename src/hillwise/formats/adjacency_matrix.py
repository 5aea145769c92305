"""A graph as a square table, with an edge wherever it is not zero."""

import numpy as np

from hillwise.core.errors import log
from hillwise.formats.adjacency import Graph, from_edges
from hillwise.formats.decimals import is_number
from hillwise.formats.limits import check_count
from hillwise.formats.squares import Square, squares, without_count
from hillwise.formats.table import Table

_AS_EDGES = "for edges, put the line 'source target' on top"


def read_clear_matrix(table: Table) -> Graph | None:
    """The graph of a matrix that can be no list of edges, by its labels or its width."""
    for square in squares(without_count(table)):
        named = square.labelled and square.headed and len(square) > 1 and not all(map(is_number, square.above))
        wide = len(square) + square.labelled > 3
        # A METIS header has four numbers at most.
        bare = not square.above and len(first := square.body.cells(0)) > 4 and not any(map(str.isalpha, first[-1][:1]))
        if named or bare or (wide and _is_plain(square)):
            return _graph(square)
    return None


def read_small_matrix(table: Table) -> Graph | None:
    """Two or three rows of as many numbers are also edges, but then odd ones: loops, repeats or of weight 0."""
    for square in squares(without_count(table)):
        if len(square) in (2, 3) and _is_plain(square):
            cells = _cells(square)
            if not (_is_binary(square) or cells == [list(column) for column in zip(*cells, strict=True)]):
                advice = f"label the rows and columns of a matrix, or {_AS_EDGES}"
                raise square.body.error(f"this could be an adjacency matrix or a list of edges; {advice}", 0)
            log.warning(f"{table.path}: read the {len(square)} rows as an adjacency matrix; {_AS_EDGES}")
            return _graph(square)
    return None


def _is_plain(square: Square) -> bool:
    """Whether it has no loops, or else no weights."""
    return square.filler() in (0, "", "-") or (len(square) in (3, 4) and _is_binary(square))


def _is_binary(square: Square) -> bool:
    return all(cell in (0, 1) for row in _cells(square) for cell in row)


def _cells(square: Square) -> list[list[object]]:
    return [[square.cell(row, column) for column in range(len(square))] for row in range(len(square))]


def _graph(square: Square) -> Graph:
    check_count(len(square), "vertices in a matrix", square.table.path)
    labels, matrix = square.read(sparse=True)
    u, v = np.nonzero(matrix)
    return from_edges(labels, u, v, matrix[u, v], path=square.table.path, mirrored=True)
