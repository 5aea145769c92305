"""What can be told of a problem's hooks without calling them: whether they are complete, well spelt and well formed."""

import difflib
import inspect
from functools import lru_cache

from hillwise.core.bridge.reach import declared_in
from hillwise.core.errors import InputError, warn_once
from hillwise.core.protocol import HOOKS, Moves, Objective, Problem, Steps, offers, require, signature

TOGETHER = (("moves", "delta", "apply"), ("to_state", "from_state"), ("root", "step"))
OTHER_NAMES = {
    **dict.fromkeys(("constraint", "constraints", "feasible"), "violation"),
    **dict.fromkeys(("lower_bound", "upper_bound"), "bound"),
}


def require_views(problem: Problem) -> None:
    if isinstance(problem, type):
        raise InputError(f"expected an instance of {problem.__name__}, got the class itself")
    if isinstance(problem, list):
        raise InputError("expected one instance, got a list; `hw.read` gives a list, so take its first, or loop")
    require(problem, "every problem has an objective", "space", "objective")
    if getattr(problem, "sense", None) not in ("min", "max"):
        raise InputError(f'sense must be "min" or "max", got {getattr(problem, "sense", None)!r}')
    _inspect(type(problem))  # type: ignore[arg-type]
    for hooks in TOGETHER:
        if present := [hook for hook in hooks if offers(problem, hook)]:
            require(problem, f"`{present[0]}` does not work alone", *hooks)
    if offers(problem, "delta") and offers(problem, "violation") and not offers(problem, "initial"):
        require(problem, "moves that start from a random solution can break a rule", "violation_after")
    if offers(problem, "branch") and offers(problem, "step"):
        require(problem, "`branch` decides variables in any order", "variable")


@lru_cache(256)
def _inspect(kind: type) -> None:
    methods = {name: found for name in dir(kind) if inspect.isfunction(found := declared_in(kind, name))}
    for view, core in ((Objective, "objective"), (Moves, "delta"), (Steps, "step")):
        for hook in (vars(view).keys() & HOOKS.keys() & methods.keys()) if core in methods else ():
            written = inspect.signature(methods[hook])
            try:
                written.bind(*inspect.signature(HOOKS[hook]).parameters)
            except TypeError:
                has = ", ".join(written.parameters)
                raise InputError(f"{kind.__name__} needs `{signature(hook)}`, not `def {hook}({has})`") from None
    called = {name for method in methods.values() for name in method.__code__.co_names}
    lacking = [hook for hook in HOOKS if not offers(kind, hook)]
    for name in methods.keys() - HOOKS.keys() - called:
        close = [OTHER_NAMES[name]] if name in OTHER_NAMES else difflib.get_close_matches(name, HOOKS, 1, 0.8)
        if close and close[0] in lacking and not name.startswith("_"):
            warn_once(f"`{name}` is no hook, so nothing calls it; did you mean `{signature(close[0])}`?")
