"""ROUT and TD(lambda) on the steps of a small problem, with a table, where the exact values can be compared.

This is the setting of Boyan and Moore (1996). It runs in Python, and holds every state that the steps can reach.
"""

import math
from collections.abc import Callable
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

    def roll_out(self, state: int, rng: np.random.Generator) -> list[int]:
        """The states that random steps pass before the end."""
        path = []
        while arcs := self.arcs[state]:
            path.append(state)
            state = arcs[int(rng.random() * len(arcs))][1]
        self.work.steps += len(path)
        return path

    def fit(self, state: int) -> None:
        target = self.backup(state, self.values)
        self.work.samples += 1
        self.work.changes += int(target != self.values[state])
        self.values[state] = target

    def rout(self, rng: np.random.Generator) -> None:
        """Hunt down one frontier state, whose residual is the last on its rollout, and fit it."""
        state = 0
        while wrong := [at for at in self.roll_out(state, rng) if self.backup(at, self.values) != self.values[at]]:
            if wrong[-1] == state:
                return self.fit(state)
            state = wrong[-1]
        return None

    def td(self, rng: np.random.Generator) -> None:
        """Fit a whole rollout, last state first. A table takes each target at once, and exploring steps must cut the
        trace, so the lambda-return is the backed-up value for every lambda."""
        for state in reversed(self.roll_out(0, rng)):
            self.fit(state)

    def until_exact(self, rule: Callable[[np.random.Generator], None], seed: int, tries: int = 200_000) -> Work | None:
        """The work of `rout` or `td`, from zeros until every value is exact; None if it gives up."""
        self.values[:], self.work, rng, exact = 0, Work(), np.random.default_rng(seed), self.exact()
        for _ in range(tries):
            if (self.values == exact).all():
                return self.work
            rule(rng)
        return None
