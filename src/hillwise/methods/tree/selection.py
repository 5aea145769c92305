"""Hoare's selection."""

import numpy as np


def select(items: np.ndarray, keys: np.ndarray, size: int, count: int) -> None:
    """Reorder the first `size` items, with their keys, so that the `count` of the highest keys come first."""
    low, high, last = 0, size - 1, count - 1
    while low <= last < high:
        pivot, i, j = keys[last], low, high
        while i <= j:
            while keys[i] > pivot:
                i += 1
            while keys[j] < pivot:
                j -= 1
            if i <= j:
                items[i], items[j], keys[i], keys[j] = items[j], items[i], keys[j], keys[i]
                i, j = i + 1, j - 1
        low, high = i if j < last else low, j if last < i else high
