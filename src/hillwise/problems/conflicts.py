"""Which vertices exclude each other, as bit sets, and the bounds that follow from covering them by exclusive groups."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hillwise.core.bridge.primitives import bit, count_bits, lowest_bit, without_lowest_bit
from hillwise.core.peeling import peeled
from hillwise.problems.bitsets import as_sets, full_set, holds

MOST_IN_MATRIX = 5000  # vertices; larger graphs keep lists only, so that memory follows the edges
MOST_COVER_WORK = 5_000_000  # words touched; past that a bound is the plain sum of the weights
SPARSE = 0.08  # below this share of conflicting pairs, it pays to look for a vertex with few conflicts


class Candidates(NamedTuple):
    open: np.ndarray
    """The vertices that can still be chosen."""
    scratch_uncovered: np.ndarray
    scratch_group: np.ndarray
    scratch_row: np.ndarray
    scratch_members: np.ndarray
    scratch_residual: np.ndarray
    scratch_listed: np.ndarray
    scratch_bounds: np.ndarray


@dataclass(eq=False)
class Conflicts:
    """Holds the vertices of positive weight, numbered so that those with the fewest conflicts come first."""

    vertices: np.ndarray
    """Their numbers in the graph."""
    weights: np.ndarray
    starts: np.ndarray
    neighbours: np.ndarray
    matrix: np.ndarray
    """(n, words): the vertices that each conflicts with. It has no rows for a large graph."""
    edges_conflict: bool
    weighted: bool
    sparse: bool
    chances: np.ndarray
    """By its number of open conflicts, about the chance that a vertex is in the best set."""

    check_indices = False
    FIGURES = ("conflicts", "weight closed", "conflicts removed", "conflicts within", "best rival")

    @classmethod
    def of(
        cls, starts: np.ndarray, heads: np.ndarray, tails: np.ndarray, weights: np.ndarray, edges_conflict: bool
    ) -> "Conflicts":
        n, order = len(weights), peeled(starts, heads, 1 if edges_conflict else -1)[::-1]
        vertices = order[weights[order] > 0]
        number = np.full(n, -1, np.int32)
        number[vertices] = np.arange(size := len(vertices))
        tails, heads = number[tails], number[heads]
        kept = (tails >= 0) & (heads >= 0)
        tails, heads, rows = tails[kept], heads[kept], size if size <= MOST_IN_MATRIX else 0
        matrix = np.full((rows, size), not edges_conflict)
        if rows:
            matrix[tails, heads] = edges_conflict
            np.fill_diagonal(matrix, False)
            tails = heads = heads[:0]
        starts = np.concatenate([[0], np.cumsum(np.bincount(tails, minlength=size))])
        weighted, sparse = bool((weights[vertices] != 1).any()), bool(rows and matrix.mean() < SPARSE)
        neighbours = heads[np.argsort(tails, kind="stable")]
        chances = (1 + 0.8 * np.log(np.arange(rows).clip(1))) / np.arange(1, rows + 1)
        kinds = edges_conflict, weighted, sparse
        return cls(vertices, weights[vertices], starts, neighbours, as_sets(matrix), *kinds, chances)

    def everything(self) -> Candidates:
        n, words = len(self.vertices), full_set(len(self.vertices))
        spare = (np.zeros(n, np.int32), self.weights.copy(), np.zeros(0, np.int64), np.zeros(0))
        return Candidates(words, words.copy(), words.copy(), words.copy(), *spare)

    def pairs(self) -> tuple[np.ndarray, ...]:
        """Python only. Each conflicting pair once; none for a large clique problem, which has too many."""
        if len(self.matrix):
            members = np.unpackbits(self.matrix.astype("<i8").view(np.uint8), axis=1, bitorder="little")
            return np.nonzero(np.triu(members))
        tails = np.repeat(np.arange(len(self.vertices)), np.diff(self.starts))
        once = (tails < self.neighbours) & self.edges_conflict
        return tails[once], self.neighbours[once]

    def narrow(self, state: Candidates, words: np.ndarray, first: int, vertex: int, flip: int) -> None:
        """Keep in `words[first:]` the vertices that conflict with this one or, if `flip` is -1, those that do not."""
        if len(self.matrix):
            for word in range(first, len(words)):
                words[word] &= self.matrix[vertex, word] ^ flip
            return
        row = state.scratch_row
        for word in range(len(row)):
            row[word] = 0 if self.edges_conflict else -1
        for edge in range(self.starts[vertex], self.starts[vertex + 1]):
            row[self.neighbours[edge] >> 6] ^= bit(self.neighbours[edge])
        for word in range(first, len(words)):
            words[word] &= row[word] ^ flip

    def exclude(self, state: Candidates, vertex: int) -> None:
        """Close the vertices that conflict with this one."""
        if len(self.matrix) or not self.edges_conflict:
            self.narrow(state, state.open, 0, vertex, -1)
        else:
            for edge in range(self.starts[vertex], self.starts[vertex + 1]):
                state.open[self.neighbours[edge] >> 6] &= ~bit(self.neighbours[edge])

    def degree(self, state: Candidates, vertex: int) -> int:
        degree = 0
        for word in range(len(state.open)):
            degree += count_bits(state.open[word] & self.matrix[vertex, word])
        return degree

    def promise(self, state: Candidates, vertex: int) -> float:
        """The weight for each vertex that it closes. In a large graph all count, open or not."""
        if len(self.matrix):
            return self.weights[vertex] / (self.degree(state, vertex) + 1)
        edges = self.starts[vertex + 1] - self.starts[vertex]
        return self.weights[vertex] / (edges + 1 if self.edges_conflict else len(self.weights) - edges)

    def expected(self, state: Candidates) -> float:
        """A guess at the weight to come: Caro and Wei's bound, raised by a logarithm as in a random graph."""
        total = 0.0
        for word in range(len(state.open)):
            bits = state.open[word]
            while bits:
                vertex, bits = 64 * word + lowest_bit(bits), without_lowest_bit(bits)
                if len(self.matrix):
                    total += self.weights[vertex] * self.chances[self.degree(state, vertex)]
                else:
                    total += self.promise(state, vertex)
        return total

    def describe(self, state: Candidates, vertex: int, out: np.ndarray) -> None:
        """Write FIGURES on the open vertices that conflict with this one; zeros in a large graph."""
        rivals, weight, removed, within, best = 0, 0.0, 0, 0, 0.0
        for word in range(len(state.open) if len(self.matrix) else 0):
            bits = state.open[word] & self.matrix[vertex, word]
            while bits:
                rival, bits = 64 * word + lowest_bit(bits), without_lowest_bit(bits)
                degree = self.degree(state, rival)
                rivals, weight, removed = rivals + 1, weight + self.weights[rival], removed + degree
                best = max(best, self.weights[rival] / (degree + 1))
                for other in range(len(state.open)):
                    within += count_bits(state.open[other] & self.matrix[vertex, other] & self.matrix[rival, other])
        out[0], out[1] = math.log1p(rivals), math.log1p(weight / self.weights[vertex])
        out[2] = math.log1p((removed - rivals - within) / max(1, rivals))
        out[3] = within / (rivals * (rivals - 1)) if rivals > 1 else 1.0
        out[4] = best * (rivals + 1) / self.weights[vertex]

    def most_promising(self, state: Candidates) -> int:
        """The open vertex of the most weight for each vertex that it closes; in a large graph, the first. Or -1."""
        choice, most = -1, 0.0
        for word in range(len(state.open)):
            bits = state.open[word]
            while bits:
                vertex, bits = 64 * word + lowest_bit(bits), without_lowest_bit(bits)
                degree = self.degree(state, vertex) if len(self.matrix) else 0
                if degree == 0:
                    return vertex
                if self.weights[vertex] / (degree + 1) > most:
                    choice, most = vertex, self.weights[vertex] / (degree + 1)
        return choice

    def cover(self, state: Candidates, need: float, listed: np.ndarray, bounds: np.ndarray) -> tuple[int, float]:
        """Cover the weight of the open vertices by groups of which at most one vertex can be chosen.

        Each group adds its least remaining weight to the bound (Tavares 2016; greedy colouring when all are 1). The
        vertices covered once the bound is past `need` are listed. Returns their number, and the bound.
        """
        uncovered, group, residual = state.scratch_uncovered, state.scratch_group, state.scratch_residual
        words, left, count, total = len(uncovered), 0, 0, 0.0
        for word in range(words):
            bits = uncovered[word] = state.open[word]
            left += count_bits(bits)
            while bits and self.weighted:
                vertex, bits = 64 * word + lowest_bit(bits), without_lowest_bit(bits)
                residual[vertex] = self.weights[vertex]
        alone, first = left * words > MOST_COVER_WORK, 0
        while left:
            while uncovered[first] == 0:
                first += 1
            if alone:
                size, state.scratch_members[0] = 1, 64 * first + lowest_bit(uncovered[first])
            else:
                for word in range(first, words):
                    group[word] = uncovered[word]
                size = self.gather(state, first)
            share = self.least_residual(state, size) if self.weighted else 1
            total += share
            for member in range(size):
                vertex = state.scratch_members[member]
                if self.weighted:
                    residual[vertex] -= share
                if not self.weighted or residual[vertex] <= 0:
                    uncovered[vertex >> 6] ^= bit(vertex)
                    left -= 1
                    if total > need:
                        listed[count], bounds[count] = vertex, total
                        count += 1
        return count, total

    def gather(self, state: Candidates, first: int) -> int:
        """Take vertices that all conflict with each other from the group's candidates. Returns their number."""
        group, size = state.scratch_group, 0
        for word in range(first, len(group)):
            while group[word]:
                vertex = state.scratch_members[size] = 64 * word + lowest_bit(group[word])
                size += 1
                group[word] = without_lowest_bit(group[word])
                self.narrow(state, group, word, vertex, 0)
        return size

    def least_residual(self, state: Candidates, size: int) -> float:
        least = state.scratch_residual[state.scratch_members[0]]
        for member in range(1, size):
            least = min(least, state.scratch_residual[state.scratch_members[member]])
        return least

    def branch(self, state: Candidates, need: float, listed: np.ndarray, bounds: np.ndarray) -> int:
        count, total = self.cover(state, need, listed, bounds)
        if count <= 1 or not self.sparse:
            return count
        # Some best set holds a given vertex or one that conflicts with it; the vertex itself, if it dominates those.
        vertex = self.most_promising(state)
        if self.degree(state, vertex) >= count:
            return count
        count = 0
        for word in range(len(state.open)):
            bits = state.open[word] & self.matrix[vertex, word]
            while bits:
                listed[count], bounds[count], bits = 64 * word + lowest_bit(bits), total, without_lowest_bit(bits)
                count += 1
        if self.dominates(state, vertex, listed, count):
            count = 0
        listed[count], bounds[count] = vertex, total
        return count + 1

    def dominates(self, state: Candidates, vertex: int, rivals: np.ndarray, count: int) -> bool:
        """Whether at most one of the rivals can be chosen, and none outweighs the vertex."""
        for i in range(count):
            if self.weights[rivals[i]] > self.weights[vertex]:
                return False
            for j in range(i):
                if not holds(self.matrix[rivals[i]], rivals[j]):
                    return False
        return True
