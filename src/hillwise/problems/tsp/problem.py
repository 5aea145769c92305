"""The problem's hooks."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from typing import Any, Self

import numpy as np

from hillwise.core.bridge.primitives import bit
from hillwise.core.budget import require_number
from hillwise.core.errors import InputError
from hillwise.core.random import Random
from hillwise.core.spaces import Permutation
from hillwise.formats.limits import LIMITS
from hillwise.formats.tsplib import Cities, read_cities
from hillwise.problems.bitsets import full_set, holds
from hillwise.problems.labels import positions
from hillwise.problems.pictures.tours import plot_tour
from hillwise.problems.tsp import instances
from hillwise.problems.tsp.bounds import FIRST, LAST, MOST_SPANNED, Path, Trees
from hillwise.problems.tsp.chains import SWAP, SWAP_TURNING_A, TURN, Chains, rearrange
from hillwise.problems.tsp.construction import greedy_tour
from hillwise.problems.tsp.distances import Distances
from hillwise.problems.tsp.neighbours import WIDTH, Neighbours, find_neighbours
from hillwise.problems.tsp.outlook import FIGURES, Outlook
from hillwise.problems.tsp.picture import as_chart, draw_loop
from hillwise.problems.tsp.referee import Referee
from hillwise.problems.tsp.skeleton import ROOM
from hillwise.problems.tsp.tour import Tour, ahead, as_tour, beside, commit, open_draft
from hillwise.problems.tsp.tour_files import read_labels, tour_text

KINDS = 16  # of move for each city and neighbour


@dataclass(eq=False, repr=False)
class TSP:
    """Visit every city once and return, by the shortest way. `x` lists the cities in order.

    Made from a TSPLIB or CSV file, from (n, 2) or (n, 3) points, or from an (n, n) matrix of distances from row to
    column, whose diagonal is ignored. Distances between points are Euclidean and unrounded, unless `metric` is
    HAVERSINE (latitude and longitude, in km) or a TSPLIB name such as EUC_2D. Points beside a matrix are only drawn.

    hw.solve(TSP(points=[(0, 0), (3, 4), (3, 0)], labels="ABC")).solution
    """

    cities: Cities

    sense = "min"
    families = ("uniform",)
    check_indices = False

    def __init__(
        self,
        path: str | PathLike[str] | None = None,
        *,
        points: Any = None,
        matrix: Any = None,
        labels: Any = None,
        metric: str | None = None,
    ) -> None:
        if path is None and (points is not None or matrix is not None):
            cities = instances.from_arrays(points, matrix, metric)
        elif isinstance(path, str | PathLike) and points is None and matrix is None and metric is None:
            cities = read_cities(path)
        else:
            raise InputError("give the cities in one way: TSP(path), TSP(points=...) or TSP(matrix=...)")
        self.n = len(cities.labels)
        self.cities = cities if labels is None else replace(cities, labels=instances.checked_labels(labels, self.n))
        self.whole, self.longest = instances.is_whole(cities), instances.longest_leg(cities)
        if self.whole:
            instances.require_summable(self.longest, self.n)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.n} cities, {self.cities.metric})"

    def space(self) -> Permutation:
        return Permutation(self.n)

    def objective(self, x: np.ndarray) -> float:
        return self.referee.tour_length(x)

    @cached_property
    def referee(self) -> Referee:
        return Referee.of(self.cities)

    def effort(self) -> dict[str, float]:
        if self.n <= 12:  # a proof takes less time than starting a second method
            return {"exact": 1.0}
        proof = 0.7 if self.n <= 35 else 0.3 if self.n <= 60 else 0.02 if self.n <= MOST_SPANNED else 0.0
        return {"climb": 1 - proof, "exact": proof}

    @cached_property
    def distances(self) -> Distances:
        return Distances.of(self.cities)

    @cached_property
    def near(self) -> Neighbours:
        return find_neighbours(self.distances)

    def greedy(self) -> np.ndarray:
        return greedy_tour(self.distances, self.near)

    def initial(self, rng: np.random.Generator) -> np.ndarray:
        """A greedy tour. Small ones are restarted often, so they are made to differ more."""
        return greedy_tour(self.distances, self.near, rng, noise=min(1.0, 50 / self.n))

    # Moves: make a city adjacent to a neighbour, by reversing a stretch (2-opt) or by moving one (Or-opt).

    def to_state(self, x: np.ndarray) -> Tour:
        return as_tour(x)

    def from_state(self, state: Tour) -> np.ndarray:
        return np.roll(state.order, -state.place[0])

    def moves(self) -> int:
        return self.n * WIDTH * KINDS if self.n > 2 else 0

    def unpack(self, state: Tour, move: int) -> tuple[int, int, int, int, int]:
        """The city and way from which a draft starts, and the arguments of `rearrange`."""
        city, kind, way, link = move // (WIDTH * KINDS), move % KINDS, 1, SWAP
        other = self.near.others[city, move // KINDS % WIDTH]
        if self.distances.symmetric:
            way, middle = 1 - 2 * (kind & 1), kind >> 2
            link = TURN if middle == 0 else SWAP if kind & 2 else SWAP_TURNING_A
        elif kind < WIDTH:  # the stretch ends at a neighbour of the city that will follow it
            middle = ahead(state, city, 1, self.near.others[beside(state, other, 1), kind]) + 1
        else:
            middle = kind - WIDTH + 1
        end = ahead(state, city, way, other) + (link == SWAP)
        return city, way, link, end if link == TURN else middle, end

    def delta(self, state: Tour, move: int) -> float:
        a, way, link, middle, end = self.unpack(state, move)
        if end >= self.n or (not 1 < end < self.n - 1 if link == TURN else end <= middle):
            return math.nan
        distances, before = self.distances, beside(state, a, -way)
        last, b = beside(state, a, way * (middle - 1)), beside(state, a, way * middle)
        change = self.near.lengths[a, move // KINDS % WIDTH] - distances.between(before, a) - distances.between(last, b)
        if link == TURN:
            return change + distances.between(before, last)
        left, right = beside(state, a, way * (end - 1)), beside(state, a, way * end)
        change += distances.between(before, b) - distances.between(left, right)
        return change + distances.between(last, right if link == SWAP else left)

    def apply(self, state: Tour, move: int) -> None:
        city, way, link, middle, end = self.unpack(state, move)
        commit(state, rearrange(state, open_draft(state, city, way), link, middle, end), self.distances.symmetric)

    def touched(self, state: Tour, move: int) -> tuple[int, int]:
        city = move // (WIDTH * KINDS)
        return city, int(self.near.others[city, move // KINDS % WIDTH])

    @cached_property
    def chains(self) -> Chains:
        return Chains.of(self.distances, self.near, self.whole, self.longest)

    def improve(self, state: Tour) -> float:
        return self.chains.improve(state)

    def kick(self, state: Tour, rng: Random) -> float:
        return self.chains.kick(state, rng)

    # Steps: the variable is a position in the tour, and the action is the city to go to.

    @cached_property
    def trees(self) -> Trees:
        if self.n > MOST_SPANNED:
            return Trees.of(np.zeros((0, 0)), self.whole, 0)
        return Trees.of(self.distances.table, self.whole, self.objective(self.greedy()))

    @cached_property
    def entries(self) -> np.ndarray:
        """What each city adds to `Path.owed`."""
        if self.n <= MOST_SPANNED:
            return np.zeros(self.n)
        # Neighbours are found by straight lines, which are up to the root of 3 longer than the largest coordinate.
        shortest = self.near.lengths[:, 0].copy()
        if not len(self.distances.table) and self.cities.metric[:3] in ("MAN", "MAX"):
            return np.floor(np.maximum(shortest - 1, 0) / math.sqrt(3))
        return shortest

    def root(self) -> Path:
        room = min(self.n, MOST_SPANNED)
        owed = np.array([self.entries.sum()])
        scratch = (
            np.zeros(room, np.int64),
            np.zeros(room),
            np.zeros(2 * self.n + 1, np.int64),
            np.zeros(ROOM * self.n + 1),
        )
        return Path(full_set(self.n), np.zeros(2, np.int32), owed, *scratch)

    def allowed(self, state: Path, variable: int, action: int) -> bool:
        return holds(state.open, action) if variable > 0 else action == 0  # a tour is the same from any start

    def valid(self, state: Path, variable: int, action: int) -> bool:
        return holds(state.open, action)

    def priority(self, state: Path, variable: int, action: int) -> float:
        return -self.distances.between(state.ends[LAST], action) if variable > 0 else 0.0

    def step(self, state: Path, variable: int, action: int) -> float:
        ends, reward = state.ends, 0.0
        if variable == 0:
            ends[FIRST] = action
        else:
            reward = self.distances.between(ends[LAST], action)
            state.owed[0] -= self.entries[action]
        if variable == self.n - 1 and variable > 0:
            reward += self.distances.between(action, ends[FIRST])
        state.open[action >> 6] &= ~bit(action)
        ends[LAST] = action
        return reward

    def bound(self, state: Path, depth: int) -> float:
        if depth == self.n:
            return 0.0
        return self.trees.bound(state) if self.n <= MOST_SPANNED else state.owed[0]

    # Policies

    action_feature_names = FIGURES

    def action_features(self, state: Path, variable: int, action: int, out: np.ndarray) -> None:
        self.outlook.describe(state, state.ends[LAST] if variable else action, action, out)

    @cached_property
    def outlook(self) -> Outlook:
        return Outlook.of(self.distances, self.near)

    def elements(self) -> np.ndarray:
        return self.chart if len(self.chart) else np.zeros((self.n, 2))

    # Presentation

    def label(self, x: np.ndarray) -> list[Any]:
        return [self.cities.labels[city] for city in x.tolist()]

    def unlabel(self, solution: Any) -> np.ndarray:
        x = positions(solution, self.cities.labels, "city")
        if len(x) < self.n:
            missing = np.setdiff1d(np.arange(self.n), x)[0]
            raise InputError(f"a tour visits all {self.n} cities, but city {self.cities.labels[missing]} is missing")
        return x

    @cached_property
    def chart(self) -> np.ndarray:
        """(n, 2): where to draw the cities; empty if they have no points."""
        return as_chart(self.cities)

    def draw(self, x: np.ndarray) -> str:
        return draw_loop(self.chart[x]) if len(self.chart) else ""

    def plot(self, x: np.ndarray, axis: Any) -> None:
        plot_tour(self.cities, self.chart, x, axis)

    export_formats = (".tour",)

    def export(self, x: np.ndarray, extension: str) -> str:
        return tour_text(self.cities.labels, x.tolist(), self.objective(x))

    def read_export(self, path: str | PathLike[str]) -> list[Any]:
        return read_labels(path, self.cities.labels)

    @classmethod
    def read(cls, path: str | PathLike[str]) -> Self:
        return cls(path)

    @classmethod
    def generate(cls, rng: np.random.Generator, n: int) -> Self:
        """Points in the unit square."""
        require_number("n", n, 1, LIMITS["cities"], whole=True)
        return cls(points=rng.random((n, 2)))

    def write(self) -> tuple[str, str]:
        return instances.as_text(self.cities)
