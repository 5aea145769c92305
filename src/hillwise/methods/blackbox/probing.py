"""Learn the terms of the objective by direct tests, and propose what is best by them.

A probe makes a random set of changes to the base. If the terms so far do not explain its value, halving the set leads
to a smallest one that they do not explain, which is a new term. Probes keep a size at which half of them are explained,
so that each evaluation tells the most.
"""

import itertools
from collections import deque
from dataclasses import dataclass, field

import numpy as np

from hillwise.core.bridge import Bound, bind
from hillwise.core.random import Random
from hillwise.methods.blackbox.descent import NONE, Descent
from hillwise.methods.blackbox.inquiry import Inquiry, Lane, Plan, as_scores
from hillwise.methods.blackbox.polynomial import Polynomial, Term, as_complex

TRIPLES = 6  # tested at the start; if half of them interact, nearly everything does
SURE = 12  # large probes explained in a row, after which the terms count as complete
SPARSE = 40  # terms for each change, beyond which learning gets less and less of the budget
LEAST_RATE = 0.3  # of guesses that are right, below which random probes tell more
EFFORT = 7  # evaluations that the rest of learning takes, for each probe that it would take to cover all pairs
MOST_TERMS = 30_000  # passes over all terms are in Python, and must leave time to answer Ctrl-C
MOST_GUESSES = 100_000  # of a kind; a new term can suggest one for each variable, and the oldest are tried last
WORK_PER_TERM, WORK_PER_PROBE, LONGEST_WORK = 100_000, 3000, 3_000_000  # steps of `Descent`, of a few nanoseconds


@dataclass
class Guesses:
    """Sets of one kind that may well be terms. They are tried for as long as enough of them are."""

    waiting: deque[Term] = field(default_factory=lambda: deque(maxlen=MOST_GUESSES))
    rate: float = 0.5

    def take(self, rng: Random) -> Term | None:
        return self.waiting.pop() if self.waiting and (self.rate > LEAST_RATE or rng.below(40) == 0) else None


