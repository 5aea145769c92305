import csv
import itertools
import math

import numpy as np
import pytest
from oracle import optimum

import hillwise as hw
from hillwise.core.random import Random
from hillwise.formats.tsplib import read_tour
from hillwise.problems.tsp import TSP
from hillwise.problems.tsp.distances import METRICS, Distances
from hillwise.problems.tsp.kd_tree import surrounding

METHODS = ["random", "greedy", "climb", "anneal", "temper", "tabu", "beam", "exact", "auto"]
KINDS = ["points", "grid", "symmetric", "asymmetric", "fractional", "negative"]


def instance(kind, n, seed=0):
    rng = np.random.default_rng([seed, n])
    if kind in ("points", "grid"):  # on the small grid, many cities coincide
        return TSP(points=rng.random((n, 2)) if kind == "points" else rng.integers(3, size=(n, 2)))
    matrix = rng.random((n, n)) if kind == "fractional" else rng.integers(-30 * (kind == "negative"), 50, (n, n))
    return TSP(matrix=matrix + matrix.T if kind == "symmetric" else matrix)


def measured(metric, n):
    return TSP(points=np.random.default_rng(n).uniform(-80, 80, (n, 2 + metric.endswith("3D"))), metric=metric)


def solve(problem, method="auto", evaluations=3000, **options):
    return hw.solve(problem, method, evaluations=evaluations, workers=1, **options)


def published(data):
    with (data / "known.csv").open() as file:
        return {data / row["input"]: int(row["value"]) for row in csv.DictReader(file) if row["problem"] == "tsp"}


def test_published_tours_have_their_published_lengths(data):
    tours = [(path, value) for path, value in published(data).items() if path.with_suffix(".opt.tour").exists()]
    assert tours
    for path, value in tours:
        problem = TSP(path)
        assert problem.objective(problem.unlabel(read_tour(path.with_suffix(".opt.tour")))) == value


def test_auto_reaches_published_optima(data):
    for path, value in published(data).items():
        problem = TSP(path)
        target = value if problem.n <= 100 else 1.01 * value
        result = solve(problem, evaluations=200_000, target=target)
        assert result.compiled
        assert (result.bound or 0) <= value <= result.value <= target, path


def test_exact_proves_published_optima(data):
    for path, value in published(data).items():
        if (problem := TSP(path)).n <= 34:
            result = solve(problem, "exact", 2_000_000)
            assert (result.status, result.value) == ("optimal", value), path


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("cities", "length"),
    [
        ({"matrix": [[0]]}, 0),
        ({"points": [(10.5, 20.5)], "metric": "GEO"}, 0),
        ({"matrix": [[0, 4], [9, 0]]}, 13),
        ({"matrix": [[np.inf, 1, 5], [5, np.inf, 1], [1, 5, np.inf]]}, 3),
        ({"points": [(0, 0), (0.3, 0.4), (0.3, 0), (0, 0.4)]}, 1.4),
        ({"points": [(10.5, 20.5), (11.1, 20.5), (10.5, 22)], "metric": "GEO"}, 299),
        ({"points": [(0, 0), (0, 90), (90, 0)], "metric": "HAVERSINE"}, 1.5 * math.pi * 6371.0088),
        ({"points": [(0, 0), (0, 0), (6, 0), (6, 8)]}, 24),
        ({"points": [(1, 1)] * 4}, 0),
    ],
)
def test_tours_worked_by_hand(cities, length, method):
    assert solve(TSP(**cities), method, 300).value == pytest.approx(length)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("n", [3, 4, 5, 7])
def test_searches_agree_with_enumeration(kind, n):
    problem = instance(kind, n)
    best = optimum(problem)
    for method in ("exact", "beam", "climb", "anneal"):
        assert solve(problem, method, 20_000).value == pytest.approx(best)


@pytest.mark.parametrize("kind", KINDS)
def test_bound_never_passes_the_best_completion(kind):
    problem, n = instance(kind, 7, seed=1), 7
    for x in (np.random.default_rng(seed).permutation(n) for seed in range(3)):
        state, paid = problem.root(), 0
        for depth in range(n):
            rests = itertools.permutations(x[max(1, depth) :])
            best = min(problem.objective(np.array([*x[: max(1, depth)], *rest])) for rest in rests)
            assert paid + problem.bound(state, depth) <= best + 1e-9
            paid += problem.step(state, depth, x[depth])
        assert paid == pytest.approx(problem.objective(x))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("n", [3, 4, 6, 30])
def test_moves_chains_and_kicks_change_the_objective_as_they_say(kind, n):
    problem, rng = instance(kind, n), np.random.default_rng(0)
    state, draws = problem.to_state(rng.permutation(n)), Random.drawn_from(rng)
    for turn, move in enumerate(rng.integers(problem.moves(), size=400).tolist()):
        before = problem.objective(state.order)
        if turn % 4 == 0:
            delta = problem.improve(state) if turn % 8 else problem.kick(state, draws)
        elif math.isnan(delta := problem.delta(state, move)):
            continue
        else:
            problem.apply(state, move)
        assert (state.order[state.place] == np.arange(n)).all()
        assert problem.objective(state.order) == pytest.approx(before + delta)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("kind", ["points", "asymmetric"])
