"""The methods that search by themselves, and the trainers. A new one needs its file and a line here."""

from typing import Any

from hillwise.core.errors import InputError
from hillwise.core.search import Method
from hillwise.learning.model import Model
from hillwise.learning.trainer import Trainer
from hillwise.methods.baselines.greedy import Greedy
from hillwise.methods.baselines.random import RandomSearch
from hillwise.methods.blackbox import Linkage, Schemata
from hillwise.methods.diagram.method import Diagram
from hillwise.methods.evolution.es import EvolutionStrategies
from hillwise.methods.evolution.ga import GeneticAlgorithm
from hillwise.methods.evolution.neat import NEAT
from hillwise.methods.local.anneal import Anneal
from hillwise.methods.local.climb import Climb
from hillwise.methods.local.tabu import Tabu
from hillwise.methods.local.temper import Temper
from hillwise.methods.neural.dqn.options import DQN
from hillwise.methods.neural.options import PPO, ActorCritic
from hillwise.methods.policy.learner import is_policy
from hillwise.methods.supervised import MLP, Boosting, Seq2Seq
from hillwise.methods.tabular.method import QLearning, Sarsa, SarsaLambda
from hillwise.methods.tree.beam import Beam
from hillwise.methods.tree.exact import Exact
from hillwise.methods.value import TD, Rout, Stage

_ALL: list[Any] = [
    *(RandomSearch, Greedy, Climb, Anneal, Temper, Tabu, Beam, Exact, Diagram),
    *(QLearning, Sarsa, SarsaLambda, TD, Rout, Stage, Schemata, Linkage),
    *(EvolutionStrategies, GeneticAlgorithm, NEAT, DQN, ActorCritic, PPO, Boosting, MLP, Seq2Seq),
]
SEARCHES: dict[str, type[Method]] = {kind.name: kind for kind in _ALL if issubclass(kind, Method)}
TRAINERS: dict[str, type[Trainer]] = {kind.name: kind for kind in _ALL if issubclass(kind, Trainer)}


def follower(model: Model) -> type[Method]:
    """The method that a model is for: greedy for a policy, anneal for a value function, or else its trainer."""
    able = {name: method for name, method in SEARCHES.items() if method.follows(model)}
    if not able:
        raise InputError(f"no method of this release follows {model!r}")
    return able.get("greedy" if is_policy(model) else "anneal") or able.get(model.method) or next(iter(able.values()))
