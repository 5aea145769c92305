"""Where the runs of a comparison go: to threads of this process, or to the workers of an executor."""

import contextlib
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from hillwise.api.solve import cores
from hillwise.core.errors import log
from hillwise.core.protocol import Problem
from hillwise.core.remote.executor import Remote
from hillwise.core.remote.lines import open_line
from hillwise.core.remote.pools import POOLS, require_executor, start_pool
from hillwise.experiments.compare.runs import Job, Terms

RECOUNT_SECONDS = 1.0

Submit = Callable[[Problem, Job], Future]


@dataclass
class Crew:
    executor: Any
    """None, "processes" or a `Remote`."""
    workers: int
    """The most runs that have been allowed side by side."""
    follows: bool
    """Whether that number follows the size of a cluster."""
    room_now: int = 0
    counted_at: float = 0.0

    @classmethod
    def of(cls, executor: Any, workers: int | None, timed: bool) -> "Crew":
        require_executor(executor)
        remote = None if executor is None or executor in POOLS else Remote(executor)
        count = workers or (remote and remote.width) or cores()
        on_this_machine = remote is None or isinstance(remote.executor, ThreadPoolExecutor | ProcessPoolExecutor)
        if timed and on_this_machine and count > cores():
            log.info("timed runs need a core each, so %d go side by side, not %d", cores(), count)
            count = cores()
        follows = not workers and remote is not None and remote.client is not None
        return cls(remote or (None if executor == "threads" else executor), count, follows)

    @property
    def on_threads(self) -> bool:
        return self.executor is None or getattr(self.executor, "shares_memory", False)

    def room(self) -> int:
        """The runs to have under way. A cluster gets one in reserve for each thread, so that none waits for data."""
        if not self.follows:
            return self.workers
        if time.perf_counter() > self.counted_at + RECOUNT_SECONDS or not self.room_now:
            self.room_now, self.counted_at = self.executor.size(), time.perf_counter()
            self.workers = max(self.workers, self.room_now)
        return 2 * self.room_now

    @contextlib.contextmanager
    def working(self, terms: Terms, stopped: Callable[[], bool], running: Iterable[Future]) -> Iterator[Submit]:
        """Runs on threads watch `stopped`. Any others that are still `running` are stopped on leaving."""
        with contextlib.ExitStack() as ending:
            if self.on_threads:
                pool = self.executor or ending.enter_context(ThreadPoolExecutor(self.workers))
                yield lambda problem, job: pool.submit(terms.run, problem, job.entry, job.seed, stopped)
                return
            if (remote := self.executor) in POOLS:
                remote = Remote(start_pool(remote, None, self.workers)[0])
                ending.callback(remote.executor.shutdown, wait=False, cancel_futures=True)
            line = ending.enter_context(contextlib.closing(open_line(remote)))
            ending.callback(remote.cancel, running)
            yield lambda problem, job: remote.submit(terms.run_elsewhere, problem, job.entry, job.seed, line)
