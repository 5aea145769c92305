"""Where the jobs of a generation run: on this thread, on the course's pool, or on the user's executor."""

import threading
import uuid
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any

from hillwise.core.protocol import Problem
from hillwise.core.remote.executor import Remote
from hillwise.core.task import Task
from hillwise.learning.trainer import Course, Cut
from hillwise.methods.evolution.episodes import Job, Outcome, Player
from hillwise.methods.policy.arena import View

MOST_KEPT, OVERHEAD = 2**22, 500  # variables of the instances whose players are kept, and what a player adds to them
POLL_SECONDS = 0.02

_visitor = threading.local()  # in an executor's worker: the name of the last league served, and its players


class Players:
    """Keeps players between jobs, since making one costs more than a short job."""

    def __init__(self, view: View) -> None:
        self.view, self.idle, self.kept = view, dict[int, list[Player]](), 0

    def get(self, job: Job, task: Callable[[int], Task]) -> Player:
        try:
            return self.idle[job.instance].pop()  # atomic, so two threads never get the same one
        except LookupError:
            return Player(self.view, task(job.instance), job.networks)

    def put(self, job: Job, player: Player) -> None:
        if job.instance not in self.idle and self.kept < MOST_KEPT:
            self.kept += len(player.game.task.space) + OVERHEAD
            self.idle[job.instance] = []
        self.idle.get(job.instance, []).append(player)

    def play(self, jobs: list[Job], task: Callable[[int], Task], over: Callable[[], bool]) -> list[Outcome]:
        outcomes = []
        for job in jobs:
            if over():
                raise Cut
            outcomes.append((player := self.get(job, task)).complete(job, over))
            self.put(job, player)
        return outcomes


def play_elsewhere(league: str, view: View, problems: dict[int, Problem], jobs: list[Job]) -> list[Outcome]:
    """What an executor is given: a plain function of data that can be pickled."""
    if getattr(_visitor, "league", None) != league:
        _visitor.league, _visitor.players = league, Players(view)
    return _visitor.players.play(jobs, lambda instance: Task(problems[instance]), lambda: False)


class League:
    """Instances are numbered with those for training first, and then those held out."""

    def __init__(self, course: Course, view: View) -> None:
        self.course, self.players, self.name = course, Players(view), uuid.uuid4().hex
        self.task = [*course.tasks, *course.held_out].__getitem__
        self.remote = None if course.executor is None else Remote(course.executor)

    def play(self, jobs: list[Job]) -> list[Outcome]:
        """In one part for each worker."""
        course, parts = self.course, min(self.course.workers, len(jobs))
        if course.executor is None and (parts == 1 or not course.tasks[0].compiled):  # Python has one lock
            return self.players.play(jobs, self.task, course.over)
        futures = [self._submit(jobs[part::parts]) for part in range(parts)]
        outcomes: list[Any] = [None] * len(jobs)
        try:
            while wait(futures, POLL_SECONDS).not_done and not course.over():
                pass
            if course.over():
                raise Cut
            for part, future in enumerate(futures):
                outcomes[part::parts] = future.result()
        finally:
            for future in futures:
                future.cancel()
        return outcomes

    def _submit(self, jobs: list[Job]) -> Future[list[Outcome]]:
        course = self.course
        if self.remote is None:
            return course.pool.submit(self.players.play, jobs, self.task, course.over)
        problems = {job.instance: self.task(job.instance).problem for job in jobs}
        return self.remote.submit(play_elsewhere, self.name, self.players.view, problems, jobs)
