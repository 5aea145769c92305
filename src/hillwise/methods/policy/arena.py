"""Games on several instances that share a board, so that a policy scores all their episodes at once."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import numpy as np

from hillwise.core.task import Task
from hillwise.methods.policy.board import DEAD, EVALUATIONS, FIRST_LANE, FRESH, PLAYING, Board, Game, Shape
from hillwise.methods.policy.moves import MoveGame
from hillwise.methods.policy.steps import StepGame

GAMES: dict[str, type[StepGame | MoveGame]] = {"steps": StepGame, "moves": MoveGame}
WORTH_A_THREAD = 50_000  # slots on a board
PIECE = 2**14  # lanes times elements of one game that step between two looks at the clock

Work = Iterator[int]
"""Work that can pause. It yields the most evaluations that its next piece can spend."""


@dataclass(frozen=True)
class View:
    """How a policy sees a problem."""

    learn: str = "steps"
    candidates: int | None = None
    shows: bool = True
    """Whether candidates have features."""

    def feature_names(self, task: Task) -> list[str]:
        return GAMES[self.learn].feature_names(task) if self.shows else []

    def columns(self, task: Task) -> int:
        """Of the data on the elements."""
        return self.game(task, self.board(1, task), 1, np.random.default_rng(0)).elements.shape[1]

    def shape(self, *tasks: Task) -> Shape:
        """One that holds any of the tasks."""
        shapes = [GAMES[self.learn].shape(task, self.candidates, self.shows) for task in tasks]
        return Shape(*map(max, zip(*shapes, strict=True)))

    def game(self, task: Task, board: Board, lanes: int, rng: np.random.Generator) -> Game:
        return GAMES[self.learn](task, board, lanes, self.shape(task).slots, rng)

    def board(self, lanes: int, *tasks: Task) -> Board:
        shape = self.shape(*tasks)
        return Board.of(lanes, shape.slots, len(self.feature_names(tasks[0])), max(1, shape.elements))


class Arena:
    """`size` of the tasks play at a time, with `lanes` episodes each. A long step raises `Cut` once time is `over`."""

    def __init__(
        self,
        view: View,
        tasks: Sequence[Task],
        size: int,
        lanes: int,
        over: Callable[[], bool] = lambda: False,
        pool: Executor | None = None,
        threads: int = 1,
    ) -> None:
        self.view, self.tasks, self.size, self.lanes, self.over = view, tasks, size, lanes, over
        self.board = view.board(size * lanes, *tasks)
        self.pool, self.threads = pool, max(1, min(threads, size, self.board.elements.size // WORTH_A_THREAD))
        self.made: dict[int, Game] = {}
        self.games: list[Game] = []
        self.earlier = 0

    def game(self, index: int) -> Game:
        if index not in self.made:
            self.made[index] = self.view.game(self.tasks[index], self.board, self.lanes, np.random.default_rng(0))
            self.earlier += int(self.made[index].play.tally[EVALUATIONS])
        return self.made[index]

    @property
    def evaluations(self) -> int:
        return self.earlier + sum(int(game.play.tally[EVALUATIONS]) for game in self.games)

    @property
    def cost(self) -> int:
        """The most evaluations that the next `advance` can spend."""
        return int((self.board.status <= PLAYING).sum()) * self.games[0].cost

    @property
    def playing(self) -> bool:
        return bool((self.board.status <= PLAYING).any())

    def seat(self, chosen: Iterable[int], openings: np.ndarray | None = None, lanes: int | None = None) -> None:
        """Give these tasks, which all differ, their lanes or the first `lanes` of them. `begin` follows."""
        self.earlier, self.games = self.evaluations, []
        self.games = [self.game(int(index)) for index in chosen]
        for at, game in enumerate(self.games):
            game.play.tally[FIRST_LANE] = at * self.lanes
            self.earlier -= int(game.play.tally[EVALUATIONS])
        board, used = self.board, len(self.games) * self.lanes
        board.status[:used], board.status[used:], board.counts[:], board.rewards[:] = FRESH, DEAD, 0, 0
        board.status.reshape(self.size, -1)[:, lanes or self.lanes :] = DEAD
        board.features[:], board.elements[:], board.ends[:], board.open[:], board.left[:] = 0, 0, -1, False, 0
        board.choices[:used] = -1 if openings is None else np.tile(openings, len(self.games))

    def renew(self, rng: np.random.Generator) -> None:
        for game in self.games:
            game.renew(rng)
        self.runs: list[Callable[[], None]] = [
            partial(game.run_in_slices, self.over) if game.costly else game.run for game in self.games
        ]

    def begin(self, rng: np.random.Generator) -> None:
        self.renew(rng)
        self.advance()

    def advance(self) -> None:
        """Take `board.choices`."""
        parts = [self.runs[at :: self.threads] for at in range(self.threads)]
        futures = [self.pool.submit(_call_all, part) for part in parts[1:]] if self.pool else []
        _call_all(parts[0])
        for future in futures:
            future.result()

    def advancing(self) -> Work:
        """`advance`, once it is paid for, a few lanes at a time. It leaves no rewards to rely on."""
        status, count = self.board.status.reshape(self.size, -1), max(1, PIECE // self.board.open.shape[1])
        if count >= self.lanes:
            return self.advance()
        for first in range(0, self.lanes, count):
            true, piece = status.copy(), np.s_[:, first : first + count]
            status[:], status[piece] = DEAD, true[piece]
            self.advance()
            true[piece] = status[piece]
            status[:] = true
            yield 0


def _call_all(runs: list[Callable[[], None]]) -> None:
    for run in runs:
        run()


class Policy(Protocol):
    """One that holds many numbers for each lane as it scores says how many in an attribute `heft`."""

    def begin(self, arena: Arena) -> None:
        """Meet the instances of the episodes that have just begun."""

    def scores(self, arena: Arena) -> np.ndarray:
        """(lanes, slots): logits, of which only those of candidates count. It is asked once a step."""

    def branch(self, parents: np.ndarray) -> None:
        """Each lane has become a copy of its parent."""


def logits(policy: Policy, arena: Arena) -> np.ndarray:
    """Finite for every candidate, whatever the policy says, and minus infinity in the other slots."""
    scores = np.nan_to_num(policy.scores(arena), nan=-1e30, posinf=1e30, neginf=-1e30)
    return np.where(arena.board.mask(), scores, -np.inf)


def played(arena: Arena, policy: Policy, rng: np.random.Generator, temperature: float = 0.0) -> Work:
    """Play the seated games to their ends, by the highest scores or by sampling."""
    yield arena.cost
    arena.renew(rng)
    yield from arena.advancing()
    policy.begin(arena)
    while arena.playing:
        yield arena.cost
        scores = logits(policy, arena)
        if temperature:
            scores = scores + temperature * rng.gumbel(size=scores.shape)
        arena.board.choices[:] = scores.argmax(axis=1)
        yield from arena.advancing()
