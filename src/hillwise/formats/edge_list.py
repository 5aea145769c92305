"""Edge lists: rows of `u v [weight]`, bare, under a header of names, or under Gset's line of counts."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from hillwise.core.errors import log
from hillwise.formats.adjacency import Graph, from_edges, read_edge_rows
from hillwise.formats.columns import as_labels, below_header, find_header, note_near_names, refuse_partial_header
from hillwise.formats.decimals import is_number
from hillwise.formats.lookalikes import refuse_other_headings
from hillwise.formats.signatures import GRAPH
from hillwise.formats.table import TITLE_ROWS, Table
from hillwise.formats.text import extension

_NUMBERED = ("node", "vertex", "id", "n", "v")
_COLUMNS = {
    "source": ["source", "from", "src", "u", "i", "tail", "start", "origin", "fromnodeid", "nodea"]
    + [name + "1" for name in _NUMBERED],
    "target": ["target", "to", "dst", "v", "j", "head", "end", "destination", "dest", "tonodeid", "nodeb"]
    + [name + "2" for name in _NUMBERED],
    "weight": ["weight", "w", "edgeweight", "cost", "value", "distance", "length"],
}
SAY_SO = "if it is an edge, put the line 'source target' above it"


def without_attributes(table: Table) -> Table:
    """Turn networkx's `u v {'weight': w}` into `u v w`."""
    if not table.texts[-1].rstrip().endswith("}"):
        return table
    weight = re.compile(r"""['"]weight['"]: (?:np\.\w+\()?([^,})]+)""")
    parts = [text.partition(" {") for text in table.texts]
    texts = [f"{ends} {[*weight.findall(attributes), 1][0]}" for ends, _, attributes in parts]
    return replace(table.spaced(), texts=texts)


def read_headed(table: Table) -> Graph | None:
    """The graph of a table whose header names the two ends, or None if it has no such header."""
    if not (header := find_header(table, _COLUMNS, ["source", "target"])):
        return None
    row, columns = header
    cells = table.cells(row)
    ends = {cells[columns["source"]], cells[columns["target"]]}
    if any(map(is_number, cells)):
        return None
    # Short names such as u and v1 also serve as vertices.
    others = (table.cells(other) for other in range(len(table)) if other != row)
    if max(map(len, ends)) <= 2 and not table.is_numeric(-1) and any(ends.intersection(cells) for cells in others):
        return None
    return _graph(below_header(table, row, columns), columns["source"], columns["target"], columns.get("weight"))


def is_named_as_edges(table: Table) -> bool:
    return extension(table.path) in (".edges", ".edgelist", ".el")


def has_counts(table: Table, rows: Table) -> bool:
    """Whether the first row is `n m` and not an edge. `rows` are the others."""
    first = table.cells(0)
    if len(first) != 2 or not all(re.fullmatch(r"[0-9]{1,30}", cell) for cell in first):
        return False
    n, m = map(int, first)
    if not len(rows):
        return m == 0 or m > n + 1
    if len(rows.cells(0)) == 3:
        return True
    if is_named_as_edges(table) or rows.grid is None or rows.grid.max() > n:
        return False
    if m != len(rows) and m > n + 1:
        raise table.error(f"this line seems to promise {m} edges, but the file has {len(rows)}; {SAY_SO}", 0)
    if m == len(rows) < n:
        log.warning(f"{table.path}: read the first line as the numbers of vertices and edges; {SAY_SO}")
    elif m != len(rows):
        rest = "some are missing" if m > len(rows) else "there are too many"
        log.warning(f"{table.path}: read the first line as an edge; if it counts the vertices and edges, {rest}")
    return m == len(rows)


def read_gset(table: Table, rows: Table) -> Graph:
    n, m = table.cells(0)
    vertices = table.count(n, 0, "vertices")
    table.check_promise(table.count(m, 0, "edges"), len(rows), "edges")
    return from_edges(*read_edge_rows(rows, vertices), path=table.path)


