"""How long a million edges take to read, as people name their vertices."""

import statistics
import tempfile
from pathlib import Path

import numpy as np

import hillwise as hw
from benchmarks.harness import table, timed

EDGES, VERTICES = 1_000_000, 200_000
LAYOUTS = [
    ("", "{} {}"),
    ("", "v{} v{}"),
    ("source,target,weight\n", "user_{:06},user_{:06},{}"),
    ("source,target\n", '"Zoë Name {}","Zoë Name {}"'),
]


def readings(path):
    edges = np.random.default_rng(0).integers(0, VERTICES, (EDGES, 3))
    for header, row in LAYOUTS:
        path.write_text(header + "\n".join(row.format(*edge) for edge in edges.tolist()), encoding="utf-8")
        seconds = statistics.median(timed(hw.read, "maxcut", path)[1] for _ in range(3))
        yield f"`{row.format(17, 42, 5)}`", path.stat().st_size / 1e6, seconds


def main():
    with tempfile.TemporaryDirectory() as folder:
        table("Reading a million edges", ["A row", "MB", "Seconds, median of 3"], readings(Path(folder) / "edges.txt"))
