"""Policy gradients: `actor-critic` takes one step on a batch, and `ppo` several clipped ones."""

import numpy as np
import torch
from torch import Tensor

from hillwise.learning.trainer import Course
from hillwise.methods.neural.actor import Actor
from hillwise.methods.neural.episodes import Episodes
from hillwise.methods.neural.inputs import Steps
from hillwise.methods.neural.network import Output
from hillwise.methods.neural.options import PPO, Gradient
from hillwise.methods.neural.readers import Tensors
from hillwise.methods.neural.training import NeuralTraining
from hillwise.methods.policy.arena import Work

EPISODES = {"critic": 4, "shared": 10}  # on each instance
CRITIC_WEIGHT = 0.5


class GradientTraining(NeuralTraining):
    options: Gradient

    def __init__(self, options: Gradient, course: Course) -> None:
        self.shared = options.baseline == "shared"
        super().__init__(options, course, EPISODES[options.baseline], 2)
        self.clips, self.discount = isinstance(options, PPO), self.options.discount or 0.0
        self.actor = Actor(self.network, self.device, self.arena.lanes, self._sampled, self.clips and not self.shared)
        self.update = self.descent(self._clipped_loss if self.clips else self._plain_loss)
        self.advantages = self.device.repeated(self._advantages)

    def _sampled(self, output: Output, steps: Steps) -> Tensors:
        """By the Gumbel-max trick. `ppo` notes the logarithm of the choice's probability, and the critic's value."""
        noise = self.actor.uniform(output.scores.shape).clamp_(1e-20, 1 - 1e-7).log_().neg_().log_()
        choices = (output.scores - noise).argmax(-1)
        return (choices, _taken(output.scores.log_softmax(-1), choices), output.values) if self.clips else (choices,)

    def learn(self, rng: np.random.Generator) -> Work:
        self.actor.seed(rng)
        episodes = yield from self.play(rng, self.actor.meet, scaled=not self.shared, starts=self.shared)
        if episodes is None:
            return
        yield 0
        if isinstance(self.options, PPO):
            self._clipped_steps(episodes, self.options)
        else:
            self.update(episodes)

    def _plain_loss(self, episodes: Episodes) -> Tensor:
        chances, values = self._judged(episodes)
        advantages, returns = self._advantages(episodes, values.detach())
        return self._loss(episodes, advantages * _taken(chances, episodes.choices), chances, values, returns)

    def _clipped_steps(self, episodes: Episodes, options: PPO) -> None:
        before, values = (torch.cat(parts, 2) for parts in zip(*self.actor.notes, strict=True))
        (advantages, returns), (size, lanes) = self.advantages(episodes, values), episodes.opening.shape
        whole, parts = slice(None), min(options.parts, max(size, lanes))
        cuts = [
            (slice(at, None, parts), whole) if size >= parts else (whole, slice(at, None, parts)) for at in range(parts)
        ]
        with self.all_or_none():
            for cut in cuts * options.epochs:
                self.update(episodes.part(*cut), before[cut], advantages[cut], returns[cut], options.clip)

    def _clipped_loss(self, part: Episodes, before: Tensor, advantages: Tensor, returns: Tensor, clip: float) -> Tensor:
        chances, values = self._judged(part)
        ratio = (_taken(chances, part.choices) - before).clamp(max=10).exp()
        gains = torch.minimum(ratio * advantages, ratio.clamp(1 - clip, 1 + clip) * advantages)
        return self._loss(part, gains, chances, values, returns)

    def _judged(self, episodes: Episodes) -> tuple[Tensor, Tensor]:
        """The logarithms of all candidates' probabilities, and the critic's values."""
        scores, values, _ = self.rescored(self.network, episodes.scene, episodes.steps, valued=not self.shared)
        return scores.log_softmax(-1), values

    def _advantages(self, episodes: Episodes, values: Tensor) -> tuple[Tensor, Tensor]:
        """Each step's advantage, of about size 1, and the return for the critic to learn."""
        rewards, live = episodes.rewards, episodes.steps.counts > 0
        if self.shared:
            totals = (rewards.double().sum(2) + episodes.opening)[..., None]
            lead = totals - totals.mean(1, keepdim=True)
            size = lead.abs().mean(1, keepdim=True) + 1e-3 * rewards.abs().amax((1, 2), keepdim=True)
            return (lead / (size + 1e-30)).float() * live, rewards
        later = torch.nn.functional.pad(values[..., 1:], (0, 1))
        advantages = rewards + self.discount * later - values
        for power in range((rewards.shape[2] - 1).bit_length()):  # each pass doubles the steps that a sum spans
            span = 2**power
            advantages[..., :-span] += (self.discount * self.options.fading) ** span * advantages[..., span:]
        centred = (advantages - advantages.sum() / live.sum()) * live
        return centred / (centred.square().sum() / live.sum() + 1e-4).sqrt(), advantages + values

    def _loss(self, episodes: Episodes, gains: Tensor, chances: Tensor, values: Tensor, returns: Tensor) -> Tensor:
        losses, live = -gains, episodes.steps.counts > 0
        if self.options.entropy:
            losses = losses + self.options.entropy * (chances.exp() * chances).sum(-1)
        if not self.shared:
            losses = losses + CRITIC_WEIGHT * torch.nn.functional.huber_loss(values, returns, reduction="none")
        return (losses * live).sum() / live.sum().clamp(min=1)


def _taken(chances: Tensor, choices: Tensor) -> Tensor:
    return chances.gather(-1, choices[..., None])[..., 0]
