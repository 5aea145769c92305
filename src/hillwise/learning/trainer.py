"""What `train` asks of a trainer."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import ClassVar

from hillwise.core.task import Task
from hillwise.learning.model import Arrays


@dataclass(frozen=True)
class Course:
    """What to learn, from what, and with what."""

    learn: str
    tasks: list[Task]
    held_out: list[Task]
    """For validation. With fewer than three instances in all, these are the same as `tasks`."""
    seed: int
    workers: int
    pool: Executor
    """Has `workers` threads."""
    over: Callable[[], bool]
    """Whether time is up or Ctrl-C was pressed. Long work asks between slices, and then raises `Cut`."""
    executor: Executor | None = None
    """The user's processes or cluster, for a trainer that `distributes`."""


class Cut(Exception):
    """A piece of training was given up, and has changed nothing."""


class Training(ABC):
    """One run of a trainer. Equal seeds give equal runs, also across a checkpoint and with any number of workers."""

    features: list[str]
    evaluations: int = 0
    """Of this run, not counting those before a checkpoint."""

    @property
    def finished(self) -> bool:
        """Whether it can learn no more."""
        return False

    @abstractmethod
    def advance(self, progress: float) -> None:
        """Do one short round of training, at this share of the budget."""

    @abstractmethod
    def weights(self) -> Arrays:
        """A copy of what a model would hold now."""

    @abstractmethod
    def validate(self, weights: Arrays) -> float:
        """The mean result of these weights on the held-out instances, as a score of which more is better."""

    @abstractmethod
    def checkpoint(self) -> Arrays:
        """A copy of all that `restore` needs."""

    @abstractmethod
    def restore(self, checkpoint: Arrays) -> None: ...

    def describe(self, score: float) -> str:
        """A validation score for people."""
        return f"{score:.6g}"


class Trainer(ABC):
    """A frozen dataclass of options, whose values are JSON data."""

    name: ClassVar[str]
    learns: ClassVar[tuple[str, ...]]
    generalises: ClassVar[bool] = True
    """Whether its models serve other instances than those that they were trained on."""
    distributes: ClassVar[bool] = False
    """Whether it can hand its work to an executor."""

    @abstractmethod
    def begin(self, course: Course) -> Training: ...
