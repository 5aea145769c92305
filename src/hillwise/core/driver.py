"""The one loop that runs every method: it keeps the limits, the best solution and the bound.

Workers meet only between rounds. Under a limit on evaluations the rounds are measured in evaluations, so that the
answer does not depend on the clock or on which thread is faster.
"""

import contextlib
import math
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import Any

from hillwise.core.budget import Budget, Terms
from hillwise.core.derived.scorer import objective_failure, scorers
from hillwise.core.errors import ObjectiveError
from hillwise.core.interrupts import deferring_interrupts
from hillwise.core.protocol import require
from hillwise.core.result import Progress
from hillwise.core.search import Method, Portfolio, Search
from hillwise.core.task import Candidate, Task, slack
from hillwise.core.team import Round, Team, Worker, run_round

SHORTEST_ROUND, LONGEST_ROUND = 0.0005, 0.025  # seconds
LARGEST_ROUND = 2**22  # evaluations of one worker
LEAST_WORK = 500  # evaluations, both done and still to do, that make a further worker worth starting
HEAD_START_SECONDS, HEAD_START_EVALUATIONS = 0.005, 2000
PATIENCE = 0.1  # seconds, or a quarter of the limit, that a search may take over its first solution unaided
OPENING_SHARE = 9  # times that of the search
NOTICEABLE, MOST_RESERVED = 0.01, 0.2  # seconds of a final check that are set aside, and their largest share
LABEL_SECONDS = 2e-7  # for each variable of the answer
HEARTBEAT = 0.25  # seconds after which the callback is called even if nothing improved


