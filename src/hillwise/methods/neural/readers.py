"""The parts of a network that read an instance's elements. Each sends signals on every candidate to the scorer."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from hillwise.core.errors import InputError
from hillwise.methods.neural.inputs import Scene, Steps

Tensors = tuple[Tensor, ...]
HEAD = 16  # units in a head of attention
MOST_MATCHES = 2**22  # in one operation on a CPU, during which Ctrl-C is not heard
SHARPEST = 10  # the largest signal of the attention model


class Reader(nn.Module):
    """The part of a plain MLP, which reads nothing."""

    recurrent = linked = False
    """Whether it has a memory of the steps before, and whether it reads the links."""
    among_candidates = False
    """Whether an element that is no candidate is out of play, though it is open, as in a diagram."""
    most_elements = math.inf
    """It encodes an instance in one go, which must neither outlast Ctrl-C nor fill the memory."""
    numbers_to_encode = numbers_to_step = 0
    """Roughly those that an update holds for each element: once, and at every step."""

    def __init__(self, columns: int, units: int, layers: int, signals: int) -> None:
        super().__init__()
        self.signals, self.context = (0, 0) if type(self) is Reader else (signals, units)

    def require_fits(self, elements: int) -> None:
        if elements > self.most_elements:
            raise InputError(
                f"this {type(self).__name__.lower()} network reads at most {self.most_elements:,} elements, got "
                f"{elements:,}; network=mlp has no such limit"
            )

    def encode(self, scene: Scene) -> Tensors:
        """What is worked out once for each instance."""
        return ()

    def start(self, code: Tensors, lanes: int) -> Tensors:
        """The memory before the first step, with the axes instances and lanes first."""
        return ()

    def forward(self, code: Tensors, steps: Steps, memory: Tensors) -> tuple[Tensor, Tensor, Tensors]:
        """Signals (..., slots, signals), a summary of the state (..., context), and the memory after the steps."""
        return steps.features[..., :0], steps.features[..., 0, :0], memory

    def point(self, queries: Tensor, targets: Tensor, steps: Steps) -> Tensor:
        """The match of (instances, queries, units) with the candidates' rows of (instances, elements, units)."""
        queries, targets = _heads(queries, self.signals), _heads(targets, self.signals)
        chosen = steps.elements.flatten(1, 2).long()[:, None].expand(-1, self.signals, -1, -1)
        size = 1 + MOST_MATCHES // targets[..., 0].numel() if queries.is_cpu else queries.shape[2]
        pieces = zip(queries.split(size, 2), chosen.split(size, 2), strict=True)
        matches = torch.cat([(some @ targets.mT).gather(3, own) for some, own in pieces], 2)
        matches = matches / math.sqrt(queries.shape[-1])
        return matches.movedim(1, -1).unflatten(1, steps.counts.shape[1:])


def _heads(x: Tensor, count: int) -> Tensor:
    return x.unflatten(-1, (count, -1)).transpose(1, 2)


