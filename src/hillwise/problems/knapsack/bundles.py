"""Equal items joined into bundles, so that a search decides how many to take and not which."""

import numpy as np


def bundle_starts(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The first position of each bundle, for items among which equal ones are neighbours.

    A run is cut in half, and its second half again, and so on: 10 items give bundles of 5, 3, 1 and 1. Every number of
    items is then a sum of bundles, and taking each bundle that fits takes as many as fit.
    """
    starts = np.ones(len(values) + 1, bool)
    starts[1:-1] = (values[1:] != values[:-1]) | (weights[1:] != weights[:-1])
    edges = np.flatnonzero(starts)
    ends, left = edges[1:], np.diff(edges)
    while len(left):
        starts[ends - left] = True
        ends, left = ends[left > 1], left[left > 1] // 2
    return np.flatnonzero(starts[:-1])
