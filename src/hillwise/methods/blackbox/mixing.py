"""Search that needs no exact structure: climbing with kicks, and the population pyramid of Goldman and Punch (P3)."""

from collections import Counter, deque
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from hillwise.methods.blackbox.inquiry import Inquiry, Plan, Score, as_scores
from hillwise.methods.blackbox.neighbours import Change, Neighbours

MOST_CLUSTERED, MOST_COMPARED = 400, 200  # variables in one linkage tree, and solutions behind it
DONORS = 8  # tried for one that differs in a group


class Point(NamedTuple):
    x: np.ndarray
    score: Score


class Mixer:
    def __init__(self, inquiry: Inquiry, neighbours: Neighbours) -> None:
        self.inquiry, self.neighbours, self.rng = inquiry, neighbours, inquiry.rng
        self.levels: list[list[np.ndarray]] = []
        self.members: set[int] = set()
        self.helpful: Counter[tuple[int, ...]] = Counter()
        """The groups whose exchange improved a solution."""

    def best_of(self, xs: list[np.ndarray]) -> Plan[Point]:
        scores = as_scores((yield np.array(xs)))
        return max(map(Point, xs, scores), key=lambda point: point.score)

    def improve(self, point: Point, changes: Iterator[Change]) -> Plan[Point]:
        """Keep each change that does no harm. Of those tried side by side, the other good ones are tried again."""
        inquiry, again = self.inquiry, deque[Change]()
        while True:
            tried, xs = list[Change](), list[np.ndarray]()
            while len(xs) < inquiry.terms.workers and (change := again.popleft() if again else next(changes, None)):
                if (score := inquiry.recall(x := change(point.x))) is None:
                    tried.append(change)
                    xs.append(x)
                elif score > point.score:
                    point = Point(x, score)
            if not xs:
                return point
            scores = as_scores((yield np.array(xs)))
            top = scores.index(max(scores))
            again.extend(change for at, change in enumerate(tried) if scores[at] > point.score and at != top)
            if scores[top] >= point.score:
                point = Point(xs[top], scores[top])

    def climb(self, point: Point) -> Plan[Point]:
        while (after := (yield from self.improve(point, self.neighbours.sweep()))).score > point.score:
            point = after
        return after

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

    def pyramid(self, point: Point) -> Plan[None]:
        """Mix each new local optimum with every level in turn. Whenever that improves it, it joins the next level."""
        while True:
            self._add(point.x, 0)
            for height, level in enumerate(self.levels):
                before, point = point, (yield from self.improve(point, self._grafts(point.x, level)))
                if point.score > before.score:
                    self._add(point.x, height + 1)
                    if 1 < len(changed := np.flatnonzero(point.x != before.x)) <= len(point.x) // 2:
                        self.helpful[tuple(changed.tolist())] += 1
            point = yield from self.best_of([self.inquiry.space.sample(self.rng) for _ in self.inquiry.lanes])
            point = yield from self.climb(point)

    def _add(self, x: np.ndarray, height: int) -> None:
        if (key := int(x.dot(self.inquiry.memory.multipliers))) not in self.members:
            self.members.add(key)
            if height >= len(self.levels):
                self.levels.append([])
            self.levels[min(height, len(self.levels) - 1)].append(x)

    def _grafts(self, x: np.ndarray, level: list[np.ndarray]) -> Iterator[Change]:
        donors = np.array(level[-MOST_COMPARED:])
        for group in linkage_tree(donors != x, self.rng):
            yield partial(self._grafted, group, donors)

    def _grafted(self, group: np.ndarray, donors: np.ndarray, x: np.ndarray) -> np.ndarray:
        own = x[group].tobytes()
        for _ in range(DONORS):
            if (donor := donors[self.neighbours.bits.below(len(donors))])[group].tobytes() != own:
                return self.neighbours.grafted(group, donor, x)
        return x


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
