"""Ranking: Cranfield's even queries after training on the odd ones, beside tuned BM25; and reading a large file."""

import itertools
import statistics
import tempfile
from pathlib import Path

import numpy as np

import hillwise as hw
from benchmarks.harness import DATA, SEEDS, table, timed
from examples import cranfield

SECONDS = 2.0
FILES = [DATA / "ranking" / name for name in ("cran.all.1400", "cran.qry", "cranqrel")]
K1, B = (0.6, 0.9, 1.2, 1.6, 2, 3, 4, 6, 9), (0.3, 0.45, 0.6, 0.75, 0.9, 1)


def alone(scores, grades):
    """The mean average precision of one feature, on the odd queries and on the even ones."""
    queries = np.repeat(np.arange(1, len(grades) + 1), grades.shape[1])
    problem = hw.Ranking(scores.reshape(-1, 1), grades.ravel(), queries, held_out="even")
    x = problem.unlabel([1])
    return problem.objective(x), problem.report(x)["held_out"]


def baselines():
    """Each is tuned on the odd queries."""
    _, grades, (titles, texts, questions) = cranfield.collection(*FILES)
    counts = cranfield.counts(texts, questions)
    yield "BM25, k1=1.2, b=0.75", *alone(cranfield.bm25(*counts), grades)
    tried = {f"k1={k1}, b={b}": alone(cranfield.bm25(*counts, k1, b), grades) for k1, b in itertools.product(K1, B)}
    yield f"BM25, tuned: {(best := max(tried, key=tried.get))}", *tried[best]
    tried = {name: alone(scores, grades) for name, scores in cranfield.features(titles, texts, questions).items()}
    yield f"The best single feature: {(best := max(tried, key=tried.get))}", *tried[best]


def searches(folder):
    cranfield.convert(*FILES, folder)
    (problem,) = hw.read("ranking", folder / "train.txt", held_out=folder / "test.txt")
    for name, method, seeds in (("Least squares (`greedy`)", "greedy", [0]), (f"`auto`, {SECONDS:g} s", "auto", SEEDS)):
        results = [hw.solve(problem, method, seconds=SECONDS, workers=1, seed=seed) for seed in seeds]
        held_out = [problem.report(result.x)["held_out"] for result in results]
        yield name, statistics.median(result.value for result in results), statistics.median(held_out)


def reading(folder):
    """Lines as wide as those of MSLR-WEB10K, and a sixth as many as in one of its training files."""
    path, (block,) = folder / "wide.txt", hw.read("ranking", "random:queries=10,features=136,documents=120")
    path.write_text("".join(block.write()[1].replace("qid:", f"qid:{copy}00") for copy in range(1, 101)))
    (problem,), seconds = timed(hw.read, "ranking", path)
    result = hw.solve(problem, seconds=SECONDS, workers=1)
    yield len(problem.queries.grades), path.stat().st_size // 10**6, seconds, round(result.evaluations / result.seconds)


def main():
    with tempfile.TemporaryDirectory() as folder:
        rows = itertools.chain(baselines(), searches(Path(folder)))
        table("Cranfield: mean average precision", ["Ranking", "Odd queries (fitted)", "Even queries"], rows)
        table("Ranking, 136 features", ["Documents", "MB", "Seconds to read", "Moves a second"], reading(Path(folder)))
