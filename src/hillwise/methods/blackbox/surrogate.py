"""For a few hundred evaluations: spend each where a model of all the scores so far expects the most."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hillwise.core.search import Method, Search
from hillwise.core.task import Task
from hillwise.methods.blackbox.forecaster import Forecaster
from hillwise.methods.blackbox.inquiry import Plan, leaders
from hillwise.methods.blackbox.linkage import Linking
from hillwise.methods.blackbox.views import VIEWS

OPENING = 8  # solutions before the first model
SCATTER = 1 / 20  # of a variable's range, by which they differ from a start that the user gave
PARENTS = 10  # the best solutions, from one of which each proposal climbs
TRIES, FEWEST_TRIES, BATCH_TRIES = 200, 32, 1600  # moves in that climb; the proposals of a large batch share theirs
ESCAPES = 20  # random moves away from a proposal that is not new


@dataclass(frozen=True, kw_only=True)
class Surrogate(Method):
    """Bayesian optimisation near the best solutions. A longer run goes on as `linkage`."""

    name = "surrogate"
    threaded = False
    batches = True

    modelled: int = 1000
    """The evaluations that the model chooses."""

    def start(self, task: Task, rng: np.random.Generator, worker: int) -> Search:
        return _Modelling(self.modelled, task, rng)


class _Modelling(Linking):
    def __init__(self, modelled: int, task: Task, rng: np.random.Generator) -> None:
        super().__init__(task, rng)
        self.modelled, self.forecaster = modelled, Forecaster(task.space, self.neighbours.mover)

    def plan(self) -> Plan[None]:
        forecaster, width = self.forecaster, len(self.lanes)
        tries = max(FEWEST_TRIES, min(TRIES, BATCH_TRIES // width))
        xs = np.array([self.origin, *(self._opening() for _ in range(-(-OPENING // width) * width - 1))])
        while forecaster.seen < self.modelled:
            for _ in forecaster.learn(xs, (yield xs)):
                yield from self.pause()
            parents, batch = forecaster.xs[leaders(forecaster.scores, PARENTS)], list[np.ndarray]()
            for _ in self.lanes:
                x = forecaster.propose(parents[int(len(parents) * self.rng.random() ** 3)], tries)
                batch.append(self._new(x, batch))
                forecaster.expect(batch[-1])
                if len(batch) < width:
                    yield from self.pause()
            xs = np.array(batch)
        yield from super().plan()

    def _opening(self) -> np.ndarray:
        if self.task.start is None and not self.task.offers("initial"):
            return self.space.sample(self.rng)
        sizes = self.space.sizes
        x = np.clip(self.origin + np.rint(self.rng.normal(0, SCATTER * sizes)).astype(np.int64), 0, sizes - 1)
        return self.neighbours.moved(self.origin, 2) if self.neighbours.permutes or (x == self.origin).all() else x

    def _new(self, x: np.ndarray, batch: list[np.ndarray]) -> np.ndarray:
        """The model knows only the solutions in its window."""
        for _ in range(ESCAPES):
            if self.memory.place(x) < 0 and x.tobytes() not in map(np.ndarray.tobytes, batch):
                break
            x = self.neighbours.moved(x)
        return x

    def learned(self) -> dict[str, Any]:
        seen = {"view": VIEWS[self.forecaster.process.points.seen_as]} if self.forecaster.tuned_at else {}
        return seen | (super().learned() if self.evaluations > self.modelled else {})
