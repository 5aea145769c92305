"""Enumerate a problem's steps, and hold rewards and bounds against the objective."""

import math
import time
from dataclasses import dataclass

import numpy as np

from hillwise.api.bounding import exceeds
from hillwise.api.check.probe import CheckError, Probe
from hillwise.core.result import number
from hillwise.core.states import State, copy_state, require_state
from hillwise.methods.policy.steps import element_data

MOST_NODES = 6000
DIVES = 6
MOST_ENUMERATED = 14  # the base-2 logarithm of the number of solutions
MOST_DEPTH = 400
MOST_SECONDS = 20

Path = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Visit:
    state: State
    path: Path
    value: float
    rest: float
    """The best remaining gain found, which is the best there is if the visit was `whole`."""
    whole: bool

    @property
    def depth(self) -> int:
        return len(self.path)


def check_steps(explorer: "Explorer") -> str:
    probe, task = explorer.probe, explorer.probe.task
    root = require_state(probe.call("root"), "root")
    best = explorer.explore(root, (), 0.0, MOST_NODES)
    for _ in range(DIVES if explorer.cuts else 0):
        explorer.explore(root, (), 0.0, MOST_NODES // DIVES)
    passed = f"{explorer.leaves} solutions match their rewards{' and bounds' * task.offers('bound')}"
    explorer.recording = False
    if explorer.cuts:
        return f"steps: {passed}; an instance of at most {MOST_NODES:,} steps in all would be tested whole"
    if task.offers("branch"):
        for visit in [visit for visit in explorer.visits if visit.depth <= 2]:
            explorer.check_branch(visit)
    if task.space.log2_count() > MOST_ENUMERATED:
        most = f"{2**MOST_ENUMERATED:,} solutions, or 7 items in order"
        return f"steps: {passed}; that the optimum is among them is tested only in a space of at most {most}"
    for x in task.space.each():
        if (verdict := task.judge(x)).feasible and explorer.exceeds(task.sign * verdict.value, best):
            reached = "no solution" if best == -math.inf else f"only {number(task.sign * best)}"
            hook = "allowed" if task.offers("allowed") else "step"
            raise CheckError(hook, f"lets the steps reach {reached}, but x = {x.tolist()} has {number(verdict.value)}")
    return f"steps: all {passed}, and the optimum is among them"


class Explorer:
    """Works in gains, which are values negated where the problem is minimised."""

    def __init__(self, probe: Probe) -> None:
        self.probe, self.sizes = probe, (probe.call("steps") if probe.task.offers("steps") else probe.task.space).sizes
        self.left = self.leaves = self.cuts = 0
        self.visits, self.recording, self.found = list[Visit](), True, -math.inf
        element_data(probe.task, len(self.sizes))
        self.deadline = time.process_time() + MOST_SECONDS

    def explore(self, state: State, path: Path, value: float, nodes: int) -> float:
        self.left = nodes
        return self.best(state, path, value)

    def variable(self, state: State, depth: int) -> int:
        if depth == len(self.sizes):
            return -1
        return self.probe.look("variable", state, depth) if self.probe.task.offers("variable") else depth

    def allowed(self, state: State, variable: int, action: int) -> bool:
        return not self.probe.task.offers("allowed") or self.probe.look("allowed", state, variable, action)

    def exceeds(self, gain: float, limit: float) -> bool:
        return exceeds(self.probe.task, float(gain), limit)

    def best(self, state: State, path: Path, value: float) -> float:
        """The best total found from a state. Bounds are tested on the way back, so the deepest fault shows first."""
        probe, task, depth = self.probe, self.probe.task, len(path)
        variable, cuts = self.variable(state, depth), self.cuts
        if not variable < len(self.sizes) or any(variable == decided for decided, _ in path):
            raise CheckError("variable", f"gave {variable}, which is no open variable{case(path)}")
        best = self.leaf(path, value) if variable < 0 else -math.inf
        for action in probe.rng.permutation(self.sizes[variable]).tolist() if variable >= 0 else ():
            if self.left <= 0 or depth >= MOST_DEPTH or time.process_time() > self.deadline:
                self.cuts += 1
            elif self.allowed(state, variable, action):
                if task.offers("priority"):
                    probe.look("priority", state, variable, action)
                if task.offers("action_features"):
                    probe.written("action_features", state, variable, action, case=f" of action {action}{case(path)}")
                child, gain = self.child(state, variable, action)
                if gain > -math.inf:
                    best = max(best, self.best(child, (*path, (int(variable), action)), value + gain))
        if depth < len(self.sizes) and task.offers("estimate"):
            probe.look("estimate", state, depth)
        if depth < len(self.sizes) and task.offers("bound"):
            self.require_bound("bound", probe.look("bound", state, depth), best, path, value)
        if self.recording:
            self.visits.append(Visit(state, path, value, best - value, whole=self.cuts == cuts))
        return best

    def child(self, state: State, variable: int, action: int) -> tuple[State, float]:
        child, self.left = copy_state(state), self.left - 1
        return child, self.probe.task.sign * float(self.probe.call("step", child, variable, action))

    def require_bound(self, hook: str, bound: float, best: float, path: Path, value: float) -> None:
        sign = self.probe.task.sign
        if best > -math.inf and (math.isnan(bound) or self.exceeds(best, value + sign * float(bound))):
            reached = number(sign * (best - value))
            raise CheckError(
                hook, f"gave the bound {number(bound)}, but the remaining rewards reach {reached}{case(path)}"
            )

    def leaf(self, path: Path, value: float) -> float:
        probe, task, actions = self.probe, self.probe.task, np.zeros(len(self.sizes), np.int64)
        for variable, action in path:
            actions[variable] = action
        hook = "decode" if task.offers("decode") else "allowed"
        try:
            x = task.space.convert(probe.call("decode", actions) if task.offers("decode") else actions)
        except ValueError as error:
            raise CheckError(hook, f"leads to no solution of {task.space}: {error}{case(path)}") from None
        verdict, self.leaves = probe.judge(x), self.leaves + 1
        if not verdict.feasible:
            raise CheckError("allowed", f"lets the steps reach x = {x.tolist()}, where {task.broken(x, verdict)[0]}")
        if not task.agrees(verdict.value, task.sign * value):
            sums = f"gave rewards that sum to {number(task.sign * value)}, but the objective is {number(verdict.value)}"
            raise CheckError("step", f"{sums}\n  x = {x.tolist()}")
        self.found = max(self.found, value)
        return value

    def check_branch(self, visit: Visit) -> None:
        """Follow the run that `branch` lists when asked to beat a little less than the best."""
        probe, n, sign = self.probe, len(self.sizes), self.probe.task.sign
        if self.variable(visit.state, visit.depth) < 0 or visit.rest == -math.inf:
            return
        best, state, path, value, reached = visit.value + visit.rest, visit.state, visit.path, visit.value, -math.inf
        need = best - 1e-6 * max(abs(best), 1e-6)
        variables, bounds = np.zeros(n, np.int64), np.zeros(n)
        count = probe.look("branch", state, sign * (need - value), variables, bounds)
        for variable, bound in zip(variables[:count][::-1].tolist(), bounds[:count][::-1], strict=True):
            if reached < need:
                self.require_bound("branch", bound, best, path, visit.value)
            taken, gain = self.child(state, variable, 1)
            reached = max(reached, self.explore(taken, (*path, (variable, 1)), value + gain, MOST_NODES))
            state, gain = self.child(state, variable, 0)
            path, value = (*path, (variable, 0)), value + gain
        if reached < need and not self.cuts:
            missed = f"lists {variables[:count].tolist()}, none of which leads to the best value {number(sign * best)}"
            raise CheckError("branch", missed + case(visit.path))


def case(path: Path) -> str:
    return f"\n  after the steps (variable, action) {list(path)}" if path else "\n  at the root"
