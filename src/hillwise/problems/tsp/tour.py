"""A tour, and a draft of changes to it that costs nothing to drop.

The draft is a path through all cities, held as a few pieces of the tour. Reversing a stretch of it takes time in the
number of pieces, not of cities, and the tour is rewritten only once a whole chain of changes has proved good.
"""

from typing import NamedTuple

import numpy as np

MOST_PIECES = 128
IDLE = -1


class Tour(NamedTuple):
    order: np.ndarray
    place: np.ndarray
    """Each city's position in `order`."""
    queue: np.ndarray
    """The cities worth trying to improve from, as a linked ring through entry n. Entry n + 1 names the last."""
    scratch_index: np.ndarray
    """For each piece of the draft: the index in the path of its first city."""
    scratch_size: np.ndarray
    scratch_origin: np.ndarray
    """The position in `order` of its first city."""
    scratch_way: np.ndarray
    """1 if it runs along `order`, and -1 if against it."""
    scratch_order: np.ndarray


def as_tour(x: np.ndarray) -> Tour:
    """Python only. Every city is in the queue."""
    n, order = len(x), x.astype(np.int32)
    place, queue = np.zeros(n, np.int32), np.zeros(n + 2, np.int32)
    place[x] = np.arange(n)
    queue[n], queue[x], queue[n + 1] = x[0], np.append(x[1:], n), x[-1]
    index, size, origin, way = np.zeros((4, MOST_PIECES), np.int64)
    return Tour(order, place, queue, index, size, origin, way, order.copy())


def wrapped(position: int, n: int) -> int:
    """For positions from -n to 2n - 1."""
    return position + (n if position < 0 else -n if position >= n else 0)


def beside(tour: Tour, city: int, steps: int) -> int:
    return int(tour.order[wrapped(int(tour.place[city]) + steps, len(tour.order))])


def ahead(tour: Tour, start: int, way: int, city: int) -> int:
    """The number of steps from `start` to `city`."""
    return wrapped(int(tour.place[city] - tour.place[start]) * way, len(tour.order))


def wake(tour: Tour, city: int) -> None:
    queue, n = tour.queue, len(tour.order)
    if queue[city] == IDLE:
        queue[queue[n + 1]] = city
        queue[city], queue[n + 1] = n, city


def next_awake(tour: Tour) -> int:
    """Take the first city from the queue; -1 if it is empty."""
    queue, n = tour.queue, len(tour.order)
    city = int(queue[n])
    if city == n:
        return -1
    queue[n], queue[city] = queue[city], IDLE
    if queue[n] == n:
        queue[n + 1] = n
    return city


def open_draft(tour: Tour, start: int, way: int) -> int:
    """Begin with the path that follows the tour from `start`. Returns the number of pieces, as `reverse` does."""
    tour.scratch_index[0], tour.scratch_size[0] = 0, len(tour.order)
    tour.scratch_origin[0], tour.scratch_way[0] = tour.place[start], way
    return 1


def locate(tour: Tour, pieces: int, city: int) -> tuple[int, int, int]:
    """A city's index in the draft, and the cities before and after it; -1 for one that is not in the same piece."""
    n, position, piece = len(tour.order), int(tour.place[city]), pieces - 1
    while True:
        way = tour.scratch_way[piece]
        offset = (position - tour.scratch_origin[piece]) * way
        offset += n if offset < 0 else 0
        if offset < tour.scratch_size[piece]:
            break
        piece -= 1
    before = int(tour.order[wrapped(position - way, n)]) if offset > 0 else -1
    after = int(tour.order[wrapped(position + way, n)]) if offset + 1 < tour.scratch_size[piece] else -1
    return tour.scratch_index[piece] + offset, before, after


def reverse(tour: Tour, pieces: int, begin: int, end: int) -> int:
    """Reverse the draft from index `begin` up to `end`. A piece must start at `begin`."""
    index, size, origin, way = tour.scratch_index, tour.scratch_size, tour.scratch_origin, tour.scratch_way
    n = len(tour.order)
    for piece in range(pieces):
        if begin <= index[piece] < end:
            kept = end - index[piece]
            if kept < size[piece]:
                index[pieces], size[pieces], way[pieces] = end, size[piece] - kept, way[piece]
                origin[pieces], size[piece] = wrapped(origin[piece] + kept * way[piece], n), kept
                pieces += 1
            index[piece] = begin + end - index[piece] - size[piece]
            origin[piece], way[piece] = wrapped(origin[piece] + (size[piece] - 1) * way[piece], n), -way[piece]
    return pieces


def commit(tour: Tour, pieces: int, symmetric: bool) -> None:
    """Close the draft and make it the tour, and wake the ends of its pieces.

    The largest piece stays in place. If that is a reversed one the tour changes direction, so it must be symmetric.
    """
    index, size, origin, way = tour.scratch_index, tour.scratch_size, tour.scratch_origin, tour.scratch_way
    n, order, moved, largest = len(tour.order), tour.order, tour.scratch_order, 0
    for piece in range(1, pieces):
        if (symmetric or way[piece] > 0, size[piece]) > (symmetric or way[largest] > 0, size[largest]):
            largest = piece
    for piece in range(pieces):
        position, step = origin[piece], way[piece]
        wake(tour, order[position])
        wake(tour, order[wrapped(position + (size[piece] - 1) * step, n)])
        at = wrapped(index[piece] - index[largest], n)
        end = at if piece == largest else at + size[piece]
        while at < end:  # in runs that do not wrap, which are much faster
            run = min(end - at, n - position if step > 0 else position + 1)
            for k in range(run):
                moved[at + k] = order[position + k * step]
            at, position = at + run, wrapped(position + run * step, n)
    at, step = size[largest], way[largest]
    while at < n:
        position = wrapped(origin[largest] + at * step, n)
        run = min(n - at, n - position if step > 0 else position + 1)
        for k in range(run):
            city = order[position + k * step] = moved[at + k]
            tour.place[city] = position + k * step
        at += run
