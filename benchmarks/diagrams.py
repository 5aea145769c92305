"""The diagram compiler's speed, proofs beside didppy, and proofs with a learned ordering.

`hillwise reproduce cappart` measures the gaps of the bounds.
"""

import statistics

import numpy as np

import hillwise as hw
from benchmarks.clique import PATIENCE, didppy, peer_seconds
from benchmarks.harness import DATA, installed, median_seconds, runs, table, timed
from hillwise.core.task import Task
from hillwise.methods.diagram.bounds import Bounder

CLIQUES = [str(DATA / "independent-set" / f"{name}.clq") for name in ("brock200_2", "keller4", "brock200_4")]
SPARSE = "ba:n=260,m=4"


def compiler_speed(model):
    """Relaxed diagrams of width 100, without their set-up."""
    for problem, source in [("mis", "ba:n=100,m=8,seed=9"), ("mis", "ba:n=200,m=4,seed=9"), ("clique", CLIQUES[0])]:
        row = [problem, source.rpartition("/")[2]]
        for order, guide in (("natural", None), ("min-in-state", None), ("product", None), (None, model)):
            bounder = Bounder(Task(*hw.read(problem, source)), 100, order, guide, np.random.default_rng(0), paths=False)
            seconds = statistics.median(timed(bounder.play, True)[1] for _ in range(50))
            row.append(f"{bounder.nodes / 50 / seconds / 1e6:.1f} ({1000 * seconds:.2f} ms)")
        yield row


def cliques():
    for source in [*CLIQUES, "er:n=200,p=0.6,seed=7"]:
        results = runs("clique", source, "diagram")
        ours = median_seconds(results)
        theirs = peer_seconds(didppy, source, results[0].value) if installed("didppy") else None
        over = "over " * bool(theirs and theirs > PATIENCE)
        shown = (
            (f"{over}{min(theirs, PATIENCE):.3g}", f"{over}{min(theirs, PATIENCE) / ours:.0f}x")
            if theirs
            else (None, None)
        )
        yield source.rpartition("/")[2], ours, *shown


def learned_proofs(model):
    entries = {"learned": {"model": model}, "untrained": {"model": model.untrained()}, "product": {}}
    entries |= {"product, width 50": {"width": 50}, "product, width 200": {"width": 200}}
    entries |= {order: {"order": order} for order in ("min-in-state", "max-degree", "mpd")}
    for name, options in entries.items():
        unseen = hw.read("mis", f"{SPARSE},count={8 if 'order' in options else 30},seed=2")
        results = [hw.solve(problem, "diagram", seconds=2, workers=1, **options) for problem in unseen]
        proved = f"{sum(result.stop == 'proof' for result in results)} of {len(results)}"
        nodes = round(statistics.mean(result.evaluations for result in results))
        yield name, statistics.mean(result.seconds for result in results), f"{nodes:,}", proved


def main():
    model = hw.train(hw.read("mis", f"{SPARSE},count=200,seed=1"), "relaxed", width=50, seconds=60)
    header = ["Problem", "Graph", "natural", "min-in-state", "product", "learned"]
    table("Diagram compiler: million nodes a second", header, compiler_speed(model))
    table("Clique by `diagram`: seconds to a proof", ["Graph", "hillwise", "didppy", "Ratio"], cliques())
    header = ["Ordering", "Mean seconds, 2 at most", "Mean nodes", "Proved"]
    table(f"Independent set by `diagram`, unseen graphs of {SPARSE}", header, learned_proofs(model))
