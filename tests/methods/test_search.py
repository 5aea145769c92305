"""Limits, seeds, threads and the quality that the methods owe to any problem."""

import math
import signal

import numpy as np
import pytest
from users import Assignment, Jobs

import hillwise as hw
from examples.team import FastTeam, ProvableTeam, Team
from hillwise.methods import METHODS
from hillwise.methods.policy.learner import LEARNERS
from hillwise.methods.tree import memory

LOCAL = ["climb", "anneal", "temper", "tabu"]
COMPLETE = ["exact", "auto", "schemata", "linkage"]  # on a tiny space
UNIVERSAL = [name for name, method in METHODS.items() if not method.needs]


def graph(n=120, seed=0):
    return hw.read("maxcut", f"er:n={n},p=0.1,seed={seed}")[0]


def trace(result):
    return result.to_dict()["solution"], [(step.evaluations, step.value) for step in result.history]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("workers", [1, 3])
def test_equal_seeds_give_equal_runs(method, workers):
    problem, runs = graph(), {}
    for turn, seed in enumerate((0, 7, 0, 7)):
        np.random.seed(turn)  # noqa: NPY002
        evaluations = 3000 if method == "linkage" else 12_000 if method in LEARNERS else 60_000
        result = hw.solve(problem, method, evaluations=evaluations, seed=seed, workers=workers)
        assert runs.setdefault(seed, trace(result)) == trace(result)
    assert method in ("greedy", "exact", "diagram") or runs[0] != runs[7]


@pytest.mark.parametrize("method", [*LOCAL, "random", "exact", "beam", "diagram", "auto", "schemata"])
def test_the_limit_on_evaluations_is_met_exactly(method):
    result = hw.solve(graph(), method, evaluations=23_457, workers=2)
    assert (result.evaluations, result.stop) == (23_457, "evaluations")


@pytest.mark.parametrize("method", [*LOCAL, "auto"])
def test_a_target_ends_the_run(method):
    problem = graph()
    target = hw.solve(problem, "greedy").value
    result = hw.solve(problem, method, evaluations=10**8, target=target)
    assert (result.stop, result.value >= target) == ("target", True)


@pytest.mark.parametrize("method", LOCAL)
@pytest.mark.parametrize("scale", [1e-9, 1e9])
def test_search_is_as_good_at_any_scale_of_weights(method, scale):
    weights = np.triu(np.random.default_rng(0).normal(size=(24, 24)), 1)
    best = hw.solve(hw.MaxCut(weights + weights.T), "exact", evaluations=10**8).value
    result = hw.solve(hw.MaxCut(scale * (weights + weights.T)), method, evaluations=200_000, workers=1)
    assert result.value / scale == pytest.approx(best)


@pytest.mark.parametrize("method", LOCAL)
def test_rules_need_no_penalty_weights(method):
    team = Team.generate(np.random.default_rng(1), 40)
    best = hw.solve(ProvableTeam(team.skill, team.cost, team.budget), "exact", evaluations=10**8)
    assert best.status == "optimal"
    assert hw.solve(team, method, evaluations=300_000, workers=1).value >= 0.99 * best.value
    assert hw.solve(Jobs.generate(np.random.default_rng(1), 40), method, evaluations=100_000).status == "feasible"


def test_rules_alone_are_solved():
    def attacks(x):
        count = 0
        for i in range(len(x)):
            for j in range(i):
                count += abs(x[i] - x[j]) == i - j
        return count

    result = hw.minimize(lambda x: 0, hw.Permutation(30), violation=attacks, evaluations=500_000, target=0)
    assert attacks(result.solution) == 0


@pytest.mark.parametrize("method", LOCAL)
def test_search_beats_random_sampling(method):
    problem = Assignment.generate(np.random.default_rng(0), 15)
    searched, sampled = (hw.solve(problem, name, evaluations=20_000).value for name in (method, "random"))
    assert searched < sampled


def test_wide_integer_ranges_are_searched_at_every_scale():
    result = hw.minimize(lambda x: abs(x[0] - 123_456) + abs(x[1] - 7), hw.Integers([10**6] * 2), evaluations=50_000)
    assert result.solution.tolist() == [123_456, 7]


@pytest.mark.parametrize("workers", [2, 5])
def test_workers_share_a_proof(workers):
    (problem,) = hw.read("clique", "er:n=110,p=0.8")
    alone, shared = (hw.solve(problem, "exact", evaluations=10**7, workers=count) for count in (1, workers))
    assert (shared.status, shared.value) == ("optimal", alone.value)
    assert shared.evaluations < 2 * alone.evaluations


@pytest.mark.parametrize("workers", [1, 2, 5, 12])
def test_workers_enumerate_each_solution_once(workers):
    (problem,) = hw.read("trap", "blocks:n=16,k=4")
    result = hw.solve(problem, "exact", evaluations=10**6, workers=workers)
    assert (result.value, result.evaluations) == (16, 2**16 + workers - 1)


def test_a_proof_that_runs_out_of_memory_keeps_a_true_bound(monkeypatch):
    problem = graph(n=26)
    best = hw.solve(problem, "exact", evaluations=10**8).value
    monkeypatch.setattr(memory, "machine_bytes", lambda: 16_000)
    result = hw.solve(problem, "exact", evaluations=10**8, workers=1)
    assert (result.stop, result.bound >= best) == ("memory", True)


@pytest.mark.parametrize("method", ["auto", "random", "anneal", "linkage"])
def test_a_search_does_not_draw_what_its_user_hid_with_the_same_seed(method):
    hidden = np.random.default_rng(0).integers(20, size=30)
    space = hw.Integers([20] * 30)
    assert hw.minimize(lambda x: np.abs(x - hidden).sum(), space, method, evaluations=5, compiled=False).value > 50


