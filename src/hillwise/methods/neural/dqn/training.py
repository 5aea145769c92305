"""Double Q-learning from a replay, with a duelling network (Wang et al. 2016)."""

import copy
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from hillwise.learning.model import Arrays, fingerprint
from hillwise.learning.trainer import Course
from hillwise.methods.neural.dqn.options import DQN
from hillwise.methods.neural.episodes import Chooser, Episodes
from hillwise.methods.neural.inputs import Scene, Steps
from hillwise.methods.neural.network import Network
from hillwise.methods.neural.training import NeuralTraining, blend, members
from hillwise.methods.policy.arena import Work

EPISODES = 2  # on each instance
WARM_UP = 10  # rounds in which the extra exploration halves
FOLLOWING = 0.02  # the share of the way to the network that its target goes in an update
REPLAY_BYTES = 2**30


class Memory(NamedTuple):
    round: int
    episodes: Episodes
    steps: int
    bytes: int


class QTraining(NeuralTraining):
    """A checkpoint holds only the choices of the replay, from which its episodes are played again."""

    options: DQN

    def __init__(self, options: DQN, course: Course) -> None:
        super().__init__(options, course, EPISODES)
        self.target, self.discount = copy.deepcopy(self.network), options.discount_for(course.learn)
        self.replay: list[Memory] = []

    def networks(self) -> dict[str, Network]:
        return super().networks() | {"target": self.target}

    def learn(self, rng: np.random.Generator) -> Work:
        uniform = self.noise(rng)
        share = self.options.exploration + (1 - self.options.exploration) * 0.5 ** (1 + self.rounds / WARM_UP)

        def exploring(scores: Tensor, steps: Steps) -> Tensor:
            any_ = (uniform(steps.counts.shape) * steps.counts).long().minimum(steps.counts - 1).clamp(min=0)
            return torch.where(uniform(steps.counts.shape) < share, any_, scores.argmax(-1))

        self._remember(self.rounds, (yield from self.play(rng, self.chooser(exploring))))
        if not self.updates:
            self.target.load_state_dict(self.network.state_dict())
        for _ in range(self.options.updates if self.replay else 0):
            self.descend(self._loss(self.replay[rng.integers(len(self.replay))].episodes, rng))
            blend(self.target, self.network, FOLLOWING)

    def _remember(self, round_: int, episodes: Episodes | None) -> None:
        if episodes:
            size = sum(tensor.nbytes for tensor in (*episodes.scene, *episodes.steps))
            self.replay.append(Memory(round_, episodes, int((episodes.steps.counts > 0).sum()), size))
        while len(self.replay) > 1 and (
            sum(memory.steps for memory in self.replay) > self.options.replay
            or sum(memory.bytes for memory in self.replay) > REPLAY_BYTES
        ):
            self.replay.pop(0)

    def _loss(self, episodes: Episodes, rng: np.random.Generator) -> Tensor:
        """On a sample of one batch's steps; for a network with a memory, on whole episodes."""
        (size, lanes, length), ahead = episodes.rewards.shape, self.options.lookahead
        recurrent = self.network.reader.recurrent
        count = max(1, self.options.sample // length) if recurrent else self.options.sample
        instances = torch.from_numpy(rng.permutation(size)[:count]).to(self.device.place)
        each = max(1, count // len(instances))
        lane, share = (torch.from_numpy(a).to(instances.device) for a in rng.random((2, len(instances), each, 1)))
        rows = (instances[:, None, None], (lane * lanes).long())
        lengths = (episodes.steps.counts > 0).sum(2)[rows]
        now = torch.arange(length, device=instances.device).expand(1, 1, -1) if recurrent else (share * lengths).long()

        def at(times: Tensor) -> tuple[Tensor, ...]:
            return (*rows, times.clamp(max=length - 1))

        scene, steps = Scene(*(t[instances] for t in episodes.scene)), episodes.steps.map(lambda t: t[at(now)])
        returns = self._returns(self.network, scene, steps)
        with torch.no_grad():
            if recurrent:
                mine, theirs = returns.roll(-ahead, 2), self._returns(self.target, scene, steps).roll(-ahead, 2)
            else:
                later = episodes.steps.map(lambda tensor: tensor[at(now + ahead)])
                mine, theirs = (self._returns(network, scene, later) for network in (self.network, self.target))
            targets = theirs.gather(-1, mine.argmax(-1, keepdim=True))[..., 0] * (now + ahead < lengths)
            for step in reversed(range(ahead)):
                targets = episodes.rewards[at(now + step)] * (now + step < lengths) + self.discount * targets
        taken, live = returns.gather(-1, episodes.choices[at(now)][..., None])[..., 0], now < lengths
        return (F.huber_loss(taken, targets, reduction="none") * live).sum() / live.sum().clamp(min=1)

    def _returns(self, network: Network, scene: Scene, steps: Steps) -> Tensor:
        scores, values, _ = self.rescored(network, scene, steps, valued=True)
        mask = steps.mask()
        return scores + (values - (scores * mask).sum(-1) / mask.sum(-1))[..., None]

    def checkpoint(self) -> Arrays:
        choices = {f"replay/{m.round}": m.episodes.choices.cpu().numpy().astype(np.int16) for m in self.replay}
        return super().checkpoint() | choices | {"batch": self.identity}

    @cached_property
    def identity(self) -> np.ndarray:
        """What the replay's choices rest on. With other instances or batches, training starts a new replay."""
        digest = sum(int(fingerprint(task.problem), 16) * (2 * at + 1) for at, task in enumerate(self.course.tasks))
        return np.array([digest % 2**63, self.arena.size, self.arena.lanes])

    def restore(self, checkpoint: Arrays) -> None:
        super().restore(checkpoint)
        saved = members(checkpoint, "replay") if np.array_equal(checkpoint.get("batch"), self.identity) else {}
        for round_ in sorted(map(int, saved)):
            self.noise(rng := self.random(round_))
            work = self.play(rng, _repeating(torch.tensor(saved[str(round_)]).long()))
            try:
                while True:
                    next(work)
            except StopIteration as end:
                self._remember(round_, end.value)
        self.arena.earlier -= self.arena.evaluations


def _repeating(choices: Tensor) -> Callable[[Scene], Chooser]:
    columns = iter(choices.unbind(2))
    return lambda scene: (
        lambda steps: next(columns, choices[..., 0]).minimum(steps.counts[..., 0].cpu() - 1).clamp(min=0)
    )
