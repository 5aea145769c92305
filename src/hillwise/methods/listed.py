"""A line here makes a method or trainer known by its name, and as `hw.Class`. `hillwise list` keeps this order."""
# isort: skip_file

from hillwise.methods.baselines.random import RandomSearch as RandomSearch
from hillwise.methods.baselines.greedy import Greedy as Greedy
from hillwise.methods.local.climb import Climb as Climb
from hillwise.methods.local.anneal import Anneal as Anneal
from hillwise.methods.local.temper import Temper as Temper
from hillwise.methods.local.sieve import Sieve as Sieve
from hillwise.methods.local.tabu import Tabu as Tabu
from hillwise.methods.tree.beam import Beam as Beam
from hillwise.methods.tree.exact import Exact as Exact
from hillwise.methods.diagram.method import Diagram as Diagram
from hillwise.methods.tabular.method import QLearning as QLearning, Sarsa as Sarsa, SarsaLambda as SarsaLambda
from hillwise.methods.value import TD as TD, Rout as Rout, Stage as Stage
from hillwise.methods.blackbox import Schemata as Schemata, Linkage as Linkage
from hillwise.methods.evolution.es import EvolutionStrategies as EvolutionStrategies
from hillwise.methods.evolution.ga import GeneticAlgorithm as GeneticAlgorithm
from hillwise.methods.evolution.neat import NEAT as NEAT
from hillwise.methods.neural.dqn.options import DQN as DQN
from hillwise.methods.neural.options import ActorCritic as ActorCritic, PPO as PPO
from hillwise.methods.supervised import Boosting as Boosting, MLP as MLP, Seq2Seq as Seq2Seq
