"""Judged documents by query, and the referee's score of a ranking of them."""

import math
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from hillwise.core.errors import InputError

HIGHEST_GRADE = 100  # for NDCG, whose gains are 2 ** grade - 1
BLOCK = 1024  # documents that are copied at a time, so that they stay in the processor's cache


@dataclass(frozen=True)
class Metric:
    name: str
    depth: float
    relevant: float
    """The least grade that counts."""

    @classmethod
    def parse(cls, text: Any, relevant: float) -> Self:
        if not (found := re.fullmatch(r"map|ndcg(?:@([1-9]\d{0,8}))?", str(text).lower())):
            raise InputError(f"metric must be map, ndcg, or ndcg with a depth such as ndcg@10, got {text!r}")
        return cls(found[0], int(found[1]) if found[1] else math.inf, relevant)

    def curve(self, ranks: int) -> np.ndarray:
        """The sums of the first 0, 1, 2 ... discounts."""
        rank = np.arange(1, ranks + 1)
        return np.r_[0, np.cumsum(1 / rank if self.name == "map" else (rank <= self.depth) / np.log2(rank + 1))]


@dataclass
class Queries:
    """The documents of query q are those from `starts[q]`, by falling grade; before `splits[q]` they are relevant."""

    columns: np.ndarray
    """(features, documents)"""
    grades: np.ndarray
    names: np.ndarray
    starts: np.ndarray
    splits: np.ndarray
    worth: np.ndarray
    """A document's gain over the best total that its query allows."""
    curve: np.ndarray
    precision: bool
    """Whether the metric is average precision."""

    check_indices = False

    @classmethod
    def of(cls, features: np.ndarray, grades: np.ndarray, ids: np.ndarray, rows: np.ndarray, metric: Metric) -> Self:
        names, query = np.unique(ids[rows], return_inverse=True)
        rows, counts = rows[np.lexsort((-grades[rows], query))], np.bincount(query)
        columns, grades, query = np.empty((features.shape[1], len(rows))), grades[rows], np.sort(query)
        for at in range(0, len(rows), BLOCK):
            columns[:, at : at + BLOCK] = features[rows[at : at + BLOCK]].T
        starts, curve, precision = np.r_[0, counts.cumsum()], metric.curve(counts.max()), metric.name == "map"
        if not precision and grades.max() > HIGHEST_GRADE:
            raise InputError(f"NDCG takes grades of at most {HIGHEST_GRADE}, got {grades.max():g}")
        gains = np.where((grades >= metric.relevant) & (grades > 0), 1.0 if precision else np.exp2(grades) - 1, 0.0)
        ideal = np.bincount(query, gains if precision else gains * np.diff(curve)[np.arange(len(rows)) - starts[query]])
        splits = starts[:-1] + np.bincount(query[gains > 0], minlength=len(names))
        return cls(columns, grades, names, starts, splits, gains / np.where(ideal, ideal, 1)[query], curve, precision)

    @cached_property
    def extremes(self) -> np.ndarray:
        """(2, features, queries): the least and the largest value of each feature in each query."""
        return np.array([pick.reduceat(self.columns, self.starts[:-1], axis=1) for pick in (np.minimum, np.maximum)])

    def factors(self, units: np.ndarray, resolution: int) -> np.ndarray:
        """What to multiply each feature by before it is rounded, so that scores are whole numbers that add exactly.

        They hold a factor of a million, so that sums of short decimals which are equal stay equal.
        """
        largest = np.abs(self.extremes).max(axis=(0, 2)) @ units
        return units * 1e6 * 2.0 ** math.floor(math.log2(2.0**60 / (1e6 * resolution * max(largest, 1))))

    def scores(self, weights: np.ndarray, factors: np.ndarray) -> np.ndarray:
        scores = np.zeros(self.columns.shape[1], np.int64)
        for feature in range(len(weights)):
            if weights[feature]:
                scores += np.rint(self.columns[feature] * factors[feature]).astype(np.int64) * weights[feature]
        return scores

    def measure(self, scores: np.ndarray) -> float:
        """The mean over the queries of the metric's expectation over all orders of tied documents.

        The closed forms are those of McSherry and Najork (2008).
        """
        places = np.zeros((4, len(scores)), np.int64)
        for query in range(len(self.splits)):
            start, split, end = self.starts[query], self.splits[query], self.starts[query + 1]
            _place(scores[start:split], scores[start:end], places[0, start:split], places[1, start:split])
            _place(scores[start:split], scores[start:split], places[2, start:split], places[3, start:split])
        above, tied, good_above, good_tied = places[0], places[1], places[2], places[3]
        discount = (self.curve[above + tied] - self.curve[above]) / np.maximum(tied, 1)
        if self.precision:
            chance = (good_tied - 1) / np.maximum(tied - 1, 1)  # that another tied document is relevant
            discount = (good_above + 1 - chance * (above + 1)) * discount + chance
        return float((discount * self.worth).sum()) / len(self.splits)


def _place(scores: np.ndarray, among: np.ndarray, above: np.ndarray, tied: np.ndarray) -> None:
    """Count the scores of `among` that are above each of `scores`, and those that equal it."""
    rising = np.sort(among)
    above += len(among) - np.searchsorted(rising, scores + 1)
    tied += len(among) - np.searchsorted(rising, scores) - above
