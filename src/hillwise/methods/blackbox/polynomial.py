"""The objective as a sum of terms, each of which counts when all of its changes are made to one base solution."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

Term = frozenset[int]
"""Changes, by their numbers. A change gives one variable one of the values that it does not have in the base."""


def as_complex(score: tuple[float, float]) -> complex:
    """From minus the violation, and the gain."""
    return complex(score[1], -score[0])


class Polynomial:
    """Values are complex, with the violation as the imaginary part, so that one sum serves both.

    The weights are those that give every stored term its measured value: the objective's Moebius transform, once all
    terms are there.
    """

    def __init__(self, base: np.ndarray, sizes: np.ndarray, value: complex, precision: float) -> None:
        self.base, self.constant, self.precision = base, value, precision
        self.starts = np.concatenate([[0], np.cumsum(sizes - 1)])
        """The changes of variable `i` are numbered from `starts[i]`."""
        self.variables = np.repeat(np.arange(len(base)), sizes - 1)
        shifts = np.arange(len(self.variables)) - self.starts[self.variables] + 1
        self.values = (base[self.variables] + shifts) % sizes[self.variables]
        self.measured: dict[Term, complex] = {}
        self.by_least: dict[int, dict[Term, complex]] = defaultdict(dict)
        self.holding: dict[int, list[Term]] = defaultdict(list)
        self.linked: dict[int, set[int]] = defaultdict(set)
        self.gain_scale, self.violation_scale = abs(value.real), abs(value.imag)

    def solution(self, changes: Term) -> np.ndarray:
        x, at = self.base.copy(), np.fromiter(changes, np.int64, len(changes))
        x[self.variables[at]] = self.values[at]
        return x

    def predict(self, changes: Term) -> complex:
        terms = self.by_least
        return self.constant + sum(w for change in changes for term, w in terms[change].items() if term <= changes)

    def explains(self, changes: Term, value: complex) -> bool:
        self.gain_scale = max(self.gain_scale, abs(value.real))
        self.violation_scale = max(self.violation_scale, abs(value.imag))
        return changes in self.measured or self._negligible(value - self.predict(changes))

    def _negligible(self, weight: complex) -> bool:
        return (
            abs(weight.real) <= self.precision * self.gain_scale
            and abs(weight.imag) <= self.precision * self.violation_scale
        )

    def add(self, term: Term, value: complex) -> None:
        """Store a term, and correct the larger ones that stood in for it."""
        self.measured[term] = value
        for change in term:
            self.holding[change].append(term)
            self.linked[change] |= term - {change}
        for larger in sorted((other for other in self.holding[min(term)] if term <= other), key=len):
            weights = self.by_least[min(larger)]
            weights.pop(larger, None)
            if not self._negligible(weight := self.measured[larger] - self.predict(larger)):
                weights[larger] = weight

    def weights(self) -> Iterable[tuple[Term, complex]]:
        return (item for weights in self.by_least.values() for item in weights.items())

    def groups(self) -> list[list[int]]:
        """The largest sets of variables that act together."""
        variable_of = self.variables.tolist().__getitem__
        sets = {frozenset(map(variable_of, term)) for term, _ in self.weights() if len(term) > 1}
        holding: dict[int, list[frozenset[int]]] = defaultdict(list)
        found = []
        for group in sorted(sets, key=len, reverse=True):
            if not any(group <= other for other in holding[min(group)]):
                found.append(sorted(group))
                for variable in group:
                    holding[variable].append(group)
        return sorted(found)
