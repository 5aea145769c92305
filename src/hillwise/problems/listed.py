"""A line here makes a problem known by the name of its class in lower case, and as `hw.Class`."""
# isort: skip_file

from hillwise.problems.maxcut import MaxCut as MaxCut
from hillwise.problems.vertex_sets import IndependentSet as IndependentSet, Clique as Clique
from hillwise.problems.knapsack import Knapsack as Knapsack
from hillwise.problems.binpack import BinPacking as BinPacking
from hillwise.problems.tsp import TSP as TSP
from hillwise.problems.hp import HP as HP, HP3D as HP3D
from hillwise.problems.channel import Channel as Channel
from hillwise.problems.ranking import Ranking as Ranking
from hillwise.problems.trap import Trap as Trap
from hillwise.problems.sort import Sort as Sort
