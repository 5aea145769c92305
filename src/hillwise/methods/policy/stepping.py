"""The compiled side of a game of steps: it takes a choice, and lists and describes the next candidates."""

import math
from dataclasses import dataclass
from typing import Final

import numpy as np

from hillwise.core.errors import InputError
from hillwise.core.states import Rows, State
from hillwise.methods.policy.board import DEAD, EVALUATIONS, FIRST_LANE, KEPT, LIMIT, SOLVED, UNTRIED, Play
from hillwise.methods.tree.steps import Tree

ROOT, TRIAL, FIRST_ROW = range(3)
PRIORITY, REWARD, BOUND, ESTIMATE = range(4)
FINEST = 0.01  # the share of a typical reward at which differences between candidates fade from view


@dataclass
class StepPlay(Play):
    """A candidate's number is its variable times 2**32 plus its action."""

    tree: Tree
    rows: Rows
    slots: int
    window: int
    """The most open variables that a step looks at."""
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

    def row(self, lane: int) -> int:
        return FIRST_ROW + lane - self.tally[FIRST_LANE]

    def begin(self, lane: int, opening: int) -> None:
        self.rows.copy(self.row(lane), ROOT)
        self.board.clear(lane, len(self.tree.sizes))
        self.board.counts[lane] = 0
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
        if board.counts[lane] == 0:
            board.end(lane, DEAD)
        elif self.shows:
            self.show(lane, state)

    def show(self, lane: int, state: State) -> None:
        self.describe(lane, state)

    def finish(self, lane: int) -> None:
        self.board.end(lane, SOLVED)
        if self.board.values[lane] > self.record[0]:
            self.record[0] = self.board.values[lane]
            for variable in range(len(self.tree.best_actions)):
                self.tree.best_actions[variable] = self.board.actions[lane, variable]

    def gather(self, lane: int, state: State) -> None:
        board, n = self.board, len(self.tree.sizes)
        earlier = board.counts[lane] if board.counts[lane] == board.left[lane] else 0
        board.counts[lane], board.left[lane] = 0, 0
        if self.free:
            self.sweep(lane, state)
        else:
            variable = self.tree.variable(state, int(board.depths[lane]))
            if variable >= 0:
                board.left[lane] = n - board.depths[lane]
                if self.ranked or not (self.ordering and self.shortened(lane, state, variable, earlier)):
                    self.offer(lane, state, variable)

    def sweep(self, lane: int, state: State) -> None:
        """Offer the open variables; of too many, those that follow the last one chosen. `left` is then an estimate."""
        board, n = self.board, len(self.tree.sizes)
        variable, seen, found = board.ends[lane, 1] + 1 if self.window < n else 0, 0, 0
        while seen < n and found < self.window:
            variable = variable if variable < n else 0
            board.open[lane, variable] = self.tree.problem.is_open(state, variable)
            if board.open[lane, variable]:
                found += 1
                self.offer(lane, state, variable)
            variable, seen = variable + 1, seen + 1
        board.left[lane] = found * n // max(1, seen)

    def shortened(self, lane: int, state: State, variable: int, earlier: int) -> bool:
        """The `earlier` candidates were all the elements to place. If just one has gone, list the rest and say so."""
        numbers, elements, gone, count = self.board.numbers[lane], self.board.elements[lane], 0, earlier
        for slot in range(earlier):
            if not self.tree.allowed(state, variable, int(elements[slot])):
                gone, count = slot, count - 1
        if count != earlier - 1:
            return False
        moved = elements[gone:]
        for slot in range(count - gone):
            moved[slot] = moved[slot + 1]
        for slot in range(count):
            numbers[slot] = (variable << 32) + int(elements[slot])
        self.board.counts[lane] = count
        return True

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

    def describe(self, lane: int, state: State) -> None:
        """Write the features, in the order of `feature_names`."""
        board, keys, count = self.board, self.keys, self.board.counts[lane]
        spread = keys[PRIORITY, 0] - keys[PRIORITY, count - 1]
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


@dataclass
class TryingPlay(StepPlay):
    """For a problem that describes nothing. It is a class apart because naming `bound` makes a problem set it up."""

    def show(self, lane: int, state: State) -> None:
        self.tally[UNTRIED], self.tally[KEPT] = self.board.counts[lane], 0

    def try_on(self, lane: int) -> None:
        board, tally = self.board, self.tally
        count = min(tally[UNTRIED], tally[LIMIT] - tally[EVALUATIONS])
        self.attempt(lane, board.counts[lane] - tally[UNTRIED], count)
        tally[UNTRIED] -= count
        if tally[UNTRIED]:
            return
        board.counts[lane] = tally[KEPT]
        if tally[KEPT] == 0:
            board.end(lane, DEAD)
            return
        self.describe(lane, self.rows.at(self.row(lane)))
        for key in range(REWARD, ESTIMATE + 1):
            self.compare(lane, key, board.features.shape[2] - 1 - ESTIMATE + key)

    def attempt(self, lane: int, first: int, count: int) -> None:
        """Try these candidates on a copy of the state, and drop the dead ends."""
        board, tree, keys, trial, kept = self.board, self.tree, self.keys, self.rows.at(TRIAL), self.tally[KEPT]
        depth = int(board.depths[lane]) + 1
        for slot in range(first, first + count):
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
        self.tally[KEPT] = kept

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
