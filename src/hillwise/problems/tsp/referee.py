"""The length of a tour, by the formulas of TSPLIB as they are published. Searches use `distances.py`."""

import numpy as np

from hillwise.formats.cities import Cities


def legs(cities: Cities, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The distance from each start to its end."""
    if cities.matrix is not None:
        return cities.matrix[starts, ends]
    assert cities.points is not None
    here, there, metric = cities.points[starts], cities.points[ends], cities.metric
    if metric == "HAVERSINE":
        return _haversine(np.radians(here), np.radians(there))
    if metric == "GEO":
        return _geo(here, there)
    apart = np.abs(here - there)
    squared = (apart * apart).sum(axis=1)
    if metric == "EUCLIDEAN":
        return np.sqrt(squared)
    if metric in ("CEIL_2D", "ATT"):
        return np.ceil(np.sqrt(squared / 10 if metric == "ATT" else squared)).astype(np.int64)
    exact = apart.sum(axis=1) if "MAN" in metric else apart.max(axis=1) if "MAX" in metric else np.sqrt(squared)
    return (exact + 0.5).astype(np.int64)


def _haversine(here: np.ndarray, there: np.ndarray) -> np.ndarray:
    north, east = (np.sin((here - there) / 2) ** 2).T
    half = north + np.cos(here[:, 0]) * np.cos(there[:, 0]) * east
    return 2 * 6371.0088 * np.arcsin(np.sqrt(np.clip(half, 0, 1)))


def _geo(here: np.ndarray, there: np.ndarray) -> np.ndarray:
    a, b = (3.141592 * (np.trunc(p) + 5 * (p - np.trunc(p)) / 3) / 180 for p in (here, there))
    q1, q2, q3 = np.cos(a[:, 1] - b[:, 1]), np.cos(a[:, 0] - b[:, 0]), np.cos(a[:, 0] + b[:, 0])
    return (6378.388 * np.arccos(np.clip(0.5 * ((1 + q1) * q2 - (1 - q1) * q3), -1, 1)) + 1).astype(np.int64)
