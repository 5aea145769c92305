"""Reinforcement learning in the terms of Czibula, Czibula and Bocicor (2011): agent, environment and simulation.

These classes are the engine of the methods `q`, `sarsa` and `sarsa-lambda`, and are compiled with whatever replaces
or subclasses them.

    simulation = rl.Simulation(rl.Agent("q"), rl.StepEnvironment.of(problem)).run(episodes=10_000)
    simulation.greedy().value, simulation.environment.best_seen()
"""

from typing import Any

from hillwise.core.bridge.primitives import scramble
from hillwise.core.errors import unknown_name
from hillwise.core.extras import require_extra
from hillwise.core.protocol import Problem
from hillwise.core.random import Random
from hillwise.learning.table import Table
from hillwise.methods.tabular.agent import Agent
from hillwise.methods.tabular.environment import Environment
from hillwise.methods.tabular.exploration import EpsilonGreedy, Exploration, Schedule, Softmax
from hillwise.methods.tabular.method import QLearning, Sarsa, SarsaLambda
from hillwise.methods.tabular.moves import MoveEnvironment
from hillwise.methods.tabular.rewards import DenseReward, FinalReward, Reward
from hillwise.methods.tabular.simulation import Episode, Point, Simulation
from hillwise.methods.tabular.states import Contents, History, Recent, StateModel
from hillwise.methods.tabular.steps import StepEnvironment
from hillwise.methods.tabular.traces import EligibilityTraces

__all__ = [
    "Agent",
    "Contents",
    "DenseReward",
    "EligibilityTraces",
    "Environment",
    "Episode",
    "EpsilonGreedy",
    "Exploration",
    "FinalReward",
    "History",
    "MoveEnvironment",
    "Point",
    "QLearning",
    "Random",
    "Recent",
    "Reward",
    "Sarsa",
    "SarsaLambda",
    "Schedule",
    "Simulation",
    "Softmax",
    "StateModel",
    "StepEnvironment",
    "Table",
    "from_gymnasium",
    "scramble",
    "to_gymnasium",
]


def to_gymnasium(problem: Problem, learn: str = "steps", **options: Any) -> Any:
    """A problem's `steps` or `moves` as a Gymnasium environment with `action_masks()`.

    The options are those of `StepEnvironment.of` or `MoveEnvironment.of`.
    """
    require_extra("gymnasium", "this")
    from hillwise.rl.exported import MovesEnv, StepsEnv

    if learn not in (kinds := {"steps": StepsEnv, "moves": MovesEnv}):
        raise unknown_name("choice to learn", str(learn), kinds)
    return kinds[learn](problem, **options)


def from_gymnasium(env: Any, *, state: Any = None, horizon: int | None = None) -> Environment:
    """A Gymnasium environment with discrete actions, or its name, as one that our agents learn in, uncompiled.

    Observations must be discrete, unless `state` is a function that makes whole numbers of them.
    """
    require_extra("gymnasium", "this")
    from hillwise.rl.imported import Imported

    return Imported.of(env, state, horizon)
