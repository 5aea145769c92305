"""A problem as the methods see it: its hooks checked, its sense converted, and its objective as the referee."""

import gc
import math
import time
import weakref
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hillwise.core.bridge import Bound, Kernel, bind, compile_clock
from hillwise.core.budget import Terms
from hillwise.core.calls import Failure, call
from hillwise.core.conformance import require_views
from hillwise.core.errors import InputError, ObjectiveError, VerificationError
from hillwise.core.protocol import Problem, offers
from hillwise.core.spaces import Space

LARGEST_EXACT = 2**53  # engines add in 64-bit floating point
MANY_VARIABLES = 5000


@dataclass(frozen=True)
class Candidate:
    """A solution as a search reports it. Its `gain` is its value, negated where the problem is minimised."""

    x: np.ndarray
    gain: float
    violation: float = 0.0
    verdict: "Verdict | None" = field(default=None, repr=False, compare=False)
    """If the referee itself scored it, which then need not do so again."""

    def beats(self, other: "Candidate | None") -> bool:
        return other is None or (-self.violation, self.gain) > (-other.violation, other.gain)


@dataclass(frozen=True)
class Verdict:
    """What the referee says of a solution."""

    value: float
    figures: np.ndarray
    """The violation of each rule, and last a 1 if the value is infinite."""

    @property
    def feasible(self) -> bool:
        return not self.figures.any()


def slack(gain: float) -> float:
    """The rounding error allowed when a gain meets a bound or a target. It never spans two whole numbers."""
    return min(abs(gain) * 1e-12, 0.25)


class Task:
    def __init__(self, problem: Problem, *, compiled: bool = True, strict: bool = False, start: Any = None) -> None:
        require_views(problem)
        self.problem, self.compiled, self.strict = problem, compiled, strict
        self.minimise: bool = problem.sense == "min"
        self.sign = -1.0 if self.minimise else 1.0
        self.space: Space = problem.space()
        if not isinstance(self.space, Space):
            raise InputError(f"space must return hw.Binary, hw.Integers or hw.Permutation, got {self.space!r}")
        self.scale, self.precision = 0.0, 1e-7
        """The largest value that the referee has seen, and the share of it by which a search may be off."""
        self.judging = 0.0
        """The seconds that the referee took last time."""
        self.terms = Terms()
        self.scored: list[Candidate] = []
        """What the referee scored before the search began, for a method that must not score it again."""
        self.scorers: list[weakref.ref] = []
        """Those of the searches. They tell what was being scored when an objective failed, and the best before."""
        try:
            self.start = None if start is None else self.unlabel(start)
        except InputError as error:
            raise InputError(f"the start is no solution of this instance: {error}") from None

    def offers(self, hook: str) -> bool:
        return offers(self.problem, hook)

    def bind(self, kernel: Kernel) -> Bound:
        bound = bind(kernel, compiled=self.compiled, strict=self.strict)
        self.compiled = bound.compiled
        return bound

    def initial(self, rng: np.random.Generator) -> np.ndarray:
        return self.returned("initial", self.problem.initial(rng)) if self.offers("initial") else self.space.sample(rng)

    def returned(self, hook: str, x: Any) -> np.ndarray:
        """A solution that a hook gave, once it is known to lie in the space."""
        try:
            return self.space.convert(x)
        except InputError as error:
            raise VerificationError(f"{hook} gave no solution of {self.space}: {error}") from None

    def label(self, x: np.ndarray) -> Any:
        if not self.offers("label"):
            return x.copy()
        # Thousands of new lists set off a collection of the whole process, which takes longer than making them.
        pause = len(x) > MANY_VARIABLES and gc.isenabled()
        try:
            if pause:
                gc.disable()
            return self.problem.label(x.copy())
        finally:
            if pause:
                gc.enable()

    def unlabel(self, solution: Any) -> np.ndarray:
        if not self.offers("unlabel"):
            return self.space.convert(solution)
        try:
            return self.space.convert(self.problem.unlabel(solution))
        except (LookupError, TypeError, ValueError) as error:
            reason = str(error) if isinstance(error, InputError) else f"`unlabel` cannot read it: {error!r}"
            hint = "; give a result, or `problem.label(x)` in place of `x`" if isinstance(solution, np.ndarray) else ""
            raise InputError(reason + hint) from error

    def judge(self, x: np.ndarray) -> Verdict:
        """Score a solution with the problem's own objective and violation, uncompiled."""
        began = time.perf_counter() - compile_clock.seconds
        outcome = call(self.problem, x)
        self.judging = time.perf_counter() - compile_clock.seconds - began
        return self.verdict(x, outcome)

    def verdict(self, x: np.ndarray, outcome: tuple[Any, Any] | Failure) -> Verdict:
        """What the outcome of `call` means, wherever that ran."""
        if isinstance(outcome, Failure):
            raise ObjectiveError.of(outcome.reason, x, outcome.error)
        value, violation = outcome
        if isinstance(value, np.float32 | np.float16):
            self.precision = 1e-3
        value = value.item() if isinstance(value, np.generic | np.ndarray) and value.size == 1 else value
        if not isinstance(value, int | float) or value != value or self.sign * value == math.inf:
            raise ObjectiveError.of(f"objective must return a number that is not NaN or unbeatable, got {value!r}", x)
        if isinstance(value, int) and abs(value := int(value)) > LARGEST_EXACT:
            raise ObjectiveError.of(f"objective gave {value:,}; whole values are exact only up to {LARGEST_EXACT:,}", x)
        try:
            figures = np.array(violation, float, ndmin=1)
        except (TypeError, ValueError):
            figures = np.array([math.nan])
        if figures.ndim != 1 or not np.isfinite(figures).all() or (figures < 0).any():
            raise ObjectiveError.of(
                f"violation must be finite and at least 0, as in max(0, excess), got {violation}", x
            )
        self.scale = max(self.scale, abs(value) if math.isfinite(value) else 0)
        return Verdict(value, np.append(figures, math.isinf(value)))

    def candidate(self, x: np.ndarray, verdict: Verdict | None = None) -> Candidate:
        verdict = verdict or self.judge(x)
        gain = self.sign * verdict.value if math.isfinite(verdict.value) else 0.0
        return Candidate(x, gain, float(verdict.figures.sum()), verdict)

    def agrees(self, value: float, claimed: float) -> bool:
        """Whether a sum of deltas or rewards matches the referee's value, up to rounding."""
        allowed = self.precision * max(self.scale, abs(claimed))
        return abs(value - claimed) <= (min(allowed, 0.25) if isinstance(value, int) else allowed)

    def broken(self, x: np.ndarray, verdict: Verdict) -> list[str]:
        """The rules that a solution breaks, in words."""
        if verdict.feasible:
            return []
        if self.offers("broken"):
            return list(self.problem.broken(x.copy()))
        *figures, infinite = verdict.figures
        rules = [f"rule {rule} is violated by {figure:g}" for rule, figure in enumerate(figures, 1) if figure]
        return rules + ["the objective is infinite"] * bool(infinite)
