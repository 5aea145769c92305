"""What is replayed as a CUDA graph keeps a graph's rules. A stand-in records and replays the operations on a CPU."""

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

import hillwise as hw
from hillwise.methods.neural import capture
from hillwise.methods.neural.device import Device
from hillwise.methods.neural.wiring import Dense

SMALL = {"batch": 3, "episodes": 3, "units": 8, "device": "cpu", "workers": 1}
NEEDS_THE_HOST = {"_local_scalar_dense", "nonzero", "masked_select", "equal", "lift_fresh"}


class Graph(TorchDispatchMode):
    """Unlike a real one it also runs what it records, which therefore stands for the first replay."""

    def __init__(self):
        super().__init__()
        self.operations, self.replays = [], 0

    def register_generator_state(self, generator):
        pass

    def __torch_dispatch__(self, function, types, arguments=(), keywords=None):
        result, name = function(*arguments, **keywords or {}), function.overloadpacket.__name__
        assert name not in NEEDS_THE_HOST
        views = function.is_view or "unsafe" in name or torch.Tag.inplace_view in function.tags
        if function.namespace == "aten" and not views:
            self.operations.append((function, arguments, keywords or {}, result))
        return result

    @torch.no_grad()
    def replay(self):
        for function, arguments, keywords, result in self.operations if self.replays else ():
            for fixed, new in zip(tree_leaves(result), tree_leaves(function(*arguments, **keywords)), strict=True):
                if isinstance(fixed, torch.Tensor) and fixed is not new:
                    fixed.data.copy_(new)
        self.replays += 1


@pytest.mark.parametrize(
    "options",
    [
        {"method": "actor-critic", "network": "attention", "baseline": "shared"},
        {"method": "ppo", "network": "pointer", "epochs": 1},
        {"method": "dqn", "network": "graph", "updates": 2},
    ],
)
def test_replays_train_exactly_as_plain_calls_do(options, monkeypatch):
    arrays, graphs = hw.read("sort", "random:n=3-4,count=8"), []
    monkeypatch.setattr("hillwise.methods.neural.network.PACKED_ON", None)
    monkeypatch.setattr("hillwise.methods.neural.graph._wiring", lambda tensor: Dense)
    monkeypatch.setattr(torch.backends.mkldnn, "enabled", False)

    def checkpoint():
        return hw.train(arrays, evaluations=200, **SMALL, **options).checkpoint

    plain = checkpoint()
    monkeypatch.setattr(torch.cuda, "CUDAGraph", lambda: graphs.append(Graph()) or graphs[-1])
    monkeypatch.setattr(torch.cuda, "graph", lambda graph, *_, **__: graph)
    monkeypatch.setattr(torch.cuda, "Stream", lambda place: None)
    monkeypatch.setattr(torch.cuda, "graph_pool_handle", lambda: None)
    monkeypatch.setattr(Device, "repeated", lambda self, f, generator=None: capture.Captured(f, self.place, generator))
    np.testing.assert_equal(checkpoint(), plain)
    assert sum(graph.replays > 1 for graph in graphs) >= 3  # the encoding, a step and an update
