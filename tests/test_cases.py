"""Faults that other optimisation libraries have had, where the tests of one problem or method do not cover them."""

import networkx as nx
import numpy as np
import pytest

import hillwise as hw


@pytest.mark.parametrize("method", ["auto", "random", "climb", "anneal", "temper", "tabu", "beam", "exact", "diagram"])
def test_the_seed_alone_decides_a_run_on_a_cycle_of_five(method):
    problem, runs = hw.MaxCut(nx.cycle_graph(5)), {}
    for turn, seed in enumerate((0, 0, 7, 7)):
        np.random.seed(turn)  # noqa: NPY002
        result = hw.solve(problem, method, evaluations=300, seed=seed, workers=1, compiled=False)
        run = result.solution, [(step.evaluations, step.value) for step in result.history]
        assert result.value == 4 and runs.setdefault(seed, run) == run


@pytest.mark.parametrize("method", ["exact", "beam", "diagram"])
def test_a_bound_on_a_cut_keeps_its_sign_at_every_early_stop(method):
    problem = hw.MaxCut([(0, 1, 4), (1, 2, 3), (0, 2, -2)])
    results = [hw.solve(problem, method, evaluations=work, workers=1, compiled=False) for work in (1, 2, 3, 100)]
    assert all(result.bound is None or result.bound >= 7 for result in results)
    assert results[-1].value == 7


def test_fractional_distances_give_the_tour_around_the_rectangle():
    problem = hw.TSP(points=[(0, 0), (0.3, 0.4), (0.3, 0), (0, 0.4)])
    result = hw.solve(problem, "exact", evaluations=300, workers=1, compiled=False)
    assert result.value == pytest.approx(1.4)
    assert np.roll(result.x, -np.argmin(result.x)).tolist() in ([0, 2, 1, 3], [0, 3, 1, 2])
