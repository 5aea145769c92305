"""What methods do differently where an instance is large, a step is long, or a value is huge."""

import signal

import numpy as np
import pytest

import hillwise as hw
from examples.team import Team
from hillwise.methods.policy import board, steps


@pytest.mark.parametrize("method", ["schemata", "linkage"])
def test_a_tight_budget_is_met_within_a_few_calls(method):
    (team,) = hw.read(Team, "random:n=2000")
    result = hw.solve(team, method, evaluations=20, workers=1, compiled=False)
    assert (team.cost * result.x).sum() > team.budget - team.cost.max()


@pytest.mark.parametrize("method", ["greedy", "beam", "es", "ppo"])
def test_a_construction_that_is_cut_short_gives_the_best_that_it_scored(method):
    values = []
    result = hw.maximize(lambda x: values.append(x.sum()) or x.sum(), hw.Binary(200), method, evaluations=100)
    assert result.value == max(values) > 0


@pytest.mark.parametrize("method", ["anneal", "climb", "temper", "tabu", "beam", "q"])
def test_a_huge_penalty_on_the_way_does_not_cost_the_value_its_digits(method):
    def objective(x):
        return x.sum() + 0.25 - 1e18 * (x[0] == x[1])

    assert hw.maximize(objective, hw.Binary(5), method, evaluations=3000, compiled=False).value == 4.25


def test_a_policy_that_sees_only_some_open_vertices_still_leaves_none(monkeypatch):
    (graph,) = hw.read("mis", "er:n=200,p=0.05")
    model = hw.train(hw.read("mis", "er:n=20,p=0.2,count=3"), "steps", "es", evaluations=1, workers=1).untrained()
    whole = hw.solve(graph, "greedy", model=model)
    monkeypatch.setattr(steps, "LOOKS", 0)
    narrow = hw.solve(graph, "greedy", model=model)
    starts, neighbours = graph.graph.starts, graph.graph.neighbours
    assert all(narrow.x[v] != narrow.x[neighbours[starts[v] : starts[v + 1]]].any() for v in range(200))
    assert narrow.solution != whole.solution


def test_a_step_that_tries_each_candidate_does_not_depend_on_where_it_pauses(monkeypatch):
    def trace():
        weights = np.arange(6) - 2
        result = hw.maximize(lambda x: x @ weights, hw.Integers([5] * 6), "ppo", evaluations=1500, compiled=False)
        return result.x.tolist(), [step.value for step in result.history]

    whole = trace()
    monkeypatch.setattr(board, "slices", lambda _: iter(lambda: 3, None))
    assert trace() == whole


@pytest.mark.parametrize("method", ["es", "ppo"])
def test_ctrl_c_is_heard_within_such_a_step(method):
    calls = []

    def objective(x):
        calls.append(None)
        if len(calls) == 3:
            signal.raise_signal(signal.SIGINT)
        return x.sum()

    assert hw.maximize(objective, hw.Integers([2000] * 3), method, seconds=600, compiled=False).stop == "interrupt"
    assert len(calls) < 500
