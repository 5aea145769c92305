"""What `train` asks of a trainer."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from hillwise.core.errors import InputError
from hillwise.core.task import Task
from hillwise.core.team import SLICE_SECONDS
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
    seconds_left: Callable[[], float] = lambda: math.inf

    def require_time(self) -> None:
        if self.over():
            raise Cut


class Cut(Exception):
    """A piece of training was given up, and has changed nothing."""


def slices(size: int) -> Iterator[int]:
    """Amounts of work, of which each is sized by the time that the caller took over the last."""
    while True:
        began = time.perf_counter()
        yield size
        size = max(1, int(size * min(16, SLICE_SECONDS / (time.perf_counter() - began + 1e-9))))


class Training(ABC):
    """One run of a trainer. Equal seeds give equal runs, also across a checkpoint and with any number of workers."""

    features: list[str]
    evaluations: int = 0
    """Of this run, not counting those before a checkpoint."""

    @property
    def finished(self) -> bool:
        """Whether it can learn no more."""
        return False

    @property
    def decided(self) -> dict[str, Any]:
        """Options that the instances settled, and that the weights make no sense without."""
        return {}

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


def restore(arrays: Arrays, checkpoint: Arrays) -> None:
    """Write a checkpoint into the arrays that it was copied from."""
    if checkpoint.keys() != arrays.keys():
        raise InputError("the model holds no checkpoint to resume from")
    if any(checkpoint[name].shape != array.shape for name, array in arrays.items()):
        raise InputError("the size of a population, network or function cannot change when training is resumed")
    for name, array in arrays.items():
        array[...] = checkpoint[name]


class Trainer(ABC):
    """A frozen dataclass of options, whose values are JSON data."""

    name: ClassVar[str]
    learns: ClassVar[tuple[str, ...]]
    generalises: ClassVar[bool] = True
    """Whether its models serve other instances than those that they were trained on."""
    distributes: ClassVar[bool] = False
    """Whether it can hand its work to an executor."""

    def settled(self, learn: str | None = None) -> Self:
        """With the defaults written in. A model keeps these options, so a later change of a default cannot reach it."""
        return self

    @abstractmethod
    def begin(self, course: Course) -> Training: ...
