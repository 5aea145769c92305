"""A k-d tree that finds, in one descent, the nearest points and the nearest in each quadrant.

Node 1 is the root, and node i has the children 2i and 2i + 1. Each holds a span of the points and their tight box.
"""

import math

import numpy as np

from hillwise.core.bridge import native

LEAF = 16  # the most points in one
QUADRANTS = 4


def surrounding(points: np.ndarray, count: int) -> np.ndarray:
    """(n, 4 + count): for (n, 3) points, the nearest in each quadrant, then the nearest of all; -1 for none."""
    n = len(points)
    nodes = 2 << ((n - 1) // LEAF).bit_length()
    widest_first = np.argsort([-np.ptp(column) for column in points.T], kind="stable")  # the quadrants' plane
    placed, order = np.ascontiguousarray(points[:, widest_first]), np.arange(n, dtype=np.int32)
    spans, boxes = np.zeros((nodes, 2), np.int64), np.zeros((nodes, 2, 3))
    found = np.full((n, QUADRANTS + count), -1, np.int32)
    native(_build, placed, order, spans, boxes)
    native(_search, placed, order, spans, boxes, found, np.zeros(QUADRANTS + count), np.zeros(64, np.int64))
    return found


def _build(points: np.ndarray, order: np.ndarray, spans: np.ndarray, boxes: np.ndarray) -> None:
    spans[1, 1] = len(points)
    for node in range(1, len(spans)):
        begin, end, widest, width = spans[node, 0], spans[node, 1], 0, 0.0
        for axis in range(3):
            low, high = math.inf, -math.inf
            for at in range(begin, end):
                low, high = min(low, points[at, axis]), max(high, points[at, axis])
            boxes[node, 0, axis], boxes[node, 1, axis] = low, high
            if high - low > width:
                widest, width = axis, high - low
        if 2 * node < len(spans):
            middle = (begin + end) >> 1
            _select(points, order, widest, begin, end - 1, middle)
            spans[2 * node, 0], spans[2 * node, 1] = begin, middle
            spans[2 * node + 1, 0], spans[2 * node + 1, 1] = middle, end


def _select(points: np.ndarray, order: np.ndarray, axis: int, low: int, high: int, middle: int) -> None:
    """Hoare's selection: no point before `middle` lies further along the axis than one after it."""
    while low < high:
        pivot, i, j = points[low + (high * 40503 + 7) % (high - low), axis], low, high
        while i <= j:
            while points[i, axis] < pivot:
                i += 1
            while pivot < points[j, axis]:
                j -= 1
            if i <= j:
                order[i], order[j] = order[j], order[i]
                for column in range(3):
                    points[i, column], points[j, column] = points[j, column], points[i, column]
                i, j = i + 1, j - 1
        low, high = i if j < middle else low, j if middle < i else high


def _search(
    points: np.ndarray,
    order: np.ndarray,
    spans: np.ndarray,
    boxes: np.ndarray,
    found: np.ndarray,
    radii: np.ndarray,
    stack: np.ndarray,
) -> None:
    """`radii` holds the squared distances of the entries in a row of `found`."""
    leaves = len(spans) >> 1
    for leaf in range(leaves, len(spans)):
        for at in range(spans[leaf, 0], spans[leaf, 1]):
            for column in range(len(radii)):
                radii[column] = math.inf
            stack[0], top, ancestor = leaf, 1, leaf
            while top > 0 or ancestor > 1:  # outwards from the point's own leaf
                if top > 0:
                    node, top = stack[top - 1], top - 1
                else:
                    node, ancestor = ancestor ^ 1, ancestor >> 1
                if not _may_help(points, at, boxes, node, radii):
                    continue
                if node >= leaves:
                    _scan(points, order, at, spans[node, 0], spans[node, 1], found, radii)
                else:
                    nearer = 2 * node + (_gap(points, at, boxes, 2 * node + 1) < _gap(points, at, boxes, 2 * node))
                    stack[top], stack[top + 1], top = nearer ^ 1, nearer, top + 2


def _gap(points: np.ndarray, at: int, boxes: np.ndarray, node: int) -> float:
    squared = 0.0
    for axis in range(3):
        apart = max(boxes[node, 0, axis] - points[at, axis], points[at, axis] - boxes[node, 1, axis], 0.0)
        squared += apart * apart
    return squared


def _may_help(points: np.ndarray, at: int, boxes: np.ndarray, node: int, radii: np.ndarray) -> bool:
    gap = _gap(points, at, boxes, node)
    west, east = boxes[node, 0, 0] - points[at, 0], boxes[node, 1, 0] - points[at, 0]
    south, north = boxes[node, 0, 1] - points[at, 1], boxes[node, 1, 1] - points[at, 1]
    return (
        (gap < radii[len(radii) - 1])
        | ((gap < radii[0]) & (east > 0) & (north >= 0))
        | ((gap < radii[1]) & (west <= 0) & (north > 0))
        | ((gap < radii[2]) & (west < 0) & (south <= 0))
        | ((gap < radii[3]) & (east >= 0) & (south < 0))
    )


def _scan(
    points: np.ndarray, order: np.ndarray, at: int, begin: int, end: int, found: np.ndarray, radii: np.ndarray
) -> None:
    row = order[at]
    for other in range(begin, end):
        x, y, z = points[other, 0] - points[at, 0], points[other, 1] - points[at, 1], points[other, 2] - points[at, 2]
        squared, column = x * x + y * y + z * z, len(radii) - 1
        quadrant = ((x <= 0) & (y > 0)) + 2 * ((x < 0) & (y <= 0)) + 3 * ((x >= 0) & (y < 0))
        if squared < radii[quadrant] and (x != 0 or y != 0):
            found[row, quadrant], radii[quadrant] = order[other], squared
        if squared < radii[column] and other != at:
            while column > QUADRANTS and radii[column - 1] > squared:
                found[row, column], radii[column] = found[row, column - 1], radii[column - 1]
                column -= 1
            found[row, column], radii[column] = order[other], squared
