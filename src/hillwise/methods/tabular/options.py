"""The options that the tabular methods and trainers share, and the simulation that they describe."""

import dataclasses
import math
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from hillwise.core.budget import require_number, require_switch
from hillwise.core.errors import InputError, unknown_name
from hillwise.core.task import Task
from hillwise.methods.tabular.agent import Agent
from hillwise.methods.tabular.exploration import EpsilonGreedy, Exploration, Schedule, Softmax
from hillwise.methods.tabular.moves import CHOICES, MoveEnvironment
from hillwise.methods.tabular.problem import ProblemEnvironment
from hillwise.methods.tabular.rewards import DenseReward, FinalReward
from hillwise.methods.tabular.simulation import Simulation
from hillwise.methods.tabular.states import Contents, History, Recent, StateModel
from hillwise.methods.tabular.steps import StepEnvironment

DEFAULTS: dict[str, dict[str, Any]] = {
    "steps": {"alpha": 1.0, "gamma": 1.0, "backward": True},
    "moves": {"alpha": 0.5, "gamma": 0.7, "backward": False, "initial": 0.0},
    "paper": {"states": "history", "alpha": 0.01, "gamma": 0.9, "backward": False, "initial": 0.0},
}
DETOURS, MOST_EPSILON = 3.0, 0.4  # random actions in an episode of steps, and their greatest share
MOVE_EPSILON = 0.1
SARSA_ALPHA = 0.1  # its targets vary with exploration, where those of Q-learning on steps are exact


@dataclass(frozen=True, kw_only=True)
class TabularOptions:
    name: ClassVar[str]

    learn: str | None = None
    """`steps` (the default) builds a solution in each episode; `moves` walks from solution to solution."""
    preset: str | None = None
    """`paper` is the model of Czibula, Czibula and Bocicor: no masks or hints, their rewards and their settings."""
    states: str | int | None = None
    """What makes a state: `contents` (the default, unless they are large), `history`, or a number of last actions."""
    alpha: float | None = None
    """The learning rate. Default: for steps 1 with q and 0.1 with SARSA; for moves 0.5."""
    gamma: float | None = None
    """The discount. Default: 1 for steps and 0.7 for moves."""
    epsilon: float | None = None
    """The chance of a random action. Default: three in an episode of steps, and 0.1 for moves."""
    temperature: float | None = None
    """Explore by softmax at this temperature, as moves do by default where the problem gives `temperatures`."""
    half_life: float | None = None
    """The episodes in which epsilon or the temperature halves. Default: it stays."""
    backward: bool | None = None
    """Update after each episode, last step first, and not after each step. Default: true for steps."""
    decay: float = 0.8
    """The lambda of sarsa-lambda."""
    traces: str | None = None
    """`replacing` or `accumulating` makes sarsa-lambda update after each step, with such traces."""
    initial: float | None = None
    """The value of an untried action. Default: 0, or with backward updates its state's first return."""
    penalty: float = 1.0
    """The cost of a dead end, as a multiple of the largest gain or loss so far."""
    choices: int = CHOICES
    """The most moves that a solution offers as actions."""
    episodes: int | None = None
    """End a search after this many episodes and one of the greedy policy. With a model, 0 is its bare policy."""
    frozen: bool = False
    """Act, but do not learn: the control."""
    memory: float | None = None
    """Megabytes for each worker's table, which forgets rare states when full. Default: 16, or eight episodes."""

    def __post_init__(self) -> None:
        if self.learn not in (None, "steps", "moves"):
            raise unknown_name("choice to learn", str(self.learn), ("steps", "moves"))
        if self.preset not in (None, "paper"):
            raise unknown_name("preset", str(self.preset), ("paper",))
        if self.preset and self.learn == "moves":
            raise InputError("the preset `paper` is a model of steps, not of moves")
        require_number("epsilon", self.epsilon, 0, 1)
        require_number("temperature", self.temperature, 0, 1e300)
        require_number("half_life", self.half_life, 1e-9)
        require_number("episodes", self.episodes, 0, 2**62, whole=True)
        require_number("choices", self.choices, 1, 2**24, whole=True)
        if self.epsilon is not None and self.temperature is not None:
            raise InputError("give epsilon or temperature, not both")
        if self.backward is not None:
            require_switch("backward", self.backward)
        DenseReward(self.penalty), self._states(), self._agent(EpsilonGreedy(0))  # each checks its own options

    def setting(self, name: str) -> Any:
        """An option, or its default in this model."""
        given, model = getattr(self, name), self.preset or self.learn or "steps"
        if given is None and (name, model) == ("alpha", "steps") and self.name != "q":
            return SARSA_ALPHA
        return DEFAULTS[model].get(name) if given is None else given

    def meaning(self) -> list[str]:
        """What decides the meaning of a table's states and actions."""
        facts = [f"states={self.setting('states')}", f"preset={self.preset}"]
        return [*facts, f"choices={self.choices}"] if self.learn == "moves" else facts

    def filled_from(self, others: dict[str, Any]) -> Self:
        """With each option that is at its default taken from `others`."""
        unset = [f.name for f in dataclasses.fields(TabularOptions) if getattr(self, f.name) == f.default]
        if self.epsilon is not None or self.temperature is not None:
            unset = [name for name in unset if name not in ("epsilon", "temperature")]
        return dataclasses.replace(self, **{name: others[name] for name in unset if name in others})

    def simulation(self, task: Task, rng: np.random.Generator) -> Simulation:
        environment: ProblemEnvironment
        if self.learn == "moves":
            environment = MoveEnvironment.of(task, states=self._states(), choices=self.choices, seed=rng)
        else:
            reward, plain = FinalReward() if self.preset else DenseReward(self.penalty), not self.preset
            environment = StepEnvironment.of(task, states=self._states(), reward=reward, masked=plain, guided=plain)
        return Simulation(self._agent(self._exploration(environment)), environment, seed=rng, compiled=task.bind)

    def _states(self) -> StateModel | None:
        if (states := self.setting("states")) is None:
            return None
        if not isinstance(states, str):
            require_number("states", states, 0, 2**31, whole=True)
            return Recent(states)
        if states not in (models := {"history": History, "contents": Contents}):
            raise unknown_name("state model", states, models)
        return models[states]()

    def _agent(self, exploration: Exploration) -> Agent:
        names = ("alpha", "gamma", "decay", "backward", "traces", "initial", "frozen", "memory")
        return Agent(self.name, exploration=exploration, **{name: self.setting(name) for name in names})

    def _exploration(self, environment: ProblemEnvironment) -> Exploration:
        epsilon, temperature, task = self.epsilon, self.temperature, environment.task
        if epsilon is temperature is None:
            if self.learn != "moves":
                epsilon = 1.0 if self.preset else min(MOST_EPSILON, DETOURS / max(1, environment.horizon))
            elif task.offers("temperatures"):
                # Softmax favours a gain both on the way up and on the way down, where annealing does so only once.
                temperature = float(sum(task.problem.temperatures()))
            else:
                epsilon = MOVE_EPSILON
        schedule = Schedule(epsilon or temperature or 0.0, 0.0, self.half_life or math.inf)
        return EpsilonGreedy(schedule) if temperature is None else Softmax(schedule)
