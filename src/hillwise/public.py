"""The names that `import hillwise as hw` offers."""

from hillwise.api.check import CheckError, check
from hillwise.api.generate import generate
from hillwise.api.instances import read
from hillwise.api.solve import maximize, minimize, solve
from hillwise.api.verify import verify
from hillwise.core.bridge import native
from hillwise.core.errors import InputError, VerificationError
from hillwise.core.result import Assessment, Progress, Result
from hillwise.core.spaces import Binary, Integers, Permutation
from hillwise.methods.auto import Auto
from hillwise.methods.baselines.greedy import Greedy
from hillwise.methods.baselines.random import RandomSearch
from hillwise.methods.local.anneal import Anneal
from hillwise.methods.local.climb import Climb
from hillwise.methods.local.tabu import Tabu
from hillwise.methods.local.temper import Temper
from hillwise.methods.tree.beam import Beam
from hillwise.methods.tree.exact import Exact
from hillwise.problems.maxcut import MaxCut
from hillwise.problems.trap import Trap
from hillwise.problems.vertex_sets import Clique, IndependentSet
