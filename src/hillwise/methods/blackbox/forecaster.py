"""Keeps a Gaussian process fitted to the scores that matter, and asks it what to try."""

from collections.abc import Iterator

import numpy as np

from hillwise.core.bridge import bind
from hillwise.core.scorecard import GAIN, VIOLATION
from hillwise.core.spaces import Space
from hillwise.methods.blackbox.inquiry import leaders
from hillwise.methods.blackbox.neighbours import Mover
from hillwise.methods.blackbox.process import Process
from hillwise.methods.blackbox.prospect import Prospect
from hillwise.methods.blackbox.views import views

WINDOW = 256  # the most solutions that it is fitted to; then it keeps the best and the latest
MOST_WORK = 2**25  # variables times the square of the window, which one fit takes: some 20 ms
UNSCORED = 32  # of a batch, the proposals that the later ones keep away from
SCALES, NOISES = range(-1, 6), range(-7, 1)  # powers of 4 and of 10
GROWTH = 1.3  # of the number of scores, after which view, scale and noise are chosen again

Setting = tuple[int, int]
"""One of `SCALES` and one of `NOISES`."""


class Forecaster:
    def __init__(self, space: Space, mover: Mover) -> None:
        self.window = min(WINDOW, int((MOST_WORK / max(1, len(space))) ** 0.5))
        self.process = Process.of(space.sizes, self.window + UNSCORED)
        self.prospect = Prospect.of(self.process, mover)
        self.run = bind(self.prospect)
        self.settings: dict[int, Setting] = dict.fromkeys(views(space), (2, -3))
        """The likeliest so far, for each view."""
        self.xs, self.scores = np.empty((0, len(space)), np.int64), np.empty((0, 2))
        """In the order of their calls."""
        self.seen = self.tuned_at = 0

    def learn(self, xs: np.ndarray, scores: np.ndarray) -> Iterator[None]:
        """Take in a batch, which begins with the proposals since the last. It gives way after each fit."""
        process, self.seen = self.process, self.seen + len(xs)
        self.xs, self.scores = np.concatenate([self.xs, xs]), np.concatenate([self.scores, scores])
        if len(self.xs) > self.window:
            ranked, half = leaders(self.scores, len(self.xs)), self.window * 3 // 8
            kept = np.sort(np.concatenate([ranked[:half], np.sort(ranked[half:])[-half:]]))
            self.xs, self.scores = self.xs[kept], self.scores[kept]
            process.count = process.located = process.factored = 0
        count = len(self.xs)
        process.xs[process.count : count] = self.xs[process.count :]
        values, top = _targets(self.scores), leaders(self.scores, 1)[0]
        process.values[:, :count] = values - [[values[GAIN, top]], [0]]
        process.count, process.scored, process.kinds = count, count, 2 if values[VIOLATION].any() else 1
        self.prospect.least_violation = values[VIOLATION, top]
        if self.seen >= GROWTH * self.tuned_at:
            self.tuned_at = self.seen
            yield from self._tune()

    def propose(self, start: np.ndarray, tries: int) -> np.ndarray:
        self.prospect.x[:], self.prospect.tries = start, tries
        self.run()
        return self.prospect.x.copy()

    def expect(self, x: np.ndarray) -> None:
        """Note a solution that the next batch will hold."""
        if (row := self.process.count) < len(self.process.xs):
            self.process.xs[row], self.process.count = x, row + 1

    def _tune(self) -> Iterator[None]:
        """For each view, change the noise and then the scale for as long as the likelihood rises."""
        surprises = {}
        for view, (scale, noise) in self.settings.items():
            tried = {(scale, noise): self._fit(view, scale, noise)}
            yield
            for wider, louder in ((0, 1), (0, -1), (1, 0), (-1, 0)):
                while (
                    (near := (scale + wider, noise + louder)) not in tried and near[0] in SCALES and near[1] in NOISES
                ):
                    tried[near] = self._fit(view, *near)
                    scale, noise = min(tried, key=tried.__getitem__)
                    yield
            self.settings[view], surprises[view] = (scale, noise), tried[scale, noise]
        view = min(surprises, key=surprises.__getitem__)
        self._fit(view, *self.settings[view])

    def _fit(self, view: int, scale: int, noise: int) -> float:
        process = self.process
        process.located *= view == process.points.seen_as
        process.points.seen_as, process.factored = view, 0
        process.scale, process.noise = 4.0**scale, 10.0**noise / 4.0**scale
        self.propose(self.xs[0], 0)
        return process.surprise


def _targets(scores: np.ndarray) -> np.ndarray:
    """Gains and violations as two rows within -1 to 1. Outliers on the bad side of the gains are drawn in."""
    values = (scores / np.maximum(np.abs(scores).max(axis=0), 1e-300)).T
    gains = values[GAIN]
    infinite = (gains == 0) & (scores[:, VIOLATION] >= 1)  # as an infinite value is scored
    if infinite.any() and not infinite.all():
        gains[infinite] = gains[~infinite].min()
    middle = np.sort(gains)[(len(gains) - 1) // 2]
    if spread := gains.max() - middle:
        gains[:] = np.maximum(gains, middle - 100 * spread)
        gains /= np.abs(gains).max()
    return values
