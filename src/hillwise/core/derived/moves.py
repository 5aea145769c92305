"""Moves derived from a space. Each costs one call of the objective."""

import math
from dataclasses import dataclass
from typing import Final, NamedTuple

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.core.bridge.primitives import copy, guarded
from hillwise.core.derived.clues import Clues
from hillwise.core.derived.scorer import Scorer
from hillwise.core.random import Random
from hillwise.core.spaces import Permutation
from hillwise.core.task import Task, Verdict

SUMMARY = ("mean", "mean square", "roughness", "rise")


def summarise(x: np.ndarray, top: float, out: np.ndarray) -> None:
    """The default features of an array whose entries go from 0 to about `top`."""
    n, total, squares, roughness, rise = len(x), 0.0, 0.0, 0.0, 0.0
    for i in range(n):
        entry = float(x[i])
        total, squares, rise = total + entry, squares + entry * entry, rise + entry * (2 * i + 1 - n)
        roughness += abs(entry - float(x[max(i - 1, 0)]))
    unit = 1 / (top * max(1, n))
    out[0], out[1], out[2], out[3] = total * unit, squares * unit / top, roughness * unit, rise * unit / max(1, n)


class Scored(NamedTuple):
    x: np.ndarray
    value: np.ndarray
    scratch: np.ndarray
    """The neighbour that `delta` scored last."""


