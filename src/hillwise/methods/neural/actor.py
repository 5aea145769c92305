"""A network as it plays in training."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from hillwise.methods.neural.device import Device
from hillwise.methods.neural.episodes import Chooser
from hillwise.methods.neural.inputs import Scene, Steps
from hillwise.methods.neural.network import Network, Output
from hillwise.methods.neural.readers import Tensors

Pick = Callable[[Output, Steps], Tensors]
"""The slots to take in a step, and then anything else that is to be noted of it."""


class Actor:
    def __init__(self, network: Network, device: Device, lanes: int, pick: Pick, valued: bool = False) -> None:
        self.network, self.device, self.lanes, self.pick, self.valued = network, device, lanes, pick, valued
        self.generator, self.notes = torch.Generator(device.place), list[Tensors]()
        self.encode, self.step = device.repeated(self._encode), device.repeated(self._step, self.generator)

    def seed(self, rng: np.random.Generator) -> None:
        self.generator.manual_seed(int(rng.integers(2**62)))

    def uniform(self, shape: torch.Size) -> Tensor:
        return torch.rand(shape, generator=self.generator, device=self.device.place)

    def meet(self, scene: Scene) -> Chooser:
        """Begin a batch of episodes."""
        (code, memory), self.notes = self.encode(scene), []

        def choose(steps: Steps) -> Tensor:
            nonlocal memory
            picked, memory = self.step(code, steps, memory)
            self.notes.append(picked[1:])
            return picked[0]

        return choose

    @torch.no_grad()
    def _encode(self, scene: Scene) -> tuple[Tensors, Tensors]:
        with self.device.precision():
            code = self.network.reader.encode(scene)
            return code, self.network.reader.start(code, self.lanes)

    @torch.no_grad()
    def _step(self, code: Tensors, steps: Steps, memory: Tensors) -> tuple[Tensors, Tensors]:
        with self.device.precision():
            output = self.network(code, steps, memory, self.valued)
        return self.pick(output, steps), output.memory
