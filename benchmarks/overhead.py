"""Start-up, compilation, the cost of a call, and threads."""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import hillwise as hw
from benchmarks.harness import DATA, SEEDS, runs, table, timed

SMALL = {
    "maxcut": "er:n=200,p=0.1",
    "clique": "er:n=60,p=0.5",
    "knapsack": "uniform:n=50",
    "binpack": "uniform:n=50",
    "tsp": "uniform:n=50",
    "hp": "2d36",
    "trap": "blocks:n=20",
}


def process_seconds(line, cache):
    command = [Path(sys.executable).with_name("hillwise"), *line.split()]
    environment = os.environ | {"HILLWISE_CACHE": cache}
    return timed(lambda: subprocess.run(command, env=environment, capture_output=True, check=True))[1]


def start_up():
    for line in ["--help", *(f"solve {problem} {source} --seconds 0.1" for problem, source in SMALL.items())]:
        with tempfile.TemporaryDirectory() as cache:
            first = process_seconds(line, cache)
            yield f"`{line}`", first, statistics.median(process_seconds(line, cache) for _ in SEEDS)


def threads():
    for problem, source, method in [
        ("maxcut", DATA / "maxcut" / "G22.txt", "anneal"),
        ("hp", "2d64", "temper"),
        ("tsp", DATA / "tsp" / "pr1002.tsp", "climb"),
        ("clique", "er:n=250,p=0.9", "exact"),
    ]:
        work = [[r.evaluations for r in runs(problem, source, method, seconds=1, workers=count)] for count in (1, 2)]
        yield problem, method, f"{statistics.median(work[1]) / statistics.median(work[0]):.2f}x"


def calls():
    for problem, source in [("mis", "er:n=12,p=0.3"), ("knapsack", "uniform:n=12"), ("tsp", "uniform:n=7")]:
        instances = hw.read(problem, f"{source},count=200")
        hw.solve(instances[0], workers=1)
        yield problem, source, 1000 * statistics.median(timed(hw.solve, instance)[1] for instance in instances)


def main():
    table("Start-up: seconds for the whole process", ["Command", "First run", "Later runs"], start_up())
    table("Threads: evaluations on two cores over those on one", ["Problem", "Method", "Ratio"], threads())
    table("Tiny instances: one call of `solve`, to a proof", ["Problem", "Family", "Milliseconds"], calls())