def test_uncompiled_runs_give_the_same_tour(kind, method):
    fast, slow = (solve(instance(kind, 25), method, 300, compiled=compiled) for compiled in (True, False))
    assert fast.compiled
    assert (fast.solution, fast.evaluations) == (slow.solution, slow.evaluations)


@pytest.mark.parametrize("metric", METRICS)
def test_distances_without_a_table_match_the_referee(metric):
    problem = measured(metric, 1100)
    assert not problem.distances.table.size
    result = solve(problem, evaluations=500)  # raises if its sum of deltas is off
    assert problem.bound(problem.root(), 0) <= result.value < problem.objective(problem.greedy())
    for pair in np.random.default_rng(0).choice(1100, (20, 2), replace=False):
        there_and_back = TSP(points=problem.cities.points[pair], metric=metric).objective(np.arange(2))
        assert 2 * problem.distances.between(*pair) == pytest.approx(there_and_back, rel=1e-12)


def test_the_tree_finds_the_nearest_points_and_the_nearest_in_each_quadrant():
    points = np.random.default_rng(0).random((300, 3)) * (2, 1, 0)
    for at, row in enumerate(surrounding(points, 5).tolist()):
        others = np.argsort(np.linalg.norm(points - points[at], axis=1))[1:]
        x, y, _ = (points[others] - points[at]).T
        quadrants = np.arctan2(y, x) // (np.pi / 2) % 4
        assert row == [[*others[quadrants == quadrant], -1][0] for quadrant in range(4)] + others[:5].tolist()


def test_many_cities_need_no_table():
    problem = TSP.generate(np.random.default_rng(0), 20_000)
    assert not Distances.of(problem.cities).table.size
    assert solve(problem, evaluations=10_000).value < 1.06 * 0.7124 * math.sqrt(20_000)  # Beardwood's law


@pytest.mark.parametrize("n", [500, 5000])
def test_coincident_and_collinear_cities(n):
    points = np.random.default_rng(0).integers(20, size=(n, 1)) * (3, 4)
    assert solve(TSP(points=points)).value == 2 * 19 * 5


def test_a_huge_distance_does_not_round_the_others_away():
    rng = np.random.default_rng(0)
    assert solve(TSP(matrix=np.where(rng.random((60, 60)) < 0.2, 1e12, rng.random((60, 60)))), "climb").value < 5


@pytest.mark.parametrize("n", [1, 2, 3, 6])
def test_written_instances_read_back(n, tmp_path):
    rng, names = np.random.default_rng(0), ["Rome, Italy", "B", "C", "D", "E", "F"][:n]
    problems = [instance(kind, n) for kind in KINDS] + [measured(metric, n) for metric in METRICS]
    problems += [TSP(matrix=rng.random((n, n)), labels=names), TSP(points=rng.random((n, 3)), labels=names)]
    for problem in problems:
        extension, text = problem.write()
        (path := tmp_path / f"cities{extension}").write_text(text)
        for field in ("labels", "points", "matrix", "metric"):
            assert np.array_equal(getattr(TSP.read(path).cities, field), getattr(problem.cities, field)), text


@pytest.mark.parametrize(
    ("cities", "message"),
    [
        ({}, "one way"),
        ({"points": []}, "a row for each city"),
        ({"points": [(0, 0), (1,)]}, "same length"),
        ({"points": [(0, 0, 0, 0)]}, "2 or 3 columns"),
        ({"points": [(0, np.nan)]}, "finite"),
        ({"points": [(0, 0)], "metric": "EUC2D"}, "EUC_2D"),
        ({"points": [(0, 0), (1, 1)], "labels": "AA"}, "all differently"),
        ({"points": [(0, 0), (1e16, 1)], "metric": "EUC_2D"}, "too large"),
        ({"matrix": [[0, 1]]}, "square"),
        ({"matrix": [[0, np.inf], [1, 0]]}, "finite"),
        ({"matrix": [[0, 2**53], [1, 0]]}, "too large"),
    ],
)
def test_bad_input_is_refused(cities, message):
    with pytest.raises(hw.InputError, match=message):
        TSP(**cities)


def test_labels_and_picture():
    problem = TSP(points=[(0, 0), (4, 0), (4, 1), (0, 1)], labels="ABCD")
    assert problem.label(problem.unlabel(list("BADC"))) == list("BADC")
    with pytest.raises(hw.InputError, match="city C is missing"):
        problem.unlabel(list("ABD"))
    top, *sides, _ = problem.draw(np.arange(4)).splitlines()
    assert top == "⡏" + "⠉" * 68 + "⢹"
    assert set(sides) == {"⡇" + " " * 68 + "⢸"}


def test_shaking_takes_climb_to_the_optimum_of_a_thousand_cities(data):
    assert solve(TSP(data / "tsp" / "pr1002.tsp"), "climb", 2_000_000, target=259045).value == 259045


def test_kicks_that_reverse_a_nearly_symmetric_tour_change_the_objective_as_they_say():
    rng = np.random.default_rng(0)
    problem = TSP(matrix=instance("points", 40).distances.table * rng.uniform(1, 1.2, (40, 40)))
    assert problem.chains.turn_share
    state, draws = problem.to_state(np.arange(40)), Random.drawn_from(rng)
    for _ in range(100):
        assert problem.objective(state.order) + problem.kick(state, draws) == pytest.approx(
            problem.objective(state.order)
        )
