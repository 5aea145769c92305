"""Distances as searches read them: from a table where that is small or given, and otherwise from the points."""

import math
from dataclasses import dataclass

import numpy as np

from hillwise.core.bridge import native
from hillwise.formats.cities import Cities

MOST_IN_TABLE = 1024  # cities
EARTH, TSPLIB_EARTH = 6371.0088, 6378.388  # radii in km
EXACT, ROUNDED, CEILING, ATT, MANHATTAN, MAXIMUM, HAVERSINE, GEO = range(8)
METRICS = {
    "EUCLIDEAN": EXACT,
    "HAVERSINE": HAVERSINE,
    "EUC_2D": ROUNDED,
    "EUC_3D": ROUNDED,
    "CEIL_2D": CEILING,
    "ATT": ATT,
    "GEO": GEO,
    "MAN_2D": MANHATTAN,
    "MAN_3D": MANHATTAN,
    "MAX_2D": MAXIMUM,
    "MAX_3D": MAXIMUM,
}


@dataclass(eq=False)
class Distances:
    table: np.ndarray
    """(n, n), or empty."""
    points: np.ndarray
    """(n, 3), or empty. Places on the globe are unit vectors, so that near in space is near on the ground."""
    metric: int
    symmetric: bool

    check_indices = False

    @classmethod
    def of(cls, cities: Cities) -> "Distances":
        if cities.matrix is not None:
            table = np.ascontiguousarray(cities.matrix, float)
            return cls(table, np.zeros((0, 3)), EXACT, np.array_equal(table, table.T))
        assert cities.points is not None
        return cls.of_points(_in_space(cities.points, cities.metric), METRICS[cities.metric])

    @classmethod
    def of_points(cls, points: np.ndarray, metric: int, most_in_table: int = MOST_IN_TABLE) -> "Distances":
        table = np.zeros((len(points),) * 2 if len(points) <= most_in_table else (0, 0))
        if len(table):
            native(_tabulate, points, metric, table)
        return cls(table, points, metric, True)

    def among(self, starts: np.ndarray, ends: np.ndarray) -> "Distances":
        """Python only. From some cities to as many, which are the same ones unless the distances are asymmetric."""
        if len(self.table):
            return Distances(self.table[np.ix_(starts, ends)], self.points[:0], self.metric, self.symmetric)
        return Distances.of_points(self.points[starts], self.metric, most_in_table=0)

    def between(self, a: int, b: int) -> float:
        return self.table[a, b] if len(self.table) else measure(self.points, self.metric, a, b)


def measure(points: np.ndarray, metric: int, a: int, b: int) -> float:
    x, y, z = points[a, 0] - points[b, 0], points[a, 1] - points[b, 1], points[a, 2] - points[b, 2]
    squared = x * x + y * y + z * z
    straight = math.sqrt(squared)
    if metric <= CEILING:
        return straight if metric == EXACT else np.floor(straight + 0.5) if metric == ROUNDED else np.ceil(straight)
    if metric == ATT:
        return np.ceil(math.sqrt(squared / 10))
    if metric <= MAXIMUM:
        return np.floor((abs(x) + abs(y) + abs(z) if metric == MANHATTAN else max(abs(x), abs(y), abs(z))) + 0.5)
    angle = 2 * math.asin(min(straight / 2, 1.0))
    return EARTH * angle if metric == HAVERSINE else np.floor(TSPLIB_EARTH * angle + 1)


def _tabulate(points: np.ndarray, metric: int, table: np.ndarray) -> None:
    for a in range(len(points)):
        for b in range(len(points)):
            table[a, b] = measure(points, metric, a, b)
        table[a, a] = 0


def _in_space(points: np.ndarray, metric: str) -> np.ndarray:
    if metric not in ("GEO", "HAVERSINE"):
        return np.ascontiguousarray(np.column_stack([points, np.zeros((len(points), 3 - points.shape[1]))]))
    minutes, degrees = np.modf(points)
    north, east = (3.141592 * (degrees + 5 * minutes / 3) / 180 if metric == "GEO" else np.radians(points)).T
    return np.column_stack([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)])
