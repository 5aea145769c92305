"""From a policy to solutions: greedily, by sampling, or by beam search."""

import itertools
from collections.abc import Callable
from typing import Any, Protocol, runtime_checkable

import numpy as np

from hillwise.core.search import Search
from hillwise.core.task import Candidate, Task
from hillwise.learning.trainer import Cut
from hillwise.methods.policy.arena import Arena, Policy, View, Work, logits, played
from hillwise.methods.policy.board import DEAD, Game
from hillwise.methods.policy.steps import StepGame

MOST_CELLS = 2**16  # lanes times slots at once; this and the next two keep a step short
MOST_ELEMENTS = 2**22  # lanes times elements
MOST_HEFT = 2**23  # lanes times the policy's
MOST_LANES = 64  # in sampling


class Paced(Search):
    """Runs `Work` under a limit on evaluations, which no piece may pass. While one has to wait, the limit counts."""

    task: Task
    work: Work
    next_cost = 1  # a game may judge a first solution
    limit = 0

    def spent(self) -> int:
        raise NotImplementedError

    def games(self) -> list[Game]:
        raise NotImplementedError

    def room(self) -> int:
        """The evaluations that are left in the turn, for a kernel that can run right up to them."""
        return self.limit - self.spent()

    def advance(self, limit: int) -> None:
        self.limit = limit
        while self.spent() + self.next_cost <= limit:
            if self.task.terms.over():  # pieces that spend alike may take very different times
                self.evaluations = max(self.evaluations, self.spent())
                return
            try:
                cost = next(self.work, None)
            except Cut:  # the run is over, and it is for the driver to say why
                continue
            if cost is None:
                self.evaluations, self.finished = self.spent(), "finished"
                return
            self.next_cost = cost
        self.evaluations = limit

    def best(self, beating: Candidate | None) -> Candidate | None:
        best = None
        for game in self.games():
            best = game.best(best or beating) or best
        return best


class Stage(Protocol):
    """Where games are played: an `Arena`, or the player of a `Soloist`."""

    @property
    def evaluations(self) -> int: ...

    @property
    def games(self) -> list[Game]: ...


@runtime_checkable
class Soloist(Protocol):
    """A policy that can play one greedy episode with no Python between its steps."""

    def solo(self, view: View, task: Task, rng: np.random.Generator, room: Callable[[], int]) -> tuple[Stage, Work]: ...


class Decoding(Paced):
    """One of the methods `greedy`, `sample` and `beam` makes its work."""

    def __init__(self, task: Task, view: View, policy: Policy, rng: np.random.Generator) -> None:
        self.task, self.view, self.policy, self.rng = task, view, policy, rng
        shape, heft = view.shape(task), getattr(policy, "heft", 1)
        self.widest = max(1, min(MOST_CELLS // shape.slots, MOST_ELEMENTS // max(*shape), MOST_HEFT // heft))
        self.stage: Stage | None = None
        self.found: Candidate | None = None
        self.earlier = 0

    def doing(self, work: Callable[..., Work], *arguments: Any) -> "Decoding":
        self.work = work(self, *arguments)
        return self

    def spent(self) -> int:
        return self.earlier + (self.stage.evaluations if self.stage else 0)

    def games(self) -> list[Game]:
        return self.stage.games if self.stage else []

    def best(self, beating: Candidate | None) -> Candidate | None:
        self.found = super().best(self.found) or self.found
        return self.found

    def _arena(self, lanes: int) -> Arena:
        self.best(None)
        arena = Arena(self.view, [self.task], 1, lanes, self.task.terms.over)
        self.earlier, self.stage = self.spent(), arena
        return arena

    def greedy(self, starts: int = 1) -> Work:
        """The policy's own first step, and then the other openings in the order of the hand rule."""
        yield 1
        if starts == 1 and isinstance(self.policy, Soloist):
            self.stage, work = self.policy.solo(self.view, self.task, self.rng, self.room)
            yield from work
            return
        lanes = max(min(starts, 2), min(starts, self.widest))
        arena = self._arena(lanes)
        for first in range(0, min(starts, arena.game(0).openings), lanes):
            openings = np.minimum(np.arange(first, first + lanes), starts - 1)
            arena.seat([0], np.where(openings == 0, -1, openings))
            yield from played(arena, self.policy, self.rng)

    def sample(self, temperature: float = 1.0) -> Work:
        """The greedy answer, and then samples without end."""
        yield from self.greedy()
        yield 1
        arena = self._arena(lanes := min(MOST_LANES, self.widest))
        for turn in itertools.count():
            arena.seat([0], np.arange(turn * lanes, (turn + 1) * lanes) if arena.game(0).symmetric else None)
            yield from played(arena, self.policy, self.rng, temperature)

    def beam(self, width: int | None) -> Work:
        """Keep the likeliest partial solutions. Without a width, it doubles from pass to pass."""
        widths = [min(width, self.widest)] if width else [2**power for power in range(self.widest.bit_length())]
        for lanes in widths:
            yield 1
            if not (yield from self._pass(self._arena(lanes))):
                return

    def _pass(self, arena: Arena) -> Any:
        """Returns whether any candidate was left out."""
        board, game, lanes, dropped = arena.board, arena.game(0), arena.lanes, False
        assert isinstance(game, StepGame)
        arena.seat([0], lanes=1)
        likelihood = np.zeros(lanes)
        yield arena.cost
        arena.begin(self.rng)
        self.policy.begin(arena)
        while arena.playing:
            count = int(board.counts.sum())
            yield min(count, lanes) * game.cost
            scores = np.maximum(logits(self.policy, arena).astype(float), -1e300)
            scores -= scores.max(axis=1, keepdims=True)
            scores += likelihood[:, None] - np.log(np.exp(scores).sum(axis=1, keepdims=True))
            kept = np.argsort(np.where(board.mask(), -scores, np.inf), axis=None, kind="stable")[:lanes]
            parents, slots = np.divmod(kept, scores.shape[1])
            game.branch(parents)
            self.policy.branch(parents)
            board.choices[:], likelihood, dropped = slots, scores[parents, slots].clip(-1e200), dropped or count > lanes
            board.status[count:], board.counts[count:] = DEAD, 0
            yield from arena.advancing()
        return dropped
