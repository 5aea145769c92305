"""The tabular form: from a row of numbers, padded on the left, to the same numbers in the order of a solution."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from hillwise.core.errors import InputError, log
from hillwise.core.search import Search
from hillwise.core.spaces import Permutation
from hillwise.core.task import Candidate, Task
from hillwise.formats.arrays import COLUMNS, MOST_COLUMNS, PADDING, padded
from hillwise.learning.model import Arrays
from hillwise.learning.trainer import Course, Training
from hillwise.methods.supervised.teacher import Labels, Teacher

TABLE = "table"
LABELLING = 0.5  # the share of the budget after which no more rows are labelled
ROUND_OF_LABELS = 100


def numbers_of(task: Task) -> np.ndarray:
    fits = isinstance(task.space, Permutation) and task.offers("elements")
    data = np.asarray(task.problem.elements()) if fits else np.zeros(0)
    if data.shape != (len(task.space), 1):
        raise InputError(
            "a table needs a permutation whose `elements` are one number each, as sort has; drop form=table"
        )
    if not ((np.abs(data) < 2**53) & (data == np.rint(data))).all():
        raise InputError("a table holds whole numbers below 2**53; the policy form takes any numbers")
    return data[:, 0].astype(np.int64)


@dataclass(frozen=True)
class Layout:
    width: int
    values: np.ndarray
    """The numbers met in training, and the padding, in rising order."""

    @classmethod
    def of(cls, tasks: list[Task]) -> "Layout":
        arrays = [numbers_of(task) for task in tasks]
        if (width := max(COLUMNS, *map(len, arrays))) > MOST_COLUMNS:
            raise InputError(f"a table has at most {MOST_COLUMNS} columns, got {width}; a policy takes any length")
        return cls(width, np.unique(np.concatenate([*arrays, [PADDING]])))

    @classmethod
    def saved(cls, weights: Arrays) -> "Layout":
        if not {"width", "values"} <= weights.keys():
            raise InputError("the model is damaged: it holds no table")
        return cls(int(weights["width"][0]), weights["values"])

    def arrays(self) -> Arrays:
        return {"width": np.array([self.width]), "values": self.values}

    @cached_property
    def _scale(self) -> tuple[float, float]:
        return float(self.values.mean()), float(self.values.std()) or 1.0

    def scaled(self, rows: np.ndarray) -> np.ndarray:
        return ((rows - self._scale[0]) / self._scale[1]).astype(np.float32)

    def rounded(self, scaled: np.ndarray) -> np.ndarray:
        rows = np.nan_to_num(scaled.astype(float)) * self._scale[1] + self._scale[0]
        return np.rint(rows.clip(-(2**53), 2**53)).astype(np.int64)


class Predictor(ABC):
    """Inputs and outputs are (rows, width), of whole numbers."""

    @property
    def finished(self) -> bool:
        """Whether it can learn no more."""
        return False

    @abstractmethod
    def fit(self, inputs: np.ndarray, outputs: np.ndarray, rng: np.random.Generator) -> int:
        """Learn for a short while, and return the number of rows read."""

    @abstractmethod
    def predict(self, inputs: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def arrays(self) -> Arrays: ...

    @abstractmethod
    def load(self, weights: Arrays) -> None: ...

    def checkpoint(self) -> Arrays:
        return self.arrays()

    def restore(self, checkpoint: Arrays) -> None:
        self.load(checkpoint)


class TableTraining(Training):
    def __init__(self, course: Course, teacher: Teacher, layout: Layout, learner: Predictor, other: Predictor) -> None:
        self.course, self.teacher, self.layout, self.learner, self.examined = course, teacher, layout, learner, other
        self.features = [f"In{column + 1}" for column in range(layout.width)]
        self.labels, self.held_out = Labels(course.tasks), Labels(course.held_out)
        self.rounds, self.tabled, self.numbers_of = 0, 0, cache(numbers_of)
        self.latest: Arrays | None = None
        """The learner's weights, until it changes them."""

    @property
    def finished(self) -> bool:
        return self.learner.finished

    def _label(self, labels: Labels, most: int) -> None:
        for task in labels.tasks[len(labels.rows) :][:most]:
            self.course.require_time()
            self.numbers_of(task)
            solution = self.teacher.solution(task)
            labels.add(solution.x if solution else None)

    def _table(self, labels: Labels) -> tuple[np.ndarray, np.ndarray]:
        pairs = [(self.numbers_of(task), x) for task, x in zip(labels.tasks, labels.rows, strict=False) if len(x)]
        inputs, outputs = [numbers for numbers, _ in pairs], [numbers[x] for numbers, x in pairs]
        return padded(inputs, self.layout.width), padded(outputs, self.layout.width)

    def advance(self, progress: float) -> None:
        if self.labels.next and (progress < LABELLING or not any(map(len, self.labels.rows))):
            spent = self.teacher.spent
            self._label(self.labels, ROUND_OF_LABELS)
            self.evaluations += self.teacher.spent - spent
            return
        if self.tabled != len(self.labels.rows):
            self.table, self.tabled = self._table(self.labels), len(self.labels.rows)
            if self.labels.next:
                counts = f"{self.tabled:,} of the {len(self.labels.tasks):,}"
                log.warning(f"half of the budget labelled {counts} instances; give more, or a quicker teacher")
        self.evaluations += self.learner.fit(*self.table, np.random.default_rng([self.course.seed, self.rounds]))
        self.rounds, self.latest = self.rounds + 1, None

    def weights(self) -> Arrays:
        self.latest = self.learner.arrays() | self.layout.arrays()
        return self.latest

    def validate(self, weights: Arrays) -> float:
        """The number of rows that are exactly right, and less than 1 more for a small error."""
        self._label(self.held_out, len(self.held_out.tasks))
        inputs, outputs = self._table(self.held_out)
        if (predictor := self.learner if weights is self.latest else self.examined) is self.examined:
            predictor.load(weights)
        errors = np.abs(predictor.predict(inputs) - outputs)
        return int((errors == 0).all(axis=1).sum()) + 1 / (2 + float(errors.mean()))

    def describe(self, score: float) -> str:
        return f"{int(score)} of {sum(len(x) > 0 for x in self.held_out.rows)} rows exact"

    def checkpoint(self) -> Arrays:
        own = self.layout.arrays() | {"rounds": np.array([self.rounds])}
        return self.learner.checkpoint() | self.labels.checkpoint() | own

    def restore(self, checkpoint: Arrays) -> None:
        self.labels.restore(checkpoint)
        if not np.array_equal(Layout.saved(checkpoint).values, self.layout.values):
            raise InputError("a table resumes only on instances that hold the same numbers as before")
        self.learner.restore(checkpoint)
        self.rounds, self.latest = int(checkpoint["rounds"][0]), None


