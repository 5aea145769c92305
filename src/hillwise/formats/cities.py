"""Cities from a table of points or of distances."""

from dataclasses import dataclass

import numpy as np

from hillwise.core.errors import log
from hillwise.formats.columns import below_header, find_header, missing_columns, with_comment_as_header
from hillwise.formats.decimals import is_number
from hillwise.formats.headings import compounds, match_columns
from hillwise.formats.limits import check_count
from hillwise.formats.names import as_labels, read_names
from hillwise.formats.squares import Square, counts_up, refuse_unmatched_labels, squares, without_count
from hillwise.formats.table import Table

_NAME = ["name", *compounds("city label place location stop node", "name id no number"), "id", "index", "number", "no"]
_PLANE = {
    axis: [*compounds(axis, "coord coordinate pos position"), *others]
    for axis, others in (("x", ["easting"]), ("y", ["northing"]), ("z", []))
}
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
    if cities := _headed(table):
        return cities
    rows = without_count(table)
    return _matrix(rows) or _headed(with_comment_as_header(table)) or _bare_points(rows)


def _headed(table: Table) -> Cities | None:
    for axes in (_GLOBE, _PLANE):
        if header := find_header(table, axes | {"name": _NAME}, list(axes)[:2]):
            # A matrix may have cities called X and Y.
            matrix = _matrix(table) if table.cells(-1)[0] in table.cells(header[0]) else None
            return matrix or _headed_points(table, *header, [axis for axis in axes if axis in header[1]])
    return None


def _headed_points(table: Table, row: int, columns: dict[str, int], axes: list[str]) -> Cities:
    first = table.cells(min(row + 1, len(table) - 1))[0]
    if "name" not in columns and 0 not in columns.values() and first and not is_number(first):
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
    width, start = len(table.cells(-1)), table.first_with_number() or int(table.heads_index(0))
    if width > 2:
        refuse_unmatched_labels(table)
    if start and len(table.cells(start - 1)) == width:
        for axes in (_GLOBE, _PLANE):
            if match_columns(table.cells(start - 1), axes).keys() - {"z"}:
                raise missing_columns(table, start - 1, axes, list(axes)[:2])
        shape = f"{len(table) - start} rows of {width} cells are no square matrix"
        raise table.error(f"these are not the columns of points, and {shape}; {_ADD_HEADER}", start - 1)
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
    if not named and rows.separator and rows.cells(0) == ["0", "1", "2"][:width]:
        rows.note(f"read this line as a point; if it numbers the columns, as pandas does, {_ADD_HEADER}", 0)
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
