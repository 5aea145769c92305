"""Episodes that follow labels, and tell at each step which candidates agree with them."""

from collections.abc import Generator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hillwise.core.protocol import offers
from hillwise.learning.trainer import Course
from hillwise.methods.policy.arena import Arena, Policy, Work, played
from hillwise.methods.policy.board import DEAD, PLAYING, SOLVED
from hillwise.methods.policy.steps import StepGame
from hillwise.methods.supervised.options import Supervised
from hillwise.methods.supervised.teacher import SELF, Labels, Teacher

ROUND_OF_LABELS = 50_000  # evaluations that the teacher may spend in a round
ELITE = 8  # one in this many of its own episodes is imitated
SHARPEST = 3  # the largest factor on the scores when it samples for itself


class Lessons:
    """Labels are made a few to a round, so that learning begins at once however slow the teacher is."""

    def __init__(self, options: Supervised, course: Course, arena: Arena) -> None:
        self.arena, self.labels = arena, Labels(course.tasks)
        self.teacher = None if options.teacher == SELF else options.hired(course)
        self.turns: dict[int, tuple[bool, bool]] = {}
        self.wanted = np.zeros_like(arena.board.actions)
        """(lanes, variables): the actions that each lane is to take."""

    @property
    def evaluations(self) -> int:
        return self.arena.evaluations + (self.teacher.spent if self.teacher else 0)

    def prepare(self, rng: np.random.Generator, round_: int, policy: Policy) -> Generator[int, None, bool]:
        """Seat the games of a round, and return whether there is anything to follow."""
        yield self.arena.size
        if self.teacher:
            known = (round_ + 1) * max(1, ROUND_OF_LABELS // self.teacher.limit(self.arena.tasks[0]))
            yield from self._label(self.teacher, known)
            return self._seat_labelled(rng, min(known, len(self.arena.tasks)))
        return (yield from self._seat_own(rng, policy))

    def _label(self, teacher: Teacher, known: int) -> Work:
        while (task := self.labels.next) and len(self.labels.rows) < known:
            yield teacher.limit(task)
            self.labels.add(teacher.actions(task))

    def _seat_labelled(self, rng: np.random.Generator, known: int) -> bool:
        arena, rows = self.arena, self.labels.rows
        chosen = [int(at) for at in rng.choice(known, min(known, arena.size), replace=False) if len(rows[at])]
        arena.seat(chosen)
        for lane, index in enumerate(np.repeat(chosen, arena.lanes).tolist()):
            row, (rotates, reverses) = rows[index], self._turns(index)
            row = np.roll(row, rng.integers(len(row))) if rotates else row
            self.wanted[lane, : len(row)] = row[::-1] if reverses and rng.integers(2) else row
        return bool(chosen)

    @cached_property
    def _cyclic(self) -> bool:
        """Whether solutions are orders that may start anywhere."""
        view, task = self.arena.view, max(self.arena.tasks, key=lambda task: len(task.space))
        game = view.game(task, view.board(2, task), 2, np.random.default_rng(0))
        assert isinstance(game, StepGame)
        return game.symmetric and game.play.ordering and not offers(task.problem, "decode")

    def _turns(self, index: int) -> tuple[bool, bool]:
        """Whether the label is worth the same when rotated, and also when reversed."""
        if self._cyclic and index not in self.turns:
            task, x = self.arena.tasks[index], self.labels.rows[index]
            value = task.judge(x).value
            verdicts = [task.judge(turned) for turned in (np.roll(x, 1), x[::-1].copy())]
            rotates, reverses = (verdict.feasible and task.agrees(verdict.value, value) for verdict in verdicts)
            self.turns[index] = rotates, rotates and reverses
        return self.turns.get(index, (False, False))

    def _seat_own(self, rng: np.random.Generator, policy: Policy) -> Generator[int, None, bool]:
        """Sample episodes, from blind to nearly greedy, and follow the best: the cross-entropy method."""
        arena, board = self.arena, self.arena.board
        chosen, elite = rng.choice(len(arena.tasks), arena.size, replace=False), max(1, arena.lanes // ELITE)
        arena.seat(chosen)
        yield from played(arena, _Scaled(policy, SHARPEST * rng.random((len(board.status), 1)) ** 3), rng, 1.0)
        values = np.where(board.status == SOLVED, board.values, -np.inf).reshape(arena.size, -1)
        ranked = (np.argsort(-values, axis=1, kind="stable") + arena.lanes * np.arange(arena.size)[:, None]).ravel()
        self.wanted[:], solved = board.actions[ranked], board.status[ranked] == SOLVED
        arena.seat(chosen, lanes=elite)
        board.status[~solved] = DEAD
        return bool(solved.any())

    def follow(self, rng: np.random.Generator) -> np.ndarray:
        """Write the board's choices, and return (lanes, slots): which candidates agree with the labels."""
        board = self.arena.board
        variables, actions = np.divmod(np.where(board.mask(), board.numbers, 0), 2**32)
        right = board.mask() & (np.take_along_axis(self.wanted, variables, 1) == actions)
        # Where the order of the variables is free, several agree. Those that the hand rule likes come up most.
        chances = rng.gumbel(size=right.shape) - np.arange(right.shape[1])
        board.choices[:] = np.where(right, chances, -np.inf).argmax(axis=1)
        for lane in np.flatnonzero((board.status == PLAYING) & ~right.any(axis=1)).tolist():
            self._force(lane, int(variables[lane, 0]))
        return right & (board.counts > 1)[:, None]

    def _force(self, lane: int, variable: int) -> None:
        """Take a wanted action that is not on the short list. If the steps forbid it, the lesson ends here."""
        board, game = self.arena.board, self.arena.games[lane // self.arena.lanes]
        assert isinstance(game, StepGame)
        state, action = game.play.rows.at(game.play.row(lane)), int(self.wanted[lane, variable])
        opening = self.teacher and board.depths[lane] == 0 and self._cyclic
        if (game.tree.problem.valid if opening else game.tree.allowed)(state, variable, action):
            board.numbers[lane, 0] = (variable << 32) + action
        else:
            board.end(lane, DEAD)


@dataclass
class _Scaled:
    policy: Policy
    factors: np.ndarray

    def begin(self, arena: Arena) -> None:
        self.policy.begin(arena)

    def scores(self, arena: Arena) -> np.ndarray:
        return self.policy.scores(arena) * self.factors

    def branch(self, parents: np.ndarray) -> None:
        self.policy.branch(parents)
