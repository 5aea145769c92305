"""The length of a tour, by the formulas of TSPLIB as they are published. Searches use `distances.py`.

Each formula is quick in NumPy, and also compiles, for the methods that call the objective itself.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hillwise.formats.cities import Cities


@dataclass(eq=False)
class Referee:
    data: np.ndarray
    """The points or the matrix."""
    formula: Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
    """From the data, starts and ends, to the distance from each start to its end."""

    @classmethod
    def of(cls, cities: Cities) -> "Referee":
        if cities.matrix is not None:
            return cls(np.ascontiguousarray(cities.matrix), _explicit)
        assert cities.points is not None
        return cls(cities.points, FORMULAS[cities.metric.removesuffix("_2D").removesuffix("_3D")])

    def tour_length(self, x: np.ndarray) -> float:
        starts = x[: len(x) if len(x) > 1 else 0]  # by GEO, a city lies 1 from itself
        return self.formula(self.data, starts, np.concatenate((starts[1:], starts[:1]))).sum()


def _explicit(matrix: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    return matrix.ravel()[starts * len(matrix) + ends]


def _squared(points: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    total = np.zeros(len(starts))
    for axis in points.T:
        total += (axis[starts] - axis[ends]) ** 2
    return total


def _euclidean(points: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    return np.sqrt(_squared(points, starts, ends))


def _rounded(points: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    return (_euclidean(points, starts, ends) + 0.5).astype(np.int64)


def _ceiling(points: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    return np.ceil(_euclidean(points, starts, ends)).astype(np.int64)


def _att(points: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    return np.ceil(np.sqrt(_squared(points, starts, ends) / 10)).astype(np.int64)


def _manhattan(points: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    total = np.zeros(len(starts))
    for axis in points.T:
        total += np.abs(axis[starts] - axis[ends])
    return (total + 0.5).astype(np.int64)


def _maximum(points: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    most = np.zeros(len(starts))
    for axis in points.T:
        most = np.maximum(most, np.abs(axis[starts] - axis[ends]))
    return (most + 0.5).astype(np.int64)


def _haversine(points: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    north, east = np.radians(points[:, 0]), np.radians(points[:, 1])
    across = np.cos(north[starts]) * np.cos(north[ends]) * np.sin((east[starts] - east[ends]) / 2) ** 2
    half = np.sin((north[starts] - north[ends]) / 2) ** 2 + across
    return 2 * 6371.0088 * np.arcsin(np.sqrt(np.minimum(np.maximum(half, 0), 1)))


def _geo(points: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    angles = 3.141592 * (np.trunc(points) + 5 * (points - np.trunc(points)) / 3) / 180
    north, east = angles[:, 0], angles[:, 1]
    q1 = np.cos(east[starts] - east[ends])
    q2, q3 = np.cos(north[starts] - north[ends]), np.cos(north[starts] + north[ends])
    cosine = np.minimum(np.maximum(0.5 * ((1 + q1) * q2 - (1 - q1) * q3), -1), 1)
    return (6378.388 * np.arccos(cosine) + 1).astype(np.int64)


FORMULAS = {
    "EUCLIDEAN": _euclidean,
    "EUC": _rounded,
    "CEIL": _ceiling,
    "ATT": _att,
    "MAN": _manhattan,
    "MAX": _maximum,
    "HAVERSINE": _haversine,
    "GEO": _geo,
}
