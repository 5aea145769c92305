"""A problem's moves as a game. A candidate is one of a sample of moves, and a reward is a rise in the best value."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Final

import numpy as np

from hillwise.core.random import Random
from hillwise.core.states import State
from hillwise.core.task import Candidate, Task
from hillwise.methods.local.penalty import Penalty
from hillwise.methods.local.search import LocalSearch
from hillwise.methods.local.walk import Walk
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
    new_tally,
)

START, FIRST_ROW = 1, 2
SAMPLE = 32  # moves in a step
DRAWS = 4  # for each slot, since a move that is drawn may not be allowed
FEATURES = [RULE, "gain", "improves", "just touched", "touched lately", "behind the best", "beats the best", "progress"]


@dataclass
class MovePlay(Play):
    """The board's `actions` hold the step at which each element was last touched."""

    walk: Walk
    slots: int
    steps: int
    elements: int
    gains: np.ndarray
    feasible: np.ndarray
    """For each lane, whether it has met a feasible solution."""
    touches: Final[bool]

    def begin(self, lane: int, opening: int) -> None:
        walk, at = self.walk, lane - self.tally[FIRST_LANE]
        walk.copy(FIRST_ROW + at, START)
        walk.switch(FIRST_ROW + at)
        self.board.clear(lane, self.elements)
        self.board.values[lane], self.feasible[at] = walk.value, walk.violation == 0
        self.gather(lane, walk.state())

    def take(self, lane: int, slot: int) -> None:
        walk, board, at, move = self.walk, self.board, lane - self.tally[FIRST_LANE], self.board.numbers[lane, slot]
        walk.switch(FIRST_ROW + at)
        state = walk.state()
        first, second = self.touched(state, move)
        board.mark(lane, first)
        board.actions[lane, first] = board.actions[lane, second] = board.depths[lane]
        if walk.gain(state, move) > -math.inf:
            walk.take(state, move)
        walk.adapt()
        if walk.violation == 0 and (walk.value > board.values[lane] or not self.feasible[at]):
            board.rewards[lane], board.values[lane] = walk.value - board.values[lane], walk.value
            self.feasible[at] = True
        self.gather(lane, state)

    def touched(self, state: State, move: int) -> tuple[int, int]:
        if self.touches:
            first, second = self.walk.problem.touched(state, move)
            return int(first) % self.elements, int(second) % self.elements
        return move % self.elements, move % self.elements

    def gather(self, lane: int, state: State) -> None:
        walk, board, count, best = self.walk, self.board, 0, -math.inf
        board.left[lane] = self.steps - board.depths[lane]
        every = walk.moves <= self.slots
        for draw in range((walk.moves if every else DRAWS * self.slots) if board.left[lane] else 0):
            move = draw if every else walk.random_move(state)
            gain = walk.gain(state, move)
            if gain > -math.inf:
                board.observe(lane, gain)
                board.numbers[lane, count], self.gains[count] = move, gain
                count, best = count + 1, max(best, gain)
                if count == self.slots:
                    break
        board.counts[lane], self.tally[EVALUATIONS] = count, walk.evaluations
        if count == 0:
            board.end(lane, SOLVED if self.feasible[lane - self.tally[FIRST_LANE]] else DEAD)
        for slot in range(count):
            self.describe(lane, slot, state, best)

    def describe(self, lane: int, slot: int, state: State, best: float) -> None:
        board, gain = self.board, self.gains[slot]
        first, second = self.touched(state, board.numbers[lane, slot])
        touched, unit = max(board.actions[lane, first], board.actions[lane, second]), board.unit(lane)
        age = float(board.depths[lane] - touched) if touched else math.inf
        out, behind = board.features[lane, slot], board.values[lane] - self.walk.value
        board.elements[lane, slot] = first
        out[0], out[1], out[2] = 1 / (1 + 4 * (best - gain) / unit) - 1, math.asinh(gain / unit), gain > 0
        out[3], out[4] = 1 / (1 + age), 1 / (1 + 8 * age / self.elements)
        out[5], out[6], out[7] = math.asinh(behind / unit), gain > behind, board.depths[lane] / self.steps


class MoveGame(Game):
    play: MovePlay

    @staticmethod
    def shape(task: Task, candidates: int | None, shows: bool) -> Shape:
        return Shape(candidates or SAMPLE, 2 * len(task.space) + 10, max(1, len(task.space)))

    @staticmethod
    def feature_names(task: Task) -> list[str]:
        return FEATURES

    def __init__(self, task: Task, board: Board, lanes: int, slots: int, rng: np.random.Generator) -> None:
        self.task, self.search = task, LocalSearch(task, rng, START + lanes)
        self.cost = self.stride = 2 + DRAWS * slots
        self.play = MovePlay(
            board,
            lanes,
            new_tally(1),
            self.search.walk,
            slots,
            steps=self.shape(task, slots, True).steps,
            elements=max(1, len(task.space)),
            gains=np.zeros(slots),
            feasible=np.zeros(lanes, bool),
            touches=self.search.offers("touched"),
        )

    @cached_property
    def run(self) -> Any:  # type: ignore[override]
        return self.task.bind(self.play)

    @cached_property
    def elements(self) -> np.ndarray:  # type: ignore[override]
        return np.zeros((self.play.elements, 1), np.float32)

    def renew(self, rng: np.random.Generator) -> None:
        """All lanes start from one new solution, or from the given start. Nothing else carries over."""
        search, walk = self.search, self.search.walk
        walk.switch(START)
        if self.task.start is None:
            search.rng = rng
            search.restart()
        walk.rng.seed, fresh = Random.drawn_from(rng).seed, Penalty.of(1, len(walk.penalty.weights))
        for name in ("weights", "factors", "changes"):
            getattr(walk.penalty, name)[:] = getattr(fresh, name)

    def best(self, beating: Candidate | None) -> Candidate | None:
        return self.search.best(beating)
