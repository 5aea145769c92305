"""Edge lists: rows of `u v [weight]`, bare, under a header of names, or under Gset's line of counts."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from hillwise.core.errors import log
from hillwise.formats.adjacency import Graph, from_edges, read_edge_rows
from hillwise.formats.columns import (
    below_header,
    find_header,
    headings,
    missing_columns,
    refuse_partial_header,
    with_comment_as_header,
)
from hillwise.formats.decimals import is_number
from hillwise.formats.headings import compounds, match_columns
from hillwise.formats.lookalikes import refuse_other_headings
from hillwise.formats.names import WHOLE, note_near_names
from hillwise.formats.signatures import GRAPH
from hillwise.formats.squares import refuse_unmatched_labels
from hillwise.formats.table import TITLE_ROWS, Table
from hillwise.formats.text import extension

_ENDINGS = "node vertex id nodeid name label city station airport"
_NUMBERED = ("node", "vertex", "id", "n", "v")
_COLUMNS = {
    "source": [*compounds("source from src tail start origin", _ENDINGS), "u", "i", "nodea"]
    + [name + "1" for name in _NUMBERED],
    "target": [*compounds("target to dst head end destination dest", _ENDINGS), "v", "j", "nodeb"]
    + [name + "2" for name in _NUMBERED],
    "weight": ["weight", "weights", "w", "edgeweight", "cost", "value", "distance", "length"],
}
_ENDS = ("source", "target")
_MISSING = frozenset(["", "nan", "na", "n/a", "#n/a", "#ref!", "null", "none", "inf", "-"])
_NOTATION = re.compile(r"\s*(\([^)]*,|\[[^]]*,|\S+:\s|\S+\s+(<?[-=]+>|--?|\u2192)\s)")  # (1, 2) or 1: 2 3 or 1 -> 2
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
    if not (header := find_header(table, _COLUMNS, _ENDS)):
        return None
    row, columns = header
    cells = headings(table, row)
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
        if table.heads_index(row):
            return True
        if table.is_numeric(-1):
            return not any(map(is_number, cells[:2])) or (len(cells) > 3 and not is_number(cells[0]))
        return not any(map(is_number, cells)) and (len(cells) != len(last) or len(last) == 3)

    count = next((row for row in range(min(len(table), TITLE_ROWS)) if not is_title(row)), 0)
    headed = any(map(is_number, last)) and not any(map(is_number, table.cells(count)))
    refuse_other_headings(GRAPH, table[: count + headed], "an edge list has source, target, weight")
    if len(last) > 4 or ((count or len(last) > 3) and not table.heads_index(max(count - 1, 0))):
        refuse_unmatched_labels(table)
    if all(text.split()[0] == "c" for text in table.texts[:count]):
        return table[count:]
    rows = table.skip(count)
    if len(rows.cells(-1)) > 3:
        refuse_partial_header(table, _COLUMNS, _ENDS)
    elif len(table.cells(count - 1)) == len(last) == len(table.cells(count)):
        _take_in_order(table, count - 1, len(rows.cells(-1)))
    return rows


def _take_in_order(table: Table, row: int, width: int) -> None:
    """Under a header that does not name both ends, the last `width` columns are `u v [weight]`, unless it objects."""
    cells, roles = table.cells(row)[-width:], list(_COLUMNS)
    found = match_columns(cells, _COLUMNS)
    if any(roles[at] != column and len(cells[at]) > 1 for column, at in found.items()):
        raise missing_columns(table, row, _COLUMNS, _ENDS)
    if cells[1:] and cells[1].casefold() not in ("edges", "m"):  # which head Gset's line of counts
        table.note(f"took the columns {', '.join(map(repr, cells))} for {', '.join(roles[:width])}", row)


def read_bare(table: Table) -> Graph:
    headed = with_comment_as_header(table)
    if headed is not table and (graph := read_headed(headed)) is not None:
        return graph
    table.require([not _NOTATION.match(table.texts[0])], "an edge as two plain cells, without brackets, arrow or colon")
    if {"source", "target", "weight"} & {cell.casefold() for cell in table.cells(0)} and table.separator:
        raise table.error("the header of an edge list needs the columns source and target", 0)
    width = 3 if len(table.cells(0)) > 2 else 2
    matrix = ", or a matrix with as many rows as columns" * (len(table.cells(0)) > 3)
    table.require_width(width, f"an edge, 'u v{' weight' * (width == 3)}'{matrix}")
    graph = _graph(table, 0, 1, 2 if width == 3 else None)
    named = isinstance(graph.labels[0], str) and width == 2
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
        labels, ends = table.distinct([source, target])
        _check_names(table, labels, ends)
        if all(map(WHOLE.fullmatch, labels)):  # 7 and 7.0 are one vertex, as they are in a grid
            numbers = [int(name.partition(".")[0]) for name in labels]
            labels = sorted(set(numbers))
            ranks = {number: rank for rank, number in enumerate(labels)}
            ends = np.array([ranks[number] for number in numbers])[ends]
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
    numbered = all(is_number(name) or name.lower() in _MISSING for name in names)
    if numbered or not all(names):
        good = np.array([bool(WHOLE.fullmatch(name) if numbered else name) for name in names])
        table.require(good[ends].reshape(-1, 2).all(axis=1), "two vertices, each a whole number or a name")
    if not _MISSING.isdisjoint(map(str.lower, names)):
        at = next(at for at, name in enumerate(names) if name.lower() in _MISSING)
        row = int(np.argmax(ends == at)) // 2
        table.note(f"took {names[at]!r} for the name of a vertex; if it marks a missing one, delete such rows", row)
    note_near_names(table, names)
