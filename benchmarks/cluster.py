"""What a cluster costs: one-second runs on two Dask workers, beside the same runs on two threads."""

import contextlib
import logging
import statistics

import hillwise as hw
from benchmarks.harness import installed, table, timed

METHODS, WORKERS = ["anneal", "tabu"], 2


@contextlib.contextmanager
def local_cluster(**options):
    """A client of worker processes with one thread each. Every socket is bound to loopback, with no dashboard."""
    from distributed import Client, LocalCluster

    quiet = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}  # a server for health checks is there regardless
    places = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": None, "scheduler_kwargs": quiet}
    with (
        LocalCluster(n_workers=WORKERS, threads_per_worker=1, silence_logs=logging.CRITICAL, **places | options) as own,
        Client(own, set_as_default=False) as client,
    ):
        yield client


def comparisons(executor):
    for source in ("ba:n=1000,m=4,count=5", "ba:n=20000,m=8,count=5"):
        graphs = hw.read("maxcut", source)

        def seconds(graphs=graphs, **place):
            found, wall = timed(lambda: hw.compare(graphs, METHODS, seconds=1, runs=1, **place))
            return wall, statistics.mean(run.evaluations for run in found.runs)

        yield row(f"compare, 10 runs on `{source}`", 10 / WORKERS, seconds(workers=WORKERS), seconds(executor=executor))


def solves(executor):
    (graph,) = hw.read("maxcut", "ba:n=1000,m=4")

    def seconds(**place):
        results = [timed(lambda: hw.solve(graph, "anneal", seconds=1, workers=WORKERS, **place)) for _ in range(3)]
        return statistics.median(wall for _, wall in results), statistics.mean(r.evaluations for r, _ in results)

    yield row("solve, median of 3", 1.0, seconds(), seconds(executor=executor))


def row(work, ideal, here, there):
    return work, ideal, here[0], there[0], f"{there[0] / ideal - 1:.1%}", f"{there[1] / here[1]:.1%}"


def main():
    if not installed("distributed"):
        return
    with local_cluster() as client:
        executor, graphs = client.get_executor(), hw.read("maxcut", "ba:n=1000,m=4")
        for place in ({}, {"executor": executor}):  # loads the code, here and on each worker
            hw.compare(graphs, METHODS, seconds=0.1, runs=4, workers=WORKERS, **place)
        header = ["Work", "Ideal (s)", "Threads (s)", "Dask (s)", "Overhead", "Evaluations, Dask to threads"]
        table("One-second runs on two workers", header, [*comparisons(executor), *solves(executor)])
