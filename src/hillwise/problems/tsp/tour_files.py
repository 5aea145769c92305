"""Tours as TSPLIB files, which number the cities from 1."""

from typing import Any

from hillwise.core.result import number
from hillwise.formats.text import FilePath
from hillwise.formats.tsplib import read_tour


def tour_text(labels: list[Any], tour: list[int], length: float) -> str:
    """Cities keep their labels if those are 1 to n, and are otherwise numbered in the order of the input."""
    numbers = labels if _count_from_one(labels) else range(1, len(labels) + 1)
    head = [f"NAME : tour{len(tour)}", f"COMMENT : Length = {number(length)}", "TYPE : TOUR"]
    cities = [str(int(numbers[city])) for city in tour]
    return "\n".join([*head, f"DIMENSION : {len(tour)}", "TOUR_SECTION", *cities, "-1", "EOF", ""])


def read_labels(path: FilePath, labels: list[Any]) -> list[Any]:
    tour = read_tour(path)
    by_position = _count_from_one(tour) and len(tour) <= len(labels) and not _count_from_one(labels)
    return [labels[city - 1] for city in tour] if by_position else tour


def _count_from_one(labels: list[Any]) -> bool:
    """By their text, as labels are matched."""
    return set(map(str, labels)) == set(map(str, range(1, len(labels) + 1)))
