"""Labels from our own solvers, under a limit on work, so that equal seeds give equal labels."""

from dataclasses import dataclass

import numpy as np

from hillwise.core.budget import Budget
from hillwise.core.driver import Driver
from hillwise.core.errors import InputError, unknown_name, warn_once
from hillwise.core.search import Portfolio
from hillwise.core.task import Candidate, Task
from hillwise.learning.fingerprint import fingerprint
from hillwise.learning.model import Arrays
from hillwise.learning.trainer import Course, Cut
from hillwise.methods.supervised.tracing import Tracer
from hillwise.methods.tree.beam import Beam
from hillwise.methods.tree.steps import TreeSearch

SELF = "self"  # the teacher's name for the learner's own best episodes
EVALUATIONS = 1000  # for each variable, by default


class Labels:
    """A row of whole numbers for each of the first training instances. An empty row means that none was found."""

    def __init__(self, tasks: list[Task]) -> None:
        self.tasks, self.rows, self.marks = tasks, list[np.ndarray](), list[int]()

    @property
    def next(self) -> Task | None:
        return self.tasks[len(self.rows)] if len(self.rows) < len(self.tasks) else None

    def add(self, row: np.ndarray | None) -> None:
        self.marks.append(_mark(self.tasks[len(self.rows)]))
        self.rows.append(np.zeros(0, np.int64) if row is None else row)
        if self.next is None and not any(map(len, self.rows)):
            raise InputError("the teacher solved no training instance; raise teacher_evaluations, or try another")

    def checkpoint(self) -> Arrays:
        return {
            "labels": np.concatenate([np.zeros(0, np.int64), *self.rows]).astype(np.int32),
            "label ends": np.cumsum([len(row) for row in self.rows], dtype=np.int64),
            "label marks": np.array(self.marks, np.uint64),
        }

    def restore(self, checkpoint: Arrays) -> None:
        """Training may resume on other instances, for which these labels would be wrong."""
        if "labels" not in checkpoint:
            raise InputError("the model holds no checkpoint to resume from")
        rows = np.split(checkpoint["labels"].astype(np.int64), checkpoint["label ends"])
        known = dict(zip(checkpoint["label marks"].tolist(), rows, strict=False))
        while self.next and (row := known.get(_mark(self.next))) is not None:
            self.add(row)


def _mark(task: Task) -> int:
    return int(fingerprint(task.problem), 16)


@dataclass
class Teacher:
    method: Portfolio
    evaluations: int | None
    course: Course
    spent: int = 0

    @classmethod
    def of(cls, name: str, evaluations: int | None, course: Course) -> "Teacher":
        from hillwise.methods import METHODS  # which lists the supervised methods too

        if name not in METHODS:
            raise unknown_name("teacher", name, [*METHODS, SELF])
        return cls(METHODS[name](), evaluations, course)

    def limit(self, task: Task) -> int:
        return self.evaluations or EVALUATIONS * max(1, len(task.space))

    def solution(self, task: Task) -> Candidate | None:
        """A feasible one."""
        best = self._run(task, self.method).best
        return best if best and not best.violation else None

    def actions(self, task: Task) -> np.ndarray | None:
        """Those of its solution, or where they cannot be told from it, those that a beam over the steps finds."""
        if solution := self.solution(task):
            tracer = Tracer(task, self.course.over)
            actions = tracer.actions(solution)
            self.spent += tracer.steps
            if actions is not None:
                return actions
        warn_once(f"where {self.method.name} gives no solution that the steps can follow, beam makes the label")
        search = self._run(task, Beam()).teams[0].searches[0]
        assert isinstance(search, TreeSearch)
        return search.tree.best_actions.copy() if search.tree.best > -np.inf else None

    def _run(self, task: Task, method: Portfolio) -> Driver:
        course, own = self.course, Task(task.problem, compiled=task.compiled)  # a run leaves its terms on the task
        budget = Budget(course.seconds_left(), self.limit(task))
        driver = Driver(own, method, budget, target=None, seed=course.seed, workers=1, callback=lambda _: course.over())
        stop = driver.run(None)
        if driver.failure:
            raise driver.failure
        if stop in ("callback", "interrupt", "seconds"):
            raise Cut
        self.spent += max(1, driver.evaluations)
        return driver