def prediction(task: Task, layout: Layout, predictor: Predictor) -> Search:
    numbers = numbers_of(task)
    if len(numbers) > layout.width:
        raise InputError(
            f"the model's table has {layout.width} columns, too few for {len(numbers)} numbers; "
            "a model of the policy form takes any length"
        )
    return _Prediction(task, numbers, predictor.predict(padded([numbers], layout.width))[0])


@dataclass
class _Prediction(Search):
    """The predicted row stands as it is: it is a solution only if it holds the same numbers and the same padding."""

    task: Task
    numbers: np.ndarray
    row: np.ndarray
    found: Candidate | None = None

    def advance(self, limit: int) -> None:
        self.evaluations, self.finished = 1, "finished"
        padding, order = np.split(self.row, [len(self.row) - len(self.numbers)])
        if (padding != PADDING).any() or not np.array_equal(np.sort(order), np.sort(self.numbers)):
            log.warning(f"the model predicted {self.row.tolist()}, which is no order of {self.numbers.tolist()}")
            return
        x = np.zeros(len(order), np.int64)
        x[order.argsort(kind="stable")] = self.numbers.argsort(kind="stable")  # where each predicted number came from
        self.found = self.task.candidate(x)

    def best(self, beating: Candidate | None) -> Candidate | None:
        return self.found

    def details(self) -> dict[str, Any]:
        return {"predicted": self.row.tolist()}
