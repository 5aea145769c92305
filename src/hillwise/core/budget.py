"""The limits of a run, and its clock."""

import math
import numbers
import threading
import time
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hillwise.core.bridge import compile_clock
from hillwise.core.errors import InputError

DEFAULT_SECONDS = 3.0


def require_number(
    name: str, value: object, least: float = -math.inf, most: float = math.inf, whole: bool = False
) -> None:
    """Refuse an option that is set and is not a number in the range."""
    if value is None:
        return
    if isinstance(value, numbers.Integral if whole else numbers.Real) and not isinstance(value, bool):
        number: Any = value
        if least <= number <= most:
            return
    rule = f" from {least:g} to {most:g}" if most < math.inf else f" of at least {least:g}" if least > -math.inf else ""
    raise InputError(f"{name} must be a {'whole ' * whole}number{rule}, got {value!r}")


def require_switch(name: str, value: object) -> None:
    if value not in (False, True):
        raise InputError(f"{name} must be true or false, got {value!r}")


@dataclass
class Budget:
    """The first limit reached stops the run. Its clock starts now, and stands still while this thread compiles."""

    seconds: float = math.inf
    evaluations: int | None = None
    began: float = field(default_factory=time.perf_counter)
    clock: dict[str, float] = field(default_factory=lambda: vars(compile_clock))
    """That of the thread that made the budget, for other threads to read too."""
    compiled_before: float = field(default_factory=lambda: compile_clock.seconds)

    @classmethod
    def of(cls, seconds: float | None, evaluations: int | None) -> "Budget":
        if isinstance(evaluations, float) and evaluations.is_integer():  # such as 1e6
            evaluations = int(evaluations)
        require_number("seconds", seconds, 0)
        require_number("evaluations", evaluations, 0, 2**62, whole=True)
        if seconds is None:
            seconds = DEFAULT_SECONDS if evaluations is None else math.inf
        return cls(float(seconds), None if evaluations is None else int(evaluations))

    def compile_seconds(self) -> float:
        return self.clock.get("seconds", 0.0) - self.compiled_before

    def elapsed(self) -> float:
        return time.perf_counter() - self.began - self.compile_seconds()

    def spent(self, evaluations: int) -> str:
        """The name of a limit that has been reached, or an empty string."""
        if self.evaluations is not None and evaluations >= self.evaluations:
            return "evaluations"
        return "seconds" if self.elapsed() >= self.seconds else ""


@dataclass
class Terms:
    """What a run grants to a method that makes its own arrangements for calling the objective."""

    budget: Budget = field(default_factory=Budget)
    workers: int = 1
    executor: Any = None
    """None, "threads", "processes", or anything with the `submit` of `concurrent.futures`."""
    seed: int = 0
    interrupted: threading.Event = field(default_factory=threading.Event)
    alone: bool = False
    """Whether one method has the whole budget."""
    reserve: float = 0.0
    """The seconds that are kept for the final check."""

    def rng(self, team: int = 0, worker: int = 0) -> np.random.Generator:
        """Not `default_rng(seed)`, with which users make instances: a first guess would repeat what they had hidden."""
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=(team, worker)))

    def over(self) -> bool:
        """Whether the clock or Ctrl-C has ended the run."""
        return self.interrupted.is_set() or self.budget.elapsed() >= self.budget.seconds - self.reserve
