"""Calls to a problem's hooks that notice when one raises, or changes what it should leave alone."""

import copy
from collections import Counter
from typing import Any

import numpy as np

from hillwise.core.bridge.primitives import stored_parts
from hillwise.core.errors import VerificationError, describe_failure
from hillwise.core.protocol import HOOKS, names_of
from hillwise.core.states import State, copy_state
from hillwise.core.task import Task, Verdict

WATCHED_CALLS = 30  # of each hook, after which the problem's own fields are no longer compared
NUMERIC = {name for name, hook in HOOKS.items() if hook.__annotations__["return"] in (int, float)}
NUMERIC.remove("objective")  # the referee has more to say on that


class CheckError(VerificationError):
    """A hook that fails `check`. Its name is in `hook`."""

    def __init__(self, hook: str, complaint: str) -> None:
        super().__init__(f"{hook if ' ' in hook else f'`{hook}`'} {complaint}")
        self.hook, self.complaint = hook, complaint


def same_state(first: State, second: State) -> bool:
    return all(a.tobytes() == b.tobytes() for a, b in zip(stored_parts(first), stored_parts(second), strict=True))


class Probe:
    def __init__(self, task: Task, rng: np.random.Generator) -> None:
        self.task, self.rng, self.calls = task, rng, Counter[str]()
        fields = getattr(task.problem, "__dict__", {})
        self.fields = {n: copy.copy(v) for n, v in fields.items() if isinstance(v, np.ndarray | int | float)}

    def call(self, hook: str, *arguments: Any) -> Any:
        try:
            result = getattr(self.task.problem, hook)(*arguments)
        except Exception as error:
            shown = ", ".join(str(argument)[:200] for argument in arguments)
            raise CheckError(hook, f"raised {describe_failure(error) or repr(error)}\n  on {shown}") from error
        if hook in NUMERIC and not isinstance(result, int | float | np.number | np.bool_):
            raise CheckError(hook, f"must return a number, got {result!r}")
        self.calls[hook] += 1
        for name, value in self.fields.items() if self.calls[hook] <= WATCHED_CALLS else ():
            if not np.array_equal(value, now := getattr(self.task.problem, name)) and str(value) != str(now):
                raise CheckError(hook, f"changes self.{name}; keep what changes in the state, or in its scratch fields")
        return result

    def look(self, hook: str, state: State, *arguments: Any) -> Any:
        """Call a hook that may only read its first argument."""
        given = copy_state(state)
        result = self.call(hook, state, *arguments)
        self.require_unchanged(hook, given, state)
        return result

    def written(self, hook: str, state: State, *arguments: Any, case: str = "", blank: float = np.nan) -> np.ndarray:
        """The figures that a hook such as `move_features` writes into an array of `blank`."""
        names = names_of(self.task.problem, hook)
        out = np.full(len(names), blank)
        returned = self.look(hook, state, *arguments, out)
        if returned is not None and np.array_equal(out, np.full(len(names), blank), equal_nan=True):
            raise CheckError(hook, f"must write into `out`, but it returned {returned!r}")
        if not np.isfinite(out).all():
            raise CheckError(hook, f"wrote no finite number for {names[np.argmin(np.isfinite(out))]!r}{case}")
        return out

    def require_unchanged(self, hook: str, before: State, after: State) -> None:
        if not same_state(before, after):
            raise CheckError(hook, f"changes its input\n  before: {before}\n  after:  {after}")

    def judge(self, x: np.ndarray) -> Verdict:
        for hook in ("objective", "violation"):
            if self.task.offers(hook):
                self.look(hook, x.copy())
        return self.task.judge(x)

    def starts(self, count: int) -> list[np.ndarray]:
        """Solutions that a search may start from."""
        task = self.task
        given = [] if task.start is None else [task.start]
        if task.offers("initial"):
            return given + [task.returned("initial", self.call("initial", self.rng)) for _ in range(count)]
        return [*given, task.space.last(), task.space.first(), *(task.space.sample(self.rng) for _ in range(count - 2))]