def without_title(table: Table) -> Table:
    """Drop first rows that are words where all the rest have numbers, or that are no row of the table at all."""
    last = table.cells(-1)

    def is_title(row: int) -> bool:
        cells = table.cells(row)
        if table.is_numeric(-1):
            return not any(map(is_number, cells[:2])) or (len(cells) > 3 and not is_number(cells[0]))
        return not any(map(is_number, cells)) and (len(cells) != len(last) or len(last) == 3)

    count = next((row for row in range(min(len(table), TITLE_ROWS)) if not is_title(row)), 0)
    headed = any(map(is_number, last)) and not any(map(is_number, table.cells(count)))
    refuse_other_headings(GRAPH, table[: count + headed], "an edge list has source, target, weight")
    if count and len(last) > 3:
        refuse_partial_header(table, _COLUMNS, ["source", "target"])
    comments = all(text.split()[0] == "c" for text in table.texts[:count])
    return table[count:] if comments else table.skip(count)


def read_bare(table: Table) -> Graph:
    if {"source", "target", "weight"} & {cell.casefold() for cell in table.cells(0)} and table.separator in (",", ";"):
        raise table.error("the header of an edge list needs the columns source and target", 0)
    width = 3 if len(table.cells(0)) > 2 else 2
    matrix = ", or a matrix with as many rows as columns" * (len(table.cells(0)) > 3)
    table.require_width(width, f"an edge, 'u v{' weight' * (width == 3)}'{matrix}")
    graph = _graph(table, 0, 1, 2 if width == 3 else None)
    named = isinstance(graph.labels[0], str) and table.separator in (",", ";") and width == 2
    if named and len(table) > 1 and list(graph.starts[:3]) == [0, 1, 2]:
        log.warning(f"{table.path}: read the first line as an edge; if it is a header, call the columns source, target")
    return graph


def _graph(table: Table, source: int, target: int, weight: int | None) -> Graph:
    """Numbered vertices come in rising order, and named ones in order of appearance."""
    labels: list[Any]
    weights = None if weight is None else table.array(weight)
    if table.grid is not None and max(source, target) < table.grid.shape[1]:
        pairs = table.grid[:, [source, target]]
        table.require((pairs == np.rint(pairs)).all(axis=1), "whole numbers or names as vertices")
        labels, ends = _ranks(pairs.astype(np.int64).ravel())
    else:
        names, ends = table.distinct([source, target])
        _check_names(table, names, ends)
        labels = as_labels(names)
        if isinstance(labels[0], int):
            ends = np.argsort(sorted(range(len(labels)), key=labels.__getitem__))[ends]
            labels.sort()
    return from_edges(labels, ends[0::2], ends[1::2], weights, path=table.path)


def _ranks(numbers: np.ndarray) -> tuple[list[int], np.ndarray]:
    """The distinct numbers in rising order, and the position of each number among them."""
    if numbers.min() < 0 or numbers.max() > 4 * len(numbers):
        distinct, ranks = np.unique(numbers, return_inverse=True)
        return distinct.tolist(), ranks
    used = np.bincount(numbers) > 0
    return np.flatnonzero(used).tolist(), (np.cumsum(used) - 1)[numbers]


def _check_names(table: Table, names: list[str], ends: np.ndarray) -> None:
    """Refuse a missing vertex, and fractions among vertices that are otherwise numbers."""
    missing = ("", "nan", "na", "n/a", "#n/a", "null", "none", "inf", "-")
    numbered = all(is_number(name) or name.lower() in missing for name in names)
    if numbered or not all(names):
        good = np.array([isinstance(as_labels([name])[0], int) if numbered else bool(name) for name in names])
        table.require(good[ends].reshape(-1, 2).all(axis=1), "two vertices, each a whole number or a name")
    note_near_names(table, names)
