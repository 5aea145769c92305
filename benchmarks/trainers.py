"""Every trainer on tiny instances, on a few of ten times the usual size, and on 10,000 small ones.

    python -m benchmarks.trainers                    # all of it
    python -m benchmarks.trainers es tsp large --all # any trainers, problems and parts (tiny, large, many)

It measures `train` as the survey measures `solve`. The time includes set-up, validation and saving the model.
"""

import argparse
import contextlib
import logging
import math
import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import hillwise as hw
from benchmarks.harness import table
from benchmarks.survey import (
    COUNT,
    FORK,
    INSTANCES,
    Cell,
    Watch,
    forked,
    misses,
)

SECONDS = {"tiny": 0.25, "large": 1.0, "many": 2.0}
PARTS = {"mis": SECONDS, "sort": ["tiny", "many"]} | dict.fromkeys(("tsp", "knapsack", "hp", "clique"), ("large",))
CHOICES = {"mis": ("steps", "moves", "relaxed", "restricted"), "sort": ("table",), "clique": ("relaxed", "restricted")}
"""What is learned on a problem. The other problems meet only a trainer's first choice."""
COUNTS = {"tiny": 20, "large": 2, "many": COUNT}


class TrainingWatch(Watch):
    """A pool's thread also looks for Ctrl-C, and must read the clock of the thread that compiles."""

    def __init__(self, patience):
        from hillwise.core.budget import Budget

        self.now = Budget().elapsed
        super().__init__(patience)


def training(cell, instances):
    method, learn = cell.method.split()
    with tempfile.TemporaryDirectory() as folder:
        model = hw.train(instances, learn, method, seconds=cell.seconds, workers=1, out=Path(folder, "model"))
    cell.value = model.training["evaluations"]


def cells_of(problem, trainers, parts):
    tiny, large = INSTANCES[problem]
    instances = {part: hw.read(problem, f"{large if part == 'large' else tiny},count={COUNTS[part]}") for part in parts}
    spare, cells = hw.read(problem, "random:n=8,count=3" if problem == "hp" else f"{tiny},count=3"), []
    for trainer in trainers:
        most = None if trainer.generalises else 1
        for learn in (learn for learn in CHOICES.get(problem, trainer.learns[:1]) if learn in trainer.learns):
            with contextlib.suppress(hw.InputError):  # a refusal shows in the cells
                hw.train(spare[:most], learn, trainer.name, evaluations=1, workers=1)  # for the imports and the code
            for part in parts:
                if trainer.generalises or part != "many":
                    cell = Cell(f"{trainer.name} {learn}", problem, part, SECONDS[part])
                    cells.append(forked(cell, instances[part][:most], training, TrainingWatch))
    return cells


def summary(cells, names):
    for name in names:
        own = [cell for cell in cells if cell.method == name]
        done = [cell for cell in own if not cell.failure]
        over, wait, megabytes = (max((getattr(c, n) for c in done), default=0) for n in ("over", "wait", "megabytes"))
        counts = sum(not cell.misses() for cell in done), sum(cell.value > 0 for cell in done)
        refused = sum(cell.stop == "refused" for cell in own)
        yield f"`{name}`", len(own), *counts, refused, math.ceil(1000 * over), math.ceil(1000 * wait), megabytes


def report(cells, everything):
    names = list(dict.fromkeys(cell.method for cell in cells))
    counts = ["Runs", "Within every limit", "With a round done", "Refused"]
    header = ["Trainer and choice", *counts, "Most ms over", "Longest Ctrl-C, ms", "Most MB"]
    table("Every trainer", header, summary(cells, names))
    table("The runs that miss a limit", ["Trainer and choice", "Misses"], misses(cells, names))
    if everything:
        figures = (
            (c.problem, c.size, c.method, round(1000 * c.over), round(1000 * c.wait), c.megabytes, c.failure or c.value)
            for c in cells
        )
        table("Every run", ["Problem", "Size", "Trainer", "ms over", "Ctrl-C, ms", "MB", "Evaluations"], figures)


def main(arguments=()):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", help="trainers, problems and parts; by default all of each")
    parser.add_argument("--processes", type=int, default=2, help="problems that are surveyed at once")
    parser.add_argument("--all", action="store_true", help="also print every run")
    options = parser.parse_args(arguments)
    os.environ["OMP_NUM_THREADS"] = "1"  # a pool of threads does not survive a fork
    logging.getLogger("hillwise").setLevel(logging.ERROR)
    from hillwise.methods.catalogue import TRAINERS

    groups = TRAINERS, PARTS, SECONDS
    if unknown := set(options.names).difference(*groups):
        parser.error(f"unknown name {unknown.pop()}")
    names, problems, parts = ([n for n in group if n in options.names] or list(group) for group in groups)
    trainers, wanted = [TRAINERS[name] for name in names], {p: [s for s in parts if s in PARTS[p]] for p in problems}
    with ProcessPoolExecutor(options.processes, FORK) as pool:
        jobs = [pool.submit(cells_of, problem, trainers, sizes) for problem, sizes in wanted.items() if sizes]
        report([cell for job in jobs for cell in job.result()], options.all)


if __name__ == "__main__":
    main(sys.argv[1:])
