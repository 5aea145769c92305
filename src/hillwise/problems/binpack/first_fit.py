"""First fit, in O(n log n)."""

import numpy as np

from hillwise.core.bridge import native


def first_fit(sizes: np.ndarray, capacity: int) -> np.ndarray:
    """Put each item in turn into the first bin with room for it. An item that fits no bin gets one to itself."""
    bins, leaves = np.zeros(len(sizes), np.int64), 1 << len(sizes).bit_length()
    native(_fill, np.minimum(sizes, capacity), np.full(2 * leaves, capacity), bins)
    return bins


def _fill(sizes: np.ndarray, rooms: np.ndarray, bins: np.ndarray) -> None:
    """`rooms` is a binary tree whose leaves are the bins, and whose other nodes hold the most room below them."""
    leaves = len(rooms) >> 1
    for item in range(len(sizes)):
        node = 1
        while node < leaves:
            node = 2 * node + (1 if rooms[2 * node] < sizes[item] else 0)
        bins[item] = node - leaves
        rooms[node] -= sizes[item]
        while node > 1:
            node >>= 1
            rooms[node] = max(rooms[2 * node], rooms[2 * node + 1])
