"""Orders of a graph's vertices by their degree among those that are left."""

import numpy as np

MOST_PEELED = 5000  # vertices; peeling takes time in their square


def peeled(starts: np.ndarray, neighbours: np.ndarray, sign: int) -> np.ndarray:
    """Again and again the vertex of the most (`sign` 1) or fewest (-1) neighbours left, and among equals at first.

    A large graph is simply sorted by degree.
    """
    degrees = sign * np.diff(starts)
    order = np.argsort(degrees, kind="stable")
    if len(order) > MOST_PEELED:
        return order[::-1].copy()
    left = degrees + np.argsort(order) / (len(order) + 1)
    for at in range(len(order)):
        vertex = order[at] = left.argmax()
        left[vertex] = -np.inf
        left[neighbours[starts[vertex] : starts[vertex + 1]]] -= sign
    return order
