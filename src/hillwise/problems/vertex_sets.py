"""Maximum independent set and maximum clique: the heaviest set of vertices of which no two conflict."""

from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hillwise.core.bridge.primitives import bit
from hillwise.core.spaces import Binary
from hillwise.problems.bitsets import holds
from hillwise.problems.conflicts import Candidates, Conflicts
from hillwise.problems.graphs import GraphProblem, summable
from hillwise.problems.pictures.graphs import plot_vertex_set
from hillwise.problems.tightness import Tightness


class Selection(NamedTuple):
    beside: np.ndarray
    """The chosen weight among each vertex's neighbours."""
    place: np.ndarray
    """Each vertex's position in `members`, or -1."""
    members: np.ndarray
    size: np.ndarray
    weight: np.ndarray
    scratch_changed: np.ndarray
    """The vertices that a move would change."""
    scratch_change: np.ndarray
    """What that would add to `beside`; all 0 between calls."""


class VertexSet(GraphProblem):
    edges_conflict: bool
    """Whether two vertices conflict when an edge joins them, or when none does."""

    def __init__(self, graph: Any) -> None:
        super().__init__(graph)
        self.weights = summable(self.graph.vertex_weights)

    def objective(self, x: np.ndarray) -> float:
        return self.graph.vertex_weights[x == 1].sum()

    def violation(self, x: np.ndarray) -> int:
        """The number of conflicting pairs."""
        chosen = x == 1
        size, edges = int(chosen.sum()), int((chosen[self.tails] & chosen[self.neighbours]).sum()) // 2
        return edges if self.edges_conflict else size * (size - 1) // 2 - edges

    def broken(self, x: np.ndarray) -> list[str]:
        chosen, labels = np.flatnonzero(x), self.graph.labels
        for vertex in chosen:
            joined = np.isin(chosen, self.neighbours[self.starts[vertex] : self.starts[vertex + 1]])
            for other in chosen[(joined == self.edges_conflict) & (chosen != vertex)]:
                return [f"{'an' if self.edges_conflict else 'no'} edge joins {labels[vertex]} and {labels[other]}"]
        return []

    def plot(self, x: np.ndarray, axis: Any) -> None:
        plot_vertex_set(self.graph, self.tails, x, axis)

    def initial(self, rng: np.random.Generator) -> np.ndarray:
        return np.zeros(len(self.graph), np.int64)

    def effort(self) -> dict[str, float]:
        n = len(self.graph)
        proof = 0.8 if n <= 400 else 0.3 if n <= 5000 or not self.edges_conflict else 0.0
        if self.edges_conflict and 100 < n <= 500 and 4.5 * n <= len(self.neighbours) <= 12 * n:
            # Here groups give loose bounds, and too few vertices dominate their neighbours for `exact` to get far.
            return {"exact": 0.25 * proof, "anneal": 1 - proof, "diagram": 0.75 * proof}
        return {"exact": proof, "anneal": 1 - proof}

    # Moves: drop a chosen vertex, or choose one and drop those that conflict with it.

    def to_state(self, x: np.ndarray) -> Selection:
        chosen, weights = np.flatnonzero(x), self.weights * x.astype(self.weights.dtype)
        place, members = np.full(len(x), -1, np.int32), np.zeros(len(x), np.int32)
        place[chosen], members[: len(chosen)] = np.arange(len(chosen)), chosen
        beside = self.neighbour_sums(weights[self.neighbours]).astype(weights.dtype)
        scratch = np.zeros(len(x) + 1, np.int32), np.zeros_like(beside)
        return Selection(beside, place, members, np.array([len(chosen)]), np.array([weights.sum()]), *scratch)

    def from_state(self, state: Selection) -> np.ndarray:
        return state.place >= 0

    def delta(self, state: Selection, move: int) -> float:
        lost = state.beside[move] if self.edges_conflict else state.weight[0] - state.beside[move]
        return -self.weights[move] if state.place[move] >= 0 else self.weights[move] - lost

    def apply(self, state: Selection, move: int) -> None:
        if state.place[move] < 0 and self.edges_conflict:
            for edge in range(self.starts[move], self.starts[move + 1]):
                if state.place[self.neighbours[edge]] >= 0:
                    self.toggle(state, self.neighbours[edge])
        elif state.place[move] < 0:
            for at in range(state.size[0] - 1, -1, -1):
                if not self.joined(move, state.members[at]):
                    self.toggle(state, state.members[at])
        self.toggle(state, move)

    def joined(self, vertex: int, other: int) -> bool:
        low, high = self.starts[vertex], self.starts[vertex + 1]
        while low < high:
            middle = (low + high) >> 1
            low, high = (middle + 1, high) if self.neighbours[middle] < other else (low, middle)
        return low < self.starts[vertex + 1] and self.neighbours[low] == other

    def toggle(self, state: Selection, vertex: int) -> None:
        place, members, change = state.place, state.members, self.weights[vertex]
        if place[vertex] < 0:
            place[vertex], members[state.size[0]] = state.size[0], vertex
            state.size[0] += 1
        else:
            state.size[0] -= 1
            last = members[place[vertex]] = members[state.size[0]]
            place[last] = place[vertex]
            place[vertex], change = -1, -change
        state.weight[0] += change
        for edge in range(self.starts[vertex], self.starts[vertex + 1]):
            state.beside[self.neighbours[edge]] += change

    # Steps: take or leave a vertex. They are numbered as in `conflicts`.

    @cached_property
    def conflicts(self) -> Conflicts:
        return Conflicts.of(self.starts, self.neighbours, self.tails, self.weights, self.edges_conflict)

    def steps(self) -> Binary:
        return Binary(len(self.conflicts.vertices))

    def root(self) -> Candidates:
        return self.conflicts.everything()

    def decode(self, actions: np.ndarray) -> np.ndarray:
        x = np.zeros(len(self.graph), np.int64)
        x[self.conflicts.vertices] = actions
        return x

    def variable(self, state: Candidates, depth: int) -> int:
        return self.conflicts.most_promising(state)

    def allowed(self, state: Candidates, variable: int, action: int) -> bool:
        return action == 0 or holds(state.open, variable)

    def priority(self, state: Candidates, variable: int, action: int) -> float:
        return action and self.conflicts.promise(state, variable)

    def step(self, state: Candidates, variable: int, action: int) -> float:
        state.open[variable >> 6] &= ~bit(variable)
        if action == 0:
            return 0
        self.conflicts.exclude(state, variable)
        return self.conflicts.weights[variable]

    def bound(self, state: Candidates, depth: int) -> float:
        return self.conflicts.cover(state, np.inf, state.scratch_listed, state.scratch_bounds)[1]

    def estimate(self, state: Candidates, depth: int) -> float:
        """For beams alone. Diagrams, which pass a depth of 0, rank their many nodes by value."""
        return self.conflicts.expected(state) if depth else 0.0

    def branch(self, state: Candidates, need: float, variables: np.ndarray, bounds: np.ndarray) -> int:
        return self.conflicts.branch(state, need, variables, bounds)

    # Diagrams

    feature_names = ("weight",)

    def is_open(self, state: Candidates, variable: int) -> bool:
        return holds(state.open, variable)

    def open_set(self, state: Candidates) -> np.ndarray:
        return state.open

    def merge(self, state: Candidates, other: Candidates) -> None:
        for word in range(len(state.open)):
            state.open[word] |= other.open[word]

    def covers(self, state: Candidates, other: Candidates) -> bool:
        for word in range(len(state.open)):  # noqa: SIM110 (generators do not compile)
            if other.open[word] & ~state.open[word]:
                return False
        return True

    def links(self) -> tuple[np.ndarray, ...]:
        return self.conflicts.pairs()

    def positions(self) -> np.ndarray:
        return self.conflicts.vertices

    @cached_property
    def log_weights(self) -> np.ndarray:
        weights = self.conflicts.weights
        return np.log(weights / weights.mean()) if len(weights) else np.zeros(0)

    def features(self, state: Candidates, variable: int, out: np.ndarray) -> None:
        out[0] = self.log_weights[variable]

    # Policies

    action_feature_names = Conflicts.FIGURES

    def action_features(self, state: Candidates, variable: int, action: int, out: np.ndarray) -> None:
        self.conflicts.describe(state, variable, out)

    def elements(self) -> np.ndarray:
        return self.log_weights[:, None]


class IndependentSet(VertexSet):
    """Choose vertices of the most weight, with no edge between any two."""

    check_indices = False
    edges_conflict = True

    def model_file(self) -> Path | None:
        """A value function for annealing, which pays on large sparse graphs with no weights."""
        n, plain = len(self.graph), type(self) is IndependentSet and (self.weights == 1).all()
        suits = plain and 3000 <= n <= 100_000 and len(self.neighbours) <= 24 * n
        return Path(__file__).with_name("models") / "mis.safetensors" if suits else None

    state_feature_names = ("log degrees", "beside none", "beside at most one")

    @cached_property
    def tightness(self) -> Tightness:
        return Tightness.of(self.starts, self.neighbours, self.weights)

    def state_features(self, state: Selection, out: np.ndarray) -> None:
        self.tightness.measure(state, out)

    def features_after(self, state: Selection, move: int, out: np.ndarray) -> None:
        self.tightness.features_after(state, move, out)


class Clique(VertexSet):
    """Choose vertices of the most weight, with an edge between every two."""

    check_indices = False
    edges_conflict = False
