"""The methods that search by themselves. A new one needs its file and a line here."""

from hillwise.core.search import Method
from hillwise.methods.baselines.greedy import Greedy
from hillwise.methods.baselines.random import RandomSearch
from hillwise.methods.local.anneal import Anneal
from hillwise.methods.local.climb import Climb
from hillwise.methods.local.tabu import Tabu
from hillwise.methods.local.temper import Temper
from hillwise.methods.tree.beam import Beam
from hillwise.methods.tree.exact import Exact

_ALL: list[type[Method]] = [RandomSearch, Greedy, Climb, Anneal, Temper, Tabu, Beam, Exact]
SEARCHES = {method.name: method for method in _ALL}
