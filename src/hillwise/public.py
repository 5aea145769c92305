"""The names that `import hillwise as hw` offers."""

from hillwise.api.bound import Bounds, bound, sketches
from hillwise.api.check import CheckError, check
from hillwise.api.generate import generate
from hillwise.api.instances import read
from hillwise.api.solve import maximize, minimize, solve
from hillwise.api.verify import verify
from hillwise.core.bridge import native
from hillwise.core.errors import InputError, ObjectiveError, VerificationError
from hillwise.core.result import Assessment, Progress, Result
from hillwise.core.spaces import Binary, Integers, Permutation
from hillwise.experiments.compare import Comparison, compare
from hillwise.experiments.diagram_plot import plot_diagram
from hillwise.experiments.discovery import train
from hillwise.experiments.plots import plot
from hillwise.experiments.reproduce import reproduce
from hillwise.formats.sheet import read_sheet
from hillwise.learning.model import Model, load
from hillwise.methods.auto import Auto
from hillwise.methods.baselines.greedy import Greedy
from hillwise.methods.baselines.random import RandomSearch
from hillwise.methods.blackbox import Linkage, Schemata
from hillwise.methods.diagram.method import Diagram
from hillwise.methods.diagram.process import Ordering
from hillwise.methods.evolution.es import EvolutionStrategies
from hillwise.methods.evolution.ga import GeneticAlgorithm
from hillwise.methods.evolution.neat import NEAT
from hillwise.methods.local.anneal import Anneal
from hillwise.methods.local.climb import Climb
from hillwise.methods.local.tabu import Tabu
from hillwise.methods.local.temper import Temper
from hillwise.methods.neural.dqn.options import DQN
from hillwise.methods.neural.options import PPO, ActorCritic
from hillwise.methods.supervised import MLP, Boosting, Seq2Seq
from hillwise.methods.tabular.method import QLearning, Sarsa, SarsaLambda
from hillwise.methods.tree.beam import Beam
from hillwise.methods.tree.exact import Exact
from hillwise.methods.value import TD, Rout, Stage
from hillwise.problems.binpack import BinPacking
from hillwise.problems.channel import Channel
from hillwise.problems.hp import HP, HP3D
from hillwise.problems.knapsack import Knapsack
from hillwise.problems.maxcut import MaxCut
from hillwise.problems.ranking import Ranking
from hillwise.problems.sort import Sort
from hillwise.problems.trap import Trap
from hillwise.problems.tsp import TSP
from hillwise.problems.vertex_sets import Clique, IndependentSet

__all__ = [
    "DQN",
    "HP",
    "HP3D",
    "MLP",
    "NEAT",
    "PPO",
    "TD",
    "TSP",
    "ActorCritic",
    "Anneal",
    "Assessment",
    "Auto",
    "Beam",
    "BinPacking",
    "Binary",
    "Boosting",
    "Bounds",
    "Channel",
    "CheckError",
    "Climb",
    "Clique",
    "Comparison",
    "Diagram",
    "EvolutionStrategies",
    "Exact",
    "GeneticAlgorithm",
    "Greedy",
    "IndependentSet",
    "InputError",
    "Integers",
    "Knapsack",
    "Linkage",
    "MaxCut",
    "Model",
    "ObjectiveError",
    "Ordering",
    "Permutation",
    "Progress",
    "QLearning",
    "RandomSearch",
    "Ranking",
    "Result",
    "Rout",
    "Sarsa",
    "SarsaLambda",
    "Schemata",
    "Seq2Seq",
    "Sort",
    "Stage",
    "Tabu",
    "Temper",
    "Trap",
    "VerificationError",
    "bound",
    "check",
    "compare",
    "generate",
    "load",
    "maximize",
    "minimize",
    "native",
    "plot",
    "plot_diagram",
    "read",
    "read_sheet",
    "reproduce",
    "sketches",
    "solve",
    "train",
    "verify",
]
