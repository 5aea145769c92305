from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import optimum

import hillwise as hw
from hillwise.problems.binpack import BinPacking

METHODS = ["random", "greedy", "climb", "anneal", "temper", "tabu", "beam", "exact", "auto"]


def solve(problem, method="auto", evaluations=5_000_000, **options):
    return hw.solve(problem, method, evaluations=evaluations, workers=1, **options)


def by_subsets(problem):
    """For each subset, the least pair of bins used and load of the last, over all orders of its items."""
    sizes, best = problem.sizes.tolist(), [(0, problem.capacity + 1)]
    for subset in range(1, 1 << len(sizes)):
        before = [(*best[subset ^ 1 << item], size) for item, size in enumerate(sizes) if subset >> item & 1]
        best.append(min((n, load + s) if load + s <= problem.capacity else (n + 1, s) for n, load, s in before))
    return best[-1][0]


@st.composite
def small(draw, most=9):
    capacity, unit = draw(st.integers(0, 24)), draw(st.sampled_from([1, 3, Decimal("0.1"), 10**12 + 1]))
    return BinPacking(
        [size * unit for size in draw(st.lists(st.integers(0, capacity), max_size=most))], capacity * unit
    )


@given(small(most=4))
def test_the_objective_agrees_with_the_table_of_subsets(problem):
    assert (optimum(problem) if len(problem.sizes) else 0) == by_subsets(problem)


@settings(max_examples=150)
@given(small(), st.sampled_from(["exact", "beam"]))
def test_proofs_agree_with_the_table_of_subsets(problem, method):
    result = solve(problem, method)
    assert (result.status, result.value) == ("optimal", by_subsets(problem))


def test_proofs_hold_where_first_fit_is_not_enough():
    rng, beaten = np.random.default_rng(0), 0
    for _ in range(150):
        problem = BinPacking(rng.integers(8, 26, 10), rng.integers(40, 60))
        best = by_subsets(problem)
        beaten += problem.objective(problem.greedy()) > best
        for method in ("exact", "beam"):
            result = solve(problem, method)
            assert (result.status, result.value) == ("optimal", best)
    assert beaten > 5


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=8)
@given(small())
def test_compiled_and_uncompiled_runs_are_the_same(method, problem):
    fast, slow = (solve(problem, method, 400, compiled=compiled) for compiled in (True, False))
    assert fast.compiled or method == "greedy"
    assert (fast.solution, fast.bound, fast.evaluations) == (slow.solution, slow.bound, slow.evaluations)
    assert fast.value >= by_subsets(problem)


@pytest.mark.parametrize("capacity", [150, 10**11])
def test_deltas_and_nudges_match_the_packing(capacity):
    rng, n = np.random.default_rng(1), 12
    problem = BinPacking(rng.integers(0, capacity // 2, n), capacity)
    state, made = problem.to_state(np.arange(n)), 0

    def figures():
        x = problem.from_state(state).astype(np.int64)
        assert problem.violation(x) == 0
        return problem.objective(x), np.sqrt(1 - np.bincount(x, problem.sizes, n) / capacity).sum()

    for move in rng.integers(problem.moves(), size=3000).tolist():
        if not np.isnan(delta := problem.delta(state, move)):
            (bins, roots), nudge, made = figures(), problem.nudge(state, move), made + 1
            problem.apply(state, move)
            assert figures() == pytest.approx((bins + delta, roots + nudge))
    assert made > 500


@pytest.mark.parametrize(
    ("name", "bins"),
    [("binpack1.txt#u120_08", 50), ("binpack2.txt#u250_07", 103), ("binpack5.txt#t60_00", 20)],
)
def test_published_optima_are_proved(data, name, bins):
    result = solve(*hw.read("binpack", f"{data}/binpack/{name}"), evaluations=50_000_000)
    assert (result.status, result.value, len(result.solution)) == ("optimal", bins, bins)


@pytest.mark.parametrize("method", ["auto", "exact", "greedy", "anneal", "random"])
def test_an_oversize_item_makes_it_infeasible(method):
    result = solve(BinPacking([13, 17], 10), method)
    assert (result.status, result.solution) == ("infeasible", None)
    assert result.nearest.broken == ["item 1 has size 13, and the capacity is 10"]
    assert result.nearest.solution == [[1], [2]]


def test_decimal_sizes_add_exactly():
    assert solve(BinPacking([0.1, 0.2, 0.15, 0.15], 0.3)).solution == [[1, 2], [3, 4]]


def test_100_000_items_beat_first_fit():
    (problem,) = hw.read("binpack", "uniform:n=100000")
    result = solve(problem)
    assert problem.sizes.sum() / 150 <= result.bound <= result.value < problem.objective(problem.greedy())


@given(problem=small())
def test_what_is_written_reads_back(tmp_path_factory, problem):
    extension, text = problem.write()
    (path := tmp_path_factory.mktemp("binpack") / f"sizes{extension}").write_text(text)
    again = BinPacking.read(path)
    assert (again.sizes.tolist(), again.capacity, again.scale) == (
        problem.sizes.tolist(),
        problem.capacity,
        problem.scale,
    )


def test_solutions_are_bins_of_item_numbers():
    problem = BinPacking([6, 5, 4.5], 10)
    assert problem.label(problem.unlabel([[2], [], [3, 1]])) == [[1, 3], [2]]
    assert problem.broken(np.array([1, 2, 1])) == ["the bin with item 1 holds 10.5, and the capacity is 10"]
    assert problem.draw(np.array([0, 1, 1])).splitlines()[1].endswith("| 9.5 = 5 + 4.5")
    for solution, message in [([[1], [2]], "item 3 is in no bin"), ([[1, 2], [2, 3]], "twice"), ([1, 2, 3], "bins")]:
        with pytest.raises(hw.InputError, match=message):
            problem.unlabel(solution)


@pytest.mark.parametrize(
    ("sizes", "capacity", "message"),
    [([1, -1], 3, "item 2"), ([1], -3, "negative"), ([[1]], 3, "list"), ([2**53, 1], 2**53, "too many digits")],
)
def test_bad_input_is_refused(sizes, capacity, message):
    with pytest.raises(hw.InputError, match=message):
        BinPacking(sizes, capacity)
