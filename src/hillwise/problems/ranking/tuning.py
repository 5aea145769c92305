"""Moves that change one weight. Move `f * len(steps) + s` adds `steps[s]` to that of `useful[f]`; 0 clears it.

A move rescores only the queries in which its feature varies, and sorts only their relevant documents.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from hillwise.core.bridge import Kernel, bind
from hillwise.problems.ranking.queries import Queries

FEATURES = ("value", "pairs_in_order", "spread_over_queries", "likeness_to_fit", "weight_size", "features_in_use")
METRIC, PAIRS = range(2)


class Ranked(NamedTuple):
    weights: np.ndarray
    scores: np.ndarray
    figures: np.ndarray
    """Two for each query: its metric, and the share of its relevant and other documents that are in order."""
    scratch_figures: np.ndarray
    """Those after the move that `delta` saw last."""
    scratch_scores: np.ndarray
    """Of one query: its relevant documents by falling score, and then the others that beat or tie with any of them."""
    scratch_worth: np.ndarray
    scratch_counts: np.ndarray
    """Of other documents: at 2i those just above the i-th best relevant one, and at 2i + 1 those tied with it."""


@dataclass
class Tuning:
    queries: Queries
    factors: np.ndarray
    varies: np.ndarray
    """(features, queries)"""
    useful: np.ndarray
    """The features that vary in some query."""
    steps: np.ndarray
    resolution: int
    fit: np.ndarray
    """The direction of the least-squares weights."""

    check_indices = False

    @classmethod
    def of(cls, queries: Queries, factors: np.ndarray, resolution: int, fit: np.ndarray) -> Self:
        sizes, (low, high) = np.unique(np.ceil(resolution * 0.6 ** np.arange(12)).astype(np.int64)), queries.extremes
        varies = (low < high) & (queries.splits > queries.starts[:-1])
        useful, steps = np.flatnonzero(varies.any(axis=1)), np.r_[0, sizes, -sizes]
        return cls(queries, factors, varies, useful, steps, resolution, fit / max(1, np.linalg.norm(fit)))

    def ranked(self, weights: np.ndarray) -> Ranked:
        """Python only."""
        queries, most = self.queries, int(np.diff(self.queries.starts).max())
        scratch = np.zeros(most, np.int64), np.zeros(most), np.zeros(2 * most + 1, np.int64)
        figures, after = np.zeros((2, 2 * len(queries.splits)))
        state = Ranked(weights, np.zeros(len(queries.worth), np.int64), figures, after, *scratch)
        bind(_Scoring(self, state))()
        return state

    def change(self, state: Ranked, move: int) -> tuple[int, int]:
        feature, step = self.useful[move // len(self.steps)], self.steps[move % len(self.steps)]
        return feature, step if step else -state.weights[feature]

    def whole(self, feature: int, document: int) -> int:
        return int(np.rint(self.queries.columns[feature, document] * self.factors[feature]))

    def delta(self, state: Ranked, move: int) -> float:
        (feature, step), change, after = self.change(state, move), 0.0, state.scratch_figures
        if step == 0 or abs(state.weights[feature] + step) > self.resolution:
            return math.nan
        for query in range(len(self.queries.splits)):
            at = 2 * query
            after[at + METRIC], after[at + PAIRS] = state.figures[at + METRIC], state.figures[at + PAIRS]
            if self.varies[feature, query]:
                after[at + METRIC], after[at + PAIRS] = self.rescore(state, query, feature, step)
                change += after[at + METRIC] - state.figures[at + METRIC]
        return change / len(self.queries.splits)

    def apply(self, state: Ranked, move: int) -> None:
        feature, step = self.change(state, move)
        state.weights[feature] += step
        self.add(state, feature, step)
        for at in range(len(state.figures)):
            state.figures[at] = state.scratch_figures[at]

    def add(self, state: Ranked, feature: int, step: int) -> None:
        for document in range(len(state.scores)):
            state.scores[document] += step * self.whole(feature, document)

    def rescore(self, state: Ranked, query: int, feature: int, step: int) -> tuple[float, float]:
        """The query's figures after the step."""
        queries, good, counts = self.queries, state.scratch_scores, state.scratch_counts
        start, split, end = queries.starts[query], queries.splits[query], queries.starts[query + 1]
        count = split - start
        for at in range(count):
            good[at] = state.scores[start + at] + step * self.whole(feature, start + at)
            state.scratch_worth[at], counts[2 * at], counts[2 * at + 1] = queries.worth[start + at], 0, 0
        _sort(good, state.scratch_worth, count)
        rivals, lowest = count, good[count - 1]
        for document in range(split, end):  # free of branches, as is the search, since these could not be predicted
            good[rivals] = state.scores[document] + step * self.whole(feature, document)
            rivals += good[rivals] >= lowest
        for rival in range(count, rivals):
            score, low, size = good[rival], 0, count
            while size > 1:
                low, size = low + (size >> 1) * int(good[low + (size >> 1) - 1] > score), size - (size >> 1)
            counts[2 * low + int(good[low] == score)] += 1
        metric, disorder = self.tally(state, count)
        return metric, 1 - disorder / max(1, count * (end - split))

    def tally(self, state: Ranked, count: int) -> tuple[float, float]:
        """The metric, and the number of pairs out of order, from one run of tied relevant documents to the next."""
        good, counts, metric, disorder, others, first = state.scratch_scores, state.scratch_counts, 0.0, 0.0, 0, 0
        while first < count:
            run, worth, others = 0, 0.0, others + counts[2 * first]
            while first + run < count and good[first + run] == good[first]:
                run, worth = run + 1, worth + state.scratch_worth[first + run]
            above, tied = first + others, run + counts[2 * first + 1]
            if self.queries.precision:
                for place in range(tied):
                    metric += worth * (first + 1 + place * (run - 1) / max(1, tied - 1)) / (tied * (above + place + 1))
            else:
                metric += worth * (self.queries.curve[above + tied] - self.queries.curve[above]) / tied
            disorder += run * (others + (tied - run) / 2)
            others, first = others + tied - run, first + run
        return metric, disorder

    def features(self, weights: np.ndarray, figures: np.ndarray, feature: int, step: int, out: np.ndarray) -> None:
        """Of the weights with a step added to one, whose figures these are."""
        count, metric, squares, pairs = len(self.queries.splits), 0.0, 0.0, 0.0
        for at in range(0, len(figures), 2):
            metric, pairs = metric + figures[at + METRIC], pairs + figures[at + PAIRS]
            squares += figures[at + METRIC] * figures[at + METRIC]
        out[0], out[1] = metric / count, pairs / count
        out[2] = math.sqrt(max(0.0, squares / count - out[0] * out[0]))
        along, total, norm = 0.0, 0.0, 0.0
        for at in range(len(weights)):
            weight = (weights[at] + (step if at == feature else 0)) / self.resolution
            along, total, norm = along + weight * self.fit[at], total + abs(weight), norm + weight * weight
        out[3] = along / math.sqrt(norm) if norm else 0.0
        out[4] = math.sqrt(norm / len(weights))
        out[5] = total * total / (norm * len(weights)) if norm else 0.0


def _sort(scores: np.ndarray, worth: np.ndarray, count: int) -> None:
    """Shell sort, by falling score."""
    gap = 1
    while 9 * gap < count:
        gap = 3 * gap + 1
    while gap:
        for last in range(gap, count):
            score, own, at = scores[last], worth[last], last
            while at >= gap and scores[at - gap] < score:
                scores[at], worth[at], at = scores[at - gap], worth[at - gap], at - gap
            scores[at], worth[at] = score, own
        gap //= 3


@dataclass
class _Scoring(Kernel):
    tuning: Tuning
    state: Ranked

    def run(self) -> None:
        tuning, state = self.tuning, self.state
        for feature in range(len(state.weights)):
            tuning.add(state, feature, state.weights[feature])
        for query in range(len(tuning.queries.splits)):
            if tuning.queries.splits[query] > tuning.queries.starts[query]:
                state.figures[2 * query + METRIC], state.figures[2 * query + PAIRS] = tuning.rescore(state, query, 0, 0)
