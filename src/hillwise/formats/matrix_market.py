"""Matrix Market files, as the graphs of their entries."""

import re

from hillwise.core.errors import InputError
from hillwise.formats.adjacency import Graph, from_edges, read_edge_rows
from hillwise.formats.rows import parse_table
from hillwise.formats.table import Table
from hillwise.formats.text import FilePath

_BANNER = re.compile(r"\s*%+ ?MatrixMarket(.*)", re.IGNORECASE)
_COMMENTED_SIZE = re.compile(r"^%+(?= *(\d+) +\1 +\d+ *\n\s*\d)", re.MULTILINE)


def is_matrix_market(text: str) -> bool:
    return bool(_BANNER.match(text))


def read_matrix_market(text: str, path: FilePath) -> Graph:
    banner = " ".join(_BANNER.findall(text[:10_000])[:1]).lower().split()
    kinds = (["matrix"], ["coordinate"], ["pattern", "integer", "real", "double"], ["general", "symmetric"])
    if len(banner) != 4 or any(word not in known for word, known in zip(banner, kinds, strict=True)):
        expected = "'matrix coordinate', then pattern, integer or real, then general or symmetric"
        raise InputError(f"a graph in Matrix Market form is {expected}; got {' '.join(banner)[:60]!r}", path, 1)
    table = _with_size_line(parse_table(text, path).spaced(), text)
    table[:1].require_width(3, "the size line 'ROWS COLUMNS ENTRIES'")
    rows, columns, entries = table.cells(0)
    n = table.count(rows, 0, "vertices")
    if table.count(columns, 0, "vertices") != n:
        raise table.error(f"the matrix of a graph is square, but this is {rows} by {columns}", 0)
    table.check_promise(table.count(entries, 0, "edges"), len(table) - 1, "entries")
    labels, u, v, weights = read_edge_rows(table[1:], n)
    if banner[2] != "pattern" and weights is None and len(u):
        raise table.error(f"expected a value after each row and column, as the matrix is {banner[2]}", 1)
    return from_edges(labels, u, v, weights, path=path, mirrored=banner[3] == "general")


def _with_size_line(table: Table, text: str) -> Table:
    """Restore a size line that was commented out to make the file pass for an edge list."""
    first = table.cells(0)
    if len(first) == 3 and first[0] == first[1] and first[2] == str(len(table) - 1):
        return table
    if not (match := _COMMENTED_SIZE.search(text)):
        return table
    size = text[match.end() : text.index("\n", match.end())]
    line = text.count("\n", 0, match.start()) + 1
    return table.with_first_row(size, line)
