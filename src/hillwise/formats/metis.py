"""METIS graphs: `n m [format [weights per vertex]]`, then the neighbours of each vertex on a line."""

import re

import numpy as np

from hillwise.formats.adjacency import Graph, from_edges, sorting_order
from hillwise.formats.table import Table


def has_metis_header(table: Table) -> bool:
    return bool(re.fullmatch(r"\s*\d+\s+\d+(\s+[01]{1,3}(\s+\d+)?)?\s*", table.texts[0]))


def read_metis(table: Table, text: str) -> Graph:
    """`text` is the whole file, whose blank lines are isolated vertices."""
    table = table.spaced()
    header, body = table.cells(0), table[1:]
    n, m = table.count(header[0], 0, "vertices"), table.count(header[1], 0, "edges")
    sized, vertex_weighted, weighted = (int(digit) for digit in [*header, "0"][2].zfill(3))
    if header[3:] not in ([], ["0"], ["1"]):
        raise table.error("METIS files with several weights for each vertex are not supported", 0)
    lead, step = sized + vertex_weighted, 1 + weighted
    if len(body) > n:
        table.check_promise(n, len(body), "METIS vertex lines")

    widths = body.widths()
    body.require((widths >= lead) & ((widths - lead) % step == 0), f"a METIS line of format {[*header, '0'][2]}")
    degrees = (widths - lead) // step
    table.check_promise(2 * m, int(degrees.sum()), "METIS neighbours, two for each edge")
    vertices = _vertices(table, text, n, lead)

    numbers = body.stream()
    firsts = np.cumsum(widths) - widths
    entries = np.delete(numbers, (firsts[:, None] + np.arange(lead)).ravel()).reshape(-1, step)
    rows = np.repeat(np.arange(len(body)), degrees)
    u, v, weights = vertices[rows], entries[:, 0] - 1, entries[:, 1] if weighted else None
    outside = (v < 0) | (v >= n) | (v != np.rint(v))
    body.require(np.bincount(rows[outside], minlength=len(body)) == 0, f"METIS neighbours from 1 to {n}")
    v = v.astype(np.int64)
    body.require(np.bincount(rows[u == v], minlength=len(body)) == 0, "METIS neighbours other than the vertex itself")
    forward, backward = sorting_order(u * n + v), sorting_order(v * n + u)
    if not np.array_equal((u * n + v)[forward], (v * n + u)[backward]):
        lone = int(np.argmin(np.isin(u * n + v, v * n + u)))
        raise body.error(f"METIS lists each edge at both ends, but not so {u[lone] + 1}-{v[lone] + 1}", rows[lone])
    if weights is not None and (differs := weights[forward] != weights[backward]).any():
        raise body.error("an edge on this line has another weight at its other end", rows[forward[differs][0]])
    vertex_weights = numbers[firsts + sized] if vertex_weighted else None
    return from_edges(range(1, n + 1), u, v, weights, vertex_weights, path=table.path, mirrored=True)


def _vertices(table: Table, text: str, n: int, lead: int) -> np.ndarray:
    """The vertex, from 0, of each row under the header."""
    if lead or len(table) - 1 == n:
        table.check_promise(n, len(table) - 1, "METIS vertex lines")
        return np.arange(n)
    counted = np.cumsum([not line.lstrip().startswith(("%", "#")) for line in text.split("\n")])
    vertices = counted[table.lines[1:] - 1] - counted[table.lines[0] - 1] - 1
    table[1:].require(vertices < n, f"only {n} METIS vertex lines, blank ones included")
    return vertices
