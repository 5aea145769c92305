"""Dominance among the children of a beam, for a problem with the hook `resource`.

Children are given as `pool[:count]`, which holds their rows in `figures`.
"""

import math

import numpy as np

VALUE, CEILING, RANK, TIE, RESOURCE = range(5)


def sort_by_resource(pool: np.ndarray, count: int, spare: np.ndarray, figures: np.ndarray) -> None:
    """Order the children by falling resource, by merging runs. That is quick when there are few."""
    low = 0
    while True:
        middle = _run_end(pool, count, figures, low)
        high = _run_end(pool, count, figures, middle)
        _merge(pool, spare, figures, low, middle, high)
        if low == 0 and high == count:
            return
        low = high if high < count else 0


def _run_end(pool: np.ndarray, count: int, figures: np.ndarray, child: int) -> int:
    while child + 1 < count and not figures[pool[child], RESOURCE] < figures[pool[child + 1], RESOURCE]:
        child += 1
    return min(child + 1, count)


def _merge(pool: np.ndarray, spare: np.ndarray, figures: np.ndarray, low: int, middle: int, high: int) -> None:
    left, right = low, middle
    for child in range(low, middle):
        spare[child] = pool[child]
    while left < middle:
        if right < high and figures[pool[right], RESOURCE] > figures[spare[left], RESOURCE]:
            pool[low], right = pool[right], right + 1
        else:
            pool[low], left = spare[left], left + 1
        low += 1


def keep_undominated(pool: np.ndarray, count: int, figures: np.ndarray) -> int:
    """Of sorted children, put first those whose value beats that of all with as much resource, and count them."""
    kept, best, resource = 0, -math.inf, math.nan
    for child in range(count):
        row = pool[child]
        if figures[row, VALUE] > best:
            kept -= 1 if figures[row, RESOURCE] == resource else 0
            pool[child], pool[kept], kept = pool[kept], row, kept + 1
            best, resource = figures[row, VALUE], figures[row, RESOURCE]
    return kept
