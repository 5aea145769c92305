"""The Python side of every local search: it makes the walk, starts it from solutions and reads its best one."""

import math
from typing import Any

import numpy as np

from hillwise.core.bridge import Bound
from hillwise.core.derived.moves import DerivedMoves, derive_moves
from hillwise.core.errors import InputError
from hillwise.core.protocol import offers
from hillwise.core.random import Random
from hillwise.core.search import Search
from hillwise.core.states import Rows, State, require_state
from hillwise.core.task import Candidate, Task, Verdict
from hillwise.methods.local.penalty import Penalty
from hillwise.methods.local.walk import BEST, Walk


class LocalSearch(Search):
    """A subclass binds `run` to an engine that holds `walk`. Rows 1 to `rows` start from the same solution."""

    run: Bound

    def __init__(self, task: Task, rng: np.random.Generator, rows: int) -> None:
        self.task, self.rng = task, rng
        x = task.initial(rng) if task.start is None else task.start
        verdict = task.judge(x)
        self.problem: Any = task.problem if task.offers("delta") else derive_moves(task, verdict)
        moves = self.problem.moves()
        if not isinstance(moves, int | np.integer) or moves < 0:
            raise InputError(f"moves must return the number of moves, got {moves!r}")
        state = self._state(x, verdict)
        self.walk = Walk(
            self.problem,
            Rows.holding(state, rows + 1),
            np.zeros((rows + 1, 3)),
            Penalty.of(rows + 1, len(verdict.figures)),
            Random.drawn_from(rng),
            int(moves),
            minimise=task.minimise,
            sweeps=bool(moves <= 2 * len(task.space)) and not self.offers("pick"),
            picks=self.offers("pick"),
            nudges=self.offers("nudge"),
            penalised=self.offers("violation_after"),
            derived=not task.offers("delta"),
        )
        self._place(x, verdict, state, range(1, rows + 1))

    def offers(self, hook: str) -> bool:
        return offers(self.problem, hook)

    def _state(self, x: np.ndarray, verdict: Verdict) -> State:
        if isinstance(self.problem, DerivedMoves):
            return self.problem.scored(x, verdict.value if math.isfinite(verdict.value) else 0.0)
        return require_state(self.problem.to_state(x.copy()), "to_state") if self.offers("to_state") else x

    def _place(self, x: np.ndarray, verdict: Verdict, state: State, rows: range) -> None:
        walk, start = self.walk, self.task.candidate(x, verdict)
        for row in rows:
            walk.rows.put(row, state)
            walk.ledger[row], walk.penalty.figures[row] = (start.gain, 0.0, start.violation), verdict.figures
        walk.resume(rows[0])
        self.evaluations = walk.evaluations = walk.evaluations + 1

    def restart(self) -> None:
        """Put a new first solution into the current row."""
        self.walk.keep()
        verdict = self.task.judge(x := self.task.initial(self.rng))
        self._place(x, verdict, self._state(x, verdict), range(self.walk.row, self.walk.row + 1))

    def hear(self, incumbent: float, goal: float) -> None:
        self.walk.goal = goal

    def advance(self, limit: int) -> None:
        self.walk.limit = limit
        if self.walk.moves:
            self.run()
        self.evaluations = self.walk.evaluations
        self.finished = "target" if self.walk.arrived() else "" if self.walk.moves else "finished"

    def leader(self) -> tuple[int, float, float]:
        """The row of the best state so far, its gain and its violation."""
        walk = self.walk
        return (walk.row, walk.value, walk.violation) if walk.leads() else (BEST, walk.best, walk.least_violation)

    def best(self, beating: Candidate | None) -> Candidate | None:
        row, gain, violation = self.leader()
        if not Candidate(np.empty(0), gain, violation).beats(beating):
            return None
        state = self.walk.rows.at(row)
        x = self.problem.from_state(state) if self.offers("from_state") else state
        return Candidate(self.task.returned("from_state" if self.offers("from_state") else "apply", x), gain, violation)
