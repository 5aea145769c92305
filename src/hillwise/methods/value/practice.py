"""The runs that a trainer makes: to fit a value function, to measure its features, and to try its weights."""

import dataclasses
import math
from functools import partial
from typing import Any

import numpy as np

from hillwise.core.bridge import bind
from hillwise.core.task import Task
from hillwise.learning.model import Arrays, Model
from hillwise.learning.regression import SAMPLES
from hillwise.learning.trainer import Course, slices
from hillwise.learning.value import ValueFunction
from hillwise.methods.local.anneal import Anneal, Annealing
from hillwise.methods.local.search import LocalSearch
from hillwise.methods.value.options import RuleOptions
from hillwise.methods.value.search import Learning

SLICE, UNCOMPILED_SLICE = 256, 4  # evaluations before the first look at the clock
VALIDATION_RUNS = 16
PROBES = 200
POOLED = 8  # the fewest instances whose samples are fitted together


class Practice:
    def __init__(self, options: RuleOptions, course: Course) -> None:
        self.options, self.course = options, course
        search = Learning(options, course.tasks[0], np.random.default_rng(course.seed))
        Annealing(Anneal(weights="zero"), course.tasks[0], search.rng)  # compiles here, where the clock stands still
        self.names, regression = search.guidance.names, search.engine.regression
        self.regression, self.refit = regression, bind(regression, "fit")
        self.objective = search.guidance.walk.own
        self.memory = {
            "fitted": regression.function.parameters,
            "samples": regression.samples,
            "stored": np.zeros(1, np.int64),
            "motion": np.zeros(len(self.names) + 2),
        }
        """All that fitting has learned. `motion` is the sum of the squared effects of moves on each feature, the sum
        of the losses that annealing bore, and the number of probes."""

    def function(self) -> ValueFunction:
        """V as it is fitted now."""
        function = ValueFunction.zero(self.options.function, len(self.names))
        function.parameters[:] = self.memory["fitted"]
        function.add(self.objective, -self.course.tasks[0].sign)
        return function

    def prediction(self) -> np.ndarray:
        """The weights of the fitted f + V, less its slope in f, scaled to matter about as much as the temperature."""
        function = self.function()
        function.weights[1 + self.objective] = 0
        units = self.units * function.spread
        linear = np.divide(function.weights[1 : 1 + len(units)], units, out=np.zeros(len(units)), where=units > 0)
        curved = function.weights[1 + len(units) :] / units[units > 0].min()
        return function.weights / (math.hypot(*linear, *curved) or 1)

    @property
    def units(self) -> np.ndarray:
        """The slope at which each feature would matter to a move about as much as the temperature does."""
        *squares, loss, probes = self.memory["motion"]
        effects = np.sqrt(np.array(squares) / max(1, probes))
        units = np.divide(loss / max(1, probes), effects, out=np.zeros(len(effects)), where=effects > 1e-9)
        units[self.objective] = 1
        return units

    def fit(self, rng: np.random.Generator) -> int:
        """Learn on one more instance, with V so far among the kept functions. Returns the evaluations."""
        task = self.course.tasks[rng.integers(len(self.course.tasks))]
        function = self.function()
        known = self._model({"function": function.parameters, "schedule": np.tile(function.weights, (2, 1))})
        search = self._run(Learning(dataclasses.replace(self.options, model=known), task, rng))
        motion, spent = self._probe(task, rng)
        self.memory["motion"] += motion
        if stored := min(search.engine.regression.stored, SAMPLES):
            self._pool(rng.permutation(search.engine.regression.samples[:stored])[: SAMPLES // POOLED])
        return search.evaluations + spent

    def _pool(self, samples: np.ndarray) -> None:
        """Fit again with an instance's samples. They are moved to the others' mean: search cannot change what sets
        one instance apart from another, and such differences would swamp those between its states."""
        regression = self.regression
        if stored := int(self.memory["stored"][0]):
            samples += regression.samples[:stored].mean(axis=0) - samples.mean(axis=0)
        regression.stored = stored
        for *features, target in samples:
            regression.store(np.array(features), target)
        self.memory["stored"][0] = regression.stored
        self.refit()

    def _probe(self, task: Task, rng: np.random.Generator) -> tuple[np.ndarray, int]:
        """Look at the moves of plain annealing, half way through a run."""
        search = self._run(Annealing(Anneal(weights="zero"), task, rng), 0.5)
        walk, effects = search.walk, []
        for _ in range(PROBES if walk.moves else 0):
            self.course.require_time()
            if walk.gain(state := walk.state(), move := walk.random_move(state)) > -math.inf:
                walk.advice(state, move)
                effects.append(walk.size * (walk.after - walk.now)[: len(self.names)])
        if not effects:
            return np.zeros(len(self.names) + 2), walk.evaluations
        squares = np.square(effects).mean(axis=0)
        loss = 3 * search.engine.chain.temperature or math.sqrt(squares[self.objective]) or 1.0
        return np.array([*squares, loss, 1]), walk.evaluations

    def _run(self, search: LocalSearch, share: float = 1.0) -> Any:
        total = self.options.sweeps * max(1, len(search.task.space))
        search.pace(0, 1, total)
        end = round(share * total)
        for count in slices(SLICE if search.task.compiled else UNCOMPILED_SLICE):
            if search.evaluations >= end or search.finished:
                break
            self.course.require_time()
            search.advance(min(end, search.evaluations + count))
        return search

    def _model(self, weights: Arrays) -> Model:
        facts = {"options": {"function": self.options.function}}
        return Model(
            problem="", learn="moves", method="", features=self.names, weights=weights, initial={}, training=facts
        )

    def _result(self, anneals: bool, weights: Arrays, task: Task, seed: int) -> tuple[float, int]:
        self.course.require_time()
        model, rng = self._model(weights), np.random.default_rng(seed)
        search = self._run(
            Annealing(Anneal(model=model), task, rng)
            if anneals
            else Learning(dataclasses.replace(self.options, model=model, weights="frozen"), task, rng)
        )
        _, gain, violation = search.leader()
        return gain - (1 + violation) * (1 + abs(gain)) * (violation > 0), search.evaluations

    def anneal(
        self, weights: list[Arrays], tasks: list[Task], seeds: list[int], anneals: bool = True
    ) -> tuple[np.ndarray, int]:
        """The best gain of each run, much lowered if it is not feasible, and the evaluations of all."""
        results, spent = zip(*self.course.pool.map(partial(self._result, anneals), weights, tasks, seeds), strict=True)
        return np.array(results), sum(spent)

    def validate(self, weights: Arrays, anneals: bool) -> float:
        tasks = (self.course.held_out * VALIDATION_RUNS)[: max(VALIDATION_RUNS, min(32, len(self.course.held_out)))]
        return float(self.anneal([weights] * len(tasks), tasks, list(range(len(tasks))), anneals)[0].mean())
