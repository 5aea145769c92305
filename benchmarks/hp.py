"""HP folding: the time to the best known energy, proofs beside prospr, and sequences that played no part in tuning."""

import statistics

import hillwise as hw
from benchmarks import harness

# Median seconds of replica exchange with pull moves (Thachuk, Shmygelska and Hoos 2007), written in C++.
REPLICA_EXCHANGE = {"2d36": 0.02, "2d48": 0.12, "2d50": 0.12, "2d60": 2.0, "2d64": 1.3}
TARGETS = {name: seconds / 2 for name, seconds in REPLICA_EXCHANGE.items()} | {"2d85": 60, "2d100a": 60, "2d100b": 60}
TARGETS |= {f"3d48-{number}": 5 for number in range(1, 11)}
PROOFS = [("hp", "2d24"), ("hp3d", "HPHPPHHPHPPHPH"), ("hp", "random:n=21,seed=101"), ("hp3d", "random:n=13,seed=102")]
UNTUNED = [("hp", 36, 0.01), ("hp", 48, 0.06), ("hp", 60, 1), ("hp3d", 48, 5)]


def best_known():
    for problem in ("hp", "hp3d"):
        for name, sequence, energy in harness.known(problem):
            if name in TARGETS:
                results = harness.runs(problem, sequence, target=energy, seconds=max(2 * TARGETS[name], 2))
                reached = f"{sum(result.value <= energy for result in results)} of {len(results)}"
                yield name, energy, reached, harness.median_seconds(results), TARGETS[name], REPLICA_EXCHANGE.get(name)


def prospr_proof(instance):
    """(energy, seconds) of its branch and bound with the stronger of its two bounds."""
    import prospr

    protein = prospr.Protein(instance.sequence, dim=instance.dimensions)
    _, seconds = harness.timed(prospr.depth_first_bnb, protein, "reach_prune")
    return protein.score, seconds


def proofs():
    for problem, source in PROOFS:
        (instance,) = hw.read(problem, source)
        results = harness.runs(problem, source, seconds=10)
        seconds = harness.median_seconds(results, stops=("proof",))
        energy, peer = prospr_proof(instance) if harness.installed("prospr") else (None, None)
        yield problem, instance.sequence, results[0].value, seconds, energy, peer, peer and peer / seconds


def untuned():
    for problem, n, limit in UNTUNED:
        for seed in (201, 202):
            source = f"random:n={n},seed={seed}"
            reference = hw.solve(*hw.read(problem, source), seconds=max(2, 1.5 * limit), seed=99)
            results = harness.runs(problem, source, target=reference.value, seconds=max(1, limit))
            energy = statistics.median(result.value for result in results)
            yield problem, source, reference.value, reference.status, energy, harness.median_seconds(results), limit


def main():
    header = [
        "Sequence",
        "Best known",
        "Runs that reach it",
        "Median seconds",
        "Target",
        "C++ replica exchange, quoted",
    ]
    harness.table("HP folding: time to the best known energy", header, best_known())
    header = ["Problem", "Sequence", "Energy", "Seconds", "prospr's energy", "prospr's seconds", "Ratio"]
    harness.table("HP folding: proofs", header, proofs())
    header = ["Problem", "Sequence", "Longer run", "Its status", "Median energy", "Median seconds", "Target"]
    harness.table(
        "HP folding: time to the energy of a longer run on all cores, on untuned sequences", header, untuned()
    )
