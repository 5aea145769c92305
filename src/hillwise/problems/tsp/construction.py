"""The greedy edge rule: take the shortest edges that keep the cities on paths, until one path is left."""

import numpy as np

from hillwise.core.bridge import native
from hillwise.problems.tsp.distances import Distances
from hillwise.problems.tsp.neighbours import NEAREST, Neighbours, find_neighbours

MOST_ROUNDS = 40  # a round usually leaves a fifth of the paths; after these, the rest are joined as they come


def greedy_tour(
    distances: Distances, neighbours: Neighbours, rng: np.random.Generator | None = None, noise: float = 0.0
) -> np.ndarray:
    """With `rng`, each edge seems longer by a random share of up to `noise`."""
    n = len(neighbours.others)
    links, far_end = np.full((n, 2), -1), np.arange(n)
    starts = ends = np.arange(n)
    for _ in range(MOST_ROUNDS):
        lengths = neighbours.lengths[:, :NEAREST].ravel()
        lengths = lengths if rng is None else lengths * (1 + noise * rng.random(len(lengths)))
        tails, heads = starts[neighbours.others[:, :NEAREST].ravel()], np.repeat(ends, NEAREST)
        native(_link, _ascending(lengths), tails, heads, distances.symmetric, links, far_end)
        starts = np.flatnonzero(links[:, 1] < 0)
        ends = starts if distances.symmetric else far_end[starts]
        if len(starts) <= 1 + (distances.symmetric and far_end[starts[0]] != starts[0]):
            break
        neighbours = find_neighbours(distances.among(starts, ends))
    tour = np.zeros(n, np.int64)
    native(_follow, ends, links, far_end, tour)
    return tour


def _ascending(lengths: np.ndarray) -> np.ndarray:
    """An order that is the same on every processor, as a stable sort's is, and several times faster to find."""
    bits, codes = len(lengths).bit_length(), lengths.view(np.int64)
    codes = codes ^ ((codes >> 63) & (2**63 - 1))  # negative numbers count backwards
    return np.sort(codes >> bits << bits | np.arange(len(lengths))) & ((1 << bits) - 1)


def _link(
    order: np.ndarray, tails: np.ndarray, heads: np.ndarray, symmetric: bool, links: np.ndarray, far_end: np.ndarray
) -> None:
    """A city's links are its predecessor and successor or, where direction does not matter, in the order made."""
    for edge in order:
        tail, head = tails[edge], heads[edge]
        if links[tail, 1] < 0 and tail != head and far_end[tail] != head:
            out, into = int(not symmetric or links[tail, 0] >= 0), int(symmetric and links[head, 0] >= 0)
            if links[head, into] < 0:
                links[tail, out], links[head, into] = head, tail
                first, last = far_end[tail], far_end[head]
                far_end[first], far_end[last] = last, first


def _follow(ends: np.ndarray, links: np.ndarray, far_end: np.ndarray, tour: np.ndarray) -> None:
    at = 0
    for end in ends:
        if far_end[end] >= 0:
            far_end[far_end[end]] = -1
            previous, city = -1, end
            while city >= 0:
                tour[at], at = city, at + 1
                previous, city = city, links[city, 1] if links[city, 0] == previous else links[city, 0]
