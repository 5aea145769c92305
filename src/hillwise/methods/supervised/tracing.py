"""From a solution back to the actions that build it, or one that is as good. No hook gives this, so it is searched."""

import itertools
from collections.abc import Callable, Iterator

import numpy as np

from hillwise.core.protocol import offers
from hillwise.core.spaces import Permutation
from hillwise.core.states import State, copy_state
from hillwise.core.task import Candidate, Task
from hillwise.learning.trainer import Cut
from hillwise.methods.tree.steps import Tree

MOST_RENAMED = 6  # values, all of whose renamings are tried: the directions in space
MOST_PROBED = 20_000  # variables


class Tracer:
    def __init__(self, task: Task, over: Callable[[], bool]) -> None:
        self.task, self.over, self.tree = task, over, Tree.of(task)
        self.root = self.tree.problem.root()
        self.steps = 0

    def actions(self, solution: Candidate) -> np.ndarray | None:
        """An action for each variable, which `allowed` lets through and which earn at least the solution's gain."""
        wanted = self._wanted(solution.x)
        if wanted is None or not self.task.offers("step"):
            return wanted
        for variant in self._variants(wanted):
            if self._reaches(variant, solution.gain):
                return variant
        return None

    def _wanted(self, x: np.ndarray) -> np.ndarray | None:
        problem, sizes = self.tree.problem, self.tree.sizes
        if offers(problem, "positions"):
            return x[problem.positions()]
        if offers(problem, "decode") and len(sizes) <= MOST_PROBED and (sizes == 2).all():
            return self._probed(x)
        return x.copy() if len(x) == len(sizes) else None

    def _probed(self, x: np.ndarray) -> np.ndarray | None:
        """Say yes to each variable whose yes alone changes entries to what they are in `x`."""
        decode, none = self.tree.problem.decode, np.zeros(len(self.tree.sizes), np.int64)
        wanted = none.copy()
        try:
            plain = np.array(decode(none.copy()))
            for variable in range(len(wanted)):
                self._pause()
                alone = none.copy()
                alone[variable] = 1
                changed = np.asarray(decode(alone))
                wanted[variable] = (changed == x)[changed != plain].all() and (changed != plain).any()
        except (LookupError, ValueError):  # `decode` need only know the actions of whole solutions
            return None
        return wanted

    def _variants(self, wanted: np.ndarray) -> Iterator[np.ndarray]:
        """The images under the symmetries that steps commonly cut: rotating an order, and renaming the values."""
        problem, tree = self.tree.problem, self.tree
        yield wanted.copy()
        if isinstance(problem.steps() if offers(problem, "steps") else self.task.space, Permutation):
            firsts = (at for at in range(len(wanted)) if tree.allowed(self.root, 0, int(wanted[at])))
            for order in (np.roll(wanted, -at) for at in itertools.islice(firsts, 2)):
                yield from (order, np.roll(order[::-1], 1), order[::-1].copy())
        elif (values := int(tree.sizes.max(initial=0))) <= MOST_RENAMED:
            for names in itertools.islice(itertools.permutations(range(values)), 1, None):
                yield np.array(names)[wanted]
        else:
            _, firsts_at, ranks = np.unique(wanted, return_index=True, return_inverse=True)
            yield firsts_at.argsort().argsort()[ranks]

    def _reaches(self, actions: np.ndarray, gain: float) -> bool:
        """Take the steps. A variable that closes without a step gets action 0, as the protocol has it."""
        tree, state, total = self.tree, copy_state(self.root), 0.0
        taken = np.zeros_like(actions)
        for variable in self._variables(state):
            self._pause()
            action = taken[variable] = int(actions[variable])
            if action >= tree.sizes[variable] or not tree.allowed(state, variable, action):
                return False
            self.steps += 1
            total += tree.step(state, variable, action)
            if not total > -np.inf:
                return False
        if total < gain and not self.task.agrees(float(gain), total):
            return False
        actions[:] = taken
        return True

    def _variables(self, state: State) -> Iterator[int]:
        """Each is chosen once the step before has changed the state."""
        problem, count = self.tree.problem, len(self.tree.sizes)
        if offers(problem, "is_open") and offers(problem, "action_features"):
            return (variable for variable in range(count) if problem.is_open(state, variable))
        return itertools.takewhile(lambda v: v >= 0, (self.tree.variable(state, depth) for depth in range(count)))

    def _pause(self) -> None:
        if self.over():
            raise Cut