def test_options_and_limits_may_come_from_numpy():
    plain, width = hw.solve(graph(), "beam", width=100, evaluations=5000, workers=1), np.int8(100)
    limits = {"evaluations": np.int64(5000), "workers": np.int64(1), "seed": np.int64(0)}
    assert trace(hw.solve(graph(), hw.Beam(width=width), **limits)) == trace(plain)
    assert hw.bound(graph(), width).relaxed == hw.bound(graph(), 100).relaxed


def test_a_callback_sees_improvements_and_can_stop_the_run():
    problem, seen = graph(), []

    def callback(progress):
        seen.append(progress.value)
        assert progress.value == problem.objective(progress.x)
        return len(seen) == 3

    result = hw.solve(problem, "anneal", evaluations=10**9, callback=callback)
    assert (result.stop, seen, result.value) == ("callback", sorted(seen), seen[-1])


def test_ctrl_c_returns_the_best_so_far():
    values = []

    def objective(x):
        values.append(int(x.sum()))
        if len(values) == 500:
            signal.raise_signal(signal.SIGINT)
        return values[-1]

    result = hw.maximize(objective, hw.Binary(400), "climb", evaluations=10**5, compiled=False)
    assert (result.stop, result.value) == ("interrupt", max(values))
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_ctrl_c_in_the_final_check_does_not_cost_the_answer(monkeypatch):
    monkeypatch.setattr(Team, "label", lambda self, x: signal.raise_signal(signal.SIGINT) or x.tolist(), raising=False)
    (team,) = hw.read(Team, "random:n=9")
    result = hw.solve(team, "anneal", evaluations=200, compiled=False)
    assert (result.stop, result.value) == ("interrupt", team.objective(np.array(result.solution)))


def test_a_refused_allocation_ends_the_run_with_its_best_answer(monkeypatch):
    monkeypatch.setattr("hillwise.core.bridge.Bound.rebound", lambda *_: np.zeros(2**62, np.int8))
    result = hw.solve(graph(), "beam", evaluations=10**6, workers=1)
    assert (result.stop, result.value) == ("memory", hw.solve(graph(), "beam", width=1, workers=1).value)


def test_a_proof_with_no_room_for_its_first_descent_still_has_the_greedy_answer(monkeypatch):
    monkeypatch.setattr(memory, "machine_bytes", lambda: 16_000)
    result = hw.solve(graph(), "exact", seconds=60, workers=1)
    assert (result.stop, result.details["winner"]) == ("memory", "greedy")
    assert result.value == hw.solve(graph(), "greedy").value < result.bound


def test_greedy_ends_after_one_solution_even_if_the_start_is_better():
    start = hw.solve(graph(), "anneal", evaluations=50_000, workers=1)
    result = hw.solve(graph(), "greedy", start=start, evaluations=10**6)
    assert (result.stop, result.value, result.evaluations) == ("finished", start.value, 120)


def test_random_steps_are_uniform_among_many_actions():
    (cities,) = hw.read("tsp", "uniform:n=5000")
    mean_leg = hw.solve(cities, "random", evaluations=5000, workers=1).value / 5000
    assert mean_leg == pytest.approx(0.5214, rel=0.03)  # between two random points of the unit square


@pytest.mark.parametrize("method", ["climb", "tabu"])
def test_a_large_instance_becomes_feasible_in_a_few_sweeps(method):
    assert hw.solve(*hw.read(FastTeam, "random:n=20000"), method, evaluations=100_000, workers=1).status == "feasible"


@pytest.mark.parametrize("method", UNIVERSAL)
@pytest.mark.parametrize("space", [hw.Binary(0), hw.Binary(1), hw.Permutation(1), hw.Integers([1, 1])], ids=repr)
def test_tiny_spaces(method, space):
    evaluations = 2500 if method in LEARNERS else 50  # they play a whole batch of episodes at once
    result = hw.maximize(lambda x: x.sum(), space, method, evaluations=evaluations, compiled=False)
    assert result.value == space.last().sum()


@pytest.mark.parametrize("method", [*LOCAL, "exact", "random"])
def test_an_infinite_value_marks_a_solution_as_infeasible(method):
    def objective(x):
        return x.sum() if x.sum() <= 3 else -math.inf

    assert hw.maximize(objective, hw.Binary(8), method, evaluations=3000, compiled=False).value == 3


@pytest.mark.parametrize("method", UNIVERSAL)
def test_impossible_rules_give_no_solution(method):
    def rules(x):
        return abs(x[0] + x[1] - 2), int(x[0] == x[1])

    def solve(**more):
        return hw.maximize(lambda x: 0, hw.Binary(2), method, violation=rules, evaluations=500, compiled=False, **more)

    result = solve()
    assert (result.status, result.solution) == ("infeasible" if method in COMPLETE else result.status, None)
    assert result.status == "unknown" or method in (*COMPLETE, "beam", "greedy")
    assert result.nearest.broken
    with pytest.raises(hw.InputError, match="start is not feasible: rule 2"):
        solve(start=[1, 1])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "aneal"}, "did you mean 'anneal'"),
        ({"method": "beam", "widht": 3}, "did you mean 'width'"),
        ({"method": "beam", "width": 0}, "width must be a whole number of at least 1, got 0"),
        ({"method": "anneal", "hot": 1.0}, "give both"),
        ({"method": "exact", "cache": "no"}, "cache must be true or false"),
        ({"seconds": -1}, "seconds must be"),
        ({"seconds": math.nan}, "seconds must be"),
        ({"workers": 0}, "workers must be"),
        ({"start": [999]}, "there is no vertex 999"),
    ],
)
def test_bad_options_are_named(arguments, message):
    with pytest.raises(hw.InputError, match=message):
        hw.solve(graph(), **arguments)
