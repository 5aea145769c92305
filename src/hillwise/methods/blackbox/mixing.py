"""Search that needs no exact structure: climbing with kicks, and the population pyramid of Goldman and Punch (P3)."""

import itertools
import math
from collections import Counter, deque
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from hillwise.methods.blackbox.inquiry import Inquiry, Plan, Score, as_scores
from hillwise.methods.blackbox.neighbours import Change, Neighbours

MOST_CLUSTERED, MOST_COMPARED = 400, 200  # variables in one linkage tree, and solutions behind it
MOST_MEMBERS = 500_000  # hashes of the solutions that have joined a level; then all are forgotten
PRICE_STEP = 1.1
DONORS = 8  # tried for one that differs in a group


class Point(NamedTuple):
    x: np.ndarray
    score: Score


class Mixer:
    def __init__(self, inquiry: Inquiry, neighbours: Neighbours) -> None:
        self.inquiry, self.neighbours, self.rng = inquiry, neighbours, inquiry.rng
        self.levels: list[deque[np.ndarray]] = []
        self.members: set[int] = set()
        self.trade = np.zeros(2)
        """The sums of the changes in violation and in gain, over moves that changed the violation."""
        self.helpful: Counter[tuple[int, ...]] = Counter()
        """The groups whose exchange improved a solution."""

    def best_of(self, xs: list[np.ndarray]) -> Plan[Point]:
        scores = as_scores((yield np.array(xs)))
        return max(map(Point, xs, scores), key=lambda point: point.score)

    def improve(
        self, point: Point, changes: Iterator[Change], merit: Callable[[Score], Any] = tuple, patience: float = math.inf
    ) -> Plan[Point]:
        """Keep each change that does no harm, until `patience` of them in a row have gained nothing.

        Of the changes that are tried side by side, the best is kept, and the other good ones are tried again.
        """
        inquiry, again, failures, recalled = self.inquiry, deque[Change](), 0, 0
        while True:
            tried, xs = list[Change](), list[np.ndarray]()
            while len(xs) < inquiry.terms.workers and failures < patience:
                if not (change := again.popleft() if again else next(changes, None)):
                    break
                failures += 1
                if (score := inquiry.recall(x := change(point.x))) is None:
                    tried.append(change)
                    xs.append(x)
                    continue
                if merit(score) >= merit(point.score):
                    point, failures = Point(x, score), failures * (merit(score) == merit(point.score))
                if (recalled := recalled + 1) % (2 * inquiry.most_rows) == 0:
                    yield from inquiry.pause()
            if not xs:
                return point
            scores = as_scores((yield np.array(xs)))
            if scores[0][0] != point.score[0]:
                self.trade += np.abs(np.subtract(scores[0], point.score))
            merits, own = list(map(merit, scores)), merit(point.score)
            top = merits.index(max(merits))
            again.extend(change for at, change in enumerate(tried) if merits[at] > own and at != top)
            if merits[top] >= own:
                point, failures = Point(xs[top], scores[top]), failures * (merits[top] == own)

    def climb(self, point: Point) -> Plan[Point]:
        return (yield from self.improve(point, self.neighbours.sweep(again=True), patience=len(self.neighbours)))

    def wander(self, point: Point) -> Plan[None]:
        """Kick and climb, going on from any result that is no worse, or from a better one found by other means."""
        inquiry, strongest = self.inquiry, max(2, len(point.x) // 10)
        while True:
            if (leader := inquiry.oracle.best) and (-leader.violation, leader.gain) > point.score:
                point = Point(leader.x, (-leader.violation, leader.gain))
            moves = int(2 * (strongest / 2 + 1) ** self.rng.random())
            kicked = yield from self.best_of([self.neighbours.moved(point.x, moves) for _ in inquiry.lanes])
            if (after := (yield from self.climb(kicked))).score >= point.score:
                point = after

    def skirt(self, point: Point) -> Plan[None]:
        """Climb with a price on violation that rises outside the rules and falls inside, and so along their edge."""
        factor, stretch = 1.0, max(8, len(point.x) // 2)
        while True:
            before, spent, changes = point, self.inquiry.oracle.evaluations, self.neighbours.sweep()
            while some := list(itertools.islice(changes, max(stretch, len(self.inquiry.lanes)))):
                price = factor * (self.trade[1] or 1) / (self.trade[0] or 1)
                point = yield from self.improve(point, iter(some), partial(_priced, price))
                factor = min(max(factor * PRICE_STEP ** (1 if point.score[0] else -1), 1e-3), 1e6)
            if point.score == before.score or self.inquiry.oracle.evaluations == spent:
                point = yield from self.best_of([self.neighbours.moved(point.x, 2) for _ in self.inquiry.lanes])

    def pyramid(self, point: Point) -> Plan[None]:
        """Mix each new local optimum with every level in turn. Whenever that improves it, it joins the next level."""
        while True:
            self._add(point.x, 0)
            for height, level in enumerate(self.levels):
                before, point = point, (yield from self.improve(point, self._grafts(point.x, level)))
                if point.score > before.score:
                    self._add(point.x, height + 1)
                    self._credit(np.flatnonzero(point.x != before.x))
            point = yield from self.best_of([self.inquiry.space.sample(self.rng) for _ in self.inquiry.lanes])
            point = yield from self.climb(point)

    def _credit(self, group: np.ndarray) -> None:
        if 1 < len(group) <= len(self.inquiry.space) // 2:
            self.helpful[tuple(group.tolist())] += 1
        if len(self.helpful) > self.inquiry.most_rows:
            self.helpful = Counter(dict(self.helpful.most_common(self.inquiry.most_rows // 2)))

    def _add(self, x: np.ndarray, height: int) -> None:
        if len(self.members) >= MOST_MEMBERS:
            self.members.clear()
        if (key := self.inquiry.memory.key(x)) not in self.members:
            self.members.add(key)
            if height >= len(self.levels):
                self.levels.append(deque(maxlen=MOST_COMPARED))
            self.levels[min(height, len(self.levels) - 1)].append(x)

    def _grafts(self, x: np.ndarray, level: deque[np.ndarray]) -> Iterator[Change]:
        donors = np.array(level)
        for group in linkage_tree(donors != x, self.rng):
            yield partial(self._grafted, group, donors)

    def _grafted(self, group: np.ndarray, donors: np.ndarray, x: np.ndarray) -> np.ndarray:
        own = x[group].tobytes()
        for _ in range(DONORS):
            if (donor := donors[self.neighbours.bits.below(len(donors))])[group].tobytes() != own:
                return self.neighbours.grafted(group, donor, x)
        return x


def _priced(price: float, score: Score) -> float:
    return score[1] + price * score[0]


def linkage_tree(marks: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """Groups of the columns whose marks go together, from the smallest up, by clustering on shared information."""
    from scipy.cluster.hierarchy import linkage
    from scipy.special import entr

    columns = rng.permutation(np.flatnonzero(marks.any(axis=0)))[:MOST_CLUSTERED]
    if len(columns) < 2:
        return []
    ones = marks[:, columns].astype(float)
    share, (i, j) = ones.mean(axis=0), np.triu_indices(len(columns), 1)
    both, alone = (ones.T @ ones)[i, j] / len(ones), entr(share) + entr(1 - share)
    cells = np.maximum([both, share[i] - both, share[j] - both, 1 - share[i] - share[j] + both], 0)
    joint = entr(cells).sum(axis=0)
    distances = np.where(joint > 1e-9, 2 - (alone[i] + alone[j]) / np.maximum(joint, 1e-9), 0).round(9)
    groups, parts = list(columns[:, None]), set(range(len(columns)))
    for left, right, distance, _ in linkage(np.maximum(distances, 0), "average").tolist():
        groups.append(np.concatenate([groups[int(left)], groups[int(right)]]))
        if distance == 0:  # the two always go together
            parts |= {int(left), int(right)}
    return sorted((group for at, group in enumerate(groups) if at not in parts), key=len)
