"""The networks of the tabular form."""

import copy

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from hillwise.core.errors import InputError
from hillwise.core.extras import require_extra
from hillwise.learning.model import Arrays
from hillwise.methods.neural.device import Device
from hillwise.methods.neural.policy import CPU
from hillwise.methods.neural.training import AVERAGED, STEEPEST, blend, members
from hillwise.methods.supervised.options import SupervisedNetwork
from hillwise.methods.supervised.table import TABLE, Layout, Predictor

BATCH = 128  # rows in an update
MOST_TOKENS = 10_000
BLOCK = 1024  # rows predicted at once


class Regression(nn.Module):
    def __init__(self, layout: Layout, units: int, layers: int) -> None:
        super().__init__()
        self.layout, widths = layout, [layout.width] + [units] * layers
        hidden = [part for at in range(layers) for part in (nn.Linear(widths[at], widths[at + 1]), nn.ReLU())]
        self.layers = nn.Sequential(*hidden, nn.Linear(widths[-1], layout.width))

    def coded(self, rows: np.ndarray) -> np.ndarray:
        return self.layout.scaled(rows)

    def loss(self, inputs: Tensor, outputs: Tensor) -> Tensor:
        return F.mse_loss(self.layers(inputs), outputs)

    def predict(self, inputs: Tensor) -> np.ndarray:
        return self.layout.rounded(self.layers(inputs).cpu().numpy())


class EncoderDecoder(nn.Module):
    """Each number is a token (Sutskever, Vinyals and Le 2014). One more stands for the start, and for any new one."""

    def __init__(self, layout: Layout, units: int, layers: int) -> None:
        super().__init__()
        self.values = layout.values
        if len(self.values) > MOST_TOKENS:
            raise InputError(
                f"the table of seq2seq takes at most {MOST_TOKENS:,} different numbers; a policy takes any"
            )
        self.embed, self.out = nn.Embedding(len(self.values) + 1, units), nn.Linear(units, len(self.values))
        self.encoder, self.decoder = (nn.LSTM(units, units, batch_first=True) for _ in range(2))

    def coded(self, rows: np.ndarray) -> np.ndarray:
        places = self.values.searchsorted(rows).clip(max=len(self.values) - 1)
        return np.where(self.values[places] == rows, places, len(self.values))

    def loss(self, inputs: Tensor, outputs: Tensor) -> Tensor:
        before = F.pad(outputs[:, :-1], (1, 0), value=len(self.values))
        states, _ = self.decoder(self.embed(before), self.encoder(self.embed(inputs))[1])
        return F.cross_entropy(self.out(states).flatten(0, 1), outputs.flatten())

    def predict(self, inputs: Tensor) -> np.ndarray:
        memory, tokens = self.encoder(self.embed(inputs))[1], [torch.full_like(inputs[:, :1], len(self.values))]
        for _ in range(inputs.shape[1]):
            state, memory = self.decoder(self.embed(tokens[-1]), memory)
            tokens.append(self.out(state).argmax(-1))
        return self.values[torch.cat(tokens[1:], 1).cpu().numpy()]


class NetworkPredictor(Predictor):
    """It predicts with an average of the recent weights."""

    def __init__(self, options: SupervisedNetwork, layout: Layout, seed: int, threads: int | None) -> None:
        options = options.settled(TABLE)
        self.device, self.updates = Device.of(options, threads) if threads else CPU, 0
        kind = Regression if options.network == "mlp" else EncoderDecoder
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed % 2**63)
            self.network = kind(layout, options.units or 0, options.layers).to(self.device.place)
        self.average, self.parameters = copy.deepcopy(self.network), list(self.network.parameters())
        if threads:
            require_extra("torch._dynamo", options.name)  # which the first optimiser would import, on the clock
            self.optimiser = torch.optim.Adam(self.parameters, options.rate or 0, fused=True)
            self.batch = options.batch or BATCH

    def _coded(self, rows: np.ndarray) -> Tensor:
        return torch.from_numpy(self.network.coded(rows)).to(self.device.place)

    def fit(self, inputs: np.ndarray, outputs: np.ndarray, rng: np.random.Generator) -> int:
        chosen = rng.integers(len(inputs), size=self.batch)
        with self.device.working():
            self.optimiser.zero_grad()
            self.network.loss(self._coded(inputs[chosen]), self._coded(outputs[chosen])).backward()
            nn.utils.clip_grad_norm_(self.parameters, STEEPEST)
            self.optimiser.step()
            blend(self.average, self.network, 1 / (1 + AVERAGED * self.updates))  # type: ignore[arg-type]
        self.updates += 1
        return self.batch

    @torch.inference_mode()
    def predict(self, inputs: np.ndarray) -> np.ndarray:
        with self.device.working():
            blocks = np.split(inputs, range(BLOCK, len(inputs), BLOCK))
            return np.concatenate([self.average.predict(self._coded(block)) for block in blocks])

    def arrays(self) -> Arrays:
        return _arrays("average", self.average.state_dict())

    def load(self, weights: Arrays) -> None:
        _load(self.average, members(weights, "average"))

    def checkpoint(self) -> Arrays:
        arrays = self.arrays() | _arrays("network", self.network.state_dict()) | {"updates": np.array([self.updates])}
        for at, state in self.optimiser.state_dict()["state"].items():
            arrays |= _arrays(f"adam {at}", state)
        return arrays

    def restore(self, checkpoint: Arrays) -> None:
        self.load(checkpoint)
        _load(self.network, members(checkpoint, "network"))
        self.updates = int(checkpoint["updates"][0])
        state = {
            at: {name: torch.tensor(a).squeeze() if name == "step" else torch.tensor(a) for name, a in saved.items()}
            for at in range(len(self.parameters))
            if (saved := members(checkpoint, f"adam {at}"))
        }
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": state})


def _arrays(group: str, tensors: dict[str, Tensor]) -> Arrays:
    return {f"{group}/{name}": tensor.detach().cpu().numpy().copy() for name, tensor in tensors.items()}


def _load(network: nn.Module, weights: Arrays) -> None:
    try:
        network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
    except RuntimeError:
        raise InputError("the model's weights do not fit its options") from None
