"""Every hook that a problem may offer. A problem inherits nothing: it is any object with some of these methods.

Hooks marked "Python" run uncompiled and may do anything. The others are compiled where Numba can, and never change
`self`. Changes, rewards and bounds are in the objective's own units and direction. A state is a 1-D array or a
NamedTuple of 1-D arrays of fixed lengths. Fields whose names start with `scratch` are workspace that any hook may
write to: they are not copied, hashed or compared, and belong to a thread, not to a state.
"""

import inspect
import re
from collections.abc import Iterator
from functools import partialmethod
from typing import Any, Protocol

import numpy as np

from hillwise.core.bridge.reach import declared_in
from hillwise.core.errors import InputError
from hillwise.core.random import Random
from hillwise.core.spaces import Space
from hillwise.core.states import State

Problem = Any
Figures = Any  # a number, or a tuple or array with one number per rule


class Objective(Protocol):
    """The one view that is required. It is the referee of every answer, so it shares no code with the others."""

    sense: str
    """"min" or "max"."""

    def space(self) -> Space:
        """Python. The set of solutions."""

    def objective(self, x: np.ndarray) -> float:
        """The value of a whole solution. An infinite value in the bad direction marks it as infeasible."""

    def violation(self, x: np.ndarray) -> Figures:
        """Optional. How far `x` is from feasible: 0 when it is."""

    def initial(self, rng: np.random.Generator) -> np.ndarray:
        """Optional, Python. A solution to start from, in place of a random one."""

    def greedy(self) -> np.ndarray:
        """Optional, Python. The solution of the problem's own construction rule, where steps would be too slow."""

    def drafts(self) -> Iterator[np.ndarray | None]:
        """Optional, Python. A slow `greedy` in pieces: yield a solution or None every 20 ms. The best counts."""

    def best_possible(self) -> float:
        """Optional, Python. A value that no solution beats, for every method; infinitely bad if none is feasible."""

    def model_file(self) -> Any:
        """Optional, Python. The path of a trained model that suits this instance, for `auto` to follow; or None."""

    def effort(self) -> dict[str, float]:
        """Optional, Python. The share of the budget that `auto` gives to each method. The first one starts first."""


class Moves(Protocol):
    """Local search. With a `violation`, either give `violation_after`, or give `initial` and keep it feasible."""

    def moves(self) -> int:
        """Python. The number of moves, which are numbered from 0."""

    def delta(self, state: State, move: int) -> float:
        """The change in the objective that the move would make, or NaN where the move is not allowed."""

    def apply(self, state: State, move: int) -> None:
        """Make the move. It directly follows `delta` of the same move, so it may use what that left in scratch."""

    def to_state(self, x: np.ndarray) -> State:
        """Optional, Python. The state of a solution. Without it, the state is `x` itself."""

    def from_state(self, state: State) -> np.ndarray:
        """Python. The solution of a state; goes with `to_state`."""

    def violation_after(self, state: State, move: int) -> Figures:
        """Optional. What `violation` would be after the move. It directly follows `delta` of the same move."""

    def pick(self, state: State, rng: Random) -> int:
        """Optional. Draw a move worth trying, in place of a uniform draw."""

    def nudge(self, state: State, move: int) -> float:
        """Optional. The change in a term that search adds to the objective, to find its way across plateaus."""

    def touched(self, state: State, move: int) -> tuple[int, int]:
        """Optional. The numbers of two elements that the move changes, which `tabu` then leaves alone."""

    def improve(self, state: State) -> float:
        """Optional. Make one improving change of any kind and return its delta; 0 at a local optimum. For `climb`."""

    def kick(self, state: State, rng: Random) -> float:
        """Optional. Disturb a local optimum, keeping it feasible, and return the delta. For `climb`."""

    def temperatures(self) -> tuple[float, float]:
        """Optional, Python. The hottest and coldest useful temperatures, where they are known."""


