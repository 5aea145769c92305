"""A first feasible solution in a large space, where a random one breaks a budget or a quota by too much to mend."""

from collections.abc import Generator

import numpy as np

from hillwise.core.scorecard import GAIN, VIOLATION
from hillwise.core.spaces import Permutation, Space


def foothold(space: Space, origin: np.ndarray) -> Generator[np.ndarray, np.ndarray, np.ndarray]:
    """A plan that returns the origin if that is feasible, or if neither the first nor the last solution is.

    Else it returns that corner, with as long a beginning of the origin as halving finds feasible.
    """
    if not (yield origin[None])[0, VIOLATION]:
        return origin
    corners = np.array([space.first(), space.last()])
    scores = yield corners
    if scores[:, VIOLATION].all():
        return origin
    x = corners[np.where(scores[:, VIOLATION], -np.inf, scores[:, GAIN]).argmax()]
    low, high = 0, 0 if isinstance(space, Permutation) else len(x)
    while high - low > 1:
        middle = (low + high) // 2
        mixed = np.concatenate([origin[:middle], x[middle:]])
        if (yield mixed[None])[0, VIOLATION]:
            high = middle
        else:
            low, x = middle, mixed
    return x
