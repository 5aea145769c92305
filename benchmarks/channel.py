"""Channel routing: the time to the best known number of tracks, beside CP-SAT; and large generated channels."""

import math
import statistics

import numpy as np

import hillwise as hw
from benchmarks.harness import DATA, installed, median_seconds, table
from hillwise.problems.channel.pieces import DOWN

SECONDS, PEER_SECONDS = 2.0, 15.0
PUBLIC = [
    ("Deutsch_difficult.txt", "none", 27),
    ("Deutsch_difficult.txt", "pins", 20),
    ("60.pin", "none", 28),
    ("100.pin", "none", 42),
    ("400.pin", "pins", 154),
]


def cp_sat(channel, target):
    """(tracks, seconds to reach the target) on one thread, not counting the time to build the model.

    A track variable per piece, narrowed by its chains of constraints; one all-different per zone and side of a pin; and
    our own lower bound. The top of each range is a routing of ours, which is not given as a hint.
    """
    from ortools.sat.python import cp_model

    class Stop(cp_model.CpSolverSolutionCallback):
        def on_solution_callback(self):
            if self.objective_value <= target:
                self.stop_search()

    model, solver, most = cp_model.CpModel(), cp_model.CpSolver(), channel.objective(channel.greedy())
    (below, above), used = channel.chains, model.new_int_var(int(channel.least), most, "")
    tracks = [model.new_int_var(a, most + 1 - b, "") for a, b in zip(above.tolist(), below.tolist(), strict=True)]
    for piece in range(len(tracks)):
        for other in (others := channel.pieces.linked(piece, DOWN).tolist()):
            model.add(tracks[piece] < tracks[other])
        if not others:
            model.add(tracks[piece] <= used)
    cliques = set()
    for column in range(len(channel.top)):
        here = np.flatnonzero((channel.first <= column) & (column <= channel.last)).tolist()
        cliques |= {frozenset({channel.net[piece]: piece for piece in side}.values()) for side in (here, here[::-1])}
    for clique in sorted(sorted(clique) for clique in cliques if not any(clique < other for other in cliques)):
        model.add_all_different([tracks[piece] for piece in clique])
    model.minimize(used)
    solver.parameters.num_workers, solver.parameters.max_time_in_seconds = 1, PEER_SECONDS
    if solver.solve(model, Stop()) not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        return None, math.inf
    verdict = hw.verify(channel, channel.label(np.array([solver.value(track) for track in tracks])))
    assert verdict.feasible, verdict.broken
    return verdict.value, solver.wall_time if verdict.value <= target else math.inf


def public():
    for name, doglegs, target in PUBLIC:
        (channel,) = hw.read("channel", DATA / "channel" / name, doglegs=doglegs)
        hw.solve(channel, seconds=0.2, workers=1)  # loads the code
        copies = [hw.Channel(channel.top, channel.bottom, doglegs) for _ in range(5)]  # so that all set-up is timed
        ours = [
            hw.solve(copy, seconds=SECONDS, target=target, seed=seed, workers=1) for seed, copy in enumerate(copies)
        ]
        whole = hw.solve(hw.Channel(channel.top, channel.bottom, doglegs), seconds=SECONDS, workers=1)
        theirs = cp_sat(channel, target) if installed("ortools") else (None, None)
        yield name, doglegs, target, median_seconds(ours), whole.value, whole.bound, *theirs


def generated():
    for family in ("columns=1000", "columns=1000,spread=100", "columns=10000", "columns=100000"):
        channels = hw.read("channel", f"random:{family},count=3")
        results = [hw.solve(channel, seconds=SECONDS, workers=1) for channel in channels]
        rows = [(r.value, channel.best_possible(), r.seconds) for r, channel in zip(results, channels, strict=True)]
        yield family, *map(statistics.fmean, zip(*rows, strict=True)), sum(r.status == "optimal" for r in results)


def main():
    header = ["Channel", "Doglegs", "Target", "Seconds to it", "Tracks in 2 s", "Bound", "CP-SAT tracks", "CP-SAT s"]
    table(f"Channel routing: `auto`, and CP-SAT for up to {PEER_SECONDS:g} s", header, public())
    table("Generated channels, mean of 3", ["Family", "Tracks", "Bound", "Seconds", "Proved"], generated())
