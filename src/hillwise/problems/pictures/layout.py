"""Places in the plane for things that have only distances."""

import numpy as np

from hillwise.core.display.canvas import spread
from hillwise.formats.graph import Graph

LANDMARKS, ROUNDS = 100, 120


def scaled_to_plane(matrix: np.ndarray) -> tuple[np.ndarray, float]:
    """(n, 2) points by classical scaling from landmarks (de Silva and Tenenbaum 2004), and their relative error."""
    marks = spread(len(matrix), LANDMARKS)
    there, back = matrix[marks].astype(float), matrix[:, marks].T.astype(float)
    scale = np.abs(there).max() or 1
    there, squares = there / scale, ((there + back) / (2 * scale)) ** 2
    squares -= squares[:, marks].mean(axis=1, keepdims=True)
    squares -= squares.mean(axis=0)
    sizes, directions = np.linalg.eigh(-squares[:, marks] / 2)
    points = np.zeros((len(matrix), 2))
    for axis, at in enumerate(np.flatnonzero(sizes > 1e-9)[::-1][:2]):
        points[:, axis] = -directions[:, at] @ squares / (2 * np.sqrt(sizes[at]))
    error = np.linalg.norm(np.linalg.norm(points[marks, None] - points, axis=2) - there) / (np.linalg.norm(there) or 1)
    return points * scale, float(error)


def graph_layout(graph: Graph) -> np.ndarray:
    """(n, 2) points whose distances are near the numbers of edges between them, by stress majorisation."""
    from scipy.sparse import csgraph, csr_array
    from scipy.spatial import distance

    n = len(graph)
    hops = csgraph.shortest_path(csr_array((np.ones(len(graph.neighbours)), graph.neighbours, graph.starts), (n, n)))
    hops[np.isinf(hops)] = 0.6 * hops[np.isfinite(hops)].max() + 1.5  # so that components lie just apart
    points = scaled_to_plane(hops)[0] + np.random.default_rng(0).normal(0, 0.1, (n, 2))
    pulls = np.divide(1, hops**2, out=np.zeros((n, n)), where=hops > 0)
    settle = np.linalg.inv(np.diag(pulls.sum(axis=1)) - pulls + 1 / n)  # the last term holds the centre still
    for _ in range(ROUNDS):
        ratios = pulls * hops / np.maximum(distance.cdist(points, points), 1e-9)
        points = settle @ (ratios.sum(axis=1)[:, None] * points - ratios @ points)
    return points
