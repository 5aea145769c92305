"""What the suites share: the public instances, repeated runs and tables."""

import csv
import functools
import importlib.util
import math
import os
import statistics
import time
from pathlib import Path

import numpy as np

import hillwise as hw
from hillwise.experiments.compare.statistics import difference

DATA = Path(os.environ.get("HILLWISE_DATA", Path(__file__).parents[2] / "shared" / "data"))
SEEDS = range(5)


def known(problem):
    """(name, input, value) for each public instance of a problem."""
    with (DATA / "known.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["problem"] == problem]
    for row in rows:
        literal = "/" not in row["input"]
        name = row["source"].split(":")[0] if literal else row["input"].replace("#", "/").split("/")[-1]
        yield name, row["input"] if literal else str(DATA / row["input"]), float(row["value"])


def runs(problem, source, method="auto", seeds=SEEDS, **limits):
    """One single-threaded result per seed. Each is on a freshly read instance, so that all set-up is timed."""
    hw.solve(*hw.read(problem, source), method, **(limits | {"seconds": 0.2, "workers": 1}))  # loads the code
    return [hw.solve(*hw.read(problem, source), method, seed=seed, **({"workers": 1} | limits)) for seed in seeds]


def median_seconds(results, stops=("target", "proof")):
    """The median time, in which a run that stopped for another reason counts as infinitely long."""
    return statistics.median(result.seconds if result.stop in stops else math.inf for result in results)


def timed(function, *arguments):
    """(result, seconds)"""
    began = time.perf_counter()
    return function(*arguments), time.perf_counter() - began


def lead(own, other, sense):
    """How much better `own` is, with its paired 95% interval, and its wins, ties and losses."""
    sign = 1 if sense == "max" else -1
    found = difference(sign * own[:, None] * 1.0, sign * other[:, None] * 1.0, np.zeros((len(own), 1)), 1, False)
    figures = (found.mean, *(found.interval or (found.mean, found.mean)))
    digits = 1 if max(map(abs, figures)) >= 1 else 3
    mean, low, high = (f"{figure + 0:+.{digits}f}" for figure in figures)
    return f"{mean} ({low} to {high}), {found.wins}-{found.ties}-{found.losses}"


def installed(module):
    return importlib.util.find_spec(module) is not None


def table(title, header, rows):
    """Print a Markdown table, each row as soon as it is made. None is shown as a dash."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(_cell, row))} |", flush=True)


def tabled(title, header):
    """Makes a function that yields rows into one that prints their table."""
    return lambda rows: functools.wraps(rows)(lambda: table(title, header, rows()))


def _cell(value):
    if not isinstance(value, float):
        return "-" if value is None else str(value)
    if math.isinf(value):
        return "not reached"
    return str(int(value)) if value.is_integer() else f"{value:.1f}" if abs(value) >= 100 else f"{value:.3g}"
