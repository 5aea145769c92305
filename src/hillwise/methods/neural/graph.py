"""The reader of a graph."""

import torch
from torch import Tensor, nn

from hillwise.methods.neural.inputs import Scene, Steps
from hillwise.methods.neural.readers import Reader, Tensors


class Graph(Reader):
    """structure2vec (Dai et al. 2017) on the open elements, run again at each step."""

    linked = True

    def __init__(self, columns: int, units: int, layers: int, signals: int) -> None:
        super().__init__(columns, units, layers, signals)
        self.rounds, self.embed = layers, nn.Linear(columns + 3, units)
        self.message, self.whole, self.own = (nn.Linear(units, units, bias=False) for _ in range(3))
        self.out = nn.Linear(units, signals)

    def encode(self, scene: Scene) -> Tensors:
        """The links are scaled so that those of a typical element add up to 1."""
        total = scene.links.abs().sum((1, 2)) / scene.present.sum(1)
        return scene.elements, scene.links / total.clamp(min=1e-9)[:, None, None]

    def forward(self, code: Tensors, steps: Steps, memory: Tensors) -> tuple[Tensor, Tensor, Tensors]:
        """Tensors here have the axes instances, elements and queries, so that one product serves all queries."""
        elements, links = code
        open_ = steps.open.flatten(1, 2).mT.to(links.dtype)
        dynamic = torch.stack([open_, links.abs() @ open_, links @ (1 - open_)], -1)
        own = self.embed(torch.cat([dynamic, elements[:, :, None].expand(-1, -1, open_.shape[2], -1)], -1))
        state = own.relu()
        for _ in range(self.rounds - 1):
            state = (own + self.message((links @ state.flatten(2)).view_as(state))).relu()
        summary = (state * open_[..., None]).sum(1) / open_.sum(1).clamp(min=1)[..., None]
        chosen = steps.elements.flatten(1, 2)[..., None].expand(-1, -1, -1, self.context)
        signals = self.out((self.own(state.transpose(1, 2).gather(2, chosen)) + self.whole(summary)[:, :, None]).relu())
        return signals.unflatten(1, steps.counts.shape[1:]), summary.unflatten(1, steps.counts.shape[1:]), memory
