"""Cities from a user's arrays, the checks that all cities pass, and cities as the text of a file."""

import csv
import io
from typing import Any

import numpy as np

from hillwise.core.errors import InputError, unknown_name
from hillwise.core.task import LARGEST_EXACT
from hillwise.formats.cities import Cities
from hillwise.formats.limits import MAX_MAGNITUDE, check_count
from hillwise.problems.tsp.distances import METRICS

UNROUNDED = ("EUCLIDEAN", "HAVERSINE")


def from_arrays(points: Any, matrix: Any, metric: str | None) -> Cities:
    if matrix is None:
        metric = str(metric or "EUCLIDEAN").upper()
        if metric not in METRICS:
            raise unknown_name("metric", metric, METRICS)
    elif metric is not None:
        raise InputError("a metric goes with points; a matrix holds the distances themselves")
    if points is not None:
        points = _points(points, metric or "EUCLIDEAN")
    if matrix is not None:
        matrix = _matrix(matrix)
        if points is not None and len(points) != len(matrix):
            raise InputError(f"the matrix has {len(matrix)} cities, but there are {len(points)} points")
    n = len(points if matrix is None else matrix)
    return Cities(list(range(1, n + 1)), points, matrix, metric or "EXPLICIT")


def checked_labels(labels: Any, n: int) -> list[Any]:
    labels = [label.item() if isinstance(label, np.generic) else label for label in labels]
    if len(labels) != n or len(set(map(str, labels))) != n:
        raise InputError(f"labels must name each of the {n} cities, all differently, got {str(labels)[:60]}")
    return labels


def _numbers(given: Any, name: str) -> np.ndarray:
    try:
        array = np.array(given, order="C")
    except ValueError:
        raise InputError(f"the rows of {name} must have the same length") from None
    if array.ndim != 2 or not array.size or array.dtype.kind not in "biuf":
        raise InputError(f"{name} must be a table of numbers with a row for each city, got {str(given)[:60]}")
    return array.astype(np.float64, copy=False)


def _require_finite(array: np.ndarray, name: str) -> None:
    if not (fine := np.abs(array) <= MAX_MAGNITUDE).all():
        row, column = np.argwhere(~fine)[0]
        raise InputError(
            f"{name}[{row}, {column}] must be finite and below {MAX_MAGNITUDE:g}, got {array[row, column]}"
        )


def _points(given: Any, metric: str) -> np.ndarray:
    points = _numbers(given, "points")
    axes = (2, 3) if metric == "EUCLIDEAN" else (3,) if metric.endswith("3D") else (2,)
    if points.shape[1] not in axes:
        raise InputError(f"points must have {' or '.join(map(str, axes))} columns, got the shape {points.shape}")
    check_count(len(points), "cities")
    _require_finite(points, "points")
    if metric == "HAVERSINE" and (np.abs(points) > (90, 360)).any():
        raise InputError("points must be a latitude up to 90 and a longitude up to 360 degrees")
    return points


def _matrix(given: Any) -> np.ndarray:
    matrix = _numbers(given, "matrix")
    if matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"matrix must be square, got the shape {matrix.shape}")
    check_count(len(matrix), "cities in a matrix")
    np.fill_diagonal(matrix, 0)  # no tour uses it, and it often holds infinity
    _require_finite(matrix, "matrix")
    if (matrix != np.rint(matrix)).any():
        return matrix
    require_summable(np.abs(matrix).max(), len(matrix))
    return matrix.astype(np.int64)


def is_whole(cities: Cities) -> bool:
    return cities.metric not in UNROUNDED if cities.matrix is None else cities.matrix.dtype.kind != "f"


def longest_leg(cities: Cities) -> float:
    """A size that no distance passes."""
    if cities.matrix is not None:
        return max(float(cities.matrix.max()), -float(cities.matrix.min()))
    assert cities.points is not None
    if cities.metric in ("GEO", "HAVERSINE"):
        return 20040.0
    return float(sum(np.ptp(column) for column in cities.points.T)) + is_whole(cities)


def require_summable(longest: float, n: int) -> None:
    """For whole distances. Two tours differ by up to twice the length of one."""
    if not 2 * n * longest < LARGEST_EXACT:
        raise InputError(
            f"the distances are too large: with {n:,} cities, sums are exact only for distances up to "
            f"{LARGEST_EXACT // (2 * n):,}, and these may reach {longest:,.0f}"
        )


def as_text(cities: Cities) -> tuple[str, str]:
    """A file extension and a text: TSPLIB where that can hold the cities, and otherwise CSV."""
    labels, matrix, n = cities.labels, cities.matrix, len(cities.labels)
    points = [] if cities.points is None else cities.points.tolist()
    if matrix is None and cities.metric in UNROUNDED:
        axes = ["latitude", "longitude"] if cities.metric == "HAVERSINE" else ["x", "y", "z"][: len(points[0])]
        return _csv(["name", *axes], labels, points)
    if matrix is not None and labels != list(range(1, n + 1)):
        return _csv(["city", *labels], labels, matrix.tolist())
    if not all(isinstance(label, int) for label in labels):
        raise InputError(f"only TSPLIB holds the metric {cities.metric}, and its labels must be whole numbers")
    kind = "TSP" if matrix is None or np.array_equal(matrix, matrix.T) else "ATSP"
    lines = [f"TYPE: {kind}", f"DIMENSION: {n}", f"EDGE_WEIGHT_TYPE: {cities.metric}"]
    if matrix is not None:
        lines += ["EDGE_WEIGHT_FORMAT: FULL_MATRIX", "EDGE_WEIGHT_SECTION"]
        lines += [" ".join(map(str, row)) for row in matrix.tolist()]
    if points:
        lines.append("NODE_COORD_SECTION" if matrix is None else "DISPLAY_DATA_SECTION")
        lines += [" ".join(map(str, [label, *point])) for label, point in zip(labels, points, strict=True)]
    return f".{kind.lower()}", "\n".join([*lines, "EOF", ""])


def _csv(header: list[Any], labels: list[Any], rows: list[list[float]]) -> tuple[str, str]:
    text = io.StringIO()
    named = ([label, *row] for label, row in zip(labels, rows, strict=True))
    csv.writer(text, lineterminator="\n").writerows([header, *named])
    return ".csv", text.getvalue()
