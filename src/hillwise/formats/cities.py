"""Cities from a table of points or of distances."""

from dataclasses import dataclass, replace

import numpy as np

from hillwise.core.errors import log
from hillwise.formats.columns import as_labels, below_header, find_header, read_names
from hillwise.formats.decimals import Number, is_number
from hillwise.formats.limits import check_count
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
    if len(table) > 1 and table.cells(0) == [str(len(table) - 1)]:
        table = table[1:]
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
        raise table.error(f"these are not the columns of points, nor of a square matrix; {_ADD_HEADER}", start - 1)
    rows = table.skip(start)
    width = len(rows.cells(0))
    first = rows.column(0)
    named = not any(map(is_number, first)) or (width > 2 and _counts_up(first))
    if width - named not in (2, 3):
        expected = "TSPLIB, points, or a square matrix with the same filler all along its diagonal"
        raise rows.error(f"expected {expected}, got {len(rows)} rows of {width} cells", 0)
    rows.require_width(width, f"{width} cells, as in the first row")
    if not named and width == 3 and len(rows) > 1 and all(map(str.isdigit, first)) and len(set(first)) == len(first):
        raise rows.error(f"the first column could be an id or a coordinate; {_ADD_HEADER}", 0)
    if not named and rows.separator is None and len(rows) > 4 and first[0] == str(len(rows) - 1):
        raise rows.error(f"this line seems to count the others, as in a knapsack file; if not, {_ADD_HEADER}", 0)
    return _points(rows, 0 if named else None, list(range(named, width)))


def _counts_up(cells: list[str]) -> bool:
    return any(cells == [str(start + step) for step in range(len(cells))] for start in (0, 1))


def _matrix(table: Table) -> Cities | None:
    """A square of distances, with labels above it, to its left, both or neither. None if the table is no such thing."""
    last = table.cells(-1)
    widest = max(len(last), len(table.cells(max(-2, -len(table)))))
    for labelled in (True, False):
        n = widest - labelled
        top = len(table) - n
        if n < 1 or not 0 <= top <= TITLE_ROWS:
            continue
        body = table[top:]
        above = table.cells(top - 1) if top else []
        left = [body.cells(row)[0] for row in range(n)] if labelled else []
        if labelled:
            # In a symmetric matrix without labels the first row also equals the first column, but has a number first.
            headed = len(above) in (n, n + 1) and sorted(above[-n:]) == sorted(left)
            headed = headed and (len(above) == n or not is_number(above[0]))
            if not headed and any(map(is_number, left)):
                continue
        else:
            headed = len(above) == n and (_counts_up(above) or not any(map(is_number, above)))
        title = top - headed
        if any(table.is_numeric(row) or is_number(table.cells(row)[-1]) for row in range(title)):
            continue
        if not (labelled and headed) and not _has_diagonal(body, labelled):
            continue
        check_count(n, "cities in a matrix", table.path)
        if labelled and not headed and len(above) >= n > 3:
            raise table.error("the cities in this header are not those at the start of the rows", top - 1)
        names = read_names(body, 0) if labelled else above if headed else [str(city + 1) for city in range(n)]
        if len(set(names)) < n:
            raise table.error("the names in this header must differ", top - 1)
        table.skip(title)
        if n in (2, 3) and not (labelled and headed):
            log.warning(f"{table.path}: read the {n} rows as a matrix of distances; if they are points, {_ADD_HEADER}")
        position = {name: at for at, name in enumerate(above[-n:] if headed else names)}
        return Cities(
            as_labels(names), None, _distances(body, labelled, [position[name] for name in names]), "EXPLICIT"
        )
    return None


def _has_diagonal(body: Table, labelled: bool) -> bool:
    """Tell distances from points that happen to form a square, by one filler all along the diagonal."""
    n = len(body)

    def cell(row: int, column: int) -> str | Number:
        text = "".join(body.cells(row)[labelled + column :][:1])
        return body.number(text, row) if is_number(text) else text

    filler = cell(0, 0)
    if n == 1:
        return filler == 0
    return all(cell(row, row) == filler for row in range(n)) and (n > 2 or filler not in (cell(0, 1), cell(1, 0)))


def _distances(body: Table, labelled: bool, columns: list[int]) -> np.ndarray:
    """`columns` gives the column of each row's own city, where a blank, a dash or anything else stands for zero."""
    n, separator = len(body), ";" if body.separator == ";" else "\t"
    texts = []
    for row, own in enumerate(columns):
        cells = body.cells(row)[labelled:]
        if len(cells) != n and not len(cells) == own == n - 1:
            raise body.error(f"expected {n} distances, one for each row of the matrix, got {len(cells)}", row)
        cells[own : own + 1] = ["0"]
        text = separator.join(cells)
        if not all(cells) or '"' in text or text.count(separator) != n - 1:
            raise body.error("expected a distance in every cell off the diagonal", row)
        texts.append(text)
    return replace(body, texts=texts, separator=separator).stream().reshape(n, n)[:, columns].copy()
