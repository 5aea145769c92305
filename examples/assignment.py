"""Put departments in rooms so that those with much traffic between them are close: quadratic assignment.

python examples/assignment.py
hillwise solve examples/assignment.py:FastAssignment grid:n=50
hillwise check examples/assignment.py:ProvableAssignment random:n=6
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

import hillwise as hw


@dataclass
class Assignment:
    """The objective view. Department i goes in room `x[i]`."""

    flow: np.ndarray
    distance: np.ndarray
    sense = "min"

    def space(self):
        return hw.Permutation(len(self.flow))

    def objective(self, x):
        return (self.flow * self.distance[x][:, x]).sum()

    families = ("random", "grid")

    @classmethod
    def generate(cls, rng, family="random", n=30):
        """`random` has uniform flows and distances. `grid` has sparse flows between rooms on a square floor."""
        if family == "random":
            flow, distance = np.triu(rng.integers(0, 100, (2, n, n)), 1)
            return cls(flow + flow.T, distance + distance.T)
        rooms = np.column_stack(np.divmod(np.arange(n), math.isqrt(n)))
        flow = rng.integers(1, 10, (n, n)) * (rng.random((n, n)) < 0.25)
        return cls(flow, np.abs(rooms[:, None] - rooms).sum(2))


class Placed(NamedTuple):
    room: np.ndarray
    """Of each department."""
    cost: np.ndarray
    """At `i * n + r`: what the traffic with the placed departments would cost department i in room r."""


class FastAssignment(Assignment):
    """Adds moves, which swap two departments. A table scores one in constant time, and changes only if it is made."""

    check_indices = False

    @cached_property
    def traffic(self):
        """The flows of both directions together."""
        if (self.distance != self.distance.T).any() or self.distance.diagonal().any():
            raise hw.InputError("the distances must be the same both ways, and 0 from a room to itself")
        return (self.flow + self.flow.T) * (1.0 - np.eye(len(self.flow)))

    @cached_property
    def pairs(self):
        return np.column_stack(np.triu_indices(len(self.flow), 1))

    def to_state(self, x):
        return Placed(x, (self.traffic @ self.distance[x]).ravel())

    def from_state(self, state):
        return state.room

    def moves(self):
        return len(self.pairs)

    def touched(self, state, move):
        return self.pairs[move, 0], self.pairs[move, 1]

    def delta(self, state, move):
        i, j = self.touched(state, move)
        n, r, s, cost = len(state.room), state.room[i], state.room[j], state.cost
        alone = cost[i * n + s] - cost[i * n + r] + cost[j * n + r] - cost[j * n + s]
        return alone + 2 * self.traffic[i, j] * self.distance[r, s]

    def apply(self, state, move):
        i, j = self.touched(state, move)
        n, r, s = len(state.room), state.room[i], state.room[j]
        state.room[i], state.room[j] = s, r
        for other in range(n):
            change = self.traffic[i, other] - self.traffic[j, other]
            if change != 0:
                for room in range(n):
                    state.cost[other * n + room] += change * (self.span[s, room] - self.span[r, room])

    @cached_property
    def span(self):
        """The distances as floats, with which the loop above becomes vector instructions."""
        return np.ascontiguousarray(self.distance, float)


class Partial(NamedTuple):
    free: np.ndarray
    cost: np.ndarray
    """As in `Placed`."""
    scratch_near: np.ndarray
    scratch_rest: np.ndarray


class ProvableAssignment(FastAssignment):
    """Adds steps, which place the busiest department first, with a bound and with features for a learned policy."""

    check_indices = False

    @cached_property
    def order(self):
        return np.argsort(-self.traffic.sum(1), kind="stable")

    def root(self):
        n = len(self.flow)
        return Partial(np.ones(n, np.bool_), np.zeros(n * n), np.zeros(n), np.zeros(n * n))

    def variable(self, state, depth):
        return self.order[depth]

    def allowed(self, state, department, room):
        return state.free[room]

    def step(self, state, department, room):
        n = len(state.free)
        state.free[room] = False
        for other in range(n):
            for there in range(n):
                state.cost[other * n + there] += self.traffic[department, other] * self.span[room, there]
        return state.cost[department * n + room]

    @cached_property
    def heaviest(self):
        """(depth, k, n): the traffic of department `order[k]` with those from `depth` on, the heaviest first."""
        n, traffic = len(self.flow), self.traffic[self.order][:, self.order]
        if traffic.min(initial=0) < 0:
            raise hw.InputError("the bound needs flows of at least 0")
        return np.array([-np.sort(-traffic * (np.arange(n) >= depth)) for depth in range(n)])

    @cached_property
    def nearest(self):
        return np.argsort(self.distance, kind="stable")

    def bound(self, state, depth):
        """After Gilmore and Lawler: at best, a department's heaviest flows go to the nearest free rooms."""
        n, near, rest, total = len(state.free), state.scratch_near, state.scratch_rest, 0.0
        rooms = 0
        for room in range(n):
            if state.free[room]:
                count, least = 0, math.inf
                for other in self.nearest[room]:
                    if state.free[other] and other != room:
                        near[count], count = self.span[room, other], count + 1
                for k in range(depth, n):
                    cost = state.cost[self.order[k] * n + room]
                    for rank in range(count):
                        cost += self.heaviest[depth, k, rank] * near[rank] / 2
                    rest[k * n + rooms], least = cost, min(least, cost)
                for k in range(depth, n):
                    rest[k * n + rooms] -= least
                total, rooms = total + least, rooms + 1
        for k in range(depth, n):  # each room has paid for its cheapest department; now each department pays the rest
            total += rest[k * n : k * n + rooms].min()
        return total

    action_feature_names = ("cost so far", "cost to come", "pull on the others")

    def action_features(self, state, department, room, out):
        n, free, remote, pull = len(state.free), 0, 0.0, 0.0
        for other in range(n):
            free, remote = free + state.free[other], remote + state.free[other] * self.span[room, other]
        waiting = 0.0
        for other in self.order[n - free + 1 :]:
            waiting, pull = waiting + self.traffic[department, other], pull + state.cost[other * n + room]
        out[0] = state.cost[department * n + room] / self.unit
        out[1] = waiting * remote / max(1, free - 1) / self.unit
        out[2] = pull / max(1, free - 1) / self.unit

    @cached_property
    def unit(self):
        """What a department costs in a random room."""
        return float(self.traffic.sum(1).mean() * self.span.mean()) or 1.0


def main(**limits):
    for family, *kinds in ("grid:n=50", Assignment, FastAssignment), ("grid:n=12", FastAssignment, ProvableAssignment):
        print(family)
        for kind in kinds:
            result = hw.solve(*hw.read(kind, family), **limits)
            print(f"  {kind.__name__}: {result.value}, {result.status}, {result.evaluations:,} evaluations")


if __name__ == "__main__":
    main(seconds=1)
