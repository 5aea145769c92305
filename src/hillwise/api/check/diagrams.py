"""Hold a problem's merge against the enumeration of its steps, state by state and then in whole diagrams."""

import itertools
import math

import numpy as np

from hillwise.api.check.probe import CheckError, Probe
from hillwise.api.check.steps import Explorer, Visit, case
from hillwise.core.result import number
from hillwise.core.states import State, copy_state
from hillwise.methods.diagram.bounds import Bounder

MOST_PAIRS = 300
MOST_NODES = 300  # below a merged state
WIDTHS = range(1, 9)


def check_diagrams(probe: Probe, explorer: Explorer) -> str:
    task, pairs = probe.task, _pairs(probe, explorer)
    for first, second in pairs:
        _check_dominance(probe, explorer, first, second)
        if task.offers("merge") and first.depth < len(explorer.sizes):
            _check_merge(probe, explorer, first, second)
    if not task.offers("merge"):
        return f"dominance: holds for {len(pairs)} pairs of states"
    if task.offers("is_open"):
        for visit in explorer.visits[:: 1 + len(explorer.visits) // 100]:
            _check_open(probe, explorer, visit)
    orders = ("natural", "random", "min-in-state") if task.offers("is_open") else ("natural",)
    widths = WIDTHS if len(explorer.sizes) <= 100 else WIDTHS[:2]
    for order, width in itertools.product(orders, widths):
        _check_diagram(probe, explorer, order, width)
    return f"diagrams: {len(pairs)} merges lose nothing, and the bounds hold at the widths 1 to {widths[-1]}"


def _pairs(probe: Probe, explorer: Explorer) -> list[tuple[Visit, Visit]]:
    """States that can meet in a layer, those with the least left to decide first."""
    layers: dict[tuple[int, ...], list[Visit]] = {}
    for visit in explorer.visits:
        layers.setdefault(tuple(sorted(variable for variable, _ in visit.path)), []).append(visit)
    shared = sorted((visits for visits in layers.values() if len(visits) > 1), key=lambda visits: -visits[0].depth)
    each = math.ceil(MOST_PAIRS / max(1, len(shared)))
    draws = [(visits, probe.rng.choice(len(visits), 2, replace=False)) for visits in shared for _ in range(each)]
    return [(visits[i], visits[j]) for visits, (i, j) in draws[:MOST_PAIRS]]


def _rest(probe: Probe, explorer: Explorer, state: State, depth: int, budget: list[int]) -> float:
    """The best remaining gain of a state that no real path need lead to; infinite if it is too much to enumerate."""
    variable = explorer.variable(state, depth)
    if variable < 0:
        return 0.0
    best = -math.inf
    for action in range(explorer.sizes[variable]):
        budget[0] -= 1
        if budget[0] < 0:
            return math.inf
        if explorer.allowed(state, variable, action):
            child, gain = explorer.child(state, variable, action)
            if gain > -math.inf:
                best = max(best, gain + _rest(probe, explorer, child, depth + 1, budget))
    return best


def _check_merge(probe: Probe, explorer: Explorer, first: Visit, second: Visit) -> None:
    merged, other, sign = copy_state(first.state), copy_state(second.state), probe.task.sign
    if probe.call("merge", merged, other) is not None:
        raise CheckError("merge", "must change its first state in place, and return nothing")
    probe.require_unchanged("merge", second.state, other)
    rest = _rest(probe, explorer, merged, first.depth, [MOST_NODES])
    for visit in (first, second):
        reward = sign * probe.look("merge_reward", visit.state, merged) if probe.task.offers("merge_reward") else 0.0
        if explorer.exceeds(visit.rest, rest + reward):
            earned = "no solution" if rest == -math.inf else number(sign * (rest + reward))
            raise CheckError(
                "merge",
                f"gives a state whose best is {earned}, but one of the two had {number(sign * visit.rest)}"
                f"\n  it merges {first.state}\n  and {second.state}\n  into {merged}",
            )


def _check_dominance(probe: Probe, explorer: Explorer, first: Visit, second: Visit) -> None:
    offers = probe.task.offers
    if not (first.whole and explorer.exceeds(second.rest, first.rest)):
        return
    shown = f"\n  {first.state} earns less than\n  {second.state}"
    if offers("covers") and probe.look("covers", first.state, second.state):
        raise CheckError("covers", f"says that one state can earn as much as another, but{shown}")
    if offers("resource") and probe.look("resource", first.state) >= probe.look("resource", second.state):
        raise CheckError("resource", f"is at least as high for one state as for another, but{shown}")


def _check_open(probe: Probe, explorer: Explorer, visit: Visit) -> None:
    n = len(explorer.sizes)
    opened = [bool(probe.look("is_open", visit.state, variable)) for variable in range(n)]
    if decided := [variable for variable, _ in visit.path if opened[variable]]:
        raise CheckError("is_open", f"holds for variable {decided[0]}, which a step has decided{case(visit.path)}")
    if probe.task.offers("open_set"):
        words = np.ascontiguousarray(probe.look("open_set", visit.state), "<i8")
        bits = np.unpackbits(words.view(np.uint8), bitorder="little")
        if len(words) != (n + 63) // 64 or bits[n:].any() or bits[:n].tolist() != opened:
            raise CheckError("open_set", f"disagrees with `is_open`{case(visit.path)}")


def _check_diagram(probe: Probe, explorer: Explorer, order: str, width: int) -> None:
    task, best = probe.task, explorer.found
    bounder, where = Bounder(task, width, order, None, probe.rng, paths=True), f"of width {width}, in {order} order"
    bounder.play(relaxed=False)
    if (found := bounder.solution()) and not (
        (verdict := probe.judge(found.x)).feasible and task.agrees(verdict.value, task.sign * found.gain)
    ):
        blamed = "is_open" if task.offers("is_open") else "step"
        raise CheckError(
            blamed, f"lets a diagram {where} reach x = {found.x.tolist()} with a value that is not its own"
        )
    if explorer.exceeds(best, relaxed := float(bounder.play(relaxed=True)[0, 0])):
        bound = "no path" if relaxed == -math.inf else f"the bound {number(task.sign * relaxed)}"
        raise CheckError("merge", f"gives a diagram {where} {bound}, but a solution has {number(task.sign * best)}")
