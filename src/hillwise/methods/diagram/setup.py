"""Make a compiler and its guide for a task, from the names of orderings and from models."""

import numpy as np

from hillwise.core.errors import InputError, unknown_name
from hillwise.core.peeling import peeled
from hillwise.core.protocol import names_of, require
from hillwise.core.states import Rows, State, require_state, state_words
from hillwise.core.task import Task
from hillwise.learning.model import Arrays, Model
from hillwise.learning.network import Network, starting_weights
from hillwise.methods.diagram.compiler import Compiler
from hillwise.methods.diagram.dominance import Dominance
from hillwise.methods.diagram.guide import FIXED, LEARNED, MIN_IN_STATE, PRODUCT, Guide
from hillwise.methods.diagram.links import Links, degree_order, path_order
from hillwise.methods.diagram.survey import NODE_FEATURES, VARIABLE_FEATURES, Survey
from hillwise.methods.diagram.trace import NODE_BYTES, Trace
from hillwise.methods.tree.memory import allowance
from hillwise.methods.tree.steps import Tree

KINDS = ("restricted", "relaxed")
HOOKS = ("root", "step", "merge")
RULES = {"min-in-state": MIN_IN_STATE, "product": PRODUCT}
ORDERS = ("natural", "random", "degree", "max-degree", "mpd", *RULES)
PRODUCT_OF = ("share", "neighbour share")
HIDDEN = {"order": 8, "rank": 4}
WIDEST = 1_000_000  # the survey's sums hold no more


def require_order(order: str | None) -> None:
    if order is not None and order not in ORDERS:
        raise unknown_name("ordering", str(order), ORDERS)


def feature_names(task: Task) -> list[str]:
    """Those of the variables, the problem's own last."""
    return [*VARIABLE_FEATURES, *names_of(task.problem, "features")]


def untrained_weights(features: list[str], rng: np.random.Generator) -> Arrays:
    """A scorer that equals the best hand rule, `product`, since the features are logarithms."""
    linear = [-1.0 if at < len(VARIABLE_FEATURES) and name in PRODUCT_OF else 0.0 for at, name in enumerate(features)]
    order = starting_weights(linear, HIDDEN["order"], rng)
    return {"order": order, "rank": starting_weights([0.0] * len(NODE_FEATURES), HIDDEN["rank"], rng)}


class Blueprint:
    """A task's steps, ready to be compiled into diagrams."""

    def __init__(self, task: Task) -> None:
        require(task.problem, "a diagram merges states", *HOOKS)
        self.task, self.tree = task, Tree.of(task)
        self.root: State = require_state(task.problem.root(), "root")
        self.n, self.fan = len(self.tree.sizes), int(self.tree.sizes.max(initial=1))

    def widest(self, traced: bool) -> int:
        """The width whose diagram fits in memory."""
        node = 2 * (8 * state_words(self.root) + 100) + traced * (self.n + 1) * NODE_BYTES
        return max(1, min(WIDEST, allowance(self.task) // 2 // (node * self.fan)))

    def require_fits(self, width: int, traced: bool) -> int:
        if width > (widest := self.widest(traced)):
            raise InputError(f"width must be at most {widest:,} for this instance, to fit in memory, got {width:,}")
        return int(width)

    def compiler(
        self, width: int, *, paths: bool = False, arcs: bool = False, prunes: bool = False, dominance: bool = True
    ) -> Compiler:
        room, task = width * self.fan + 1, self.task
        return Compiler(
            self.tree,
            Rows.holding(self.root, 2 * room),
            Trace.of((self.n + 1) * room, paths, arcs),
            Dominance(task.offers("open_set"), np.zeros(room), np.zeros((4, room), np.int64), wide=self.n > 128),
            covers=task.offers("covers"),
            drops_dominated=dominance,
            any_order=task.offers("is_open"),
            charges=task.offers("merge_reward"),
            prunes=prunes and self.tree.bounded,
            width=width,
            room=room,
            layer=np.zeros(room, np.int64),
            ranks=np.zeros(room),
            values=np.zeros(2 * room),
            ways=np.zeros(2 * room),
            rests=np.zeros(2 * room),
            slots=np.zeros(1 << (3 * room).bit_length(), np.int64),
        )

    def guide(
        self,
        compiler: Compiler,
        order: str | None,
        model: Model | None,
        rng: np.random.Generator,
        splits: bool = False,
    ) -> Guide:
        """Diagrams follow the model, or else `order`, which is `product` by default. With `splits`, a cutset does not.

        A model of relaxed diagrams guides restricted ones too, as it does that well. The reverse is not so.
        """
        task, names = self.task, feature_names(self.task)
        if order not in (None, "natural"):
            require(task.problem, f"the ordering {order} decides variables in any order", "is_open")
        if order in ("degree", "max-degree", "mpd"):
            require(task.problem, f"the ordering {order} follows the links between variables", "links")
        links, weights = Links.of(task.problem, self.n), untrained_weights(names, rng)
        rules = np.full(2, RULES.get(order or "product", FIXED))
        if model:
            model.require_features(names)
            weights = {name: model.array(name, array.shape) for name, array in weights.items()}
            rules[: KINDS.index(model.learn) + 1] = LEARNED
        survey = Survey.of(links, self.n, task.offers("open_set"), len(names) - len(VARIABLE_FEATURES))
        orderer, ranker = Network.of(weights["order"], self.n), Network.of(weights["rank"], compiler.room)
        hubs = self._sequence("max-degree", links, rng) if splits and len(links.neighbours) else np.zeros(0, np.int64)
        sequences = np.tile(self._sequence(order, links, rng), (2, 1))
        return Guide(survey, orderer, ranker, task.offers("features"), rules, sequences, hubs)

    def positions(self) -> np.ndarray:
        """Each variable's place in the user's own numbering."""
        return np.asarray(self.task.problem.positions()) if self.task.offers("positions") else np.arange(self.n)

    def _sequence(self, order: str | None, links: Links, rng: np.random.Generator) -> np.ndarray:
        if order == "random":
            return rng.permutation(self.n)
        if order == "degree":
            return degree_order(links)
        if order == "max-degree":
            return peeled(links.starts, links.neighbours, 1)
        natural = np.argsort(self.positions())
        return path_order(links, natural) if order == "mpd" else natural
