"""Every method on every problem, tiny and at ten times the usual size: time limits, Ctrl-C, answers and memory.

    python -m benchmarks.survey                      # all of it
    python -m benchmarks.survey beam tsp large --all # any methods, problems and parts (tiny, large, many)

Each run has a process of its own, forked from one that holds the code and an untouched instance. So all set-up is
timed, and a run that hangs or fills the memory costs only its own cell. It needs Linux.
"""

import argparse
import contextlib
import gc
import itertools
import logging
import math
import multiprocessing
import os
import resource
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import hillwise as hw
from benchmarks.harness import table, timed

TEAM = f"{Path(__file__).parents[1] / 'examples' / 'team.py'}:Team"
INSTANCES = {
    "maxcut": ("er:n=10,p=0.5", "ba:n=200000,m=5"),
    "mis": ("er:n=11,p=0.3", "ba:n=200000,m=5"),
    "clique": ("er:n=11,p=0.6", "er:n=2000,p=0.5"),
    "knapsack": ("correlated:n=10", "uniform:n=100000"),
    "binpack": ("uniform:n=5", "uniform:n=100000"),
    "tsp": ("uniform:n=7", "uniform:n=100000"),
    "hp": ("HPHHPPHH", "random:n=1000"),
    "hp3d": ("HHPPHH", "random:n=1000"),
    "channel": ("random:columns=5,seed=23", "random:columns=10000"),
    "ranking": ("random:queries=4,features=3,documents=8,resolution=3", "random:queries=5000"),
    "trap": ("blocks:n=8,k=4", "blocks:n=10000"),
    "sort": ("random:n=5", "random:n=1000"),
    "user": ("random:n=9", "random:n=10000"),
    "slow": ("random:n=3", "random:n=30"),
}
MANY, COUNT = {"mis": "er:n=12,p=0.3", "knapsack": "uniform:n=12"}, 10_000
SECONDS = {"tiny": 0.05, "large": 1.0}
LONGEST_WAIT, MOST_MEGABYTES = 0.2, 1000
PATIENCE = 1.5  # seconds of processor time past the limit, after which a run is ended
ADDRESS_SPACE = 12 * 2**30
FORK = multiprocessing.get_context("fork")


@dataclass
class Slow:
    """It does not compile, and past the tiny size each call takes 5 ms."""

    aims: np.ndarray
    sense = "min"

    def space(self):
        return hw.Integers([20] * len(self.aims))

    def objective(self, x):
        end = time.perf_counter() + 0.005 * (len(x) > 3)
        while time.perf_counter() < end:
            pass
        return np.abs(x - self.aims).sum()

    @classmethod
    def generate(cls, rng, n):
        return cls(rng.integers(20, size=n))


@dataclass
class Cell:
    method: str
    problem: str
    size: str
    seconds: float
    over: float = 0.0
    wait: float = 0.0
    """The longest time from a Ctrl-C to the result."""
    megabytes: int = 0
    value: float | None = None
    stop: str = ""
    failure: str = ""

    def misses(self):
        if self.failure:
            return [] if self.stop == "refused" else [self.failure]
        found = [
            (self.over > max(0.05, 0.05 * self.seconds), f"{self.over:.2f} s over"),
            (self.wait > LONGEST_WAIT, f"Ctrl-C {self.wait:.2f} s"),
            (self.megabytes > MOST_MEGABYTES, f"{self.megabytes} MB"),
            (self.value is None, "no answer"),
        ]
        return [text for missed, text in found if missed]


class Watch:
    """Notes each moment at which a Ctrl-C would take effect: where it raises, or where its flag is looked at."""

    def __init__(self, patience):
        from hillwise.core.bridge import cache, compile_clock

        self.compiling, self.moments, self.last_look = compile_clock, [], 0.0
        is_set, load = threading.Event.is_set, cache.load_or_compile

        def look(event):
            if event in getattr(signal.getsignal(signal.SIGINT), "stops", ()):
                self.last_look = self.now()
                self.moments.append(self.last_look)
            return is_set(event)

        def load_unwatched(*arguments):
            timers = {kind: signal.setitimer(kind, 0) for kind in (signal.ITIMER_REAL, signal.ITIMER_PROF)}
            program = load(*arguments)
            for kind, timer in timers.items():
                signal.setitimer(kind, *timer)
            return program

        threading.Event.is_set, cache.load_or_compile = look, load_unwatched
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.signal(signal.SIGALRM, self.tick)
        signal.setitimer(signal.ITIMER_REAL, 0.005, 0.005)
        signal.setitimer(signal.ITIMER_PROF, patience)  # its signal ends the process
        self.began = self.now()

    def now(self):
        return time.perf_counter() - self.compiling.seconds

    def tick(self, *_):
        deferring = getattr(signal.getsignal(signal.SIGINT), "while_", None)
        if not (deferring and deferring()):
            self.moments.append(self.now())

    def finish(self):
        """(seconds, the longest wait). Every wait includes the final check, which follows the last look."""
        ended = self.now()
        signal.setitimer(signal.ITIMER_REAL, 0)
        last = self.last_look or ended
        moments = sorted([self.began, *(moment for moment in self.moments if moment < last), last])
        return ended - self.began, max(b - a for a, b in itertools.pairwise(moments)) + ended - last


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


def solving(cell, instance):
    result = hw.solve(instance, cell.method, seconds=cell.seconds, workers=1)
    cell.value, cell.stop = result.value, result.stop


