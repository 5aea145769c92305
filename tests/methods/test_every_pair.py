"""Every method on every problem, against enumeration. A new method or problem is tested by being listed."""

import copy
import os
from functools import cache

import pytest
from oracle import feasible, optimum
from users import Assignment, Jobs

import hillwise as hw
from examples.auction import Auction
from examples.team import FastTeam, ProvableTeam, Team
from hillwise.api.instances import problem_class
from hillwise.api.listing import listing
from hillwise.methods.policy.learner import LEARNERS

SMALL = {
    "maxcut": "er:n=10,p=0.5",
    "mis": "er:n=11,p=0.3",
    "clique": "er:n=11,p=0.6",
    "knapsack": "correlated:n=10",
    "binpack": "uniform:n=5",
    "tsp": "uniform:n=7",
    "hp": "HPHHPPHH",
    "hp3d": "HHPPHH",
    "channel": "random:columns=5,seed=23",
    "ranking": "random:queries=4,features=3,documents=8,resolution=3",
    "trap": "blocks:n=8,k=4,shuffle=1",
    "sort": "random:n=5",
    Team: "random:n=9",
    FastTeam: "random:n=9",
    ProvableTeam: "random:n=9",
    Auction: "random:bids=9,goods=6",
    Assignment: "random:n=5",
    Jobs: "random:n=6",
}
PROBLEMS = [*listing()["problems"], *(problem for problem in SMALL if isinstance(problem, type))]
SAMPLED = {
    **dict.fromkeys(["td", "rout"], ("binpack", Jobs)),
    **dict.fromkeys(["ga", "neat", "dqn", "actor-critic", "boosting", "mlp", "seq2seq"], ("sort", Jobs)),
    **dict.fromkeys(["q", "sarsa", "sarsa-lambda"], ("hp", "knapsack", "maxcut", "tsp", "trap", Auction, Jobs)),
    **dict.fromkeys(["random", "temper", "tabu"], tuple({*PROBLEMS} - {"clique", "hp3d", "ranking"})),
    "stage": ("binpack", "maxcut", "mis", "channel", Jobs),
    "linkage": ("trap", "knapsack", "tsp", Assignment, Jobs),
    "sieve": ("trap", "hp", Team, FastTeam, Assignment, Jobs),
    "schemata": ("trap", Assignment, Jobs),
    "es": ("sort", "knapsack", "mis", Jobs),
    "ppo": ("sort", "knapsack", "mis", "maxcut", "tsp", "hp", Auction, Jobs),
}
"""Compiling every pair takes long, so these methods meet only some problems unless EVERY_PAIR=1 is set."""
SETTLING = {"ppo", "actor-critic", "dqn"}  # on one policy, which need not be the best
COMPLETE = {"exact", "diagram", "auto"}

each_problem = pytest.mark.parametrize("problem", PROBLEMS, ids=lambda problem: getattr(problem, "__name__", problem))
PAIRS = [
    pytest.param(problem, method, id=f"{getattr(problem, '__name__', problem)}-{method}")
    for problem in PROBLEMS
    for method, about in listing()["methods"].items()
    if all(hasattr(problem_class(problem), hook) for hook in about["needs"])
    and (os.environ.get("EVERY_PAIR") or problem in SAMPLED.get(method, [problem]))
]
each_pair = pytest.mark.parametrize(("problem", "method"), PAIRS)


@cache
def small(problem):
    (instance,) = hw.read(problem, SMALL.get(problem) or f"{problem_class(problem).families[0]}:n=6")
    return instance, optimum(instance)


def assert_sound(instance, best, result):
    sign = 1 if instance.sense == "max" else -1
    if result.bound is not None:
        assert sign * result.bound >= sign * best - 1e-9
    if result.x is None:
        assert (result.status, result.value, result.solution) == ("unknown", None, None)
        return
    assert feasible(instance, result.x)
    assert result.value == instance.objective(result.x)
    assert hw.verify(instance, result.solution).value == pytest.approx(result.value)
    assert sign * result.value <= sign * best + 1e-9
    if result.status == "optimal":
        assert result.value == pytest.approx(best)


@each_pair
def test_answers_and_bounds_are_sound_at_every_stop(problem, method):
    instance, best = small(problem)
    for evaluations in (0, 1, 2, 3, 5, 8, 13, 30, 100, 400):
        result = hw.solve(instance, method, evaluations=evaluations, seed=evaluations)
        assert result.compiled
        assert result.evaluations <= evaluations
        assert_sound(instance, best, result)


@each_pair
def test_enough_work_finds_the_optimum(problem, method):
    instance, best = small(problem)
    result = hw.solve(instance, method, evaluations=100_000, workers=2, target=best if method in LEARNERS else None)
    assert_sound(instance, best, result)
    if method in SETTLING:
        assert result.value == pytest.approx(best, rel=0.05)
    elif method != "greedy":
        assert result.value == pytest.approx(best)
    if method in COMPLETE:
        assert (result.status, result.stop, result.gap) == ("optimal", "proof", 0)


@each_pair
def test_compiled_and_uncompiled_runs_are_the_same(problem, method):
    instance, _ = small(problem)
    fast, slow = (hw.solve(instance, method, evaluations=600, seed=3, compiled=mode) for mode in (True, False))
    assert (fast.compiled, slow.compiled) == (True, False)
    same = ("value", "bound", "solution", "status", "stop", "evaluations")
    assert [fast.to_dict()[key] for key in same] == [slow.to_dict()[key] for key in same]


@each_pair
def test_a_warm_start_is_never_lost(problem, method):
    instance, best = small(problem)
    start = hw.solve(instance, "exact", evaluations=100_000)
    kept = copy.deepcopy(start.to_dict())
    for evaluations in (0, 100):
        assert hw.solve(instance, method, evaluations=evaluations, start=start).value == pytest.approx(best)
    assert start.to_dict() == kept


@each_problem
def test_hooks_pass_check(problem):
    assert "agree with the objective" in hw.check(small(problem)[0])[-1]