class Steps(Protocol):
    """Construction and proof. Each step gives one variable an action, and the rewards sum to the objective."""

    def root(self) -> State:
        """Python. The state before any step."""

    def step(self, state: State, variable: int, action: int) -> float:
        """Change the state and return the reward, or NaN at a dead end."""

    def allowed(self, state: State, variable: int, action: int) -> bool:
        """Optional. Whether the action may be taken. It may rule out solutions as long as a best one remains."""

    def valid(self, state: State, variable: int, action: int) -> bool:
        """Optional. Whether the action breaks no rule, where `allowed` rules out more. For agents that use no mask."""

    def variable(self, state: State, depth: int) -> int:
        """Optional. The variable to decide after `depth` steps, or -1 at the end. Without it they go in order."""

    def steps(self) -> Space:
        """Optional, Python. The variables and their actions, where they differ from `space`."""

    def decode(self, actions: np.ndarray) -> np.ndarray:
        """Optional, Python. The solution for an action per variable (0 where none was taken), if it is not that."""

    def bound(self, state: State, depth: int) -> float:
        """Optional. A total that the remaining rewards cannot beat."""

    def estimate(self, state: State, depth: int) -> float:
        """Optional. A guess at the remaining rewards, by which `beam` ranks states in place of `bound`."""

    def resource(self, state: State) -> float:
        """Optional. A number such that, at equal depth, a state with at least as much can earn at least as much.

        `beam` then drops each state that another matches in both resource and value, which is dynamic programming.
        """

    def priority(self, state: State, variable: int, action: int) -> float:
        """Optional. The hand rule: `greedy` and `exact` take the action of the highest priority first."""

    def branch(self, state: State, need: float, variables: np.ndarray, bounds: np.ndarray) -> int:
        """Optional, for yes-or-no variables. Give `exact` a run of decisions at once, and return their number.

        From the last listed variable to the first, `exact` tries action 1 and then goes on with action 0. `bounds[k]`
        bounds the remaining rewards once the variables after position k have had action 0. If the remaining rewards
        can beat `need`, a best way to do so must give action 1 to a listed variable.
        """


class Diagrams(Protocol):
    """Decision diagrams over the steps. `merge` is all that they need."""

    feature_names: tuple[str, ...]
    """Goes with `features`."""

    def merge(self, state: State, other: State) -> None:
        """Change `state` so that it can earn whatever either of the two could."""

    def merge_reward(self, state: State, merged: State) -> float:
        """Optional. A reward for going over to the merged state, where that alone could earn less than `state`."""

    def covers(self, state: State, other: State) -> bool:
        """Optional. Whether `state` can surely earn as much as `other`. A wide layer then sheds such nodes for free."""

    def is_open(self, state: State, variable: int) -> bool:
        """Optional. Whether the variable is still to be decided; with it, diagrams decide variables in any order.

        A step closes its variable, and a variable that closes without a step has action 0. The state alone must then
        tell what can still be earned: diagrams pass 0 for `depth`.
        """

    def open_set(self, state: State) -> np.ndarray:
        """Optional, for speed. The open variables as 64-bit words, with v at bit `v % 64` of word `v // 64`."""

    def links(self) -> tuple[np.ndarray, ...]:
        """Optional, Python. The pairs of variables that bear on each other: two arrays, and perhaps their weights."""

    def features(self, state: State, variable: int, out: np.ndarray) -> None:
        """Optional. Write figures of about size 1 on a variable, for a learned ordering to use beside its own."""

    def positions(self) -> np.ndarray:
        """Optional, Python. Each variable's position in `x`, where the steps number them in another way."""


class Values(Protocol):
    """What `td`, `rout` and `stage` see of a state of local search. Without these hooks they see default features."""

    state_feature_names: tuple[str, ...]
    """Goes with `state_features`."""

    def state_features(self, state: State, out: np.ndarray) -> None:
        """Write figures that may foretell how well search goes on from here, and mean the same at any size."""

    def features_after(self, state: State, move: int, out: np.ndarray) -> None:
        """Optional, for speed. Change `out` from the state's features to those after the move. It follows `delta`."""


class Sieves(Protocol):
    """What `sieve` sees of a move before it is scored. Without these hooks it sees how the move fared before."""

    move_feature_names: tuple[str, ...]
    """Goes with `move_features`."""

    def move_features(self, state: State, move: int, out: np.ndarray) -> None:
        """Write figures of about size 1 that hint whether the move is good, and cost far less than `delta`."""


