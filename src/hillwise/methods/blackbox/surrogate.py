"""For a few hundred evaluations: spend each where a model of all the scores so far expects the most."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hillwise.core.oracle import GAIN, VIOLATION
from hillwise.core.search import Method, Search
from hillwise.core.task import Task
from hillwise.methods.blackbox.inquiry import Plan, leaders
from hillwise.methods.blackbox.linkage import Linking
from hillwise.methods.blackbox.process import Process, views

OPENING = 8  # random solutions before the first model
WINDOW = 256  # solutions that a model is fitted to: the best half, and the latest
CANDIDATES, ROUNDS = 64, 3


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
        self.modelled, self.views = modelled, views(task.space, rng)

    def plan(self) -> Plan[None]:
        width = len(self.lanes)
        count = -(-OPENING // width) * width
        xs = np.array([self.origin, *(self.space.sample(self.rng) for _ in range(count - 1))])
        scores, chosen_at = (yield xs), 0
        processes: dict[int, Process] = {}
        while len(xs) < self.modelled:
            ranked = leaders(scores, len(scores))
            rest = np.sort(ranked[WINDOW // 2 :])[-WINDOW // 2 :]
            window = np.concatenate([ranked[: WINDOW // 2], rest])
            if len(xs) >= 1.3 * chosen_at:
                processes, chosen_at = {}, len(xs)
            for kind, values in _targets(scores[window]).items():
                known = processes.get(kind)
                processes[kind] = (
                    Process(xs[window], values, *known.choice)
                    if known
                    else Process.likeliest(xs[window], values, self.views)
                )
            batch = self._promising(processes, xs[ranked[:4]], scores[ranked[0]], width)
            xs, scores = np.concatenate([xs, batch]), np.concatenate([scores, (yield batch)])
        yield from super().plan()

    def _promising(self, processes: dict[int, Process], parents: np.ndarray, top: np.ndarray, count: int) -> np.ndarray:
        """New solutions with a high promise, found by a short climb on it from the best ones."""
        pool, merits, seen = list[np.ndarray](), np.zeros(0), set[bytes]()
        for _ in range(ROUNDS):
            fresh = []
            for _ in range(CANDIDATES + 2 * count):
                parent = parents[int(len(parents) * self.rng.random() ** 3)]
                x = self.neighbours.moved(parent, int(4 ** self.rng.random() ** 3))
                if x.tobytes() not in seen and self.memory.place(x) < 0:
                    fresh.append(x)
                seen.add(x.tobytes())
            if fresh:
                pool, merits = pool + fresh, np.concatenate([merits, _promise(processes, np.array(fresh), top)])
                parents = np.array([pool[at] for at in np.argsort(-merits, kind="stable")[: 3 + count]])
        return parents[:count] if pool else np.array([self.space.sample(self.rng) for _ in range(count)])

    def learned(self) -> dict[str, Any]:
        return super().learned() if self.evaluations > self.modelled else {}


def _targets(scores: np.ndarray) -> dict[int, np.ndarray]:
    """What to fit: the gains, with outliers on the bad side drawn in, and the violations if there are any."""
    gains, violations = scores[:, GAIN], scores[:, VIOLATION]
    infinite = (gains == 0) & (violations >= 1)  # as an infinite value is scored
    if infinite.any() and not infinite.all():
        gains = np.where(infinite, gains[~infinite].min(), gains)
    middle = np.median(gains)
    if spread := gains.max() - middle:
        gains = np.maximum(gains, middle - 100 * spread)
    return {GAIN: gains} | ({VIOLATION: violations} if violations.any() else {})


def _promise(processes: dict[int, Process], xs: np.ndarray, top: np.ndarray) -> np.ndarray:
    """The logarithm of the expected improvement, times the chance of breaking no rule."""
    from scipy.special import log_ndtr

    if top[VIOLATION]:
        mean, spread = processes[VIOLATION].predict(xs)
        return _log_improvement(top[VIOLATION] - mean, spread)
    mean, spread = processes[GAIN].predict(xs)
    promise = _log_improvement(mean - top[GAIN], spread)
    if VIOLATION in processes:
        mean, spread = processes[VIOLATION].predict(xs)
        promise += log_ndtr(-mean / spread)
    return promise


def _log_improvement(lead: np.ndarray, spread: np.ndarray) -> np.ndarray:
    from scipy.special import ndtr

    z = np.clip(lead / spread, -20, 1e9)
    return np.log(spread) + np.log(z * ndtr(z) + np.exp(-z * z / 2) / np.sqrt(2 * np.pi) + 1e-300)
