"""A network as the decoders use it."""

import numpy as np
import torch

from hillwise.core.task import Task
from hillwise.learning.model import Arrays
from hillwise.methods.neural.device import Device
from hillwise.methods.neural.inputs import scene_of, steps_of
from hillwise.methods.neural.network import Network
from hillwise.methods.neural.options import Neural
from hillwise.methods.policy.arena import Arena

CPU = Device(torch.device("cpu"), threads=1)  # a step of one instance is too small for more


class NetworkPolicy:
    def __init__(self, network: Network, device: Device = CPU, heft: int = 1) -> None:
        self.network, self.device, self.heft = network, device, heft

    @classmethod
    def of(cls, options: Neural, weights: Arrays, task: Task) -> "NetworkPolicy":
        network = Network.of(options, options.view(), task)
        network.reader.require_fits((shape := options.view().shape(task)).elements)
        network.load(weights)
        return cls(network, heft=network.numbers(shape))

    @torch.inference_mode()
    def begin(self, arena: Arena) -> None:
        reader, self.steps = self.network.reader, steps_of(arena)
        with self.device.working():
            self.code = reader.encode(scene_of(arena, reader.linked, self.device.place))
        self.memory = reader.start(self.code, arena.lanes)

    @torch.inference_mode()
    def scores(self, arena: Arena) -> np.ndarray:
        with self.device.working():
            steps = self.steps.map(lambda tensor: tensor.to(self.device.place))
            scores, _, self.memory = self.network(self.code, steps, self.memory)
        return scores.flatten(0, 2).cpu().numpy()

    def branch(self, parents: np.ndarray) -> None:
        self.memory = tuple(part[:, parents] for part in self.memory)