class Prober:
    def __init__(self, inquiry: Inquiry, polynomial: Polynomial) -> None:
        self.inquiry, self.polynomial, self.rng = inquiry, polynomial, inquiry.rng
        self.bits, self.options = Random.drawn_from(inquiry.rng), np.diff(polynomial.starts)
        self.free = np.flatnonzero(self.options)
        self.size = 3.0
        """The changes in a probe."""
        self.explained = 0
        """Large probes in a row."""
        self.dense = False
        """Whether nearly everything interacts."""
        self.cliques, self.paths = Guesses(), Guesses()
        self.descent: Descent | None = None
        self.run: Bound | None = None
        self.work = 0
        """The steps that `descent` may still take."""
        self.modelled = 0
        """The terms that it was made from."""

    @property
    def complete(self) -> bool:
        return self.explained >= SURE

    def share(self, others: float) -> float:
        """Of the evaluations, that the tests deserve once other plans have had so many.

        Learning pays only near its end. So it waits until the others have failed for as long as it is likely to take.
        """
        terms, changes = len(self.polynomial.measured), len(self.polynomial.variables)
        if terms >= MOST_TERMS or self.dense:
            return 0.03 * (terms < MOST_TERMS)
        if self.complete:
            return 0.85 if self.work > LONGEST_WORK else 0.15
        due = others >= EFFORT * changes**2 / (self.size * (self.size - 1))
        return (0.85 if due else 0.15) / max(1, terms / (SPARSE * changes)) ** 2

    def plan(self) -> Plan[None]:
        yield from self._measure([Term([change]) for change in range(len(self.polynomial.variables))])
        triples = [self._random(3) for _ in range(TRIPLES * (len(self.free) > 12))]
        for triple in triples:
            yield from self._measure([*map(Term, itertools.combinations(triple, 2)), triple])
        self.dense = sum(triple in self.polynomial.measured for triple in triples) >= TRIPLES / 2
        yield from self.inquiry.side_by_side([self._lane() for _ in self.inquiry.lanes])

    def _measure(self, terms: list[Term]) -> Plan[None]:
        """Each term comes after all its parts."""
        polynomial, width = self.polynomial, max(32, len(self.inquiry.lanes))
        for some in (terms[at : at + width] for at in range(0, len(terms), width)):
            scores = as_scores((yield np.array([polynomial.solution(term) for term in some])))
            for term, value in zip(some, map(as_complex, scores), strict=True):
                if not polynomial.explains(term, value):
                    self._add(term, value)

    def _lane(self) -> Lane[None]:
        while True:
            self.work += WORK_PER_PROBE
            if (proposal := self._proposal()) is not None:
                yield from self._account_for(proposal)
            for guesses in (self.cliques, self.paths):
                if guess := guesses.take(self.bits):
                    new = not self.inquiry.recall(self.polynomial.solution(guess))
                    right = yield from self._account_for(guess)
                    if new:
                        guesses.rate += (right - guesses.rate) / 16
                    break
            else:
                yield from self._probe()

    def _probe(self) -> Lane[None]:
        n = len(self.free)
        large = self.size > n / 2
        count = n - self.bits.below(n // 2 + 1) if large else int(self.size + self.bits.random())
        if (yield from self._account_for(self._random(count))):
            self.size = max(2.0, self.size / 1.06)
        else:
            self.size, self.explained = min(self.size * 1.06, 0.6 * n + 2), self.explained + large

    def _random(self, count: int) -> Term:
        variables = self.rng.permutation(self.free)[:count]
        shifts = (self.rng.random(len(variables)) * self.options[variables]).astype(np.int64)
        return Term((self.polynomial.starts[variables] + shifts).tolist())

    def _unexplained(self, changes: Term) -> Lane[complex | None]:
        """The value, unless the terms give it."""
        value = as_complex((yield self.polynomial.solution(changes)))
        return None if self.polynomial.explains(changes, value) else value

    def _account_for(self, changes: Term) -> Lane[bool]:
        """Find a term within the set, if its value calls for one."""
        if (yield from self._unexplained(changes)) is None:
            return False
        needed, rest = list[int](), self.rng.permutation(sorted(changes)).tolist()
        while (value := (yield from self._unexplained(Term(needed)))) is None:
            if not rest:  # another lane has found it meanwhile
                return True
            low, high = 0, len(rest)  # with the first `low` of the rest it is explained, with `high` it is not
            while high - low > 1:
                middle = (low + high + 1) // 2
                explained = (yield from self._unexplained(Term(needed + rest[:middle]))) is None
                low, high = (middle, high) if explained else (low, middle)
            needed, rest = [*needed, rest[low]], rest[:low]
        self._add(Term(needed), value)
        return True

    def _add(self, term: Term, value: complex) -> None:
        polynomial = self.polynomial
        polynomial.add(term, value)
        self.explained, self.work = 0, self.work + WORK_PER_TERM
        if len(term) > 1 and not self.dense:
            linked, own = [polynomial.linked[change] for change in term], {polynomial.variables[c] for c in term}
            common = set.intersection(*linked)
            for other in sorted(set.union(*linked) if len(term) == 2 else common):
                if polynomial.variables[other] not in own:
                    (self.cliques if other in common else self.paths).waiting.append(term | {other})

    def _proposal(self) -> Term | None:
        """What search on the terms finds, when it is due: often once they are complete, and else as they grow."""
        polynomial, terms = self.polynomial, len(self.polynomial.measured)
        nearly = self.explained >= SURE // 2
        stale = terms > (self.modelled if nearly else 1.05 * self.modelled + 4)
        if not stale and not (self.descent and self.complete and self.work >= LONGEST_WORK // 10):
            return None
        if stale:
            start = self.descent.best_chosen.copy() if self.descent else np.full(len(self.options), NONE)
            self.descent, self.modelled = Descent.of(polynomial, start, Random.drawn_from(self.rng)), terms
            self.run = self.run.rebound(self.descent) if self.run else bind(self.descent)
        if not (self.descent and self.run and len(self.descent.weights)):
            return None
        self.descent.work = min(self.work, LONGEST_WORK, LONGEST_WORK if nearly else 1000 * terms)
        self.work -= self.descent.work
        self.run()
        return Term(self.descent.best_chosen[self.descent.best_chosen != NONE].tolist())
