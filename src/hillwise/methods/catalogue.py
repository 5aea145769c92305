"""The methods that search by themselves, and the trainers. A new one needs its file and a line here."""

from hillwise.core.search import Method
from hillwise.learning.trainer import Trainer
from hillwise.methods.baselines.greedy import Greedy
from hillwise.methods.baselines.random import RandomSearch
from hillwise.methods.diagram.method import Diagram
from hillwise.methods.evolution.es import EvolutionStrategies
from hillwise.methods.local.anneal import Anneal
from hillwise.methods.local.climb import Climb
from hillwise.methods.local.tabu import Tabu
from hillwise.methods.local.temper import Temper
from hillwise.methods.tree.beam import Beam
from hillwise.methods.tree.exact import Exact

_ALL: list[type[Method]] = [RandomSearch, Greedy, Climb, Anneal, Temper, Tabu, Beam, Exact, Diagram]
SEARCHES = {method.name: method for method in _ALL}

_TRAINERS: list[type[Trainer]] = [EvolutionStrategies]
TRAINERS = {trainer.name: trainer for trainer in _TRAINERS}
