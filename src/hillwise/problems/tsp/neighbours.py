"""The few cities that each one is likely to follow in a good tour.

The nearest cities alone never lead out of a cluster, so each list also holds the nearest in several directions.
"""

import math
from typing import NamedTuple

import numpy as np

from hillwise.core.bridge import native
from hillwise.problems.tsp.distances import Distances, measure
from hillwise.problems.tsp.kd_tree import surrounding

WIDTH = 8
NEAREST = 4  # the first entries of a list, which are always the very nearest cities
DIRECTIONS = 5  # the most neighbours that are chosen from a table for their direction


class Neighbours(NamedTuple):
    others: np.ndarray
    """(n, WIDTH), nearest first. Where there are too few, the city itself fills up."""
    lengths: np.ndarray
    """(n, WIDTH): the distance from the neighbour to the city; infinite for the city itself."""


def find_neighbours(distances: Distances) -> Neighbours:
    n = max(len(distances.table), len(distances.points))
    cities, lengths = np.repeat(np.arange(n, dtype=np.int32), WIDTH).reshape(n, WIDTH), np.full((n, WIDTH), np.inf)
    if len(distances.table):
        inward = distances.table if distances.symmetric else np.ascontiguousarray(distances.table.T)
        native(_from_table, inward, DIRECTIONS * distances.symmetric, cities, lengths, np.zeros(n, np.int32))
    else:
        native(_from_points, distances.points, distances.metric, surrounding(distances.points, WIDTH), cities, lengths)
    return Neighbours(cities, lengths)


def _insert(cities: np.ndarray, lengths: np.ndarray, city: int, other: int, length: float, last: int) -> None:
    """Put `other` into the sorted list of `city`, in place of the entry at `last`."""
    while last > 0 and lengths[city, last - 1] > length:
        cities[city, last], lengths[city, last] = cities[city, last - 1], lengths[city, last - 1]
        last -= 1
    cities[city, last], lengths[city, last] = other, length


def _from_points(points: np.ndarray, metric: int, found: np.ndarray, cities: np.ndarray, lengths: np.ndarray) -> None:
    for city in range(len(points)):
        count = 0
        for column in range(found.shape[1]):
            other = found[city, column]
            new = other >= 0 and count < WIDTH
            for k in range(count):
                new &= cities[city, k] != other
            if new:
                _insert(cities, lengths, city, other, measure(points, metric, city, other), count)
                count += 1


def _from_table(table: np.ndarray, directions: int, cities: np.ndarray, lengths: np.ndarray, lit: np.ndarray) -> None:
    """A table has no directions, but a chosen neighbour shades the cities that are nearer to it than to the city."""
    n = len(table)
    for city in range(n):
        for step in range(1, n):  # from the next city on, so that ties do not favour the same ones everywhere
            other = lit[step - 1] = city + step - n * (city + step >= n)
            if table[city, other] < lengths[city, WIDTH - 1]:
                _insert(cities, lengths, city, other, table[city, other], WIDTH - 1)
        count, chosen, last = n - 1, cities[city, 0], WIDTH - 1
        for _ in range(directions - 1):
            kept, nearest, least = 0, -1, math.inf
            for at in range(count):
                other = lit[kept] = lit[at]
                length = table[city, other]
                shines = (other != chosen) & (length > 0) & (table[chosen, other] >= length)
                kept += shines
                if shines & (length < least):
                    nearest, least = other, length
            if nearest < 0:
                break
            count, chosen, new = kept, nearest, True
            for k in range(WIDTH):
                new &= cities[city, k] != nearest
            if new:
                for k in range(last, WIDTH - 1):
                    cities[city, k], lengths[city, k] = cities[city, k + 1], lengths[city, k + 1]
                _insert(cities, lengths, city, nearest, least, WIDTH - 1)
                last -= 1
