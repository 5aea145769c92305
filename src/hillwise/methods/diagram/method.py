"""The method `diagram`."""

from dataclasses import dataclass

import numpy as np

from hillwise.core.budget import require_number, require_switch
from hillwise.core.errors import InputError, log
from hillwise.core.search import Method, Search
from hillwise.core.states import Rows
from hillwise.core.task import Task
from hillwise.learning.model import Model
from hillwise.methods.diagram.branching import Branching
from hillwise.methods.diagram.builder import Builder
from hillwise.methods.diagram.frontier import Frontier
from hillwise.methods.diagram.game import is_network
from hillwise.methods.diagram.setup import HOOKS, KINDS, Blueprint, require_order
from hillwise.methods.tree.memo import Memo
from hillwise.methods.tree.steps import TreeSearch

SLICE_WORK = 2**25  # words of bit sets


@dataclass(frozen=True, kw_only=True)
class Diagram(Method):
    """Prove the optimum by branch and bound with decision diagrams. Stopped early, it has a true bound."""

    name = "diagram"
    needs = HOOKS
    divides = True

    width: int = 100
    """The most nodes in a layer."""
    order: str | None = None
    """natural, random, degree, max-degree, mpd, min-in-state or product, which is the default."""
    hubs_first: bool = True
    """Branch on the best linked variables, whatever order the rest of a diagram has."""
    cheap_bounds: bool = True
    """Drop the nodes that the problem's own `bound` rules out."""
    local_bounds: bool = True
    """Bound each node of a cutset by its own longest path."""
    dominance: bool = True
    """Drop the nodes that another one covers, from a layer that is too wide."""
    cache: bool = True
    """Skip subproblems that were met before, unless their value now passes what they then needed."""
    megabytes: float = 256
    """Memory for each worker's open subproblems. From half of it on, the search goes depth first."""
    model: Model | None = None

    def __post_init__(self) -> None:
        require_number("width", self.width, 1, whole=True)
        require_number("megabytes", self.megabytes, 0.001)
        require_order(self.order)
        for name in ("hubs_first", "cheap_bounds", "local_bounds", "dominance", "cache"):
            require_switch(name, getattr(self, name))
        if is_network(self.model):
            raise InputError(
                "an ordering learned by dqn is too slow for the many diagrams of a search; use it with `bound` or "
                "`compare --width`, or train one by es"
            )

    @classmethod
    def follows(cls, model: Model) -> bool:
        return model.learn in KINDS

    def start(self, task: Task, rng: np.random.Generator, worker: int) -> Search:
        return _DiagramSearch(self, task, rng, worker)


class _DiagramSearch(TreeSearch):
    """The first worker starts at the root; the others wait to be given subproblems."""

    def __init__(self, options: Diagram, task: Task, rng: np.random.Generator, worker: int) -> None:
        blueprint, memory = Blueprint(task), int(options.megabytes * 2**20)
        super().__init__(task, blueprint.tree)
        width = min(options.width, blueprint.widest(traced=True))
        if width < options.width and worker == 0:
            log.warning("the diagrams are narrowed to a width of %d, to fit in memory", width)
        diagram = blueprint.compiler(
            width, paths=True, arcs=options.local_bounds, prunes=options.cheap_bounds, dominance=options.dominance
        )
        frontier, cutset = Frontier.of(self.root, self.tree.sizes, memory), Rows.holding(self.root, diagram.room)
        self.engine = Branching(
            Builder(
                diagram,
                blueprint.guide(diagram, options.order, options.model, rng, splits=options.hubs_first),
            ),
            frontier,
            Memo.of(cutset, memory // 4 if options.cache else 0),
            bool(options.local_bounds),
            subproblem=Rows.holding(self.root, 1),
            figures=frontier.figures.copy(),
            actions=frontier.actions[0].copy(),
            cutset=cutset,
            cut_nodes=np.zeros(diagram.room, np.int64),
            cut_figures=np.zeros((diagram.room, 2)),
        )
        # A node may cost next to nothing in one layer and a pass over all pairs of variables in the next.
        self.stride = 1 + SLICE_WORK // (1 + blueprint.n**2 // 64 * task.offers("is_open"))
        if worker == 0:
            frontier.push_root(self.root)
            self.begin_with_initial(rng)
        self.finished = "finished" if worker else ""
        self.run = task.bind(self.engine)

    def advance(self, limit: int) -> None:
        engine, tree = self.engine, self.tree
        if engine.memo.crowded():
            engine.memo.grow()
        if not engine.frontier.reserve(engine.frontier.size + len(engine.cut_nodes)):
            self.finished = "memory"
            return
        tree.limit = min(limit, tree.evaluations + self.stride)
        self.run()
        self.evaluations = tree.evaluations
        self.finished = (
            "finished" if not (engine.busy or engine.frontier.size) else "target" if tree.best >= tree.goal else ""
        )

    def take_work(self, other: "_DiagramSearch") -> None:
        if other.engine.frontier.size > 1 and other.engine.frontier.hand_over(self.engine.frontier):
            self.finished, self.engine.judged, self.engine.finishing = "", True, other.engine.finishing

    def bound(self) -> float:
        return self.engine.ceiling()
