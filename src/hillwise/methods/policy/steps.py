"""A problem's steps as a game. A candidate is an allowed action, of the next variable or of any that is open."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Final

import numpy as np

from hillwise.core.errors import InputError
from hillwise.core.protocol import Problem, offers
from hillwise.core.spaces import Permutation, Space
from hillwise.core.states import Rows, State, require_state
from hillwise.core.task import Candidate, Task
from hillwise.methods.policy.board import (
    DEAD,
    EVALUATIONS,
    FIRST_LANE,
    RULE,
    SOLVED,
    Board,
    Game,
    Play,
    Shape,
    standardised,
)
from hillwise.methods.tree.steps import Tree, decoded

ROOT, TRIAL, FIRST_ROW = range(3)
PRIORITY, REWARD, BOUND, ESTIMATE = range(4)
SHORTLIST = 8  # candidates, where a priority tells which to keep
MOST_SLOTS, MOST_ACTIONS = 10_000, 10**7
FINEST = 0.01  # the share of a typical reward at which differences between candidates fade from view


@dataclass
class StepPlay(Play):
    """A candidate's number is its variable times 2**32 plus its action."""

    tree: Tree
    rows: Rows
    slots: int
    keys: np.ndarray
    """(4, slots): PRIORITY, REWARD, BOUND and ESTIMATE of the candidates in hand."""
    data: np.ndarray
    """(elements, columns) to show as features; it has no columns where the problem describes its actions itself."""
    openings: np.ndarray
    record: np.ndarray
    """The best value, whose actions the tree holds."""
    shows: bool
    """Whether candidates have features."""
    ranked: bool
    ordering: bool
    free: Final[bool]
    describes: Final[bool]
    tries: Final[bool]

    def row(self, lane: int) -> int:
        return FIRST_ROW + lane - self.tally[FIRST_LANE]

    def begin(self, lane: int, opening: int) -> None:
        self.rows.copy(self.row(lane), ROOT)
        self.board.clear(lane, len(self.tree.sizes))
        self.tally[EVALUATIONS] += len(self.tree.sizes) == 0
        self.proceed(lane, self.openings[opening % len(self.openings)] if opening >= 0 and len(self.openings) else -1)

    def take(self, lane: int, slot: int) -> None:
        self.proceed(lane, self.board.numbers[lane, slot])

    def proceed(self, lane: int, number: int) -> None:
        board, state = self.board, self.rows.at(self.row(lane))
        if number >= 0:
            variable, action = int(number >> 32), int(number & 0xFFFF_FFFF)
            reward = self.tree.step(state, variable, action)
            self.tally[EVALUATIONS] += 1
            if not reward > -math.inf:
                board.end(lane, DEAD)
                return
            board.rewards[lane], board.actions[lane, variable] = reward, action
            board.values[lane] += reward
            board.mark(lane, action if self.ordering else variable)
            board.open[lane, board.ends[lane, 1]] = False
        self.gather(lane, state)
        if board.left[lane] == 0:
            self.finish(lane)
            return
        if self.tries and self.shows:
            self.attempt(lane)
        if board.counts[lane] == 0:
            board.end(lane, DEAD)
        elif self.shows:
            self.describe(lane, state)

    def finish(self, lane: int) -> None:
        self.board.end(lane, SOLVED)
        if self.board.values[lane] > self.record[0]:
            self.record[0] = self.board.values[lane]
            for variable in range(len(self.tree.best_actions)):
                self.tree.best_actions[variable] = self.board.actions[lane, variable]

    def gather(self, lane: int, state: State) -> None:
        board, n = self.board, len(self.tree.sizes)
        board.counts[lane], board.left[lane] = 0, 0
        if self.free:
            for variable in range(n):
                board.open[lane, variable] = self.tree.problem.is_open(state, variable)
                if board.open[lane, variable]:
                    board.left[lane] += 1
                    self.offer(lane, state, variable)
        else:
            variable = self.tree.variable(state, int(board.depths[lane]))
            if variable >= 0:
                board.left[lane] = n - board.depths[lane]
                self.offer(lane, state, variable)

    def offer(self, lane: int, state: State, variable: int) -> None:
        """List a variable's actions, in order of falling priority."""
        numbers, elements, keys, count = self.board.numbers, self.board.elements, self.keys, self.board.counts[lane]
        for action in range(self.tree.sizes[variable]):
            if self.tree.allowed(state, variable, action):
                key, slot = self.tree.priority(state, variable, action) if self.ranked else 0.0, count
                while slot > 0 and keys[PRIORITY, slot - 1] < key:
                    if slot < self.slots:
                        numbers[lane, slot], elements[lane, slot] = numbers[lane, slot - 1], elements[lane, slot - 1]
                        keys[PRIORITY, slot] = keys[PRIORITY, slot - 1]
                    slot -= 1
                if slot < self.slots:
                    numbers[lane, slot], keys[PRIORITY, slot] = (variable << 32) + action, key
                    elements[lane, slot], count = action if self.ordering else variable, min(count + 1, self.slots)
        self.board.counts[lane] = count

    def attempt(self, lane: int) -> None:
        """Try each candidate on a copy of the state, and drop the dead ends."""
        board, tree, keys, trial, kept = self.board, self.tree, self.keys, self.rows.at(TRIAL), 0
        depth = int(board.depths[lane]) + 1
        for slot in range(board.counts[lane]):
            number = int(board.numbers[lane, slot])
            self.rows.copy(TRIAL, self.row(lane))
            reward = tree.step(trial, number >> 32, number & 0xFFFF_FFFF)
            self.tally[EVALUATIONS] += 1
            if reward > -math.inf:
                board.numbers[lane, kept], board.elements[lane, kept] = number, board.elements[lane, slot]
                keys[PRIORITY, kept], keys[REWARD, kept] = keys[PRIORITY, slot], reward
                keys[BOUND, kept] = reward + tree.bound(trial, depth) if tree.bounded else 0.0
                if self.tree.estimates:
                    reward += tree.signed(tree.problem.estimate(trial, depth)) if depth < len(tree.sizes) else 0.0
                keys[ESTIMATE, kept] = reward
                kept += 1
        board.counts[lane] = kept

    def describe(self, lane: int, state: State) -> None:
        """Write the features, in the order of `feature_names`."""
        board, keys, count = self.board, self.keys, self.board.counts[lane]
        spread, column = keys[PRIORITY, 0] - keys[PRIORITY, count - 1], 0
        for slot in range(count):
            out, number, column = board.features[lane, slot], int(board.numbers[lane, slot]), 0
            variable, action = number >> 32, number & 0xFFFF_FFFF
            if self.ranked:
                out[0], column = 1 / (1 + slot) - 1, 2
                out[1] = (keys[PRIORITY, slot] - keys[PRIORITY, 0]) / spread if 0 < spread < math.inf else 0.0
            out[column] = 1 - board.left[lane] / len(self.tree.sizes)
            column += 1
            if not self.ordering:
                out[column] = action / max(1, self.tree.sizes[variable] - 1)
                column += 1
            for at in range(self.data.shape[1]):
                out[column + at] = self.data[board.elements[lane, slot], at]
            if self.describes:
                self.tree.problem.action_features(state, variable, action, out[column:])
                for at in range(column, len(out)):
                    if not abs(out[at]) < math.inf:
                        raise InputError("`action_features` must write finite numbers")
        if self.tries:
            for key in range(REWARD, ESTIMATE + 1):
                self.compare(lane, key, column + key - REWARD)

    def compare(self, lane: int, key: int, column: int) -> None:
        """Write how far each candidate is behind the best, on a logarithmic scale."""
        board, best, worst = self.board, -1e300, 1e300
        for slot in range(board.counts[lane]):
            figure = self.keys[key, slot] = min(max(self.keys[key, slot], -1e300), 1e300)
            best, worst = max(best, figure), min(worst, figure)
        if key == REWARD:
            board.observe(lane, best - worst)
        for slot in range(board.counts[lane]):
            behind = min(best - self.keys[key, slot], 1e6 * board.unit(lane)) / (FINEST * board.unit(lane))
            board.features[lane, slot, column] = -math.log1p(behind) / 4


