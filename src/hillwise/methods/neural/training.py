"""What the trainers of networks share: the batches, the optimiser and the checkpoint."""

import copy
from abc import abstractmethod
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np
import torch
from torch import Tensor

from hillwise.core.errors import InputError
from hillwise.core.extras import require_extra
from hillwise.learning.model import Arrays
from hillwise.learning.trainer import Course, Cut
from hillwise.methods.neural.device import Device
from hillwise.methods.neural.episodes import Chooser, Episodes, measured_units, recorded
from hillwise.methods.neural.inputs import Scene, Steps
from hillwise.methods.neural.network import Network, Output
from hillwise.methods.neural.options import Neural
from hillwise.methods.neural.policy import NetworkPolicy
from hillwise.methods.neural.rounds import Batch
from hillwise.methods.policy.arena import Arena, Policy, Work
from hillwise.methods.policy.board import Game
from hillwise.methods.policy.learner import PolicyTraining

HEAVY = 10**8  # bytes in a round whose updates take long enough on a CPU to be cut short
AVERAGED = 0.1  # the last share of the updates whose weights make up a model
STEEPEST = 1.0  # the longest gradient


class NeuralTraining(PolicyTraining):
    """Nothing depends on the share of the budget gone, so that a resumed run goes on as the first would have.

    The model is an average of the recent weights, which does the work of a falling learning rate.
    """

    options: Neural

    def __init__(self, options: Neural, course: Course, episodes: int, least_episodes: int = 1) -> None:
        super().__init__(options, course)
        options, tasks, shape = self.options, course.tasks, self.view.shape(*course.tasks)
        self.device = device = Device.of(options, course.workers)
        batch = Batch.of(options, shape, len(tasks), device, episodes, least_episodes)
        network = Network.of(options, self.view, tasks[0], course.seed % 2**63)
        network.reader.require_fits(self.view.shape(*tasks, *course.held_out).elements)
        batch.require_room(needed := batch.memory(network, shape, self.scored(network, shape.steps)), device)
        self.heavy = needed > HEAVY and not device.gpu
        self.network, self.average, self.examinee = (copy.deepcopy(network).to(device.place) for _ in range(3))
        self.parameters = list(self.network.parameters())
        require_extra("torch._dynamo", options.name)  # which the first optimiser would import, on the clock
        rate: Any = torch.tensor(options.rate, device=device.place) if device.gpu else options.rate
        self.optimiser = torch.optim.Adam(self.parameters, rate, fused=True, capturable=device.gpu)
        self.arena = Arena(self.view, tasks, *batch, course.over, course.pool, course.workers)
        device.pin(self.arena.board)
        self.units, self.rounds, self.updates, self.adopted = np.zeros(len(tasks)), 0, 0, False

    def scored(self, network: Network, length: int) -> int | None:
        """The most steps that an update scores, if not all of a round."""
        return None

    @abstractmethod
    def learn(self, rng: np.random.Generator) -> Work:
        """A round's work."""

    def round(self, progress: float) -> Work:
        for cost in self.device.paced(self.learn(self.random(self.rounds))):
            self.evaluations = self.arena.evaluations
            yield cost
        self.evaluations, self.rounds = self.arena.evaluations, self.rounds + 1

    def random(self, round_: int) -> np.random.Generator:
        return np.random.default_rng([self.course.seed, round_])

    def play(
        self, rng: np.random.Generator, chooser: Callable[[Scene], Chooser], scaled: bool = True, starts: bool = False
    ) -> Generator[int, None, Episodes | None]:
        """A batch of episodes. `scaled` measures each instance's unit first, and `starts` forces openings."""
        arena = self.arena
        chosen = rng.choice(len(arena.tasks), arena.size, replace=False)
        units, first = self.units[chosen], int(rng.integers(2**30))
        yield arena.size
        if scaled and not units.all():
            arena.seat(chosen, lanes=1)
            units = np.where(units > 0, units, (yield from measured_units(arena, np.random.default_rng(0))))
        forced = starts and all(arena.game(int(index)).symmetric for index in chosen)
        arena.seat(chosen, first + np.arange(arena.lanes) if forced else None)
        linked = self.network.reader.linked
        episodes = yield from recorded(arena, rng, units if scaled else units + 1, self.device, linked, chooser)
        self.units[chosen] = units
        if episodes and not (self.updates or self.adopted):
            self.network.standardise(episodes.steps)
            self.average.standardise(episodes.steps)
        return episodes

    def rescored(self, network: Network, scene: Scene, steps: Steps, valued: bool) -> Output:
        """Of steps that start where their episodes do, unless the network has no memory."""
        with self.device.precision():
            code = network.reader.encode(scene)
            return network(code, steps, network.reader.start(code, steps.counts.shape[1]), valued)

    def descent(self, loss: Callable[..., Tensor]) -> Callable[..., None]:
        """Makes one update on the loss of its arguments, as `Device.repeated` would call it, or else raises `Cut`."""
        step = self.device.repeated(lambda *data: self._step(loss(*data)))

        def watched(tensor: Tensor) -> Tensor:
            self.course.require_time()
            return tensor.detach()

        def update(*data: Any) -> None:
            self.course.require_time()
            with torch.autograd.graph.saved_tensors_hooks(watched, watched) if self.heavy else nullcontext():
                step(*data)
            self.updates += 1
            blend(self.average, self.network, 1 / (1 + AVERAGED * (self.updates - 1)))

        return update

    def _step(self, loss: Tensor) -> None:
        self.optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.parameters, STEEPEST)
        self.optimiser.step()

    def set_rate(self, rate: float) -> None:
        group = self.optimiser.param_groups[0]
        group["lr"] = group["lr"].fill_(rate) if self.device.gpu else rate  # a CUDA graph would keep a plain number

    @contextmanager
    def all_or_none(self) -> Iterator[None]:
        """Takes back the updates of a round that is cut short, so that its checkpoint is that of the round before."""
        tensors = [tensor.detach() for network in self.networks().values() for tensor in network.parameters()]
        tensors += [tensor for state in self.optimiser.state.values() for tensor in state.values()]
        saved, updates = torch._foreach_mul(tensors, 1), self.updates
        try:
            yield
        except Cut:
            torch._foreach_copy_(tensors, saved)
            self.updates = updates
            if not updates:
                self.optimiser.state.clear()
                self.network.mean.zero_()
                self.network.scale.fill_(1)
            raise

    def games(self) -> list[Game]:
        return list(self.arena.made.values())

    def weights(self) -> Arrays:
        return self.average.arrays()

    def examined(self, weights: Arrays) -> Policy:
        self.examinee.load(weights)
        return NetworkPolicy(self.examinee, self.device)

    def adopt(self, weights: Arrays) -> None:
        for network in self.networks().values():
            network.load(weights)
        self.adopted = True

    def networks(self) -> dict[str, Network]:
        return {"network": self.network, "average": self.average}

    def checkpoint(self) -> Arrays:
        groups = {name: network.arrays() for name, network in self.networks().items()}
        for at, state in self.optimiser.state_dict()["state"].items():
            groups[f"adam {at}"] = {name: tensor.cpu().numpy().reshape(-1).copy() for name, tensor in state.items()}
        arrays = {f"{group}/{name}": array for group, members in groups.items() for name, array in members.items()}
        return arrays | {"counts": np.array([self.rounds, self.updates]), "units": self.units.copy()}

    def restore(self, checkpoint: Arrays) -> None:
        if "counts" not in checkpoint:
            raise InputError("the model holds no checkpoint to resume from")
        for name, network in self.networks().items():
            network.load(members(checkpoint, name))
        state: dict[int, Any] = {}
        for at, parameter in enumerate(self.parameters):
            if saved := members(checkpoint, f"adam {at}"):
                state[at] = {n: torch.tensor(a).view(() if n == "step" else parameter.shape) for n, a in saved.items()}
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": state})
        self.rounds, self.updates = map(int, checkpoint["counts"])
        if len(checkpoint["units"]) == len(self.units):
            self.units = checkpoint["units"].copy()


def members(arrays: Arrays, group: str) -> Arrays:
    return {name.partition("/")[2]: array for name, array in arrays.items() if name.startswith(f"{group}/")}


@torch.no_grad()
def blend(target: Network, source: Network, share: float) -> None:
    torch._foreach_lerp_(list(target.parameters()), list(source.parameters()), share)
