"""Cities from a table of points or of distances."""

from dataclasses import dataclass

import numpy as np

from hillwise.core.errors import log
from hillwise.formats.columns import as_labels, below_header, find_header, read_names, refuse_partial_header
from hillwise.formats.decimals import is_number
from hillwise.formats.limits import check_count
from hillwise.formats.squares import Square, counts_up, squares, without_count
from hillwise.formats.table import TITLE_ROWS, Table

_NAME = ["name", "city", "label", "place", "location", "stop", "id", "node", "index", "number", "no"]
_PLANE = {"x": ["x", "xcoord", "easting"], "y": ["y", "ycoord", "northing"], "z": ["z", "zcoord"]}
_GLOBE = {"latitude": ["latitude", "lat"], "longitude": ["longitude", "lon", "lng", "long"]}
_ADD_HEADER = "name the columns in a header: x, y or latitude, longitude, and optionally name"


@dataclass(frozen=True, eq=False)
class Cities:
    """The cities of a tour, and what gives their distances."""

    labels: list[int] | list[str]
    points: np.ndarray | None
    """float64[n, d], as in the file. Beside a matrix they are only for display."""
    matrix: np.ndarray | None
    """[n, n] from row to column, with a zero diagonal: int64 if whole, else float64."""
    metric: str
    """EXPLICIT for a matrix, EUCLIDEAN (unrounded), HAVERSINE (latitude, longitude), or a TSPLIB name."""


def cities_from_table(table: Table) -> Cities:
    for axes in (_GLOBE, _PLANE):
        if header := find_header(table, axes | {"name": _NAME}, list(axes)[:2]):
            # A matrix may have cities called X and Y.
            matrix = _matrix(table) if table.cells(-1)[0] in table.cells(header[0]) else None
            return matrix or _headed_points(table, *header, [axis for axis in axes if axis in header[1]])
    table = without_count(table)
    return _matrix(table) or _bare_points(table)


def _headed_points(table: Table, row: int, columns: dict[str, int], axes: list[str]) -> Cities:
    if "name" not in columns and 0 not in columns.values() and not is_number(table.cells(-1)[0]):
        columns["name"] = 0
    body = below_header(table, row, columns)
    return _points(body, columns.get("name"), [columns[axis] for axis in axes], on_globe="latitude" in axes)


def _points(rows: Table, name: int | None, axes: list[int], on_globe: bool = False) -> Cities:
    n = check_count(len(rows), "cities", rows.path)
    points = np.column_stack([rows.array(axis) for axis in axes]).astype(np.float64)
    if on_globe:
        latitude, longitude = np.abs(points.T)
        rows.require((latitude <= 90) & (longitude <= 360), "a latitude up to 90 and a longitude up to 360 degrees")
    labels = list(range(1, n + 1)) if name is None else as_labels(read_names(rows, name))
    return Cities(labels, points, None, "HAVERSINE" if on_globe else "EUCLIDEAN")


def _bare_points(table: Table) -> Cities:
    """Rows of `[name] x y [z]`."""
    width = len(table.cells(-1))
    start = next((row for row in range(min(len(table), TITLE_ROWS)) if any(map(is_number, table.cells(row)))), 0)
    if start and len(table.cells(start - 1)) == width:
        for axes in (_GLOBE, _PLANE):
            if any(find_header(table[start - 1 : start], axes, [axis]) for axis in list(axes)[:2]):
                refuse_partial_header(table, axes, list(axes)[:2])
        raise table.error(f"these are not the columns of points, nor of a square matrix; {_ADD_HEADER}", start - 1)
    rows = table.skip(start)
    width = len(rows.cells(0))
    first = rows.column(0)
    named = not any(map(is_number, first)) or (width > 2 and counts_up(first))
    if width - named not in (2, 3):
        expected = "TSPLIB, points, or a square matrix with the same filler all along its diagonal"
        raise rows.error(f"expected {expected}, got {len(rows)} rows of {width} cells", 0)
    rows.require_width(width, f"{width} cells, as in the first row")
    if not named and width == 3 and len(rows) > 1 and all(map(str.isdigit, first)) and len(set(first)) == len(first):
        raise rows.error(f"the first column could be an id or a coordinate; {_ADD_HEADER}", 0)
    if not named and rows.separator is None and len(rows) > 4 and first[0] == str(len(rows) - 1):
        raise rows.error(f"this line seems to count the others, as in a knapsack file; if not, {_ADD_HEADER}", 0)
    return _points(rows, 0 if named else None, list(range(named, width)))


def _matrix(table: Table) -> Cities | None:
    for square in squares(table):
        named = square.labelled and square.headed
        if named or _has_diagonal(square):
            check_count(len(square), "cities in a matrix", table.path)
            labels, distances = square.read(sparse=False)
            if len(square) in (2, 3) and not named:
                read = f"read the {len(square)} rows as a matrix of distances"
                log.warning(f"{table.path}: {read}; if they are points, {_ADD_HEADER}")
            return Cities(labels, None, distances, "EXPLICIT")
    return None


def _has_diagonal(square: Square) -> bool:
    """Tell distances from points that happen to form a square, by one filler all along the diagonal."""
    filler = square.filler()
    if len(square) == 1:
        return filler == 0
    return filler is not None and (len(square) > 2 or filler not in (square.cell(0, 1), square.cell(1, 0)))
