"""The scale of each feature, and first weights by least squares. Both see only differences within a query."""

import numpy as np

from hillwise.problems.ranking.queries import Queries

MOST_VALUES = 4_000_000  # in the sample
RIDGE = 0.02


def sample(queries: Queries) -> tuple[np.ndarray, np.ndarray]:
    """The features and worths of evenly spaced queries, less the mean of their query."""
    counts = np.diff(queries.starts)
    chosen = np.arange(len(counts)) % (1 + queries.columns.size // MOST_VALUES) == 0
    documents, counts = np.repeat(chosen, counts), counts[chosen]
    values = np.vstack([queries.columns[:, documents], queries.worth[documents]])
    starts = counts.cumsum() - counts
    values -= np.repeat(values[:, starts], counts, axis=1)  # so that what is constant becomes exactly 0
    values -= np.repeat(np.add.reduceat(values, starts, axis=1) / counts, counts, axis=1)
    return values[:-1], values[-1]


def units(queries: Queries, centred: np.ndarray) -> np.ndarray:
    """The power of two that brings each feature's deviation nearest to 1. It is 0 for a feature that never varies."""
    low, high = queries.extremes
    widest = (high - low).max(axis=1)
    deviations = np.maximum(np.sqrt((centred**2).mean(axis=1)), widest / 1000)
    return np.where(widest > 0, 2.0 ** -np.rint(np.log2(deviations.clip(1e-100))), 0.0)


def least_squares(centred: np.ndarray, worth: np.ndarray) -> np.ndarray:
    """Weights for features of about size 1, the largest of them 1 in size unless all are 0."""
    features, documents = centred.shape
    if features <= documents:
        weights = np.linalg.solve(centred @ centred.T + RIDGE * documents * np.eye(features), centred @ worth)
    else:
        weights = centred @ np.linalg.solve(centred.T @ centred + RIDGE * documents * np.eye(documents), worth)
    return weights / (np.abs(weights).max() or 1)
