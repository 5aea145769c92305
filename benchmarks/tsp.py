"""Tours: published optima, OR-Tools' guided local search, and LKH on random instances."""

import statistics
import tempfile
from pathlib import Path

import numpy as np

import hillwise as hw
from benchmarks.harness import SEEDS, installed, known, median_seconds, runs, table, timed
from hillwise.problems.tsp import TSP

ROUTING_SECONDS = 3
ROUTED = ("berlin52.tsp", "kroA100.tsp", "a280.tsp", "dsj1000.tsp", "pr1002.tsp", "ftv33.atsp")
SIDE = 100_000  # of the square of random cities; LKH needs a hundred times each distance to fit 32 bits


def uniform(rng, n):
    return TSP(points=rng.integers(SIDE, size=(n, 2)), metric="EUC_2D")


def clustered(rng, n):
    """As in the DIMACS challenge: normal clouds around uniform centres."""
    centres = rng.random((max(5, n // 100), 2))
    points = centres[rng.integers(len(centres), size=n)] + rng.normal(size=(n, 2)) / np.sqrt(n)
    return TSP(points=np.rint(points * SIDE), metric="EUC_2D")


def asymmetric(rng, n):
    return TSP(matrix=rng.integers(1, SIDE, (n, n)))


def streets(rng, n):
    """Distances in the plane, with a detour of up to 30% that differs by direction."""
    return TSP(matrix=np.rint(as_matrix(uniform(rng, n)) * rng.uniform(1, 1.3, (n, n))))


def as_matrix(problem):
    return problem.distances.table.astype(np.int64)


def lkh(problem):
    """(length, seconds) of one run."""
    import elkai

    tour, seconds = timed(elkai.DistanceMatrix(as_matrix(problem).tolist()).solve_tsp, 1)
    return int(problem.objective(np.array(tour[:-1]))), seconds


def routing(problem):
    """(length, seconds)"""
    from ortools.constraint_solver import pywrapcp, routing_enums_pb2

    manager = pywrapcp.RoutingIndexManager(problem.n, 1, 0)
    model = pywrapcp.RoutingModel(manager)
    model.SetArcCostEvaluatorOfAllVehicles(model.RegisterTransitMatrix(as_matrix(problem).tolist()))
    options = pywrapcp.DefaultRoutingSearchParameters()
    options.first_solution_strategy = routing_enums_pb2.FirstSolutionStrategy.PATH_CHEAPEST_ARC
    options.local_search_metaheuristic = routing_enums_pb2.LocalSearchMetaheuristic.GUIDED_LOCAL_SEARCH
    options.time_limit.seconds = ROUTING_SECONDS
    solution, seconds = timed(model.SolveWithParameters, options)
    return solution.ObjectiveValue(), seconds


def excess(value, reference):
    return 100 * (value / reference - 1)


def median_excess(results, reference):
    return excess(statistics.median(result.value for result in results), reference)


def against(source, reference):
    """Seconds to come within 1% of a length, seconds to reach it, and the excess over it after 2 s at most."""
    near, level = (runs("tsp", source, seconds=2, target=target) for target in (1.01 * reference, reference))
    return median_seconds(near), median_seconds(level), median_excess(level, reference)


def published_rows():
    for name, source, optimum in known("tsp"):
        length, seconds = lkh(TSP(source)) if installed("elkai") else (None, None)
        yield name, *against(source, optimum), length and excess(length, optimum), seconds


def routing_rows():
    for name, source, optimum in known("tsp"):
        if name in ROUTED:
            length, seconds = routing(TSP(source))
            ours = runs("tsp", source, seconds=ROUTING_SECONDS / 10)
            level = runs("tsp", source, seconds=ROUTING_SECONDS, target=length)
            yield name, excess(length, optimum), seconds, median_excess(ours, optimum), median_seconds(level)


def random_rows(folder):
    for family, largest in ((uniform, 1000), (clustered, 1000), (asymmetric, 300), (streets, 300)):
        for n in (100, largest):
            extension, text = (problem := family(np.random.default_rng(2024), n)).write()
            (path := Path(folder, f"{family.__name__}{n}{extension}")).write_text(text)
            length, seconds = lkh(problem)
            yield family.__name__, n, *against(path, length), seconds


def proof_rows():
    for name, source, _ in known("tsp"):
        if TSP(source).n <= 52:
            yield name, median_seconds(runs("tsp", source, "exact", SEEDS[:3], seconds=1))


def large_rows():
    for n in (10_000, 100_000):
        for seconds in (1, 5):
            result = hw.solve(*hw.read("tsp", f"uniform:n={n}"), seconds=seconds, workers=1)
            expected = 0.7124 * np.sqrt(n) * (1 + 0.33 / np.sqrt(n))  # the optimum, roughly
            yield n, seconds, result.seconds, result.history[0].seconds, excess(result.value, expected)


def main():
    header = ["file", "s to 1%", "s to optimum", "% over in 2 s", "LKH, % over", "LKH, s"]
    table("TSP: published optima", header, published_rows())
    if installed("ortools"):
        header = ["file", "OR-Tools, % over", "OR-Tools, s", "ours in 0.3 s, % over", "our s to its length"]
        table("TSP: OR-Tools routing with guided local search", header, routing_rows())
    if installed("elkai"):
        header = ["family", "cities", "s to 1% of LKH", "s to LKH's length", "% over LKH in 2 s", "LKH, s"]
        with tempfile.TemporaryDirectory() as folder:
            table("TSP: random instances against one run of LKH", header, random_rows(folder))
    table("TSP: proofs by `exact`, within 1 s", ["file", "s"], proof_rows())
    header = ["cities", "limit, s", "taken, s", "first tour, s", "% over the expected optimum"]
    table("TSP: large uniform instances, one run", header, large_rows())