class Policies(Protocol):
    """What a learned policy sees of the steps. Without these hooks it sees each step's reward and priority."""

    action_feature_names: tuple[str, ...]
    """Goes with `action_features`."""

    def action_features(self, state: State, variable: int, action: int, out: np.ndarray) -> None:
        """Write figures of about size 1 on an allowed action, which mean the same at any size.

        With `is_open` as well, a policy also chooses the variable, and `priority` compares actions of all variables.
        """

    def elements(self) -> np.ndarray:
        """Optional, Python. A row of raw data on each element of a permutation, or else on each variable."""


class Presentation(Protocol):
    """How people meet the problem. All optional, all Python."""

    export_formats: tuple[str, ...]
    """Goes with `export`, as in `(".csv",)`."""

    def label(self, x: np.ndarray) -> Any:
        """The solution in the user's own terms, as JSON data."""

    def unlabel(self, solution: Any) -> np.ndarray:
        """The inverse of `label`. Raises `InputError` for what is no solution."""

    def broken(self, x: np.ndarray) -> list[str]:
        """A sentence for each rule that an infeasible solution breaks."""

    def report(self, x: np.ndarray) -> dict[str, Any]:
        """Further figures on the answer, as JSON data. The summary shows them, and `result.report` holds them."""

    def draw(self, x: np.ndarray) -> str:
        """A picture in plain text."""

    def plot(self, x: np.ndarray, axis: Any) -> None:
        """Draw a feasible solution on a Matplotlib axis. A title that it sets goes below the result's own."""

    def export(self, x: np.ndarray, extension: str) -> str:
        """The text of a file that holds the solution, for one of the extensions in `export_formats`."""

    def read_export(self, path: Any) -> Any:
        """The solution in such a file, as `label` gives it."""

    @classmethod
    def read(cls, path: Any, **options: Any) -> Any:
        """An instance from a file or folder, or a dict of instances by name."""

    @classmethod
    def generate(cls, rng: np.random.Generator, **options: Any) -> Any:
        """A random instance. With a parameter named `family`, it is also given the family's name."""

    def write(self) -> tuple[str, str]:
        """A file extension, and a text that `read` turns into this instance again."""

    @classmethod
    def write_table(cls, instances: list[Any]) -> str:
        """Many instances as the text of one CSV file, for `generate --out NAME.csv`."""


VIEWS = (Objective, Moves, Steps, Diagrams, Values, Sieves, Policies, Presentation)
HOOKS = {name: getattr(view, name) for view in VIEWS for name in vars(view) if not name.startswith("_")}


def offers(problem: Problem, hook: str) -> bool:
    """Whether a problem, or its class, has the hook. Data that happens to share its name is no hook."""
    if isinstance(problem, type):
        found = declared_in(problem, hook)
    else:
        found = getattr(problem, "__dict__", {}).get(hook, declared_in(type(problem), hook))
    return isinstance(found, classmethod | partialmethod) or (callable(found) and not isinstance(found, type))


def names_of(problem: Problem, hook: str) -> list[str]:
    """Of the figures that a hook such as `state_features` writes; none if the problem lacks it."""
    field = hook.removesuffix("s") + "_names"
    names = getattr(problem, field, None) if offers(problem, hook) else ()
    if not isinstance(names, tuple | list) or not all(isinstance(name, str) for name in names):
        raise InputError(f"`{hook}` needs `{field}`, a tuple with a name for each, got {names!r}")
    return list(names)


def signature(hook: str) -> str:
    """The first line of the hook's definition."""
    function = HOOKS[hook]
    first = "cls" if inspect.ismethod(function) else "self"
    names = [re.sub(":.*", "", str(parameter)) for parameter in inspect.signature(function).parameters.values()]
    return f"def {hook}({', '.join(dict.fromkeys([first, *names]))})"


def require(problem: Problem, why: str, *hooks: str) -> None:
    if missing := [hook for hook in hooks if not offers(problem, hook)]:
        name = getattr(problem, "__name__", type(problem).__name__)
        raise InputError(f"{why}, so {name} needs {' and '.join(f'`{signature(hook)}`' for hook in missing)}")
