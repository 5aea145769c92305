"""A reader of the elements, a scorer of the candidates, and a critic of the state."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from hillwise.core.errors import InputError
from hillwise.core.task import Task
from hillwise.learning.model import Arrays
from hillwise.methods.neural.graph import Graph
from hillwise.methods.neural.inputs import Steps
from hillwise.methods.neural.options import Neural
from hillwise.methods.neural.readers import Attention, Pointer, Reader, Tensors
from hillwise.methods.policy.arena import GAMES, View
from hillwise.methods.policy.board import RULE, Shape

READERS = {"mlp": Reader, "pointer": Pointer, "attention": Attention, "graph": Graph}
HIDDEN, SIGNALS = 32, 4  # beside a reader
PACKED_ON = "cpu"
PIECE = 2**12  # candidates in one operation on a CPU; more would leave its cache, and hold up Ctrl-C
WILDEST = 8  # standard deviations that a feature may lie from its mean
EXCLUDED = -1e9  # the score of an empty slot, which is finite so that its gradient is


class Output(NamedTuple):
    scores: Tensor
    values: Tensor
    """The return that the critic expects; empty unless it was asked for."""
    memory: Tensors


class Network(nn.Module):
    """With features it starts at the hand rule, if there is one, and else at equal scores."""

    mean: Tensor
    scale: Tensor

    def __init__(self, options: Neural, names: list[str], columns: int) -> None:
        super().__init__()
        units = options.units or HIDDEN
        hidden = units if options.network == "mlp" else HIDDEN
        self.reader = READERS[options.network](columns, units, options.layers, SIGNALS if names else 1)
        self.shows, self.ruled = bool(names), names[:1] == [RULE]
        self.register_buffer("mean", torch.zeros(len(names)))
        self.register_buffer("scale", torch.ones(len(names)))
        inputs = len(names) + self.reader.signals if names else 0
        if names:
            self.scorer = _perceptron(2 * inputs, hidden, 1)
            self.prior = nn.Parameter(torch.tensor([options.prior()]))
            nn.init.zeros_(self.scorer.get_parameter("4.weight"))
        self.critic = _perceptron(2 * inputs + self.reader.context + 1, hidden, 2)

    @classmethod
    def of(cls, options: Neural, view: View, task: Task, seed: int = 0) -> "Network":
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            network = cls(options.settled(), view.feature_names(task), view.columns(task))
        network.reader.among_candidates = view.learn not in GAMES
        return network

    def forward(self, code: Tensors, steps: Steps, memory: Tensors, valued: bool = False) -> Output:
        signals, context, memory = self.reader(code, steps, memory)
        mask, summary = steps.mask(), [context]
        if self.shows:
            inputs = ((steps.features - self.mean) * self.scale).clamp_(-WILDEST, WILDEST)
            inputs = torch.cat([inputs, signals], -1) if self.reader.signals else inputs
            mean = (inputs * mask[..., None]).sum(-2) / steps.counts.clamp(min=1)[..., None]
            scores = self._scores(inputs, mean, mask & (steps.counts > 1)[..., None])
            scores = scores + self.prior * steps.features[..., 0] if self.ruled else scores
            summary += [mean, inputs[..., 0, :]]
        else:
            scores = signals[..., 0].float()
        values = scores.new_zeros(0, 0, 0)
        if valued:  # a return grows with the steps left, which may be many more than in training
            left = steps.left[..., None].float()
            once, each = self.critic(torch.cat([*summary, 2 / (1 + left)], -1)).float().unbind(-1)
            values = (once + each * left[..., 0] / 4) * (steps.counts > 0)
        return Output(scores.masked_fill(~mask, EXCLUDED), values, memory)

    def _scores(self, inputs: Tensor, mean: Tensor, wanted: Tensor) -> Tensor:
        """Each candidate is seen beside the mean of all. A CPU skips the slots that do not count; a GPU would stall."""
        if inputs.device.type != PACKED_ON:
            return self.scorer(torch.cat([inputs, mean[..., None, :].expand_as(inputs)], -1))[..., 0].float()
        slots = wanted.flatten().nonzero()[:, 0]
        own = inputs.flatten(0, -2).index_select(0, slots)
        pairs = torch.cat([own, mean.flatten(0, -2).index_select(0, slots // wanted.shape[-1])], 1)
        scores = self.scorer(pairs) if len(pairs) <= PIECE else torch.cat([*map(self.scorer, pairs.split(PIECE))])
        return torch.zeros(wanted.numel()).scatter(0, slots, scores[:, 0].float()).view_as(wanted)

    def numbers(self, shape: Shape) -> int:
        """Roughly those that an update holds for each step that it scores."""
        scorer = 3 * sum(self.scorer.get_parameter("0.weight").shape) if self.shows else 0
        return shape.slots * (scorer + 8) + shape.elements * self.reader.numbers_to_step + 12 * self.reader.context

    def standardise(self, steps: Steps) -> None:
        """Take the features' scale from these steps. That changes no score before the first update."""
        seen = steps.features[steps.mask() & (steps.counts > 0)[..., None]]
        if self.shows and len(seen) > 1:
            spread = seen.std(0)
            self.mean.copy_(seen.mean(0))
            self.scale.copy_(1 / torch.where(spread > 1e-3 * seen.abs().mean(0), spread, seen.abs().mean(0) + 1))

    def arrays(self) -> Arrays:
        return {name: tensor.detach().cpu().numpy().copy() for name, tensor in self.state_dict().items()}

    def load(self, weights: Arrays) -> None:
        shapes = {name: tuple(tensor.shape) for name, tensor in self.state_dict().items()}
        if shapes != {name: a.shape for name, a in weights.items() if np.isfinite(a).all()}:
            raise InputError("the model's weights do not fit this problem and these options")
        self.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})


def _perceptron(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(inputs, hidden), nn.ReLU(True), nn.Linear(hidden, hidden), nn.ReLU(True), nn.Linear(hidden, outputs)
    )
