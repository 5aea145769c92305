"""Training on a GPU. Without one, all of this is skipped."""

import numpy as np
import pytest
import torch

import hillwise as hw
from hillwise.methods.neural.options import NETWORKS

pytestmark = [
    pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU"),
    pytest.mark.filterwarnings("error::UserWarning"),
]

SMALL = {"batch": 8, "episodes": 8, "workers": 1}


def arrays(seed=0):
    return hw.read("sort", f"random:n=2-6,below=100,count=40,seed={seed}")


def values(model, instances, method="greedy"):
    """Decoding is on the CPU."""
    return np.array([hw.solve(one, method, model=model, workers=1).value for one in instances], float)


@pytest.mark.parametrize("network", NETWORKS)
@pytest.mark.parametrize("method", ["actor-critic", "ppo", "dqn", "mlp"])
def test_sorting_is_learned_on_a_gpu_and_done_on_a_cpu(method, network, tmp_path):
    out, teacher = tmp_path / "model.safetensors", {"teacher_evaluations": 200} if method == "mlp" else {}
    hw.train(arrays(), method=method, network=network, evaluations=50_000, device="cuda", out=out, **SMALL | teacher)
    assert (values(hw.load(out), arrays(1)) == 0).mean() >= 0.9


@pytest.mark.parametrize("method", ["mlp", "seq2seq"])
def test_a_table_is_learned_and_resumed(method):
    rows, options = hw.read("sort", "random:n=3,below=5,count=200"), {"teacher_evaluations": 100, "workers": 1}
    model = hw.train(rows, "table", method, evaluations=60_000, device="cuda", **options)
    resumed = hw.train(rows, resume=model, evaluations=30_000, workers=1)
    assert resumed.checkpoint["updates"] > model.checkpoint["updates"]
    assert (values(resumed, rows[:40], method) == 0).mean() >= 0.8


@pytest.mark.parametrize(
    ("problem", "family", "options"),
    [
        ("tsp", "uniform:n=8", {"method": "actor-critic", "baseline": "shared", "network": "attention"}),
        ("tsp", "uniform:n=6-9", {"method": "ppo", "network": "pointer"}),
        ("mis", "ba:n=12-16,m=2", {"method": "ppo", "network": "graph"}),
        ("mis", "ba:n=12-16,m=2", {"method": "dqn"}),
        ("mis", "ba:n=12-16,m=2", {"method": "dqn", "learn": "relaxed"}),
        ("maxcut", "ba:n=8,m=2", {"method": "actor-critic", "learn": "moves"}),
    ],
)
def test_cuda_graphs_and_resuming_change_nothing_but_rounding(problem, family, options):
    instances, options = hw.read(problem, f"{family},count=20"), options | SMALL | {"device": "cuda", "rate": 1e-4}
    options["graphs"] = True
    first = hw.train(instances, evaluations=1, **options).training["evaluations"]
    half = hw.train(instances, evaluations=4 * first, **options)
    resumed = hw.train(instances, resume=half, evaluations=3 * first, workers=1)
    whole = hw.train(instances, evaluations=half.training["evaluations"] + 3 * first, **options)
    plain = hw.train(instances, evaluations=half.training["evaluations"] + 3 * first, **options | {"graphs": False})

    def learned(model):
        return np.concatenate([(model.checkpoint[f"network/{n}"] - a).ravel() for n, a in model.initial.items()])

    for other in (resumed, plain):
        assert other.checkpoint["counts"].tolist() == whole.checkpoint["counts"].tolist()
        assert np.corrcoef(learned(other), learned(whole))[0, 1] > 0.999


@pytest.mark.parametrize("method", ["ppo", "dqn"])
@pytest.mark.parametrize(("first", "second"), [("cuda", "cpu"), ("cpu", "cuda")])
def test_training_goes_on_on_another_device(method, first, second):
    model = hw.train(arrays(), method=method, evaluations=1000, device=first, **SMALL)
    model = hw.train(arrays(), resume=model, evaluations=20_000, device=second, workers=1)
    assert (values(model, arrays(1)) == 0).mean() >= 0.9
