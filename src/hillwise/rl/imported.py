"""Gymnasium environments as ours."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import gymnasium
import numpy as np
from gymnasium import spaces

from hillwise.core.bridge.primitives import scramble
from hillwise.core.errors import InputError
from hillwise.core.random import Random
from hillwise.methods.tabular.environment import Environment
from hillwise.methods.tabular.states import SALT


@dataclass(kw_only=True)
class Imported(Environment):
    """Masks come from a method `action_masks`, or from `info["action_mask"]`."""

    env: Any
    numbered: Callable[[Any], Any]
    key: int = 0
    mask: Any = None
    terminated: bool = False
    truncated: bool = False
    seeded: bool = False

    compiles = False

    @classmethod
    def of(cls, env: Any, state: Callable[[Any], Any] | None, horizon: int | None) -> Self:
        env = gymnasium.make(env) if isinstance(env, str) else env
        if not isinstance(env.action_space, spaces.Discrete):
            raise InputError(f"a table needs Discrete actions, got {env.action_space}")
        if state is None and not _discrete(env.observation_space):
            raise InputError(
                f"a table needs discrete observations, got {env.observation_space}; "
                "give `state`, a function that makes whole numbers of an observation"
            )
        if horizon is None:
            horizon = (env.spec and env.spec.max_episode_steps) or Environment.horizon
        return cls(actions=int(env.action_space.n), horizon=horizon, env=env, numbered=state or (lambda seen: seen))

    def reset(self, rng: Random) -> None:
        self._see(*self.env.reset(seed=None if self.seeded else rng.bits()))
        self.seeded, self.terminated, self.truncated = True, False, False

    def step(self, action: int, rng: Random) -> float:
        seen, reward, self.terminated, self.truncated, info = self.env.step(action + int(self.env.action_space.start))
        self._see(seen, info)
        return float(reward)

    def _see(self, observation: Any, info: dict[str, Any]) -> None:
        self.key, masks = _number(self.numbered(observation)), getattr(self.env.unwrapped, "action_masks", None)
        self.mask = masks() if masks else info.get("action_mask")

    def state(self) -> int:
        return self.key

    def allowed(self, action: int) -> bool:
        return self.mask is None or bool(self.mask[action])

    def over(self) -> bool:
        return self.terminated

    def cut(self) -> bool:
        return self.truncated


def _discrete(space: Any) -> bool:
    if isinstance(space, spaces.Tuple | spaces.Dict):
        return all(map(_discrete, space.values() if isinstance(space, spaces.Dict) else space))
    return space.dtype is not None and space.dtype.kind in "biu"


def _number(observation: Any) -> int:
    """A whole number stands for itself, and several are hashed."""
    if isinstance(observation, np.ndarray | np.generic):
        observation = observation.tolist()
    if isinstance(observation, int):
        return int(observation)
    if isinstance(observation, dict):
        observation = [observation[name] for name in sorted(observation)]
    if not isinstance(observation, list | tuple):
        raise InputError(f"a state must be made of whole numbers, got {observation!r}")
    code = SALT
    for part in observation:
        code = scramble(code, _number(part))
    return code