@dataclass
class DerivedMoves(Kernel):
    """A move is numbered `(kind * n + i) * width + j`, and a subclass's `change` says what that means."""

    scorer: Scorer
    sizes: np.ndarray
    width: int
    described: Final[bool]
    """Whether the problem has features of its own, which then take `x` for the state."""
    top: float
    pending: float = 0.0

    def scored(self, x: np.ndarray, value: float) -> Scored:
        return Scored(x.copy(), np.array([value], float), x.copy())

    def from_state(self, state: Scored) -> np.ndarray:
        return state.x.copy()

    def change(self, x: np.ndarray, kind: int, i: int, j: int) -> bool:
        """Make the move, unless it would change nothing."""
        raise NotImplementedError

    def delta(self, state: Scored, move: int) -> float:
        copy(state.scratch, state.x)
        kind, i, j = self.parts(move)
        if not self.change(state.scratch, kind, i, j):
            return math.nan
        self.pending = self.scorer.score(state.scratch)
        change = self.pending - float(state.value[0])
        if abs(change) < min(1e-13 * abs(self.pending), 0.25):  # rounding noise would pass for a slope
            self.pending, change = float(state.value[0]), 0.0
        return change

    def violation_after(self, state: Scored, move: int) -> np.ndarray:
        return self.scorer.figures

    def apply(self, state: Scored, move: int) -> None:
        self.adopt(state)

    def adopt(self, state: Scored) -> None:
        copy(state.x, state.scratch)
        state.value[0] = self.pending

    def state_features(self, state: Scored, out: np.ndarray) -> None:
        self.describe(state.x, out)

    def features_after(self, state: Scored, move: int, out: np.ndarray) -> None:
        self.describe(state.scratch, out)

    def describe(self, x: np.ndarray, out: np.ndarray) -> None:
        if self.described:
            for i in range(len(out)):
                out[i] = 0.0
            self.scorer.problem.state_features(guarded(x), out)
        else:
            summarise(x, self.top, out)

    def number(self, kind: int, i: int, j: int) -> int:
        return (kind * len(self.sizes) + i) * self.width + j

    def parts(self, move: int) -> tuple[int, int, int]:
        """The inverse of `number`."""
        kind, i = divmod(move // self.width, len(self.sizes))
        return kind, i, move % self.width


@dataclass
class Flips(DerivedMoves):
    """Flip one bit."""

    def moves(self) -> int:
        return len(self.sizes)

    def change(self, x: np.ndarray, kind: int, i: int, j: int) -> bool:
        x[i] = 1 - x[i]
        return True


@dataclass
class Reassignments(DerivedMoves):
    """Give `x[i]` the value j, or exchange `kind` entries from i and j, which keeps the counts that rules fix."""

    def moves(self) -> int:
        return int(self.sizes.sum()) + len(self.sizes) * (len(self.sizes) - 1) // 2

    def change(self, x: np.ndarray, kind: int, i: int, j: int) -> bool:
        if kind == 0:
            changed, x[i] = x[i] != j, j
            return changed
        for k in range(kind):
            x[i + k], x[j + k] = x[j + k], x[i + k]
        return x[i] != x[j]

    def pick(self, state: Scored, rng: Random) -> int:
        x, i = state.x, rng.below(len(self.sizes))
        for _ in range(8 * rng.below(2)):
            j = rng.below(len(x))
            if self.exchangeable(x, i, j):
                return self.number(1, i, j)
        return self.new_value(x, i, rng)

    def exchangeable(self, x: np.ndarray, i: int, j: int) -> bool:
        return x[i] != x[j] and x[i] < self.sizes[j] and x[j] < self.sizes[i]

    def new_value(self, x: np.ndarray, i: int, rng: Random) -> int:
        size, value = int(self.sizes[i]), int(x[i])
        distance = 1 + rng.below(size - 1)
        if size > 4 and rng.below(2):  # values may be quantities, so try near ones at every scale
            distance = max(1, int(size ** rng.random() / 2)) * (2 * rng.below(2) - 1)
        return self.number(0, i, (value + distance) % size)

    def touched(self, state: Scored, move: int) -> tuple[int, int]:
        kind, i, j = self.parts(move)
        return i, j if kind else i


@dataclass(kw_only=True)
class Repairs(Reassignments):
    """Reassignments under rules, of which few keep or mend them. They are drawn where the clues point."""

    clues: Clues

    def scored(self, x: np.ndarray, value: float) -> Scored:
        self.clues.forget()  # a new start must not depend on earlier ones, or a resumed training would differ
        return super().scored(x, value)

    def pick(self, state: Scored, rng: Random) -> int:
        x, i = state.x, self.clues.variable(rng)
        informed = self.clues.exchanges > 0 and rng.below(5) > 0
        for _ in range(8 * rng.below(2)):
            j, length = self.clues.partner(i, rng) if informed else (rng.below(len(x)), 1)
            if self.exchangeable(x, i, j):
                return self.number(length, i, j)
        return self.new_value(x, i, rng)

    def violation_after(self, state: Scored, move: int) -> np.ndarray:
        _, i, _ = self.parts(move)
        self.clues.tried(i, self.scorer.figures)
        return self.scorer.figures

    def apply(self, state: Scored, move: int) -> None:
        kind, i, j = self.parts(move)
        self.clues.made(j - i, kind, self.scorer.figures)
        self.adopt(state)


@dataclass
class Reorderings(DerivedMoves):
    """Exchange positions i and j, reverse the stretch between them, or move the element at i to j."""

    def moves(self) -> int:
        return 2 * len(self.sizes) * (len(self.sizes) - 1)

    def change(self, x: np.ndarray, kind: int, i: int, j: int) -> bool:
        if kind == 2:
            direction = 1 if i < j else -1
            for k in range(i, j, direction):
                x[k], x[k + direction] = x[k + direction], x[k]
        else:
            low, high = min(i, j), max(i, j)
            for k in range((high - low + 1) // 2 if kind else 1):
                x[low + k], x[high - k] = x[high - k], x[low + k]
        return i != j

    def pick(self, state: Scored, rng: Random) -> int:
        n = len(self.sizes)
        i = rng.below(n)
        return self.number(rng.below(3), i, (i + 1 + rng.below(n - 1)) % n)

    def touched(self, state: Scored, move: int) -> tuple[int, int]:
        _, i, j = self.parts(move)
        return int(state.x[i]), int(state.x[j])


def derive_moves(task: Task, verdict: Verdict) -> Flips | Reassignments | Reorderings:
    scorer, sizes = Scorer.of(task, verdict.figures), task.space.sizes.copy()
    features = task.offers("state_features"), float(sizes.max(initial=2) - 1)
    if isinstance(task.space, Permutation):
        return Reorderings(scorer, sizes, len(sizes), *features)
    width = int(sizes.max(initial=len(sizes)))
    if task.offers("violation"):
        return Repairs(scorer, sizes, width, *features, clues=Clues.of(sizes, verdict.figures))
    return Flips(scorer, sizes, 1, *features) if (sizes == 2).all() else Reassignments(scorer, sizes, width, *features)
