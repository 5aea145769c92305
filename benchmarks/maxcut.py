"""Max-cut beside dwave-samplers, and a user's own class beside the built-in and simanneal."""

import random
import statistics
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

import hillwise as hw
from benchmarks.harness import DATA, SEEDS, installed, runs, table, timed

GSET = ["G1", "G14", "G22", "G55"]
UNTUNED = ["G11", "G43", "G70", "er:n=1500,p=0.01,seed=7", "ba:n=3000,m=5,seed=7"]


def source(name):
    return name if ":" in name else str(DATA / "maxcut" / f"{name}.txt")


def dwave(name):
    """The mean cut and the median sampling time of one read of 10,000 sweeps."""
    import dimod
    from dwave.samplers import SimulatedAnnealingSampler

    (problem,) = hw.read("maxcut", source(name))
    once, n = problem.tails < problem.neighbours, len(problem.graph)
    edges = problem.tails[once], problem.neighbours[once], problem.graph.weights[once]
    model, cuts, seconds = dimod.BinaryQuadraticModel.from_numpy_vectors(np.zeros(n), edges, 0, "SPIN"), [], []
    for seed in range(2 * len(SEEDS)):
        samples = SimulatedAnnealingSampler().sample(model, num_reads=1, num_sweeps=10_000, seed=seed)
        cuts.append((edges[2].sum() - samples.first.energy) / 2)
        seconds.append(samples.info["timing"]["sampling_ns"] / 1e9)
    return statistics.mean(cuts), statistics.median(seconds)


def beside_dwave():
    for name in GSET + UNTUNED:
        cut, seconds = dwave(name)
        ours = [runs("maxcut", source(name), seeds=range(2 * len(SEEDS)), seconds=seconds / part) for part in (4, 8)]
        yield name, float(cut), seconds, *(float(statistics.mean(r.value for r in results)) for results in ours)


class Cut(NamedTuple):
    side: np.ndarray
    field: np.ndarray


@dataclass
class OwnMaxCut:
    """As a user would write it: NumPy's default types, and every index checked."""

    starts: np.ndarray
    tails: np.ndarray
    heads: np.ndarray
    weights: np.ndarray
    sense = "max"

    def space(self):
        return hw.Binary(len(self.starts) - 1)

    def objective(self, x):
        return self.weights[x[self.tails] > x[self.heads]].sum()

    def to_state(self, x):
        side = 2 * x - 1
        return Cut(side, np.bincount(self.tails, self.weights * side[self.heads], len(x)).astype(int))

    def from_state(self, state):
        return state.side > 0

    def moves(self):
        return len(self.starts) - 1

    def delta(self, state, move):
        return state.side[move] * state.field[move]

    def apply(self, state, move):
        state.side[move] = -state.side[move]
        twice = 2 * state.side[move]
        for edge in range(self.starts[move], self.starts[move + 1]):
            state.field[self.heads[edge]] += twice * self.weights[edge]


def simanneal_rate(problem, steps=200_000):
    """Moves a second, with deltas and its fastest way to copy a state."""
    from simanneal import Annealer

    spans = zip(problem.starts[:-1], problem.starts[1:], strict=True)
    around = [list(zip(problem.heads[a:b].tolist(), problem.weights[a:b].tolist(), strict=True)) for a, b in spans]

    class Flips(Annealer):
        copy_strategy, updates, Tmax, Tmin = "slice", 0, 2.0, 0.2

        def move(self):
            state, vertex = self.state, random.randrange(len(around))
            state[vertex] = -state[vertex]
            return state[vertex] * sum(state[other] * weight for other, weight in around[vertex])

        def energy(self):
            return -problem.objective(np.array(self.state))

    annealer = Flips([random.choice((-1, 1)) for _ in around])
    annealer.steps = steps
    return steps / timed(annealer.anneal)[1]


def own_class():
    for name in GSET:
        (built_in,) = hw.read("maxcut", source(name))
        arrays = built_in.starts, built_in.tails, built_in.neighbours, built_in.graph.weights
        own = OwnMaxCut(*(array.astype(int) for array in arrays))
        rates = [], []
        for seed in SEEDS:
            for problem, found in zip((built_in, own), rates, strict=True):
                result = hw.solve(problem, "anneal", seconds=0.3, seed=seed, workers=1)
                found.append(result.evaluations / result.seconds)
        ours, theirs = map(statistics.median, rates)
        peer = simanneal_rate(own) if installed("simanneal") else None
        yield (
            name,
            ours / 1e6,
            theirs / 1e6,
            f"{theirs / ours:.0%}",
            peer and peer / 1e6,
            peer and f"{theirs / peer:.0f}x",
        )


def main():
    if installed("dwave.samplers"):
        header = ["Graph", "dwave-samplers", "Its seconds", "hillwise, 1/4 of the time", "hillwise, 1/8"]
        table("Max-cut: mean cut", header, beside_dwave())
    header = ["Graph", "Built-in", "User's class", "Share", "simanneal", "User's class over simanneal"]
    table("Max-cut: million moves a second", header, own_class())