def measure(cell, instance, work, watching, pipe):
    resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))
    before, watch = peak_megabytes(), watching(cell.seconds + PATIENCE)
    try:
        work(cell, instance)
    except hw.InputError as error:
        cell.stop, cell.failure = "refused", str(error)
    except Exception as error:
        cell.failure = type(error).__name__
    seconds, cell.wait = watch.finish()
    cell.over, cell.megabytes = max(0.0, seconds - cell.seconds), peak_megabytes() - before
    pipe.send(cell)


def forked(cell, instance, work=solving, watching=Watch):
    gc.freeze()  # or a collection in the child would copy all that it shares
    receiver, sender = FORK.Pipe(duplex=False)
    child = FORK.Process(target=measure, args=(cell, instance, work, watching, sender))
    child.start()
    sender.close()
    with contextlib.suppress(EOFError):
        cell = receiver.recv()
    child.join()
    if child.exitcode:
        cell.failure = f"more than {PATIENCE} s over" if child.exitcode == -signal.SIGPROF else "crashed"
    return cell


def cells_of(problem, methods, seconds):
    kind = {"user": TEAM, "slow": Slow}.get(problem, problem)
    sources = dict(zip(SECONDS, INSTANCES[problem], strict=True))
    instances = {size: hw.read(kind, sources[size])[0] for size in seconds}
    (spare,), cells = hw.read(type(next(iter(instances.values()))), sources["tiny"]), []
    for method in methods:
        try:
            for limit in ({"evaluations": 300}, {"seconds": SECONDS["tiny"]}):  # for the imports and the code
                hw.solve(spare, method, workers=1, **limit)
        except hw.InputError:
            continue
        cells += [forked(Cell(method, problem, size, seconds[size]), instances[size]) for size in seconds]
    return cells


def many(problem):
    family = f"{MANY[problem]},count={COUNT}"
    hw.solve(*hw.read(problem, MANY[problem]))
    _, python = timed(lambda: [hw.solve(instance).value for instance in hw.read(problem, family)])
    command = [sys.executable, "-m", "hillwise", "solve", problem, family, "--json"]
    began = time.monotonic()
    lines = subprocess.run(command, capture_output=True, check=True).stdout.splitlines()
    return problem, f"`{MANY[problem]}`", python, time.monotonic() - began, sum(b'"optimal"' in line for line in lines)


def summary(cells, methods):
    for method in methods:
        own = [cell for cell in cells if cell.method == method]
        if done := [cell for cell in own if not cell.failure]:
            worst = [max(getattr(cell, name) for cell in done) for name in ("over", "wait", "megabytes")]
            counts = sum(not cell.misses() for cell in done), sum(cell.value is not None for cell in done)
            refused = sum(cell.stop == "refused" for cell in own)
            yield f"`{method}`", len(own), *counts, refused, *(math.ceil(1000 * s) for s in worst[:2]), worst[2]


def misses(cells, methods):
    for method in methods:
        missed = [cell for cell in cells if cell.method == method and cell.misses()]
        texts = (f"{'tiny ' * (cell.size == 'tiny')}{cell.problem}: {', '.join(cell.misses())}" for cell in missed)
        if missed:
            yield f"`{method}`", "; ".join(texts)


def report(cells, methods, everything):
    figures = ["Most ms over", "Longest Ctrl-C, ms", "Most MB"]
    header = ["Method", "Runs", "Within every limit", "With an answer", "Refused", *figures]
    table("Every method on every problem", header, summary(cells, methods))
    table("The runs that miss a limit", ["Method", "Misses"], misses(cells, methods))
    if everything:
        rows = (
            (
                c.problem,
                c.size,
                c.method,
                round(1000 * c.over),
                round(1000 * c.wait),
                c.megabytes,
                c.value,
                c.failure or c.stop,
            )
            for c in cells
        )
        table("Every run", ["Problem", "Size", "Method", "ms over", "Ctrl-C, ms", "MB", "Value", "Stop"], rows)


def main(arguments=()):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", help="methods, problems and parts; by default all of each")
    parser.add_argument("--seconds", type=float, default=SECONDS["large"], help="the limit on a large instance")
    parser.add_argument("--processes", type=int, default=2, help="problems that are surveyed at once")
    parser.add_argument("--all", action="store_true", help="also print every run")
    options = parser.parse_args(arguments)
    os.environ["OMP_NUM_THREADS"] = "1"  # a pool of threads does not survive a fork
    logging.getLogger("hillwise").setLevel(logging.ERROR)
    from hillwise.methods import METHODS

    groups = METHODS, INSTANCES, [*SECONDS, "many"]
    if unknown := set(options.names).difference(*groups):
        parser.error(f"unknown name {unknown.pop()}")
    methods, problems, parts = ([n for n in group if n in options.names] or list(group) for group in groups)
    seconds = {size: limit for size, limit in (SECONDS | {"large": options.seconds}).items() if size in parts}
    with ProcessPoolExecutor(options.processes, FORK) as pool:
        jobs = [pool.submit(cells_of, problem, methods, seconds) for problem in problems if seconds]
        batches = [pool.submit(many, p) for p in problems if p in MANY and "many" in parts and "auto" in methods]
        if jobs:
            report([cell for job in jobs for cell in job.result()], methods, options.all)
        if batches:
            header = ["Problem", "Family", "Python", "Command line", "Proved"]
            table(f"{COUNT:,} small instances in one call: seconds", header, (batch.result() for batch in batches))


if __name__ == "__main__":
    main(sys.argv[1:])