def _space(task: Task) -> Space:
    return task.problem.steps() if task.offers("step") and task.offers("steps") else task.space


def _own(task: Task, hook: str) -> bool:
    """Steps that are derived from the objective have none of the problem's hooks on steps."""
    return task.offers("step") and task.offers(hook)


def _free(task: Task) -> bool:
    return _own(task, "is_open") and _own(task, "action_features")


def action_feature_names(task: Task) -> list[str]:
    names = getattr(task.problem, "action_feature_names", None) if task.offers("action_features") else ()
    if not isinstance(names, tuple | list):
        raise InputError("`action_features` needs `action_feature_names`, a tuple with a name for each")
    return list(names)


def element_data(task: Task, count: int) -> np.ndarray:
    """The problem's data on its elements, or else their positions."""
    if not task.offers("elements"):
        return standardised(np.arange(count, dtype=float)[:, None])
    data = np.asarray(task.problem.elements(), float)
    if data.ndim != 2 or len(data) != count or not np.isfinite(data).all():
        raise InputError(
            f"elements must return a row of finite numbers for each of {count}, got the shape {data.shape}"
        )
    return standardised(data)


class StepGame(Game):
    play: StepPlay

    @staticmethod
    def shape(task: Task, candidates: int | None, shows: bool) -> Shape:
        sizes = _space(task).sizes
        actions = int(sizes.sum() if _free(task) else sizes.max(initial=1))
        slots = max(1, min(actions, candidates or SHORTLIST) if shows and _own(task, "priority") else actions)
        if slots > MOST_SLOTS or actions > MOST_ACTIONS:
            limits = f"{MOST_SLOTS:,}, or among {MOST_ACTIONS:,} that have a `priority`"
            raise InputError(f"a step has up to {actions:,} actions, and a policy chooses among at most {limits}")
        return Shape(slots, len(sizes), len(sizes))

    @staticmethod
    def feature_names(task: Task) -> list[str]:
        names = [RULE, "priority"] * _own(task, "priority") + ["progress"]
        names += ["action"] * (not isinstance(_space(task), Permutation))
        if _own(task, "action_features"):
            return names + action_feature_names(task)
        if _own(task, "elements"):
            return names + [f"data {at + 1}" for at in range(element_data(task, len(_space(task))).shape[1])]
        return [*names, "reward", "bound", "estimate"]

    def __init__(self, task: Task, board: Board, lanes: int, slots: int, rng: np.random.Generator) -> None:
        self.task, self.tree = task, Tree.of(task)
        problem: Problem = self.tree.problem
        self.root = require_state(problem.root(), "root")
        shows, describes = board.features.shape[2] > 0, offers(problem, "action_features")
        shows_data = offers(problem, "elements") and not describes
        tries = not (describes or shows_data)
        self.cost = 1 + slots * (tries and shows)
        self.play = StepPlay(
            board,
            lanes,
            np.array([0, not task.offers("step")], np.int64),
            self.tree,
            Rows.holding(self.root, FIRST_ROW + lanes),
            slots,
            keys=np.zeros((4, slots)),
            data=self.elements if shows_data else np.zeros((0, 0), np.float32),
            openings=self._openings() if lanes > 1 else np.zeros(0, np.int64),
            record=np.array([-math.inf]),
            shows=shows,
            ranked=shows and self.tree.ranks,
            ordering=isinstance(_space(task), Permutation),
            free=_free(task),
            describes=describes,
            tries=tries,
        )
        self.openings = max(1, len(self.play.openings))

    @cached_property
    def run(self) -> Any:  # type: ignore[override]
        return self.task.bind(self.play).quick()

    @cached_property
    def elements(self) -> np.ndarray:  # type: ignore[override]
        return element_data(self.task, len(self.tree.sizes))

    @cached_property
    def links(self) -> tuple[np.ndarray, ...]:
        if not _own(self.task, "links"):
            return super().links
        first, second, *weights = map(np.asarray, self.task.problem.links())
        return first, second, weights[0] if weights else np.ones(len(first))

    def _openings(self) -> np.ndarray:
        """The first steps that break no rule, by falling priority."""
        tree, root = self.tree, self.root
        if _free(self.task):
            variables = [variable for variable in range(len(tree.sizes)) if tree.problem.is_open(root, variable)]
        else:
            variables = [variable for variable in [tree.variable(root, 0)] if variable >= 0]
        test = tree.problem.valid if offers(tree.problem, "valid") else tree.allowed
        pairs = [(v, action) for v in variables for action in range(tree.sizes[v]) if test(root, v, action)]
        pairs.sort(key=lambda pair: -tree.priority(root, *pair))
        self.symmetric = len(pairs) > 1 and sum(bool(tree.allowed(root, *pair)) for pair in pairs) == 1
        return np.array([(variable << 32) + action for variable, action in pairs], np.int64)

    def branch(self, parents: np.ndarray) -> None:
        """Make each lane a copy of its parent. The game must have the board to itself."""
        for array in vars(self.play.board).values():
            array[:] = array[parents]
        self.play.rows.words[FIRST_ROW:] = self.play.rows.words[FIRST_ROW + parents]

    def best(self, beating: Candidate | None) -> Candidate | None:
        gain = float(self.play.record[0])
        if gain == -math.inf or not Candidate(self.tree.best_actions, gain).beats(beating):
            return None
        return Candidate(decoded(self.task, self.tree.problem, self.tree.best_actions), gain)
