"""What all learners of policies share: they train beforehand, or on the instance that they are asked to solve."""

import dataclasses
from abc import abstractmethod
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from hillwise.core.budget import require_number
from hillwise.core.errors import InputError, unknown_name
from hillwise.core.search import Method, Search
from hillwise.core.task import Task
from hillwise.learning.model import Arrays, Model
from hillwise.learning.trainer import Course, Trainer, Training
from hillwise.methods.policy.arena import Arena, Policy, View, Work, played
from hillwise.methods.policy.board import SOLVED, Game
from hillwise.methods.policy.decoding import Decoding, Paced
from hillwise.methods.policy.moves import SAMPLE
from hillwise.methods.policy.steps import MOST_SLOTS, SHORTLIST

LEARNERS: dict[str, type["Learner"]] = {}
VALIDATION_CELLS = 2**20  # instances times slots at once
UNSOLVED = 1e15  # what an episode without a solution costs in a validation score


@dataclass(frozen=True, kw_only=True)
class Learner(Method, Trainer):
    """As a method it returns the best episode of its training, which starts from the model if it is given one."""

    threaded = False
    learns: ClassVar[tuple[str, ...]] = ("steps", "moves")

    learn: str | None = None
    """`steps` (the default) or `moves`."""
    candidates: int | None = None
    """The policy chooses among this many: actions of the highest priority (8), or moves drawn at random (32)."""
    model: Model | None = None

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            LEARNERS[cls.name] = cls

    def __post_init__(self) -> None:
        require_number("candidates", self.candidates, 2, MOST_SLOTS, whole=True)
        if self.learn is not None and self.learn not in self.learns:
            raise unknown_name(f"choice for {self.name} to learn", self.learn, self.learns)

    @classmethod
    def follows(cls, model: Model) -> bool:
        return model.method == cls.name and is_policy(model)

    @classmethod
    def of(cls, model: Model) -> "Learner":
        """The options that made a model."""
        try:
            return LEARNERS[model.method](**model.training["options"] | {"learn": model.learn})
        except (KeyError, TypeError):
            raise InputError("the model is damaged: its options are not those of its trainer") from None

    def defaults(self) -> dict[str, Any]:
        """For options that are left at None. They may depend on the other options, but not on the instances."""
        return {"candidates": {"steps": SHORTLIST, "moves": SAMPLE}.get(self.learn or "steps")}

    def settled(self, learn: str | None = None) -> Self:
        """With the defaults written in. A model keeps these options, so a later change of a default cannot reach it."""
        if learn not in (None, self.learn):
            return dataclasses.replace(self, learn=learn).settled()
        missing = {name: value for name, value in self.defaults().items() if getattr(self, name) is None is not value}
        return dataclasses.replace(self, **missing) if missing else self

    def view(self) -> View:
        return View(self.learn or "steps", self.candidates)

    @abstractmethod
    def begin(self, course: Course) -> Training:
        """A `PolicyTraining`, where it learns steps or moves."""

    @abstractmethod
    def policy(self, weights: Arrays, task: Task) -> Policy:
        """For this task and others of its problem. Raises `InputError` if the weights do not fit."""

    def start(self, task: Task, rng: np.random.Generator, worker: int) -> Search:
        options = self
        if self.model:
            given = {f.name: v for f in dataclasses.fields(self) if (v := getattr(self, f.name)) != f.default}
            options = dataclasses.replace(self.of(self.model), **given)
            self.model.require_features(options.view().feature_names(task))
        if (learn := options.learn or "steps") not in Learner.learns:
            raise InputError(f"{self.name} learns {learn} beforehand, with `train`")
        seed = int(rng.integers(2**31))
        training = options.begin(Course(learn, [task], [task], seed, 1, ThreadPoolExecutor(1), task.terms.over))
        assert isinstance(training, PolicyTraining)
        if self.model:
            training.adopt(self.model.weights)
        weights = self.model.weights if self.model else training.weights()
        return _Practising(training, Decoding(task, training.view, options.policy(weights, task), rng))


def is_policy(model: Model) -> bool:
    return model.method in LEARNERS and model.learn in Learner.learns


def decoding(model: Model, task: Task, rng: np.random.Generator) -> Decoding:
    learner = Learner.of(model)
    model.require_features(learner.view().feature_names(task))
    return Decoding(task, learner.view(), learner.policy(model.weights, task), rng)


class PolicyTraining(Training):
    room: Callable[[], int]
    """In `solve`, that of the search."""

    def __init__(self, options: Learner, course: Course) -> None:
        self.options, self.course = options.settled(course.learn), course
        self.view = self.options.view()
        self.features = self.view.feature_names(course.tasks[0])
        self.examination: Arena | None = None

    @abstractmethod
    def round(self, progress: float) -> Work:
        """It keeps `evaluations` up to date, and changes nothing else that lasts before its last pause."""

    @abstractmethod
    def games(self) -> list[Game]:
        """Those that it has played."""

    @abstractmethod
    def adopt(self, weights: Arrays) -> None:
        """Go on from these weights."""

    def advance(self, progress: float) -> None:
        self.complete(self.round(progress))

    def complete(self, work: Work) -> None:
        for _ in work:
            self.course.require_time()

    def examined(self, weights: Arrays) -> Policy:
        return self.options.policy(weights, self.course.tasks[0])

    def validate(self, weights: Arrays) -> float:
        """The mean gain of one greedy episode on each instance."""
        tasks, gains = self.course.held_out, list[float]()
        if self.examination is None:
            size = int(np.clip(VALIDATION_CELLS // max(*self.view.shape(*tasks), 1) ** 2, 1, len(tasks)))
            self.examination = Arena(self.view, tasks, size, 1, self.course.over)
        arena, policy, rng = self.examination, self.examined(weights), np.random.default_rng(0)
        for first in range(0, len(tasks), arena.size):
            arena.seat(range(first, min(first + arena.size, len(tasks))))
            self.complete(played(arena, policy, rng))
            gains.extend(np.where(arena.board.status == SOLVED, arena.board.values, np.nan)[: len(arena.games)])
        unsolved = int(np.isnan(gains).sum())
        return -UNSOLVED * unsolved if unsolved else float(np.mean(gains))

    def describe(self, score: float) -> str:
        if score <= -UNSOLVED and score % UNSOLVED == 0:
            return f"no solution on {-score / UNSOLVED:.0f} of {len(self.course.held_out)} instances"
        return f"mean value {self.course.tasks[0].sign * score + 0.0:.6g}"


class _Practising(Paced):
    """One greedy episode comes first, so that there is an answer before a whole batch has ended."""

    def __init__(self, training: PolicyTraining, first: Decoding) -> None:
        self.training, self.first, self.progress, self.rounds = training, first, 0.0, 0
        self.task, self.work = first.task, self._work()
        training.room = first.room = self.room  # type: ignore[method-assign]

    def _work(self) -> Work:
        yield from self.first.greedy()
        while True:
            yield from self.training.round(self.progress)
            self.rounds += 1

    def pace(self, begin: float, end: float, evaluations: int) -> None:
        self.progress = begin

    def spent(self) -> int:
        return max(self.rounds, self.training.evaluations) + self.first.spent()

    def games(self) -> list[Game]:
        return self.training.games() + self.first.games()

    def details(self) -> dict[str, Any]:
        return {"rounds": self.rounds}
