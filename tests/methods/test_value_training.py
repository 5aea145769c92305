"""Value functions that are learned beforehand."""

import dataclasses
from functools import cache

import numpy as np
import pytest

import hillwise as hw


def packings(n=60, count=20, seed=0):
    return hw.read("binpack", f"uniform:n={n},count={count},seed={seed}", moves="single")


def mean_bins(instances, method, **options):
    return np.mean(
        [hw.solve(p, method, evaluations=60_000, seed=s, workers=1, **options).value for s, p in enumerate(instances)]
    )


@cache
def tuned():
    return hw.train(packings(100), "moves", "stage", evaluations=6_000_000, sweeps=100, workers=1)


@pytest.mark.parametrize("method", ["anneal", "climb"])
def test_a_saved_model_beats_its_controls_on_larger_unseen_instances(method, tmp_path):
    tuned().save(tmp_path / "value.safetensors")
    model, unseen = hw.load(tmp_path / "value.safetensors"), packings(500, count=8, seed=1)
    learned, plain = mean_bins(unseen, method, model=model), mean_bins(unseen, method)
    assert learned < min(plain, mean_bins(unseen, method, model=model, weights="random")) - 3
    assert (
        mean_bins(unseen, method, model=model.untrained()) == plain == mean_bins(unseen, method, model=model, gamma=0)
    )


@pytest.mark.parametrize(("method", "function"), [("stage", "linear"), ("td", "network"), ("rout", "quadratic")])
def test_a_fit_alone_carries_over(method, function):
    model = hw.train(packings(), "moves", method, evaluations=500_000, tune=False, function=function, workers=1)
    unseen = packings(200, count=6, seed=1)
    trained, untrained = (mean_bins(unseen, method, model=m, weights="frozen") for m in (model, model.untrained()))
    assert trained < untrained - 1
    annealed = hw.solve(unseen[0], "anneal", model=model, evaluations=1000)
    assert annealed.details["weights"].keys() == set(model.features)


@pytest.mark.parametrize("first", [10_000, 150_000])
def test_training_resumes_exactly_with_any_workers(first, tmp_path):
    instances, out, options = packings(30), tmp_path / "value.safetensors", {"sweeps": 100, "function": "network"}
    part = hw.train(instances, "moves", "td", evaluations=first, out=out, workers=1, **options)
    resumed = hw.train(instances, evaluations=200_000, out=out, resume=True, workers=2)
    whole = hw.train(instances, "moves", "td", evaluations=resumed.training["evaluations"] - 1, workers=1, **options)
    assert whole.checkpoint["rounds"] > part.checkpoint["rounds"]
    assert whole.checkpoint["centre"].any()
    assert all(np.array_equal(array, resumed.checkpoint[name]) for name, array in whole.checkpoint.items())


def test_a_model_that_does_not_fit_is_refused():
    model, (problem,) = tuned(), packings(count=1)
    with pytest.raises(hw.InputError, match="trained on the features"):
        hw.solve(problem, "anneal", model=dataclasses.replace(model, features=["other"]))
    with pytest.raises(hw.InputError, match="damaged"):
        hw.solve(problem, "stage", model=dataclasses.replace(model, weights=model.weights | {"schedule": np.zeros(3)}))
    with pytest.raises(hw.InputError, match="cannot follow"):
        hw.solve(problem, "tabu", model=model)


def test_a_model_is_not_followed_into_ruin_off_the_conditions_of_its_training():
    model = hw.load(hw.read("mis", "er:n=3000,p=0.001")[0].model_file())
    (dense,) = hw.read("mis", "er:n=1000,p=0.06")

    def size(**options):
        return hw.solve(dense, "anneal", evaluations=300_000, workers=1, **options).value

    slopes = model.weights["schedule"][0, 1:] / model.weights["function"][4:8]
    assert size(weights=dict(zip(model.features, slopes, strict=True))) == 0  # fixed weights are obeyed
    assert size(model=model) >= 0.97 * size()
    opposite = dataclasses.replace(model, weights=model.weights | {"schedule": -model.weights["schedule"]})
    wrong = [size(model=opposite, gamma=100), *(size(model=model, weights="random", gamma=5, seed=s) for s in range(4))]
    assert min(wrong) >= 0.85 * size()
