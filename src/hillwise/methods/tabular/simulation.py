"""The meeting of an agent and an environment: the compiled loop, and the Python that keeps its records."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from hillwise.core.bridge import Bound, Kernel, bind
from hillwise.core.budget import require_number
from hillwise.core.errors import InputError
from hillwise.core.random import Random
from hillwise.learning.trainer import slices
from hillwise.methods.tabular.agent import Agent
from hillwise.methods.tabular.environment import NEVER, Environment

BETWEEN = -1  # the number of steps taken while no episode is under way
FIRST_SLICE = 8  # steps
LEAST_GAP, GAP_SHARE = 8, 16  # between points of the curve lie 8 episodes, or a 16th of all so far


@dataclass
class Loop(Kernel):
    agent: Agent
    environment: Environment
    rng: Random
    states: np.ndarray
    """Those of the last greedy episode."""
    pause: int = 0
    """It stops before this episode of training, or after one of the greedy policy."""
    most_steps: int = NEVER
    steps: int = 0
    t: int = BETWEEN
    length: int = 0
    """Of the last episode, as is `total`."""
    total: float = 0.0
    earned: float = 0.0
    """In all episodes of training since the last point of the curve."""

    def run(self) -> None:
        agent, environment = self.agent, self.environment
        agent.table.index()
        while (self.t != BETWEEN or self.begin()) and self.steps < self.most_steps and environment.ready():
            t = self.t
            action = agent.act(environment, t, self.rng)
            ended = action < 0 or t == len(self.states) - 1 or environment.cut()
            agent.learn(t, ended)
            if environment.testing:
                self.states[t] = environment.state()
            if ended:
                self.end()
            else:
                agent.rewards[t] = reward = environment.step(action, self.rng)
                self.total, self.t, self.steps = self.total + reward, t + 1, self.steps + 1

    def begin(self) -> bool:
        agent, environment = self.agent, self.environment
        due = environment.testing or agent.episodes < self.pause
        if not due or agent.table.crowded() or not environment.running():
            return False
        environment.reset(self.rng)
        agent.begin(environment.testing)
        self.t, self.total = 0, 0.0
        return True

    def end(self) -> None:
        self.length, self.t = self.t, BETWEEN
        self.steps += self.length == 0  # so that a limit on steps also ends a run of empty episodes
        if self.environment.testing:
            self.environment.testing, self.pause = False, 0
        else:
            self.agent.episodes += 1
            self.earned += self.total


class Episode(NamedTuple):
    states: list[int]
    actions: list[int]
    total: float
    """The sum of the rewards."""
    value: float | None
    """Of the solution that it reached, where the environment is a problem."""


class Point(NamedTuple):
    """Of a learning curve."""

    episodes: int
    mean: float | None
    """The mean sum of rewards in the episodes since the last point."""
    greedy: float
    """The greedy policy's sum of rewards."""
    value: float | None
    """The greedy policy's objective value."""


class Simulation:
    """Lets an agent learn in an environment. Now and then the greedy policy plays an episode, for the `curve`.

    simulation = Simulation(Agent("q"), StepEnvironment.of(problem)).run(episodes=10_000)
    simulation.greedy().value
    """

    def __init__(
        self,
        agent: Agent,
        environment: Environment,
        *,
        seed: int | np.random.Generator = 0,
        compiled: bool | Callable[[Kernel], Bound] = True,
    ) -> None:
        """`compiled` may also be the function that binds the loop."""
        require_number("actions", environment.actions, 1, whole=True)
        require_number("horizon", environment.horizon, 0, whole=True)
        agent.prepare(environment.actions, environment.horizon)
        self.agent, self.environment = agent, environment
        rng = Random.drawn_from(np.random.default_rng(seed))
        self.loop = Loop(agent, environment, rng, np.zeros(environment.horizon + 1, np.int64))
        compiled = environment.compiles and compiled
        self.bound = compiled(self.loop) if callable(compiled) else bind(self.loop, compiled=compiled)
        self.curve: list[Point] = []
        self.tested: Episode | None = None
        """The last episode of the greedy policy."""
        self.due = self._marked = agent.episodes
        """The episode after which the greedy policy plays next."""
        self.between: Callable[[], None] = lambda: None
        """Called before each slice of `run` and `greedy`, which it can end by raising."""

    @property
    def steps(self) -> int:
        return self.loop.steps

    def run(
        self, episodes: int | None = None, *, steps: int | None = None, seconds: float | None = None
    ) -> "Simulation":
        """Go on learning until the first of these limits is reached."""
        if episodes is steps is seconds is None:
            raise InputError("give a limit: episodes, steps or seconds")
        require_number("episodes", episodes, 0, NEVER, whole=True)
        require_number("steps", steps, 0, NEVER, whole=True)
        require_number("seconds", seconds, 0)
        last = NEVER if episodes is None else self.agent.episodes + episodes
        most = NEVER if steps is None else self.steps + steps
        deadline = time.perf_counter() + (math.inf if seconds is None else seconds)
        for _ in self._slices(most):
            if time.perf_counter() >= deadline or self.advance(last) or self.steps < self.loop.most_steps:
                break
        return self

    def advance(self, episodes: int = NEVER) -> bool:
        """Run until the agent has had this many episodes, and then return True; or until the loop pauses."""
        loop, agent = self.loop, self.agent
        while True:
            if loop.t == BETWEEN and agent.episodes >= self.due:
                self.environment.testing = True
            testing, loop.pause = self.environment.testing, min(self.due, episodes)
            if not testing and agent.episodes >= episodes:
                return True
            self._resume()
            if testing and not self.environment.testing:
                self._mark()
            elif testing or agent.episodes < loop.pause:
                return False

    def greedy(self) -> Episode:
        """Play an episode by the best known actions, without learning. One that is under way is dropped."""
        self.loop.t, self.environment.testing = BETWEEN, True
        for _ in self._slices(NEVER):
            self._resume()
            if not self.environment.testing or self.steps < self.loop.most_steps:
                break
        self.loop.most_steps = NEVER
        return self._mark()

    def columns(self) -> dict[str, list[Any]]:
        """The curve as a list for each field of its points."""
        return {name: [getattr(point, name) for point in self.curve] for name in Point._fields}

    def _slices(self, most: int) -> Iterator[None]:
        """Let the loop go a little further each time, for the clock and Ctrl-C, up to this count of steps."""
        for count in slices(FIRST_SLICE):
            if self.steps >= most:
                return
            self.between()
            self.loop.most_steps = min(most, self.steps + count)
            yield

    def _resume(self) -> None:
        self.bound()
        while self.loop.t == BETWEEN and self.agent.table.crowded():
            self.agent.table.make_room()
            self.bound()

    def _mark(self) -> Episode:
        loop, episodes, value = self.loop, self.agent.episodes, self.environment.outcome()
        path = loop.states[: loop.length + 1].tolist(), self.agent.taken[: loop.length].tolist()
        self.tested = Episode(*path, loop.total, None if math.isnan(value) else value)
        if episodes > self._marked or not self.curve:
            mean = loop.earned / (episodes - self._marked) if episodes > self._marked else None
            self.curve.append(Point(episodes, mean, loop.total, self.tested.value))
        loop.earned, self._marked, self.due = 0.0, episodes, episodes + max(LEAST_GAP, episodes // GAP_SHARE)
        return self.tested
