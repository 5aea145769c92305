"""What a result tells of a value function, for people and for plots."""

from typing import Any

import numpy as np

from hillwise.learning.value import ValueFunction
from hillwise.methods.local.guided import LEFT, GuidedWalk

GRID = 16


def portrait(function: ValueFunction, walk: GuidedWalk, names: list[str]) -> dict[str, Any]:
    """The slopes of V over the size, the path, and V over the two features that moved it most on that path."""
    path = walk.path.points[: walk.path.count, : len(names)]
    middle = np.median(path, axis=0) if len(path) else function.centre
    slopes = function.slopes(middle)
    details = {
        "weights": dict(zip(names, slopes.tolist(), strict=True)),
        "path": dict(zip(names, path.T.tolist(), strict=True)),
    }
    if len(path) < 2 or len(names) < 2:
        return details
    varies = (np.ptp(path, axis=0) > 1e-12) & (np.array(names) != LEFT)
    pair = np.sort(np.lexsort((np.abs(slopes) * path.std(axis=0), varies))[-2:])
    across, up = (_axis(path[:, i]) for i in pair)
    points = np.tile(middle, (GRID, GRID, 1))
    points[:, :, pair[0]], points[:, :, pair[1]] = across, up[:, None]
    values = [[walk.size * function.at(point) for point in row] for row in points]
    surface = {"features": [names[i] for i in pair], "x": across.tolist(), "y": up.tolist(), "value": values}
    return details | {"surface": surface}


def _axis(values: np.ndarray) -> np.ndarray:
    margin = 0.05 * np.ptp(values) or 1e-3
    return np.linspace(values.min() - margin, values.max() + margin, GRID)
