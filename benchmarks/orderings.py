"""Orderings that `dqn` learns by the protocol of Cappart et al., beside the hand rules. The gaps are counts."""

import time
from functools import lru_cache

import numpy as np

import hillwise as hw
from benchmarks.harness import table
from hillwise.methods.diagram.game import network_bounds

DENSITIES = (2, 4, 8, 16)
HAND = ("random", "mpd", "degree", "min-in-state", "product")
WIDTHS = {"relaxed": 100, "restricted": 2}
EVALUATIONS = {"relaxed": 200_000, "restricted": 50_000}
FOR_DENSE = [
    {"batch": 8, "episodes": 2, "lookahead": 12, "temperature": 0.03, "rate": 0.01, "evaluations": 120_000},
    {"features": True},
]


@lru_cache(1)
def graphs(m):
    """Those to train on, the unseen ones, and the optima of these."""
    family = f"ba:n=90-100,m={m}"
    known, unseen = hw.read("mis", f"{family},count=5000,seed=1"), hw.read("mis", f"{family},count=100,seed=2")
    return known, unseen, [hw.solve(graph, "exact", evaluations=2**60, workers=1).value for graph in unseen]


def gap(m, bounds):
    return f"{100 * np.abs(np.divide(bounds, graphs(m)[2]) - 1).mean():.2f}"


def by_hand(m, kind, order):
    return gap(m, [getattr(hw.bound(graph, WIDTHS[kind], order), kind) for graph in graphs(m)[1]])


def learned(m, kind, **options):
    (known, unseen, _), began = graphs(m), time.process_time()
    options = {"evaluations": EVALUATIONS[kind]} | options
    model = hw.train(known, kind, "dqn", workers=1, device="cpu", **options)
    seconds = round(time.process_time() - began)
    before, after = (gap(m, network_bounds(each, unseen, WIDTHS[kind])) for each in (model.untrained(), model))
    return {"dqn, untrained": before, "dqn": after, "CPU seconds of training": seconds}


def main():
    columns = {kind: [] for kind in WIDTHS}
    for m in DENSITIES:
        for kind in WIDTHS:
            columns[kind].append({order: by_hand(m, kind, order) for order in HAND} | learned(m, kind))
    for kind, found in columns.items():
        table(
            f"{kind.capitalize()} diagrams of width {WIDTHS[kind]}: mean gap in percent",
            ["", *(f"m={m}" for m in DENSITIES)],
            ([name, *(figures[name] for figures in found)] for name in found[0]),
        )
    table(
        "Relaxed diagrams at m=16, with other options",
        ["options", "dqn, untrained", "dqn", "CPU seconds of training"],
        ([options, *learned(16, "relaxed", **options).values()] for options in FOR_DENSE),
    )
