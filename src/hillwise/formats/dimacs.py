"""DIMACS graphs, in text and binary form."""

import re
from dataclasses import replace

import numpy as np

from hillwise.core.errors import InputError
from hillwise.formats.adjacency import Graph, from_edges, read_edge_rows
from hillwise.formats.rows import parse_table
from hillwise.formats.table import Table
from hillwise.formats.text import FilePath

_BINARY = re.compile(rb" *(\d{1,9}) *\r?\n(?=[cp]\s)")
_LOWER = 32  # the bit that makes a letter lower case
_PROBLEM = re.compile(r"\s*p\s+[a-z]+\s+\S+\s+\S+\s*$", re.IGNORECASE)


def is_dimacs(table: Table) -> bool:
    """Whether the file has a problem line near its top, or would be an edge list of "e" lines without one."""
    rows = (text for text in table.texts if text.lstrip()[0] not in "cC")
    first = [text for text, _ in zip(rows, range(20), strict=False)]
    edge_lines = [re.fullmatch(r"\s*e\s+\d+\s+\d+\s*", text) for text in first]
    return any(map(_PROBLEM.match, first)) or (bool(first) and all(edge_lines))


def read_dimacs(table: Table) -> Graph:
    parts = _by_letter(table)
    n, m = _counts(parts["p"])
    labels, u, v, weights = read_edge_rows(parts["e"], n)
    # Some files list both directions and count each edge once.
    both_ways = len(u) == 2 * m and np.array_equal(np.sort(u * n + v), np.sort(v * n + u))
    parts["p"].check_promise(m, m if both_ways else len(u), "edges")
    return from_edges(labels, u, v, weights, _vertex_weights(parts["n"], labels), path=table.path)


def is_binary_dimacs(content: bytes) -> bool:
    return bool(_BINARY.match(content))


def read_binary_dimacs(content: bytes, path: FilePath) -> Graph:
    """The length of a text preamble, the preamble, then row i of the lower triangle in i // 8 + 1 bytes."""
    length, _, rest = content.partition(b"\n")
    # Only comments can hold anything but ASCII.
    parts = _by_letter(parse_table("\n" + rest[: int(length)].decode("ascii", "replace").replace("\r", " "), path))
    n, m = _counts(parts["p"])
    bits = np.frombuffer(rest[int(length) :], np.uint8)
    full, spare = divmod(n, 8)
    parts["p"].check_promise((4 * full + spare) * (full + 1), len(bits), "bytes of edges")
    starts = np.concatenate([[0], np.cumsum(np.arange(n) // 8 + 1)]) * 8
    parts["p"].check_promise(m, int(np.bitwise_count(bits).sum()), "edges")
    ones = np.flatnonzero(np.unpackbits(bits))
    u = np.searchsorted(starts, ones, "right") - 1
    v = ones - starts[u]
    if (v > u).any():
        raise InputError("the binary data is damaged: it has bits above the diagonal", path)
    labels = range(1, n + 1)
    return from_edges(labels, u, v, None, _vertex_weights(parts["n"], labels), path=path)


def _by_letter(table: Table) -> dict[str, Table]:
    """The problem, edge and vertex lines, without their letters."""
    texts = list(map(str.lstrip, table.texts))
    letters = np.array(texts, "U1").view(np.uint32) | _LOWER
    # The d, v and x lines record how a graph was generated.
    table.require(np.isin(letters, list(b"cpendvx")), "a DIMACS line that starts with c, p, e or n")
    rests = replace(table.spaced(), texts=[text[1:] for text in texts])
    parts = {letter: rests.where(letters == ord(letter)) for letter in "pen"}
    for part in parts.values():
        if not all(map(str.strip, part.texts)):
            part.require([bool(text.strip()) for text in part.texts], "numbers after the letter")
    return parts


def _counts(problem: Table) -> tuple[int, int]:
    if len(problem) != 1:
        raise problem.error(f"expected one line 'p edge VERTICES EDGES', found {len(problem)}", -1)
    cells = problem.cells(0)
    if len(cells) != 3 or cells[0].lower() not in ("edge", "edges", "col", "clq", "graph"):
        raise problem.error(f"expected 'p edge VERTICES EDGES', got 'p {' '.join(cells)[:40]}'", 0)
    return problem.count(cells[1], 0, "vertices"), problem.count(cells[2], 0, "edges")


def _vertex_weights(rows: Table, labels: range) -> np.ndarray:
    rows.require_width(2, "a vertex and its weight")
    vertices, given = rows.array(0), rows.array(1)
    known = (vertices >= labels.start) & (vertices < labels.stop) & (vertices == np.rint(vertices))
    rows.require(known, f"a vertex from {labels.start} to {labels.stop - 1}")
    weights = np.ones(len(labels), given.dtype)
    weights[vertices - labels.start] = given
    rows.require(weights[vertices - labels.start] == given, "only one weight for this vertex")
    return weights
