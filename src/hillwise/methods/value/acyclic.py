"""ROUT and TD(lambda) on the steps of a small problem, with a table, where the exact values can be compared.

This is the setting of Boyan and Moore (1996). It runs in Python, and holds every state that the steps can reach.
"""

import math
from dataclasses import dataclass

import numpy as np

from hillwise.core.bridge.primitives import stored_parts
from hillwise.core.errors import InputError
from hillwise.core.protocol import Problem
from hillwise.core.states import copy_state
from hillwise.core.task import Task
from hillwise.methods.tree.steps import Tree

MOST_STATES = 100_000


@dataclass
class Work:
    samples: int = 0
    """Values given to the table."""
    changes: int = 0
    """Those of the samples that changed it."""
    steps: int = 0


class Acyclic:
    """States are numbered layer by layer from the root, 0. Each has a list of (reward, next state) in `arcs`."""

    def __init__(self, problem: Problem) -> None:
        tree = Tree.of(Task(problem, compiled=False))
        states, numbers, self.arcs = [(0, tree.problem.root())], dict[tuple, int](), list[list[tuple[float, int]]]()
        for depth, state in states:
            self.arcs.append([])
            variable = tree.variable(state, depth)
            for action in range(tree.sizes[variable] if variable >= 0 else 0):
                if tree.allowed(state, variable, action):
                    reward = tree.step(child := copy_state(state), variable, action)
                    key = (depth, *(part.tobytes() for part in stored_parts(child)))
                    if numbers.setdefault(key, len(states)) == len(states):
                        states.append((depth + 1, child))
                    self.arcs[-1].append((reward, numbers[key]))
            if variable >= 0 and not (self.arcs[-1] and all(math.isfinite(reward) for reward, _ in self.arcs[-1])):
                raise InputError("exact values need steps without dead ends")
            if len(states) > MOST_STATES:
                raise InputError(f"exact values are for problems of at most {MOST_STATES:,} states")
        self.values, self.work = np.zeros(len(states)), Work()

    def exact(self) -> np.ndarray:
        """The best gain still to come from each state, by dynamic programming."""
        values = np.zeros(len(self.arcs))
        for state in reversed(range(len(values))):
            values[state] = self.backup(state, values)
        return values

    def backup(self, state: int, values: np.ndarray) -> float:
        return max((reward + values[child] for reward, child in self.arcs[state]), default=0.0)

    def roll_out(self, state: int, epsilon: float, rng: np.random.Generator) -> list[tuple[int, float, bool]]:
        """Each state passed before the end, with the reward for leaving it and whether that step was a greedy one."""
        path = []
        while arcs := self.arcs[state]:
            gains = [reward + self.values[child] for reward, child in arcs]
            taken = int(rng.random() * len(arcs)) if rng.random() < epsilon else gains.index(max(gains))
            path.append((state, arcs[taken][0], gains[taken] == max(gains)))
            state = arcs[taken][1]
        self.work.steps += len(path)
        return path

    def fit(self, state: int, target: float) -> None:
        self.work.samples += 1
        self.work.changes += int(target != self.values[state])
        self.values[state] = target

    def rout(self, epsilon: float, rng: np.random.Generator) -> None:
        """Hunt down one frontier state, whose residual is the last on its rollouts, and fit its backed-up value."""
        state = 0
        while True:
            path = [passed for passed, _, _ in self.roll_out(state, epsilon, rng)]
            wrong = [passed for passed in path if self.backup(passed, self.values) != self.values[passed]]
            if not wrong:
                return None
            if wrong[-1] == state:
                return self.fit(state, self.backup(state, self.values))
            state = wrong[-1]

    def td(self, trace: float, epsilon: float, rng: np.random.Generator) -> None:
        """Fit the lambda-returns of one rollout. Exploring steps cut the trace, or the values would not be the best."""
        target = 0.0
        for state, reward, greedy in reversed(self.roll_out(0, epsilon, rng)):
            backup = self.backup(state, self.values)
            target = backup + (trace * (reward + target - backup) if greedy else 0.0)
            self.fit(state, target)

    def until_exact(self, trace: float | None, seed: int, epsilon: float = 1.0, rollouts: int = 200_000) -> Work | None:
        """The work of TD(trace), or else of ROUT, from zeros until every value is exact; None if it gives up."""
        self.values[:], self.work, rng, exact = 0, Work(), np.random.default_rng(seed), self.exact()
        for _ in range(rollouts):
            if (np.abs(self.values - exact) <= 1e-12 * np.abs(exact)).all():
                return self.work
            self.rout(epsilon, rng) if trace is None else self.td(trace, epsilon, rng)
        return None
