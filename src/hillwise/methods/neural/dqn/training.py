"""Double Q-learning from a replay, with a duelling network (Wang et al. 2016)."""

import copy
import dataclasses
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from hillwise.learning.fingerprint import fingerprint
from hillwise.learning.model import Arrays
from hillwise.learning.trainer import Course
from hillwise.methods.neural.actor import Actor
from hillwise.methods.neural.dqn.options import DQN
from hillwise.methods.neural.episodes import Chooser, Episodes
from hillwise.methods.neural.inputs import Scene, Steps
from hillwise.methods.neural.network import Network, Output
from hillwise.methods.neural.readers import Tensors
from hillwise.methods.neural.training import NeuralTraining, blend, members
from hillwise.methods.policy.arena import Policy, Work
from hillwise.methods.policy.learner import UNSOLVED

EPISODES = 8  # on each instance
GROUP, DEPTHS = 32, 4  # the fewest episodes in a sample, and the depths at which it looks if it has more
FEWEST = 4  # episodes of an instance; fewer are compared with those of the other instances too
WARM_UP = 20  # updates in which the first lookahead, of a whole episode, halves
FOLLOWING = 0.3  # the share of the way to the network that its target goes in an update
SHARED = 0.03  # the weight of an error that all episodes of an instance have at a depth
CRITIC = 0.15  # the weight of the critic's gradient, which grows with the steps left
HUBER = 2.0  # typical rewards, beyond which an error pulls no harder
SLOWING = 150  # updates after which the learning rate falls as their square root
REPLAY_BYTES = 2**30
RELAXED_WIDTH = 100  # at which the paper uses its models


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
        options, place = self.options, self.device.place
        self.target = copy.deepcopy(self.network).to(place)  # which also lays an LSTM's weights out for cuDNN
        self.discount, self.rate = options.discount or 0.0, options.rate or 0.0
        self.temperature, self.sample = options.temperature or 1.0, options.sample or 1
        self.actor = Actor(self.network, self.device, self.arena.lanes, self._exploring)
        self.update, self.replay = self.descent(self._loss), list[Memory]()

    def scored(self, network: Network, length: int) -> int:
        return max(self.options.sample or 1, GROUP * length * network.reader.recurrent)

    def networks(self) -> dict[str, Network]:
        return super().networks() | {"target": self.target}

    def _exploring(self, output: Output, steps: Steps) -> Tensors:
        uniform, scores = self.actor.uniform, output.scores
        any_ = (uniform(steps.counts.shape) * steps.counts).long().minimum(steps.counts - 1).clamp(min=0)
        likely = (scores - self.temperature * uniform(scores.shape).clamp(min=1e-30).log().neg().log()).argmax(-1)
        return (torch.where(uniform(steps.counts.shape) < self.options.exploration, any_, likely),)

    def learn(self, rng: np.random.Generator) -> Work:
        self.actor.seed(rng)
        replay = self._extended(self.rounds, (yield from self.play(rng, self.actor.meet)))
        if not self.updates:
            self.target.load_state_dict(self.network.state_dict())
        with self.all_or_none():
            for _ in range(self.options.updates if replay else 0):
                self.set_rate(self.rate / max(1, self.updates / SLOWING) ** 0.5)
                self._learn_from(self._drawn(replay[rng.integers(len(replay))].episodes, rng), rng)
        self.replay = replay

    def _extended(self, round_: int, episodes: Episodes | None) -> list[Memory]:
        """The replay with these episodes, and without those that they crowd out."""
        replay = self.replay.copy()
        if episodes:
            size = sum(tensor.nbytes for tensor in (*episodes.scene, *episodes.steps))
            replay.append(Memory(round_, episodes, int((episodes.steps.counts > 0).sum()), size))
        while len(replay) > 1 and (
            sum(memory.steps for memory in replay) > self.options.replay
            or sum(memory.bytes for memory in replay) > REPLAY_BYTES
        ):
            replay.pop(0)
        return replay

    def _learn_from(self, episodes: Episodes, rng: np.random.Generator) -> None:
        length, count = episodes.rewards.shape[2], max(1, self.sample // episodes.opening.numel())
        ahead = max(self.options.lookahead or 1, int(length * 0.5 ** (self.updates / WARM_UP)))
        shares = np.zeros(0) if self.network.reader.recurrent else (np.arange(count) + rng.random(count)) / count
        self.update(episodes, self.device.take(torch.from_numpy(shares)), ahead)
        blend(self.target, self.network, FOLLOWING)

    def _loss(self, episodes: Episodes, shares: Tensor, ahead: int) -> Tensor:
        """On some episodes of one batch, at these shares of the longest; for a network with a memory, at all depths.

        An error that an instance's episodes share at a depth says nothing of their choices, and would drown what does.
        """
        length, place, recurrent = episodes.rewards.shape[2], self.device.place, self.network.reader.recurrent
        lengths = (episodes.steps.counts > 0).sum(2, keepdim=True)
        now = torch.arange(length, device=place) if recurrent else (shares * lengths.max()).long()

        def returns(network: Network, depths: Tensor) -> Tensor:
            return self._returns(network, episodes.scene, episodes.steps.map(lambda tensor: tensor[:, :, depths]))

        present, later = returns(self.network, now), (now + ahead).clamp(max=length - 1)
        with torch.no_grad():
            if recurrent:
                mine, theirs = present[:, :, later], returns(self.target, now)[:, :, later]
            else:
                mine, theirs = returns(self.network, later), returns(self.target, later)
            rest = theirs.gather(-1, mine.argmax(-1, keepdim=True))[..., 0] * (now + ahead < lengths)
            delays = torch.arange(ahead, device=place)
            rewards = F.pad(episodes.rewards, (0, ahead))[:, :, now[:, None] + delays]
            targets = (rewards * self.discount**delays).sum(-1) + self.discount**ahead * rest
        live = now < lengths
        errors = (present.gather(-1, episodes.choices[:, :, now, None])[..., 0] - targets) * live
        group = (1,) if live.shape[1] >= FEWEST else (0, 1)
        shared = errors.detach().sum(group, keepdim=True) / live.sum(group, keepdim=True).clamp(min=1) * live
        return F.huber_loss(errors, (1 - SHARED) * shared, reduction="sum", delta=HUBER) / live.sum().clamp(min=1)

    def _drawn(self, episodes: Episodes, rng: np.random.Generator) -> Episodes:
        (size, lanes, length), sample = episodes.rewards.shape, self.sample
        count = min(sample, max(GROUP, sample // (length if self.network.reader.recurrent else DEPTHS)))
        each = min(lanes, count, max(EPISODES, count // size))
        chosen = (rng.permutation(size)[: count // each, None], rng.permutation(lanes)[:each])
        instances, own = (self.device.take(torch.from_numpy(array)) for array in chosen)
        scene = Scene(*(tensor[instances[:, 0]] for tensor in episodes.scene))
        return Episodes(
            scene, episodes.steps.map(lambda t: t[instances, own]), *(t[instances, own] for t in episodes[2:])
        )

    def _returns(self, network: Network, scene: Scene, steps: Steps) -> Tensor:
        """The scores count from their mean under the choices of training, which is what the critic can know."""
        scores, values, _ = self.rescored(network, scene, steps, valued=True)
        shares = (scores.detach() / self.temperature).softmax(-1)
        values = torch.lerp(values.detach(), values, CRITIC)
        return scores + (values - (scores * shares).sum(-1))[..., None]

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
        saved = members(checkpoint, "replay") if np.array_equal(checkpoint.get("batch", ()), self.identity) else {}
        for round_ in sorted(map(int, saved)):
            self.actor.seed(rng := self.random(round_))
            work = self.play(rng, _repeating(torch.tensor(saved[str(round_)]).long()))
            try:
                while True:
                    next(work)
            except StopIteration as end:
                self.replay = self._extended(round_, end.value)
        self.arena.earlier -= self.arena.evaluations


class OrderingTraining(QTraining):
    """Trains on narrow diagrams, and validates on those of the width that they are meant for."""

    def __init__(self, options: DQN, course: Course) -> None:
        super().__init__(options, course)
        self.relaxed = course.learn == "relaxed"
        self.width = options.validation_width or max(options.width or 1, RELAXED_WIDTH * self.relaxed)
        self.view = dataclasses.replace(options, width=self.width).view()  # the arena keeps that of training

    def examined(self, weights: Arrays) -> Policy:
        return self.options.policy(weights, self.course.tasks[0])

    def describe(self, score: float) -> str:
        if score <= -UNSOLVED:
            return super().describe(score)
        bound = score * self.course.tasks[0].sign * (-1 if self.relaxed else 1) + 0.0
        return f"mean {self.course.learn} bound {bound:.6g} at width {self.width}"


def _repeating(choices: Tensor) -> Callable[[Scene], Chooser]:
    columns = iter(choices.unbind(2))
    return lambda scene: (
        lambda steps: next(columns, choices[..., 0]).minimum(steps.counts[..., 0].cpu() - 1).clamp(min=0)
    )
