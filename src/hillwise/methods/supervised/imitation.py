"""A network learns to choose as the labels do, by maximum likelihood."""

import numpy as np
import torch
from torch import Tensor

from hillwise.learning.model import Arrays
from hillwise.learning.trainer import Course
from hillwise.methods.neural.episodes import recorded
from hillwise.methods.neural.inputs import Scene, Steps
from hillwise.methods.neural.network import EXCLUDED
from hillwise.methods.neural.policy import NetworkPolicy
from hillwise.methods.neural.training import NeuralTraining
from hillwise.methods.policy.arena import Work
from hillwise.methods.supervised.lessons import Lessons
from hillwise.methods.supervised.options import SupervisedNetwork

OWN_UPDATES = 3  # on its own best episodes, which cost many others to find


class Imitation(NeuralTraining):
    def __init__(self, options: SupervisedNetwork, course: Course) -> None:
        super().__init__(options, course, options.least_episodes(), options.least_episodes())
        self.lessons, self.update = Lessons(options, course, self.arena), self.descent(self._loss)

    def round(self, progress: float) -> Work:
        for cost in super().round(progress):
            self.evaluations = self.lessons.evaluations
            yield cost
        self.evaluations = max(self.evaluations, self.lessons.evaluations)

    def learn(self, rng: np.random.Generator) -> Work:
        arena, marks = self.arena, list[np.ndarray]()
        if not (yield from self.lessons.prepare(rng, self.rounds, NetworkPolicy(self.network, self.device))):
            return

        def follow(steps: Steps) -> Tensor:
            marks.append(self.lessons.follow(rng))
            return torch.from_numpy(arena.board.choices)

        linked = self.network.reader.linked
        episodes = yield from recorded(arena, rng, np.ones(arena.size), self.device, linked, lambda scene: follow)
        if episodes is None or not any(map(np.any, marks)):
            return
        if not (self.updates or self.adopted):
            self.network.standardise(episodes.steps)
            self.average.standardise(episodes.steps)
        right = torch.from_numpy(np.stack(marks, 1)).view(episodes.steps.elements.shape).to(self.device.place)
        with self.all_or_none():
            for _ in range(1 if self.lessons.teacher else OWN_UPDATES):
                self.update(episodes.scene, episodes.steps, right)

    def _loss(self, scene: Scene, steps: Steps, right: Tensor) -> Tensor:
        scores, labelled = self.rescored(self.network, scene, steps, valued=False).scores, right.any(-1)
        surprise = scores.logsumexp(-1) - scores.masked_fill(~right, EXCLUDED).logsumexp(-1)
        return (surprise * labelled).sum() / labelled.sum()

    def checkpoint(self) -> Arrays:
        return super().checkpoint() | self.lessons.labels.checkpoint()

    def restore(self, checkpoint: Arrays) -> None:
        super().restore(checkpoint)
        self.lessons.labels.restore(checkpoint)
