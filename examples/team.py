"""Pick the most skilled team within a budget: one problem, grown a view at a time.

hillwise solve examples/team.py:Team random:n=60
hillwise check examples/team.py:ProvableTeam random:n=10
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

import hillwise as hw


@dataclass
class Team:
    """The objective view, which is all that any method needs."""

    skill: np.ndarray
    cost: np.ndarray
    budget: float
    sense = "max"

    def space(self):
        return hw.Binary(len(self.skill))

    def objective(self, x):
        return (self.skill * x).sum()

    def violation(self, x):
        return max(0.0, (self.cost * x).sum() - self.budget)

    @classmethod
    def generate(cls, rng, n=60):
        cost = rng.integers(10, 100, n)
        return cls(cost + rng.integers(0, 40, n), cost, int(cost.sum()) // 3)


class Picked(NamedTuple):
    x: np.ndarray
    spent: np.ndarray


class FastTeam(Team):
    """Adds moves, each of which takes one person in or out, and is scored without a call of the objective."""

    def to_state(self, x):
        return Picked(x, np.array([(self.cost * x).sum()]))

    def from_state(self, state):
        return state.x

    def moves(self):
        return len(self.skill)

    def delta(self, state, move):
        return self.skill[move] * (1 - 2 * state.x[move])

    def violation_after(self, state, move):
        return max(0.0, state.spent[0] + self.cost[move] * (1 - 2 * state.x[move]) - self.budget)

    def apply(self, state, move):
        state.spent[0] += self.cost[move] * (1 - 2 * state.x[move])
        state.x[move] = 1 - state.x[move]


class ProvableTeam(FastTeam):
    """Adds steps, which decide one person after another. The state is the budget left."""

    def root(self):
        return np.array([self.budget])

    def allowed(self, state, variable, action):
        return action == 0 or self.cost[variable] <= state[0]

    def step(self, state, variable, action):
        state[0] -= action * self.cost[variable]
        return action * self.skill[variable]

    def bound(self, state, depth):
        best_rate = 0.0
        for person in range(depth, len(self.skill)):
            best_rate = max(best_rate, self.skill[person] / self.cost[person])
        return math.ceil(best_rate * state[0])


if __name__ == "__main__":
    for kind in (Team, FastTeam, ProvableTeam):
        print(hw.solve(kind.generate(np.random.default_rng(0)), seconds=0.5))
