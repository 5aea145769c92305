"""A saved model of each kind, which every later release must open and follow. They are never made anew."""

from pathlib import Path

import numpy as np
import pytest
from oracle import optimum
from users import Jobs

import hillwise as hw


def sample(name):
    return hw.load(Path(__file__).with_name("samples") / f"{name}-1.safetensors")


def results(problem, model, **options):
    """Of the model, and of its untrained self."""
    return [hw.solve(problem, model=m, workers=1, **options).value for m in (model, model.untrained())]


@pytest.mark.parametrize("name", ["es-network", "ga-checkpoint", "neat-genome", "boosting-policy", "mlp-policy"])
def test_a_policy_sorts(name):
    if extra := {"boosting-policy": "xgboost", "mlp-policy": "torch"}.get(name):
        pytest.importorskip(extra)
    trained, untrained = results(hw.Sort([7, 0, 4, 9]), sample(name), method="greedy", compiled=False)
    assert trained == 0 < untrained


@pytest.mark.parametrize("name", ["mlp-table", "seq2seq-table"])
def test_a_network_predicts_a_sorted_row(name):
    pytest.importorskip("torch")
    assert results(hw.Sort([3, 0, 2]), sample(name)) == [0, None]


def test_a_table_plays_its_instance():
    jobs = Jobs(np.array([[4, 9, 7], [3, 8, 5], [6, 2, 9], [1, 7, 3], [8, 2, 6]]), np.array([3, 4, 2, 5, 3]))
    assert results(jobs, sample("q-table"), method="q", episodes=0, compiled=False) == [optimum(jobs), None]


def test_a_value_function_guides_annealing():
    (problem,) = hw.read("binpack", "uniform:n=200", moves="single")
    trained, untrained = results(problem, sample("stage-function"), method="anneal", evaluations=30_000)
    assert trained < untrained - 1


def test_a_checkpoint_is_resumed():
    model = sample("ga-checkpoint")
    resumed = hw.train(hw.read("sort", "random:n=2-10,count=5"), resume=model, evaluations=1, workers=1)
    assert resumed.checkpoint["generations"] == model.checkpoint["generations"] + 1
    assert resumed.training["validation"] == "mean value 0"


def test_a_model_holds_its_defaults_as_values():
    options = hw.train(hw.read("sort", "random:n=4,count=5"), "steps", "ga", evaluations=0).training["options"]
    assert [name for name, value in options.items() if value is None] == ["batch"]  # which the instances decide
