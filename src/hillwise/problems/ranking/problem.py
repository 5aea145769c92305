"""Ranking's input and objective, and the hooks that lead to its moves."""

import hashlib
import math
from fractions import Fraction
from functools import cached_property
from os import PathLike
from typing import Any, Self

import numpy as np

from hillwise.core.budget import require_number
from hillwise.core.errors import InputError, log
from hillwise.core.spaces import Integers
from hillwise.formats.decimals import numeric_array
from hillwise.formats.letor import read_letor
from hillwise.formats.limits import LIMITS, MAX_MAGNITUDE, check_count
from hillwise.problems.pictures.rankings import plot_ranking
from hillwise.problems.ranking import fit
from hillwise.problems.ranking.queries import Metric, Queries
from hillwise.problems.ranking.tuning import FEATURES, Ranked, Tuning

RESOLUTION, FINEST = 1000, 1_000_000
ENUMERABLE = 20  # the base-2 logarithm of a number of solutions


class Ranking:
    """Weigh the features of documents so that their sum ranks the relevant ones of each query first.

        hw.solve(Ranking(features, grades, queries, metric="ndcg@10", held_out=0.3)).solution

    `features` has a row for each document, `grades` its relevance and `queries` its query. `metric` is `map`, `ndcg` or
    `ndcg@K`, and grades below `relevant` count as 0. `held_out` names queries that are only reported on: a share,
    "odd" or "even" ids, or other data as `(features, grades, queries)`.
    Weight i is `x[i] - resolution` times `units[i]`.
    """

    sense = "max"
    families = ("random",)
    state_feature_names = FEATURES
    check_indices = False

    def __init__(
        self,
        features: Any,
        grades: Any,
        queries: Any,
        *,
        metric: str = "map",
        relevant: float = 0,
        held_out: Any = None,
        resolution: int = RESOLUTION,
    ) -> None:
        require_number("relevant", relevant, 0)
        require_number("resolution", resolution, 1, FINEST, whole=True)
        self.metric, self.resolution = Metric.parse(metric, relevant), int(resolution)
        given = _documents(features, grades, queries)
        if isinstance(held_out, tuple) and len(held_out) == 3:
            apart, other = np.zeros(len(given[1]), bool), _documents(*held_out)
            rows = np.arange(len(other[1]))
            if other[0].shape[1] != given[0].shape[1]:
                raise InputError(f"held_out has {other[0].shape[1]} features, and the others {given[0].shape[1]}")
        else:
            apart, other = _held_out(given[2], held_out), given
            rows = np.flatnonzero(apart)
        self.queries = Queries.of(*given, np.flatnonzero(~apart), self.metric)
        self.held_out = Queries.of(*other, rows, self.metric) if len(rows) else None
        if not self.queries.worth.any():
            raise InputError(f"no document is relevant: the highest grade is {self.queries.grades.max():g}")
        centred, worth = fit.sample(self.queries)
        self.units = fit.units(self.queries, centred)
        self.factors = self.queries.factors(self.units, self.resolution)
        self._sample = centred * self.units[:, None], worth

    def __repr__(self) -> str:
        return f"Ranking({len(self.queries.names)} queries, {len(self.units)} features, {self.metric.name})"

    def space(self) -> Integers:
        return Integers(np.full(len(self.units), 2 * self.resolution + 1))

    def objective(self, x: np.ndarray) -> float:
        return self.queries.measure(self.queries.scores(x - self.resolution, self.factors))

    def best_possible(self) -> float:
        """A perfect ranking of every query that has a relevant document."""
        return float(np.mean(self.queries.splits > self.queries.starts[:-1]))

    def effort(self) -> dict[str, float]:
        return {"anneal": 0.5, "exact": 0.5} if self.space().log2_count() <= ENUMERABLE else {"anneal": 1.0}

    @cached_property
    def fitted(self) -> np.ndarray:
        """The least-squares weights, in half of the range so that each has room to grow."""
        return np.rint(fit.least_squares(*self._sample) * ((self.resolution + 1) // 2)).astype(np.int64)

    def greedy(self) -> np.ndarray:
        return self.fitted + self.resolution

    def initial(self, rng: np.random.Generator) -> np.ndarray:
        return self.greedy()

    # Moves: see `tuning`.

    @cached_property
    def tuning(self) -> Tuning:
        return Tuning.of(self.queries, self.factors, self.resolution, self.fitted)

    def moves(self) -> int:
        return len(self.tuning.useful) * len(self.tuning.steps)

    def to_state(self, x: np.ndarray) -> Ranked:
        return self.tuning.ranked(x - self.resolution)

    def from_state(self, state: Ranked) -> np.ndarray:
        return state.weights + self.resolution

    def delta(self, state: Ranked, move: int) -> float:
        return self.tuning.delta(state, move)

    def apply(self, state: Ranked, move: int) -> None:
        self.tuning.apply(state, move)

    def temperatures(self) -> tuple[float, float]:
        """A move shifts each query a little, and less so the more features share the score."""
        hot = 1 / (len(self.queries.names) * math.sqrt(len(self.units)))
        return hot, hot / 20

    def touched(self, state: Ranked, move: int) -> tuple[int, int]:
        feature = self.tuning.change(state, move)[0]
        return feature, feature

    def state_features(self, state: Ranked, out: np.ndarray) -> None:
        self.tuning.features(state.weights, state.figures, 0, 0, out)

    def features_after(self, state: Ranked, move: int, out: np.ndarray) -> None:
        feature, step = self.tuning.change(state, move)
        self.tuning.features(state.weights, state.scratch_figures, feature, step, out)

    # Presentation

    def report(self, x: np.ndarray) -> dict[str, Any]:
        """The metric's name, and its value on the held-out queries if there are any."""
        if not (held := self.held_out):
            return {"metric": self.metric.name}
        value = held.measure(held.scores(x - self.resolution, held.factors(self.units, self.resolution)))
        return {"metric": self.metric.name, "held_out": value, "held_out_queries": len(held.names)}

    def label(self, x: np.ndarray) -> list[float]:
        """The weight of each feature as it was given. The score of a document is the sum of the products."""
        return ((x - self.resolution) * self.units + 0.0).tolist()

    def unlabel(self, solution: Any) -> np.ndarray:
        """Weights from elsewhere are scaled, which changes no ranking, and if need be rounded, with a warning."""
        weights = numeric_array(solution, "the weights")
        if weights.shape != self.units.shape:
            raise InputError(f"a solution must be a list of {len(self.units)} weights, got {str(solution)[:60]}")
        steps = np.divide(weights, self.units, out=np.zeros(len(weights)), where=self.units > 0)
        if (steps != np.rint(steps)).any() or np.abs(steps).max() > self.resolution:
            steps /= np.abs(steps).max()
            steps *= _whole_multiplier(steps, self.resolution)
        return np.rint(steps).astype(np.int64) + self.resolution

    def plot(self, x: np.ndarray, axis: Any) -> None:
        weights, queries = x - self.resolution, self.queries
        plot_ranking(weights, queries.scores(weights, self.factors), queries.worth > 0, queries.starts, axis)

    @classmethod
    def read(
        cls,
        path: str | PathLike[str],
        metric: str = "map",
        relevant: float = 0,
        held_out: Any = None,
        resolution: int = RESOLUTION,
    ) -> Self:
        """`held_out` may also be the path of a second file. Features that only it has get no weight."""
        Metric.parse(metric, relevant)
        given = read_letor(path)
        if isinstance(held_out, str | PathLike) and held_out not in ("odd", "even"):
            other, width = read_letor(held_out), given.features.shape[1]
            columns = other.features[:, max(0, given.first - other.first) :]
            columns = np.pad(columns, ((0, 0), (max(0, other.first - given.first), max(0, width - columns.shape[1]))))
            held_out = columns[:, :width], other.grades, other.queries
        options: dict[str, Any] = {"metric": metric, "relevant": relevant, "resolution": resolution}
        return cls(given.features, given.grades, given.queries, held_out=held_out, **options)

    @classmethod
    def generate(
        cls,
        rng: np.random.Generator,
        queries: int,
        features: int = 10,
        documents: int = 30,
        metric: str = "map",
        held_out: Any = None,
        resolution: int = RESOLUTION,
    ) -> Self:
        """Skewed, correlated features. Grades from 0 to 2 follow a noisy weighted sum of their logarithms."""
        for name, count in (("queries", queries), ("features", features), ("documents", documents)):
            require_number(name, count, 1, LIMITS["features" if name == "features" else "documents"], whole=True)
        check_count(check_count(queries * documents, "documents") * features, "feature values")
        causes = rng.normal(size=(queries * documents, features)) + rng.normal(size=(queries * documents, 1))
        merit = causes @ rng.normal(size=features)
        merit += rng.normal(0, 0.7 * merit.std(), len(merit))
        grades = np.searchsorted(np.quantile(merit, [0.8, 0.95]), merit, "right")
        values = np.round(np.exp(causes * rng.uniform(0.2, 1, features)), 3)
        ids = np.repeat(np.arange(1, queries + 1), documents)
        return cls(values, grades, ids, metric=metric, held_out=held_out, resolution=resolution)

    def write(self) -> tuple[str, str]:
        """All documents, held out or not."""
        lines = []
        for part in filter(None, (self.queries, self.held_out)):
            ids = np.repeat(part.names, np.diff(part.starts))
            for grade, name, row in zip(part.grades, ids, part.columns.T.tolist(), strict=True):
                pairs = " ".join(f"{at}:{value}" for at, value in enumerate(row, 1))
                lines.append(f"{grade:.15g} qid:{name} {pairs}\n")
        return ".txt", "".join(lines)


def _documents(features: Any, grades: Any, queries: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    if hasattr(features, "toarray"):
        check_count(features.shape[0] * features.shape[1], "feature values")
        features = features.toarray()
    if not (isinstance(features, np.ndarray) and features.dtype.kind in "fiu"):
        features = numeric_array(features, "features")
    grades, queries = numeric_array(grades, "grades").astype(float), np.asarray(queries)
    if features.ndim != 2 or not features.size or not grades.shape == queries.shape == features.shape[:1]:
        shapes = f"the shapes {features.shape}, {grades.shape} and {queries.shape}"
        raise InputError(f"each document needs a row of features, a grade and a query, got {shapes}")
    check_count(features.shape[1], "features")
    if not -MAX_MAGNITUDE <= float(features.min()) <= float(features.max()) <= MAX_MAGNITUDE:
        raise InputError(f"features must be finite and at most {MAX_MAGNITUDE:g}")
    return features, grades, queries


def _held_out(ids: np.ndarray, choice: Any) -> np.ndarray:
    """Whether each document is held out. A share is drawn by a hash of the ids, so the order of the file has no say."""
    if choice is None:
        return np.zeros(len(ids), bool)
    if isinstance(choice, str) and choice in ("odd", "even"):
        if ids.dtype.kind not in "iu":
            raise InputError(f"held_out={choice} needs queries that are whole numbers; give a share instead")
        apart = ids % 2 == (choice == "odd")
    elif isinstance(choice, float) and 0 < choice < 1:
        names = sorted(np.unique(ids).tolist(), key=lambda name: hashlib.sha256(str(name).encode()).digest())
        apart = np.isin(ids, names[: max(1, round(choice * len(names)))])
    else:
        kinds = "a share between 0 and 1, odd, even, or other documents"
        raise InputError(f"held_out must be {kinds}, got {str(choice)[:60]}")
    if apart.all() or not apart.any():
        raise InputError(f"held_out={choice} leaves no queries to {'fit' if apart.all() else 'report on'}")
    return apart


def _whole_multiplier(ratios: np.ndarray, most: int) -> int:
    """The largest number up to `most` that makes all the ratios whole, or else `most` with a warning."""
    least = math.lcm(*(Fraction(ratio).limit_denominator(most).denominator for ratio in ratios.tolist()))
    if least <= most and np.allclose(ratios * least, np.rint(ratios * least), rtol=1e-12, atol=0):
        return most // least * least
    log.warning(f"rounded the weights to 1 part in {most:,}; the option resolution sets that, up to {FINEST:,}")
    return most
