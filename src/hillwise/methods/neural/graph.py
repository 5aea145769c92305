"""The reader of a graph."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from hillwise.methods.neural.inputs import Scene, Steps
from hillwise.methods.neural.readers import Reader, Tensors
from hillwise.methods.neural.wiring import MARKS, Dense, Sparse

LEAK = 0.2  # all elements look much alike, so plain rectifiers soon fall silent on all of them


class Graph(Reader):
    """structure2vec (Dai et al. 2017) on the open elements, run again at each step."""

    linked, most_elements = True, 4096

    def __init__(self, columns: int, units: int, layers: int, signals: int) -> None:
        super().__init__(columns, units, layers, signals)
        self.embed = nn.Linear(columns + 2 * MARKS, units)
        self.messages = nn.ModuleList(nn.Linear(units, units, bias=False) for _ in range(layers - 1))
        self.own, self.out = nn.Linear(units, units), nn.Linear(units, signals, bias=False)
        for layer in (self.embed, *self.messages, self.own):
            nn.init.normal_(layer.weight, std=layer.in_features**-0.5)
        self.out.weight.data *= 0.1
        self.numbers_to_step = units * (3 * layers + 2)

    def encode(self, scene: Scene) -> Tensors:
        links, sizes = scene.links, torch.linalg.vector_norm(scene.links, 1, (1, 2))
        return scene.elements, *_wiring(links).prepared(links, sizes.clamp(min=1e-30))

    def forward(self, code: Tensors, steps: Steps, memory: Tensors) -> tuple[Tensor, Tensor, Tensors]:
        shape, chosen = steps.counts.shape[1:], steps.elements.flatten(1, 2).long()
        live = open_ = steps.open.flatten(1, 2)
        if self.among_candidates:
            listed = torch.where(steps.mask().flatten(1, 2), chosen, chosen[..., :1])
            live = torch.zeros_like(open_).scatter_(2, listed, True)
        wiring = _wiring(open_)(code[1:], torch.stack([live, ~open_], -1))
        shares = (1 + wiring.degrees).reciprocal()
        inputs = torch.cat(
            [wiring.degrees.log1p() - 1.5, 4 * shares - 1, wiring.rows(code[0])], -1
        )  # centred on 3 links
        state = F.leaky_relu_(self.embed(inputs), LEAK)
        for message in self.messages:
            state = F.leaky_relu_(torch.addcmul(state, message(wiring.spread(state)), shares[..., :1]), LEAK)
        state = F.leaky_relu_(self.own(state), LEAK)
        summary = wiring.sums(state) / live.sum(2, keepdim=True).clamp(min=1)
        return wiring.picked(self.out(state), chosen).unflatten(1, shape), summary.unflatten(1, shape), memory


def _wiring(tensor: Tensor) -> type[Sparse | Dense]:
    return Sparse if tensor.is_cpu else Dense
