"""Search on a learned polynomial, which costs no evaluations."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.core.bridge.primitives import copy
from hillwise.core.random import Random
from hillwise.methods.blackbox.polynomial import Polynomial

NONE = -1  # the change of a variable that has its base value
WIDEST_KICK = 24  # terms
PATIENCE = 30  # kicks for each variable that gain nothing, before all are drawn anew


@dataclass
class Descent(Kernel):
    """Kick a few linked terms, climb where that changed anything, and go back if the end is worse."""

    rng: Random
    starts: np.ndarray
    variables: np.ndarray
    weights: np.ndarray
    term_starts: np.ndarray
    members: np.ndarray
    """The changes of each term."""
    change_starts: np.ndarray
    terms: np.ndarray
    """The terms of each change."""
    missing: np.ndarray
    """For each term, its changes that are not made."""
    worth: np.ndarray
    """For each change, the weight of its terms whose other changes are all made."""
    chosen: np.ndarray
    anchor: np.ndarray
    best_chosen: np.ndarray
    wanted: np.ndarray
    """Where the next run begins, if `resumes` is false."""
    queue: np.ndarray
    queued: np.ndarray
    moved: np.ndarray
    has_moved: np.ndarray
    noise: float
    waiting: int = 0
    moves: int = 0
    value: float = 0.0
    best: float = -math.inf
    stalled: int = 0
    work: int = 0
    resumes: bool = False

    @classmethod
    def of(cls, polynomial: Polynomial, start: np.ndarray, rng: Random) -> "Descent":
        """`start` holds a change or `NONE` for each variable."""
        pairs, n, changes = list(polynomial.weights()), len(start), len(polynomial.variables)
        both, orders = np.array([weight for _, weight in pairs], complex), np.array([len(t) for t, _ in pairs], int)
        members = np.fromiter(itertools.chain.from_iterable(term for term, _ in pairs), np.int64)
        owners, breaches = np.repeat(np.arange(len(pairs)), orders), np.abs(both.imag[abs(both.imag) > 1e-9])
        largest = np.bincount(members, np.abs(both.real)[owners], 1).max()
        weights = both.real - both.imag * (2 * largest or 1) / breaches.min(initial=math.inf)  # no breach pays
        linear = orders[owners] == 1
        return cls(
            rng,
            polynomial.starts,
            polynomial.variables,
            weights,
            np.concatenate([[0], np.cumsum(orders)]),
            members,
            np.concatenate([[0], np.cumsum(np.bincount(members, minlength=changes))]),
            owners[np.argsort(members, kind="stable")],
            orders,
            np.bincount(members[linear], weights[owners[linear]], changes).astype(float),
            chosen=np.full(n, NONE),
            anchor=np.full(n, NONE),
            best_chosen=np.full(n, NONE),
            wanted=start,
            queue=np.zeros(n, np.int64),
            queued=np.zeros(n, np.int64),
            moved=np.zeros(n, np.int64),
            has_moved=np.zeros(n, np.int64),
            noise=1e-10 * float(np.abs(weights).max(initial=0)),
        )

    def run(self) -> None:
        while self.work > 0:
            before, n = self.value, len(self.chosen)
            if not self.resumes:
                for variable in range(n):
                    self.choose(variable, self.wanted[variable])
                    self.enqueue(variable)
                before, self.resumes, self.stalled = -math.inf, True, 0
            else:
                self.kick()
            self.climb()
            self.stalled = 0 if self.value > before + self.noise else self.stalled + 1
            if self.value > self.best + self.noise:
                self.best = self.value
                copy(self.best_chosen, self.chosen)
            self.settle(self.value < before - self.noise)
            if self.stalled > PATIENCE * n:
                for variable in range(n):
                    self.wanted[variable] = self.any_change(variable)
                self.resumes = False

    def any_change(self, variable: int) -> int:
        drawn = self.rng.below(self.starts[variable + 1] - self.starts[variable] + 1)
        return self.starts[variable] + drawn - 1 if drawn else NONE

    def kick(self) -> None:
        """Along a random path of terms, turn each variable over, or make the term's changes, or draw them anew."""
        term, style = self.rng.below(len(self.weights)), self.rng.below(3)
        for _ in range(int(WIDEST_KICK ** self.rng.random())):
            first, last = self.term_starts[term], self.term_starts[term + 1]
            for at in range(first, last):
                change = self.members[at]
                variable = self.variables[change]
                if style == 0:
                    change = change if self.anchor[variable] != change else NONE
                self.choose(variable, self.any_change(variable) if style == 2 else change)
            change = self.members[first + self.rng.below(last - first)]
            first, last = self.change_starts[change], self.change_starts[change + 1]
            term = self.terms[first + self.rng.below(last - first)]
            self.work -= 20

    def climb(self) -> None:
        while self.waiting:
            at = self.rng.below(self.waiting)
            variable, self.waiting = self.queue[at], self.waiting - 1
            self.queue[at], self.queued[variable] = self.queue[self.waiting], 0
            now = self.chosen[variable]
            best, top = now, (0.0 if now == NONE else self.worth[now]) + self.noise
            if top < 0:
                best, top = NONE, 0.0
            for change in range(self.starts[variable], self.starts[variable + 1]):
                if self.worth[change] > top:
                    best, top = change, self.worth[change]
            self.choose(variable, best)
            self.work -= 4

    def settle(self, undo: bool) -> None:
        for at in range(self.moves):
            variable = self.moved[at]
            if undo:
                self.choose(variable, self.anchor[variable])
            self.anchor[variable], self.has_moved[variable] = self.chosen[variable], 0
        for at in range(self.waiting):
            self.queued[self.queue[at]] = 0
        self.moves = self.waiting = 0

    def choose(self, variable: int, change: int) -> None:
        if self.chosen[variable] == change:
            return
        if not self.has_moved[variable]:
            self.has_moved[variable], self.moved[self.moves] = 1, variable
            self.moves += 1
        self.enqueue(variable)
        for sign in range(-1, 2, 2):
            self.toggle(self.chosen[variable] if sign < 0 else change, sign)
        self.chosen[variable] = change

    def toggle(self, change: int, sign: int) -> None:
        if change == NONE:
            return
        self.value += sign * self.worth[change]
        for at in range(self.change_starts[change], self.change_starts[change + 1]):
            term = self.terms[at]
            others = self.missing[term] - (sign > 0)
            self.missing[term] -= sign
            self.work -= 1
            if others > 1:
                continue
            for place in range(self.term_starts[term], self.term_starts[term + 1]):
                other = self.members[place]
                if other != change and others == (self.chosen[self.variables[other]] != other):
                    self.worth[other] += sign * self.weights[term]
                    self.enqueue(self.variables[other])
                self.work -= 1

    def enqueue(self, variable: int) -> None:
        if not self.queued[variable]:
            self.queued[variable], self.queue[self.waiting] = 1, variable
            self.waiting += 1
