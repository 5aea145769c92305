"""Formats that declare what they are, so that no reader takes a file of another problem for its own."""

import re
from os import PathLike

from hillwise.core.errors import InputError

GRAPH, CITIES, KNAPSACK, PACKING = "a graph", "a set of cities", "a knapsack", "a bin packing"
CHANNEL, SEQUENCE, RANKING, ARRAYS = "a channel", "a sequence", "a ranking file", "numbers to sort"

HEAD = 20_000  # bytes
_SIGNATURES = [
    (GRAPH, "a DIMACS graph", rb"p[ \t]+(edges?|col|clq)[ \t]+\d+[ \t]+\d+\s"),
    (GRAPH, "a Matrix Market file", rb"%+ ?MatrixMarket"),
    (CITIES, "a TSPLIB file", rb"(NODE_COORD|EDGE_WEIGHT|TOUR)_SECTION\b"),
    (RANKING, "a ranking file", rb"[-+.\d]+[ \t]+qid:"),
    (SEQUENCE, "a FASTA file", rb">[^\r\n]*\r?\n[A-Z]{5,}\r?$"),
]


def refuse_other_formats(content: bytes, path: str | PathLike[str], wanted: str) -> None:
    """`wanted` says what the file is to hold, as the constants above do."""
    head = content[:HEAD].removeprefix(b"\xef\xbb\xbf")
    for problem, name, pattern in _SIGNATURES:
        if problem != wanted and (found := re.search(rb"(?im)^[ \t]*" + pattern, head)):
            raise InputError(f"this is {name}, not {wanted}", path, head.count(b"\n", 0, found.start()) + 1)
