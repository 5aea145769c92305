"""What the trainers of networks share: the batches, the optimiser and the checkpoint."""

import copy
from abc import abstractmethod
from collections.abc import Callable, Generator
from typing import Any

import numpy as np
import torch
from torch import Tensor

from hillwise.core.errors import InputError
from hillwise.core.extras import require_extra
from hillwise.learning.model import Arrays
from hillwise.learning.trainer import Course
from hillwise.methods.neural.device import Device
from hillwise.methods.neural.episodes import Chooser, Episodes, measured_units, recorded
from hillwise.methods.neural.inputs import Scene, Steps
from hillwise.methods.neural.network import Network, Output
from hillwise.methods.neural.options import Neural
from hillwise.methods.neural.policy import NetworkPolicy
from hillwise.methods.neural.readers import Tensors
from hillwise.methods.policy.arena import Arena, Policy, Work
from hillwise.methods.policy.board import Game
from hillwise.methods.policy.learner import PolicyTraining

CELLS = {"cpu": 2**15, "cuda": 2**21}  # lanes times steps times slots in a round, unless options say otherwise
MOST_LANES = {"cpu": 256, "cuda": 8192}
MOST_CELLS = 2**27
AVERAGED = 0.1  # the last share of the updates whose weights make up a model
STEEPEST = 1.0  # the longest gradient


class NeuralTraining(PolicyTraining):
    """Nothing depends on the share of the budget gone, so that a resumed run goes on as the first would have.

    The model is an average of the recent weights, which does the work of a falling learning rate.
    """

    options: Neural
    values = False
    """Whether the critic also judges each step as it is played."""

    def __init__(self, options: Neural, course: Course, episodes: int, least_episodes: int = 1) -> None:
        super().__init__(options, course)
        self.device, tasks = Device.of(options, course.workers), course.tasks
        self.network = Network.of(options, self.view, tasks[0], course.seed % 2**63).to(self.device.place)
        self.average, self.parameters = copy.deepcopy(self.network), list(self.network.parameters())
        rate = options.rate or (3e-3 if options.network == "mlp" else 1e-3)
        require_extra("torch._dynamo", options.name)  # which the first optimiser would import, on the clock
        self.optimiser = torch.optim.Adam(self.parameters, rate, fused=True)
        self.arena = Arena(self.view, tasks, *self._batch(episodes, least_episodes), course.pool)
        self.units, self.rounds, self.updates, self.adopted = np.zeros(len(tasks)), 0, 0, False
        self.score = self.device.repeated(self._score)

    def _batch(self, episodes: int, least: int) -> tuple[int, int]:
        """The instances in a round, and the episodes on each."""
        options, shape, kind = self.options, self.view.shape(*self.course.tasks), self.device.place.type
        cells = max(1, shape.steps) * (shape.slots if options.network in ("mlp", "pointer") else shape.elements or 1)
        lanes = min(max(CELLS[kind] // cells, least), MOST_LANES[kind])
        size = min(options.batch or max(1, lanes // (options.episodes or episodes)), len(self.course.tasks))
        each = options.episodes or max(least, episodes if options.batch else lanes // size)
        if size * each * cells > MOST_CELLS:
            raise InputError(
                f"a round of {size * each:,} episodes of this size does not fit in memory; a policy "
                "trained on small instances also serves large ones"
            )
        return size, each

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

    def noise(self, rng: np.random.Generator) -> Callable[[torch.Size], Tensor]:
        """A source of uniform numbers on the device."""
        generator = torch.Generator(self.device.place).manual_seed(int(rng.integers(2**62)))
        return lambda shape: torch.rand(shape, generator=generator, device=self.device.place)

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

    def chooser(self, pick: Callable[[Tensor, Steps], Tensor]) -> Callable[[Scene], Chooser]:
        """Makes choices by what `pick` takes from the network's scores."""

        def meet(scene: Scene) -> Chooser:
            with torch.no_grad(), self.device.precision():
                code = self.network.reader.encode(scene)
                memory = self.network.reader.start(code, self.arena.lanes)

            def choose(steps: Steps) -> Tensor:
                nonlocal memory
                output = self.score(code, steps, memory)
                memory = output.memory
                self.witness(output)
                return pick(output.scores, steps)

            return choose

        return meet

    def _score(self, code: Tensors, steps: Steps, memory: Tensors) -> Output:
        with torch.no_grad(), self.device.precision():
            return self.network(code, steps, memory, self.values)

    def witness(self, output: Output) -> None:
        """See the network's output for a step, which the next step may overwrite."""

    def rescored(self, network: Network, scene: Scene, steps: Steps, valued: bool) -> Output:
        """Of steps that start where their episodes do, unless the network has no memory."""
        with self.device.precision():
            code = network.reader.encode(scene)
            return network(code, steps, network.reader.start(code, steps.counts.shape[1]), valued)

    def descend(self, loss: Tensor) -> None:
        self.optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.parameters, STEEPEST)
        self.optimiser.step()
        self.updates += 1
        blend(self.average, self.network, 1 / (1 + AVERAGED * (self.updates - 1)))

    def games(self) -> list[Game]:
        return list(self.arena.made.values())

    def weights(self) -> Arrays:
        return self.average.arrays()

    def examined(self, weights: Arrays) -> Policy:
        return NetworkPolicy.of(self.options, weights, self.course.tasks[0], self.device)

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