def _attend(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> Tensor:
    count = max(1, math.gcd(queries.shape[-1], 8 * HEAD) // HEAD)
    queries, keys, values = (_heads(part, count) for part in (queries, keys, values))
    return F.scaled_dot_product_attention(queries, keys, values, attn_mask=mask[:, None]).transpose(1, 2).flatten(2)


def _rows(table: Tensor, elements: Tensor) -> Tensor:
    """The rows of (instances, elements, units) for (instances, lanes, steps), flat over the last two; 0 for -1."""
    elements = elements.flatten(1)[..., None]
    if not table.is_cpu:  # the gradient of a gather has many threads add to one row, each rounding its sum
        return (elements == torch.arange(table.shape[1], device=table.device)).to(table.dtype) @ table
    return table.gather(1, elements.clamp(min=0).expand(-1, -1, table.shape[-1])) * (elements >= 0)


class Pointer(Reader):
    """One LSTM reads the elements, and another the choices so far (Vinyals, Fortunato and Jaitly 2015)."""

    recurrent, most_elements = True, 10_000

    def __init__(self, columns: int, units: int, layers: int, signals: int) -> None:
        super().__init__(columns, units, layers, signals)
        self.embed, self.target = nn.Linear(columns, units), nn.Linear(2 * units, units, bias=False)
        self.encoder, self.decoder = (nn.LSTM(units, units, batch_first=True) for _ in range(2))
        self.query = nn.Linear(units, units)
        self.numbers_to_encode, self.numbers_to_step = 20 * units, 2 * signals

    def encode(self, scene: Scene) -> Tensors:
        embedded = self.embed(scene.elements)
        read = self.encoder(embedded)[0]
        final = _rows(read, scene.present.sum(1)[:, None] - 1)
        return embedded, self.target(torch.cat([embedded, read], -1)), final

    def start(self, code: Tensors, lanes: int) -> Tensors:
        final = code[2].expand(-1, lanes, -1)
        return final, torch.zeros_like(final)

    def forward(self, code: Tensors, steps: Steps, memory: Tensors) -> tuple[Tensor, Tensor, Tensors]:
        shape = steps.counts.shape
        chosen = _rows(code[0], steps.ends[..., 1]).view(-1, shape[2], self.context)
        states, memory = self.decoder(chosen, tuple(part.flatten(0, 1)[None].contiguous() for part in memory))
        signals = self.point(self.query(states).view(shape[0], -1, self.context), code[1], steps)
        return signals, states.unflatten(0, shape[:2]), tuple(part[0].unflatten(0, shape[:2]) for part in memory)


class _Layer(nn.Module):
    def __init__(self, units: int) -> None:
        super().__init__()
        self.project, self.mix = nn.Linear(units, 3 * units), nn.Linear(units, units)
        self.feed = nn.Sequential(nn.Linear(units, 4 * units), nn.ReLU(), nn.Linear(4 * units, units))
        self.gains, self.shifts = nn.Parameter(torch.ones(2, units)), nn.Parameter(torch.zeros(2, units))

    def forward(self, x: Tensor, present: Tensor) -> Tensor:
        share = present[:, None] / present.sum(1)[:, None, None]
        queries, keys, values = self.project(x).chunk(3, -1)
        x = self._normalised(x + self.mix(_attend(queries, keys, values, present[:, None])), share, 0)
        return self._normalised(x + self.feed(x), share, 1)

    def _normalised(self, x: Tensor, share: Tensor, which: int) -> Tensor:
        """Over the elements of each instance, leaving out those that only fill up."""
        x = x - share @ x
        return x * (self.gains[which] * torch.rsqrt(share @ x.square() + 1e-5)) + self.shifts[which]


class Attention(Reader):
    """The attention model (Kool, van Hoof and Welling 2019), with the decoder of POMO (Kwon et al. 2020)."""

    most_elements = 2048

    def __init__(self, columns: int, units: int, layers: int, signals: int) -> None:
        super().__init__(columns, units, layers, signals)
        self.embed, self.layers = nn.Linear(columns, units), nn.ModuleList(_Layer(units) for _ in range(layers))
        self.project, self.mix = nn.Linear(units, 5 * units, bias=False), nn.Linear(units, units)
        self.numbers_to_encode, self.numbers_to_step = 20 * units * layers, 2 * signals + 2

    def encode(self, scene: Scene) -> Tensors:
        x = self.embed(scene.elements)
        for layer in self.layers:
            x = layer(x, scene.present)
        return self.project(x).chunk(5, -1)

    def forward(self, code: Tensors, steps: Steps, memory: Tensors) -> tuple[Tensor, Tensor, Tensors]:
        firsts, lasts, keys, values, targets = code
        queries = _rows(firsts, steps.ends[..., 0]) + _rows(lasts, steps.ends[..., 1])
        visible = (steps.open | (steps.counts == 0)[..., None]).flatten(1, 2)
        seen = self.mix(_attend(queries, keys, values, visible))
        signals = SHARPEST * torch.tanh(self.point(seen, targets, steps).float())
        return signals, seen.unflatten(1, steps.counts.shape[1:]), memory
