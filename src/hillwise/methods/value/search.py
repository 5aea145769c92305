"""The Python side of a search that learns its value function as it goes."""

from typing import Any

import numpy as np

from hillwise.core.task import Task
from hillwise.learning.regression import Regression
from hillwise.learning.trail import Trail
from hillwise.learning.value import ValueFunction
from hillwise.methods.local.guidance import Guidance
from hillwise.methods.local.portrait import portrait
from hillwise.methods.local.search import LocalSearch
from hillwise.methods.value.learner import ANCHOR, ENDLESS, FIXED, LEARNED, LEGS, RANDOM, ROUT, Learner
from hillwise.methods.value.options import RuleOptions
from hillwise.methods.value.process import CLIMB, Process
from hillwise.methods.value.stable import Stable

EPISODE = 32  # the most states of an episode that are fitted


class Learning(LocalSearch):
    def __init__(self, options: RuleOptions, task: Task, rng: np.random.Generator) -> None:
        super().__init__(task, rng, rows=ANCHOR + LEGS * (options.rule == ROUT) + 1)
        self.guidance = guidance = Guidance(self, options, options.function, timed=options.rule == ROUT)
        walk, n = guidance.walk, int(guidance.walk.size)
        settings, stable = options.settings(n), Stable.of(walk.function)
        walk.gamma = settings["discount"]
        fitted = ValueFunction.zero(guidance.kind, len(guidance.names))
        fitted.parameters[:] = walk.function.parameters
        fitted.add(walk.own, task.sign)
        if options.model:  # both its fitted and its tuned weights start with some credit
            stable.kept[0, -len(fitted.weights) :], stable.credit[:2] = walk.schedule.mean(axis=0), 1
        patience = options.patience or (walk.moves if walk.sweeps else max(n, min(walk.moves, 64)))
        process = Process(walk, Trail(np.zeros((EPISODE, len(walk.now)))), patience, settings.pop("choices"))
        if walk.moves:
            process.begin(CLIMB, ENDLESS, ENDLESS)
        self.engine = Learner(
            process,
            Regression.of(fitted, options.ridge),
            stable,
            np.zeros((LEGS, len(walk.now))),
            options.rule,
            source=LEARNED if options.weights == "learned" else RANDOM if options.weights == "random" else FIXED,
            explore=options.explore,
            keeps=bool(options.keep),
            strongest=max(2, n // 10),
            most_idle=10 * n + 10,
            **settings,
        )
        self.run = task.bind(self.engine)

    def details(self) -> dict[str, Any]:
        """Of the function that has paid best, or else of the one in use."""
        engine, used = self.engine, self.guidance.walk.function
        function = ValueFunction.zero(self.guidance.kind, len(used.centre))
        if not (engine.source == LEARNED and engine.keeps and engine.stable.recall(function)):
            function.parameters[:] = used.parameters
        counts = {"episodes": engine.episodes, "samples": engine.regression.stored}
        return portrait(function, self.guidance.walk, self.guidance.names) | counts
