"""Problems as Gymnasium environments."""

import math
from typing import Any

import gymnasium
import numpy as np

from hillwise.core.errors import InputError
from hillwise.core.protocol import Problem
from hillwise.core.random import Random
from hillwise.core.task import Task
from hillwise.methods.tabular.moves import MoveEnvironment
from hillwise.methods.tabular.steps import StepEnvironment


class ProblemEnv(gymnasium.Env):
    """An observation is the solution so far, then the mask, then each action's hint, all scaled into [-1, 1].

    At the end of an episode, `info["value"]` is the objective value that it reached, if that is feasible.
    """

    def __init__(self, problem: Problem, **options: Any) -> None:
        self.task, self.options, self.rng = Task(problem, compiled=False), options, Random(1)
        self.inner, self.steps = self.build(), 0
        self.inner.reset(self.rng)
        self.action_space = gymnasium.spaces.Discrete(self.inner.actions)
        self.observation_space = gymnasium.spaces.Box(-1, 1, self._look().shape, np.float32)

    def build(self) -> Any:
        raise NotImplementedError

    def solution(self) -> np.ndarray:
        raise NotImplementedError

    def act(self, action: int) -> float:
        raise NotImplementedError

    def action_masks(self) -> np.ndarray:
        """True for each allowed action, as sb3-contrib's MaskablePPO asks."""
        return self.mask.copy()

    def best_seen(self) -> tuple[Any, float] | None:
        """The best solution since the last seeded reset, and its value."""
        return self.inner.best_seen()

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[np.ndarray, dict]:
        super().reset(seed=seed)
        if seed is not None:  # penalties adapt to what has been seen, and a seed must undo that
            self.inner = self.build()
        self.inner.reset(self.rng)
        self.steps = 0
        return self._look(), {"action_mask": self.mask.astype(np.int8)}

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        inner = self.inner
        if not 0 <= action < inner.actions:
            raise InputError(f"an action must be from 0 to {inner.actions - 1}, got {action}")
        reward = 0.0 if inner.over() or self.steps >= inner.horizon else float(self.act(int(action)))
        self.steps += 1
        observation, over, info = self._look(), bool(inner.over()), dict[str, Any]()
        if (over or self.steps >= inner.horizon) and not math.isnan(value := inner.outcome()):
            info["value"] = value
        cut = not over and self.steps >= inner.horizon
        return observation, reward, over, cut, info | {"action_mask": self.mask.astype(np.int8)}

    def _look(self) -> np.ndarray:
        inner = self.inner
        inner.ready()
        self.mask = np.array([not inner.over() and inner.allowed(action) for action in range(inner.actions)], bool)
        hints = np.array([inner.hint(action) if allowed else 0 for action, allowed in enumerate(self.mask)], float)
        return np.concatenate([self.solution(), self.mask, hints / (np.abs(hints).max() or 1)]).astype(np.float32)


class StepsEnv(ProblemEnv):
    """An action that is not allowed leads to a dead end."""

    def build(self) -> StepEnvironment:
        return StepEnvironment.of(self.task, **self.options)

    def solution(self) -> np.ndarray:
        """Which variable is next, and the action of each so far."""
        inner = self.inner
        return np.append(np.arange(inner.horizon) == inner.variable, inner.decisions / inner.tree.sizes)

    def act(self, action: int) -> float:
        return self.inner.step(action, self.rng)


class MovesEnv(ProblemEnv):
    """Episodes begin at a first solution that the seed decides. An action that is not allowed changes nothing."""

    def build(self) -> MoveEnvironment:
        return MoveEnvironment.of(self.task, **{"restarts": True, "seed": self.np_random, **self.options})

    def solution(self) -> np.ndarray:
        local, state = self.inner.search, self.inner.current()
        return (local.problem.from_state(state) if local.offers("from_state") else state) / self.task.space.sizes

    def act(self, action: int) -> float:
        return self.inner.step(action, self.rng) if self.mask[action] else 0.0
