"""Linkage learning."""

import importlib
import time
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from hillwise.core.bridge import compile_clock
from hillwise.core.search import Method, Search
from hillwise.core.task import Task
from hillwise.methods.blackbox.inquiry import Inquiry, Plan
from hillwise.methods.blackbox.mixing import Mixer
from hillwise.methods.blackbox.neighbours import Neighbours
from hillwise.methods.blackbox.polynomial import Polynomial, as_complex
from hillwise.methods.blackbox.probing import MOST_TERMS, Prober

MOST_VALUES = 32  # of a variable, for the terms to be learned value by value
MOST_GUESSED_GROUPS = 50
LIBRARIES = ("scipy.cluster.hierarchy", "scipy.special")  # too slow to import with the package


@dataclass(frozen=True, kw_only=True)
class Linkage(Method):
    """Learn which variables act together, by direct tests and from good solutions, and search over those groups."""

    name = "linkage"
    threaded = False
    batches = True

    def start(self, task: Task, rng: np.random.Generator, worker: int) -> Search:
        return Linking(task, rng)


class Linking(Inquiry):
    """After a first climb, three plans take turns: direct tests, the pyramid, and kicks of the best solution."""

    def __init__(self, task: Task, rng: np.random.Generator) -> None:
        super().__init__(task, rng)
        _load_libraries()
        self.task, self.neighbours = task, Neighbours(task, rng)
        self.mixer = Mixer(self, self.neighbours)
        self.prober: Prober | None = None

    def plan(self) -> Plan[None]:
        start = self.oracle.best.x if self.oracle.best else self.origin
        top = yield from self.mixer.climb((yield from self.mixer.best_of([start])))
        walk = self.mixer.skirt if self.task.offers("violation") else self.mixer.wander
        plans, sizes = [walk(top), self.mixer.pyramid(top)], self.space.sizes
        if not self.neighbours.permutes and sizes.max() <= MOST_VALUES and (sizes - 1).sum() <= MOST_TERMS // 2:
            self.prober = Prober(self, Polynomial(top.x, sizes, as_complex(top.score), self.task.precision / 100))
            plans.append(self.prober.plan())
        waiting, owed, untested = [next(plan) for plan in plans], [0.0] * len(plans), 0.0
        while True:
            turn, before = owed.index(max(owed)), self.oracle.evaluations
            waiting[turn] = plans[turn].send((yield waiting[turn]))
            cost = self.oracle.evaluations - before + 0.01  # a plan that only repeats itself must give way too
            untested += cost * (turn < 2)
            testing = self.prober.share(untested) if self.prober else 0.0
            shares = (1 - testing) / 2, (1 - testing) / 2, testing
            owed = [debt + cost * (shares[at] - (at == turn)) for at, debt in enumerate(owed)]

    def learned(self) -> dict[str, Any]:
        if (prober := self.prober) and not prober.dense:
            terms = sum(1 for _ in prober.polynomial.weights())
            return {"groups": prober.polynomial.groups(), "by": "tests", "terms": terms, "complete": prober.complete}
        groups = [list(group) for group, _ in self.mixer.helpful.most_common(MOST_GUESSED_GROUPS)]
        return {"groups": groups, "by": "mixing"}


@cache
def _load_libraries() -> None:
    began = time.perf_counter()
    for module in LIBRARIES:
        importlib.import_module(module)
    compile_clock.seconds += time.perf_counter() - began  # no limit counts the loading of code
