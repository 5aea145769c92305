"""The shortest tree on the open cities, hung from the first city. A tour should clear a branch before it leaves it.

It lies in a path's scratch, as rows of an entry for each city, and is made once for all the actions of a step.
"""

import math
from dataclasses import dataclass

from hillwise.core.bridge.primitives import lowest_bit, scramble, without_lowest_bit
from hillwise.problems.tsp.bounds import FIRST, LAST, Path
from hillwise.problems.tsp.distances import Distances

MOST_IN_TREE = 1024  # of the open cities nearest to the last one; a tree takes time in their square
LINK, DEPTH, BELOW, CHILDREN, REACH = range(5)
"""The length of the link to the parent, of the way to the root, of all the links below, and of those to children."""
ROOM = 5
"""After those rows: the mean distance from the last city to the three nearest that are open."""


@dataclass(eq=False)
class Skeleton:
    """`scratch_tree` holds the cities in the tree, their parents, and a code of the path that it is for."""

    distances: Distances
    n: int

    check_indices = False

    def figure(self, path: Path, row: int, city: int) -> float:
        return path.scratch_figures[row * self.n + city]

    def parent(self, path: Path, city: int) -> int:
        return path.scratch_tree[self.n + city]

    def follow(self, path: Path) -> None:
        code = scramble(scramble(1, path.ends[LAST]), path.ends[FIRST])
        for word in range(len(path.open)):
            code = scramble(code, path.open[word])
        if path.scratch_tree[2 * self.n] != code:
            path.scratch_tree[2 * self.n] = code
            self.span(path, self.gather(path))

    def gather(self, path: Path) -> int:
        """List the cities for the tree, and return their number. The others hang from the root by links of 0."""
        cities, figures, n, count, radius = path.scratch_tree, path.scratch_figures, self.n, 0, 0.0
        first = second = third = math.inf
        for word in range(len(path.open)):
            bits = path.open[word]
            while bits:
                city, bits = 64 * word + lowest_bit(bits), without_lowest_bit(bits)
                cities[count], cities[n + city], count = city, path.ends[FIRST], count + 1
                for row in range(REACH):
                    figures[row * n + city] = 0.0
                length = self.distances.between(path.ends[LAST], city)
                first, second, third = (
                    min(first, length),
                    min(second, max(first, length)),
                    min(third, max(second, length)),
                )
                radius = max(radius, length)
        figures[ROOM * n] = (first + min(second, radius) + min(third, radius)) / 3
        for _ in range(200):
            if count <= MOST_IN_TREE:
                break
            kept, radius = 0, 0.8 * radius
            for at in range(count):
                cities[kept] = cities[at]
                kept += self.distances.between(path.ends[LAST], cities[at]) <= radius
            count = kept
        return min(count, MOST_IN_TREE)

    def span(self, path: Path, count: int) -> None:
        """By Prim's algorithm, which leaves the cities listed with children before their parents."""
        tree, figures, n, newest = path.scratch_tree, path.scratch_figures, self.n, int(path.ends[FIRST])
        for row in range(REACH):
            figures[row * n + newest] = 0.0
        for at in range(count):
            figures[REACH * n + at] = math.inf
        for left in range(count, 0, -1):
            nearest, least = 0, math.inf
            for at in range(left):
                length = self.distances.between(newest, tree[at])
                if length < figures[REACH * n + at]:
                    figures[REACH * n + at], tree[n + tree[at]] = length, newest
                if figures[REACH * n + at] < least:
                    nearest, least = at, figures[REACH * n + at]
            newest, tree[nearest] = tree[nearest], tree[left - 1]
            tree[left - 1], figures[REACH * n + nearest] = newest, figures[REACH * n + left - 1]
            figures[LINK * n + newest] = least
            figures[DEPTH * n + newest] = figures[DEPTH * n + self.parent(path, newest)] + least
        for at in range(count):
            city, parent = tree[at], self.parent(path, tree[at])
            figures[BELOW * n + parent] += figures[BELOW * n + city] + figures[LINK * n + city]
            figures[CHILDREN * n + parent] += figures[LINK * n + city]

    def climb(self, path: Path, start: int, end: int) -> tuple[float, float]:
        """On the way from one city to another: the length that leads towards the root, and its longest link."""
        home, length, longest = path.ends[FIRST], 0.0, 0.0
        while start != end:
            if end == home or (start != home and self.figure(path, DEPTH, start) >= self.figure(path, DEPTH, end)):
                link = self.figure(path, LINK, start)
                start, length, longest = self.parent(path, start), length + link, max(longest, link)
            else:
                end = self.parent(path, end)
        return length, longest
