import csv
import itertools
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import optimum

import hillwise as hw
from hillwise.problems.knapsack import Knapsack

METHODS = ["random", "greedy", "climb", "anneal", "temper", "tabu", "beam", "exact", "auto"]


def solve(problem, method="auto", evaluations=5_000_000, **options):
    return hw.solve(problem, method, evaluations=evaluations, workers=1, **options)


def by_table(problem):
    best = np.zeros(problem.capacity + 1, np.int64)
    for value, weight in zip(problem.values, problem.weights, strict=True):
        if weight <= problem.capacity:
            best[weight:] = np.maximum(best[weight:], best[: len(best) - weight] + value)
    return best[-1]


@st.composite
def small(draw):
    items = draw(st.lists(st.tuples(st.integers(-3, 12), st.integers(0, 12)), max_size=8))
    value_unit, weight_unit = draw(st.sampled_from([(1, 1), (6, 4), (Decimal("0.1"), Decimal("0.01")), (1 / 7, 1)]))
    values, weights = [value * value_unit for value, _ in items], [weight * weight_unit for _, weight in items]
    return Knapsack(values, weights, draw(st.integers(0, 30)) * weight_unit)


@settings(max_examples=150)
@given(small(), st.sampled_from(["exact", "beam"]))
def test_proofs_agree_with_enumeration(problem, method):
    result = solve(problem, method)
    assert (result.status, result.value) == ("optimal", pytest.approx(optimum(problem)))


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=8)
@given(small())
def test_compiled_and_uncompiled_runs_are_the_same(method, problem):
    fast, slow = (solve(problem, method, 400, compiled=compiled) for compiled in (True, False))
    assert fast.compiled
    assert (fast.solution, fast.bound, fast.evaluations) == (slow.solution, slow.bound, slow.evaluations)
    assert fast.value <= optimum(problem) + 1e-9


@pytest.mark.parametrize("method", ["exact", "beam"])
@pytest.mark.parametrize(("offset", "noise"), [(10, 0), (-10, 0), (10, 2), (0, 0), (0, 30)])
def test_proofs_agree_with_dynamic_programming(method, offset, noise):
    for seed in range(20):
        rng = np.random.default_rng(seed)
        weights = rng.integers(11, 100, 40)
        values = weights + offset + rng.integers(-noise, noise + 1, 40)
        problem = Knapsack(values, weights, rng.integers(weights.sum()))
        result = solve(problem, method)
        assert (result.status, result.value) == ("optimal", by_table(problem))


@pytest.mark.parametrize("method", ["exact", "beam"])
def test_proofs_hold_among_many_equal_items(method):
    for seed in range(30):
        rng = np.random.default_rng(seed)
        values, weights = np.repeat(rng.integers(0, 40, (2, 4)), rng.integers(1, 30, 4), axis=1)
        problem = Knapsack(values, weights, rng.integers(weights.sum()))
        result = solve(problem, method)
        assert (result.status, result.value) == ("optimal", by_table(problem))


def test_a_beam_comes_near_the_optimum_where_the_bound_is_blind(data):
    """Ranking by the bound alone leaves this instance millions short of its published optimum."""
    problem = Knapsack.read(data / "knapsack/jooken/n_400_c_10000000000_g_6_f_0.1_eps_0.0001_s_100.in")
    assert 0 <= 9718504455 - solve(problem, "beam").value < 10_000


@pytest.mark.parametrize("width", [1, 2, 3, 10, 100])
def test_a_narrow_beam_brackets_the_optimum(width):
    for problem in [Knapsack([7, 5, 5], [4, 3, 3], 6), *hw.read("knapsack", "correlated:n=30,count=10")]:
        result = solve(problem, "beam", width=width)
        assert result.value <= by_table(problem) <= result.bound


def test_a_beam_whose_trail_runs_short_still_brackets_the_optimum(monkeypatch):
    monkeypatch.setattr("hillwise.methods.tree.beam.TRAIL_BYTES", 2**28 // 100)
    for problem in hw.read("knapsack", "correlated:n=40,count=10"):
        result = solve(problem, "beam", width=500)
        assert result.value <= by_table(problem) <= result.bound


@pytest.mark.parametrize("cache", [True, False])
def test_two_light_items_beat_the_best_ratio(cache):
    result = solve(Knapsack([7, 5, 5], [4, 3, 3], 6), "exact", cache=cache)
    assert (result.value, result.bound, result.solution) == (10, 10, [2, 3])


def test_published_optima_are_proved(data):
    with (data / "known.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["problem"] == "knapsack" and "jooken" not in row["input"]]
    assert rows
    for row in rows:
        result = solve(Knapsack.read(data / row["input"]))
        assert (result.status, result.value) == ("optimal", pytest.approx(float(row["value"]), abs=1e-4)), row["input"]


def test_decimal_weights_add_exactly():
    result = solve(Knapsack([0.1, 0.2, 0.25], [0.1, 0.2, 0.3], 0.3, names=["a", "b", "c"]))
    assert (result.value, result.solution) == (0.3, ["a", "b"])


def test_large_numbers_differ_by_one():
    big = 10**14
    problem = Knapsack([big, big + 1, big + 3, big + 2], [big, big + 1, big + 3, big + 2], 2 * big + 4)
    assert solve(problem).value == 2 * big + 4


@pytest.mark.parametrize("family", Knapsack.families)
def test_100_000_items_are_proved(family):
    assert solve(*hw.read("knapsack", f"{family}:n=100000"), evaluations=50_000_000).status == "optimal"


@given(problem=small())
def test_what_is_written_reads_back(tmp_path_factory, problem):
    extension, text = problem.write()
    (path := tmp_path_factory.mktemp("knapsack") / f"items{extension}").write_text(text)
    again = Knapsack.read(path)
    assert again.write() == (extension, text)
    for x in map(np.array, itertools.islice(itertools.product([1, 0], repeat=len(problem.values)), 8)):
        assert (again.objective(x), again.violation(x)) == (problem.objective(x), problem.violation(x))


def test_an_overweight_choice_is_explained_in_the_given_units():
    problem = Knapsack([1, 2], [1.5, 10], 11, names=["tent", "stove"])
    x = problem.unlabel(["stove", "tent"])
    assert problem.broken(x) == ["the items weigh 11.5, and the capacity is 11"]
    assert problem.draw(x).splitlines()[-2:] == ["stove      2      10", "2 of 2 items, weight 11.5 of 11"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 2], [1], 3), "same length"),
        (([1, 2], [1, -1], 3), "item 2"),
        (([1], [1], -3), "negative"),
        (([np.nan], [1], 3), "finite"),
        (([2**53, 1], [1, 1], 3), "too large"),
        (([1, 1], [2**53, 1], 3), "too many digits"),
        (([1, 2], [1, 1], 3, ["a", "a"]), "name of its own"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(hw.InputError, match=message):
        Knapsack(*arguments)
