"""Walk over a problem's moves, and hold each change against the objective."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from hillwise.api.check.features import measured, require_followed
from hillwise.api.check.probe import CheckError, Probe, same_state
from hillwise.core.random import Random
from hillwise.core.result import number
from hillwise.core.spaces import Permutation
from hillwise.core.states import State, copy_state, require_state
from hillwise.core.task import Verdict

WALKS, LENGTH, MOST_TRIALS = 10, 150, 300


def check_moves(probe: Probe) -> str:
    count, made, rng = probe.call("moves"), 0, Random.drawn_from(probe.rng)
    for start in probe.starts(WALKS) if count else ():
        state = _state(probe, start)
        x, history = _solution(probe, state), list[int]()
        if not probe.task.agrees(probe.judge(start).value, probe.judge(x).value):
            raise CheckError(
                "from_state", f"does not undo `to_state`\n  x = {start.tolist()}\n  came back as {x.tolist()}"
            )
        for turn in range(LENGTH):
            move = int(probe.look("pick", state, rng)) if probe.task.offers("pick") else rng.below(count)
            if not 0 <= move < count:
                raise CheckError("pick", f"gave {move}, but the moves go from 0 to {count - 1}")
            try:
                after = _make(probe, state, x, move)
            except CheckError as error:
                raise _smallest(probe, error, x, move, history) from error.__cause__
            if after is not None:
                x, made, history = after, made + 1, [*history, move]
            if turn % 15 == 14:
                x = _compound(probe, state, x, rng)
    followed = ", and features follow them" if probe.task.offers("features_after") else ""
    return f"moves: {made} deltas match the objective{followed}"


def _state(probe: Probe, x: np.ndarray) -> State:
    return copy_state(
        require_state(probe.call("to_state", x.copy()), "to_state") if probe.task.offers("to_state") else x
    )


def _solution(probe: Probe, state: State, maker: str = "from_state") -> np.ndarray:
    x = probe.look("from_state", state) if probe.task.offers("from_state") else state
    try:
        return probe.task.space.convert(x)
    except ValueError as error:
        raise CheckError(maker, f"leads to no solution of {probe.task.space}: {error}") from None


def _make(probe: Probe, state: State, x: np.ndarray, move: int) -> np.ndarray | None:
    """Make a move and return the new solution, or None if the move is not allowed."""
    task, before = probe.task, probe.judge(x)
    features = measured(probe, state) if task.offers("state_features") else None
    delta = probe.look("delta", state, move)
    if not task.sign * delta > -math.inf:
        return None
    looked = {h: probe.look(h, state, move) for h in ("nudge", "violation_after", "touched") if task.offers(h)}
    if features is not None and task.offers("features_after"):
        probe.look("features_after", state, move, features)
    if task.offers("move_features"):
        probe.written("move_features", state, move)
    before_move = copy_state(state)
    if probe.call("apply", state, move) is not None and delta and same_state(before_move, state):
        raise CheckError("apply", "returns a new state, but must change the one that it is given")
    after = _solution(probe, state, "apply")
    verdict, case = probe.judge(after), f"\n  move {move} takes x = {x.tolist()}\n  to {after.tolist()}"
    _require_change(probe, "delta", delta, before, verdict, case)
    if features is not None and task.offers("features_after"):
        require_followed(probe, features, measured(probe, state), case)
    if "violation_after" not in looked:
        _require_still_feasible("apply", before, verdict, case)
    else:
        said, true = np.array(looked["violation_after"], float, ndmin=1), verdict.figures[:-1]
        if said.shape != true.shape or not np.allclose(said, true) or ((said == 0) != (true == 0)).any():
            raise CheckError("violation_after", f"gave {said.tolist()}, but `violation` gives {true.tolist()}{case}")
    return after


def _require_change(probe: Probe, hook: str, said: Any, before: Verdict, after: Verdict, case: str) -> None:
    if not probe.task.agrees(after.value, before.value + float(said)):
        change = number(after.value - before.value)
        raise CheckError(hook, f"gave {number(said)}, but the objective changed by {change}{case}")


def _require_still_feasible(hook: str, before: Verdict, after: Verdict, case: str) -> None:
    if before.feasible and not after.feasible:
        raise CheckError(hook, f"breaks a rule; return NaN from `delta` for such moves, or add `violation_after`{case}")


def _compound(probe: Probe, state: State, x: np.ndarray, rng: Random) -> np.ndarray:
    for hook, *arguments in (("improve",), ("kick", rng), ("improve",), ("improve",)):
        if probe.task.offers(hook):
            before, change = probe.judge(x), probe.call(hook, state, *arguments)
            after = _solution(probe, state, hook)
            verdict, case = probe.judge(after), f"\n  it takes x = {x.tolist()}\n  to {after.tolist()}"
            _require_change(probe, hook, change, before, verdict, case)
            _require_still_feasible(hook, before, verdict, case)
            x = after
    return x


def _failure(probe: Probe, x: np.ndarray, move: int) -> CheckError | None:
    """What goes wrong with one move from a freshly made state."""
    try:
        _make(probe, _state(probe, x), x, move)
    except CheckError as error:
        return error
    return None


def _smallest(probe: Probe, error: CheckError, x: np.ndarray, move: int, history: list[int]) -> CheckError:
    """Blame the right hook, and add the simplest solution on which the same move fails."""
    if _failure(probe, x, move) is None:
        if not history:
            return error
        blame = f"leaves a state that differs from the one `to_state` makes: after the moves {history[-10:]}, {error}"
        return CheckError("apply", blame)
    smallest, trials, needs_feasible = error, 0, not probe.task.offers("violation_after")
    while trials < MOST_TRIALS:
        for simpler in _simpler(probe, x):
            trials += 1
            usable = trials < MOST_TRIALS and not (needs_feasible and not probe.task.judge(simpler).feasible)
            if usable and (found := _failure(probe, simpler, move)) and found.hook == error.hook:
                x, smallest = simpler, found
                break
        else:
            break
    return error if smallest is error else CheckError(error.hook, f"{error.complaint}\nsmallest case found: {smallest}")


def _simpler(probe: Probe, x: np.ndarray) -> Iterator[np.ndarray]:
    """The solutions with one more entry as in the space's first solution."""
    first = probe.task.space.first()
    for i in np.flatnonzero(x != first):
        simpler = x.copy()
        if isinstance(probe.task.space, Permutation):
            simpler[x == first[i]] = x[i]
        simpler[i] = first[i]
        yield simpler