class Driver:
    def __init__(
        self,
        task: Task,
        method: Portfolio,
        budget: Budget,
        *,
        target: float | None,
        seed: int,
        workers: int,
        callback: Callable[[Progress], Any] | None,
        executor: Any = None,
    ) -> None:
        self.task, self.budget, self.seed, self.workers, self.callback = task, budget, seed, workers, callback
        self.target = math.inf if target is None else task.sign * target
        require(task.problem, f"the method is {method.name}", *method.needs)
        self.method, self.teams = method, list[Team]()
        task.terms = Terms(budget, workers, executor, seed)
        self.failure: ObjectiveError | None = None
        self.best: Candidate | None = None
        self.finder: Search | None = None
        self.bound = task.sign * float(task.problem.best_possible()) if task.offers("best_possible") else math.inf
        self.history: list[Progress] = []
        self.called_at = 0.0
        self.interrupted, self.searching = task.terms.interrupted, False

    @property
    def evaluations(self) -> int:
        return sum(search.evaluations for team in self.teams for search in team.searches)

    @property
    def incumbent(self) -> float:
        return self.best.gain if self.best and not self.best.violation else -math.inf

    @property
    def proved(self) -> bool:
        return self.bound == -math.inf or self.incumbent >= self.bound - slack(self.bound)

    @property
    def seconds(self) -> float:
        """The limit on searching."""
        return self.budget.seconds - self.reserve

    @property
    def reserve(self) -> float:
        """The seconds that are kept for the final check."""
        scored = bool(self.best and self.best.verdict)
        check = LABEL_SECONDS * len(self.task.space) + (0.0 if scored else self.task.judging)
        return 0.0 if check < NOTICEABLE else min(check, MOST_RESERVED * self.budget.seconds)

    def details(self) -> dict[str, Any]:
        """Those of the search that found the best solution, or else of the first; and what a portfolio ran."""
        searches = [self.finder] if self.finder else [search for team in self.teams for search in team.searches]
        details = searches[0].details() if searches else {}
        if isinstance(self.method, Method) and len(self.teams) <= 1:
            return details
        ran, winner = Counter[str](), None
        for team in self.teams:
            for search in team.searches:
                ran.update(search.account(team.method.name))
                winner = search.credit(team.method.name) if search is self.finder else winner
        return {"ran": dict(ran), "winner": winner} | details

    def run(self, start: Candidate | None) -> str:
        """Search until something stops the run, and return what did."""
        interrupts = deferring_interrupts(self.interrupted, lambda: self.searching)
        with ThreadPoolExecutor(max(1, self.workers - 1)) as pool, interrupts:
            stop = ""
            try:
                stop = self._search(start, pool)
            except KeyboardInterrupt:
                self.interrupted.set()
            except Exception as error:
                if not (failure := objective_failure(self.task, error)) and not isinstance(error, MemoryError):
                    raise
                # Ctrl-C in a terminal also ends the programs that an objective has started, which makes it raise.
                self.failure = None if self.interrupted.is_set() else failure
                stop = "interrupt" if self.interrupted.is_set() else "error" if failure else "memory"
            finally:
                self._close(stop)
        return stop or "interrupt"

    def _search(self, start: Candidate | None, pool: Executor) -> str:
        stop = self._record(start, math.inf)
        self.task.scored = [start] if start else []
        self._form_teams()
        while not (stop := stop or self._reason_to_stop()):
            team = min((team for team in self.teams if not team.finished), key=lambda t: t.spent / t.share)
            self._turn(team, pool)
            stop = self._collect(team)
            self._consider_opening(team)
        return stop

    def _form_teams(self) -> None:
        shares, terms = self.method.shares(self.task), self.task.terms
        head_start = HEAD_START_SECONDS if self.budget.evaluations is None else HEAD_START_EVALUATIONS
        self.teams = [Team(member, share, k * head_start) for k, (member, share) in enumerate(shares)]
        terms.alone = len(shares) == 1

    def _consider_opening(self, team: Team) -> None:
        """On a huge instance, a tree search can run out of time or memory before it meets any solution."""
        if len(self.teams) > 1 or self.budget.evaluations is not None:
            return
        late = team.finished == "memory" or team.worked > min(PATIENCE, self.budget.seconds / 4)
        if late and (opening := team.searches[0].opening()):
            self.teams.append(Team(opening, OPENING_SHARE * team.share, 0.0))

    def _close(self, stop: str) -> None:
        """Gather what was found since the last round.

        After a failure only the scorers' own records can be trusted. They also serve a construction that had no time to
        end, since each state of derived steps is a whole solution.
        """
        searches = [(team.method, search) for team in self.teams for search in team.searches]
        with contextlib.suppress(KeyboardInterrupt):
            for _, search in searches:
                search.close(stop)
        best = self.best
        for method, search in searches:
            if (method.batches or stop == "memory") and (found := search.best(best)) and found.beats(best):
                best, self.finder = found, search
        if stop in ("", "error", "interrupt") or not searches or not best or best.violation:
            for found in self.task.scored:
                best = found if found.beats(best) else best
            for scorer in scorers(self.task):
                best = scorer.best(best) or best
        if best is not self.best:
            self._record(best, math.inf)

    def _reason_to_stop(self) -> str:
        if self.interrupted.is_set():
            return "interrupt"
        if self.proved:
            return "proof"
        if self.incumbent >= self.target - slack(self.target):
            return "target"
        if all(team.finished for team in self.teams):
            return "memory" if any(team.finished == "memory" for team in self.teams) else "finished"
        return self.budget.spent(self.evaluations) or ("seconds" if self.budget.elapsed() >= self.seconds else "")

    def _turn(self, team: Team, pool: Executor) -> None:
        began, before = self.budget.elapsed(), self.evaluations
        if not (hired := self._hire(team)):
            goal = min(self.target, self.bound)
            for search in team.searches:
                search.hear(self.incumbent, goal - slack(goal))
            if workers := team.balance():
                self.searching, self.task.terms.reserve = True, self.reserve
                run_round(workers, *self._plan(team, workers), pool)
                self.searching = False
        cost = self.budget.elapsed() - began if self.budget.evaluations is None else self.evaluations - before
        team.spent, team.worked = team.spent + cost, team.worked + cost * (not hired)

    def _hire(self, team: Team) -> bool:
        """Start one more worker if that is worth its set-up, which a tiny instance never is."""
        budget, count = self.budget, len(team.workers)
        if count:
            if count == self.workers or not team.method.threaded or not self.task.compiled:  # Python has one lock
                return False
            if budget.evaluations is None:
                worth = team.worked >= HEAD_START_SECONDS and team.hiring < budget.seconds / 10
            else:
                worth = team.worked >= LEAST_WORK and budget.evaluations - self.evaluations >= (count + 1) * LEAST_WORK
            if not worth:
                return False
        began, rng = budget.elapsed(), self.task.terms.rng(self.teams.index(team), count)
        team.workers.append(Worker(team.method.start(self.task, rng, count)))
        team.hiring += budget.elapsed() - began
        return True

    def _plan(self, team: Team, workers: list[Worker]) -> tuple[list[float], Round]:
        """Each worker's limit on evaluations in the next round, and the round. Rounds grow with the run."""
        budget, elapsed, now = self.budget, self.budget.elapsed(), time.perf_counter()
        deadline = now + self.seconds - elapsed
        if budget.evaluations is None:
            deadline = min(deadline, now + min(max(elapsed / 4, SHORTEST_ROUND), LONGEST_ROUND, budget.seconds / 20))
            turn = Round(deadline, lambda at: (elapsed + at - now) / budget.seconds, self.interrupted)
            return [math.inf] * len(workers), turn
        done, total = self.evaluations, budget.evaluations
        size = min(max(done // 2, 64), LARGEST_ROUND * len(workers), total // 16 + 1, total - done)
        late = elapsed / budget.seconds if elapsed > budget.seconds / 4 else 0  # the clock may end the run first
        counts = [(size + k) // len(workers) for k in range(len(workers))]
        for worker, count in zip(workers, counts, strict=True):
            worker.search.pace(max(done / total, late), max((done + size) / total, late), count)
        limits = [float(worker.search.evaluations + count) for worker, count in zip(workers, counts, strict=True)]
        return limits, Round(deadline, None, self.interrupted)

    def _collect(self, team: Team) -> str:
        best = self.best
        for search in team.searches:
            if (found := search.best(best)) and found.beats(best):
                best, self.finder = found, search
        return self._record(best, team.bound())

    def _record(self, best: Candidate | None, bound: float) -> str:
        """Take in a round's results, and tell the callback. Returns "callback" if that asks to stop."""
        improved, self.best, before = best is not self.best, best, self.bound
        self.bound = min(self.bound, max(bound, self.incumbent))
        elapsed, sign = self.budget.elapsed(), self.task.sign
        value = None if self.incumbent == -math.inf else sign * self.incumbent + 0.0
        known = sign * self.bound + 0.0 if math.isfinite(self.bound) else None
        if improved and value is not None:
            self.history.append(Progress(value, known, elapsed, self.evaluations))
        if not self.callback or not (improved or self.bound < before or elapsed > self.called_at + HEARTBEAT):
            return ""
        self.called_at = elapsed
        x = best.x.copy() if best and value is not None else None
        return "callback" if self.callback(Progress(value, known, elapsed, self.evaluations, x)) is True else ""
