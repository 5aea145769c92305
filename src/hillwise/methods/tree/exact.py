"""Complete search: branch and bound over a problem's steps, or enumeration where it has none."""

import math
from dataclasses import dataclass

import numpy as np

from hillwise.core.budget import require_switch
from hillwise.core.search import Method, Search
from hillwise.core.states import Rows
from hillwise.core.task import Task
from hillwise.core.team import LONGEST_COPY
from hillwise.methods.baselines.scan import Scanning
from hillwise.methods.tree.depth_first import DepthFirst
from hillwise.methods.tree.memo import Memo
from hillwise.methods.tree.memory import allowance
from hillwise.methods.tree.steps import TreeSearch, lengthened

LEVELS = ("values", "bases", "path")
ENTRIES = ("variables", "actions", "ceilings", "priorities")
ENTRY_BYTES = 32
ENDLESS = 2**62


@dataclass(frozen=True, kw_only=True)
class Exact(Method):
    """Prove the optimum by depth-first branch and bound, or by enumeration. Stopped early, it has a true bound."""

    name = "exact"
    divides = True

    cache: bool = True
    """Skip states that were met before with as good a value, for as long as that pays."""

    def __post_init__(self) -> None:
        require_switch("cache", self.cache)

    def start(self, task: Task, rng: np.random.Generator, worker: int) -> Search:
        if task.offers("step"):
            return _Proof(self, task, rng, worker)
        return Scanning(task, rng, ordered=True, idle=worker > 0)


class _Proof(TreeSearch):
    """The first worker starts at the root; the others wait to be given work."""

    breadth = 1
    stride = ENDLESS
    """The most evaluations in a call. They are few at first in large new arrays, whose first use is slow."""

    def __init__(self, options: Exact, task: Task, rng: np.random.Generator, worker: int) -> None:
        super().__init__(task)
        self.memory = allowance(task)
        tree, rows, branches = self.tree, Rows.holding(self.root, 4), task.offers("branch")
        self.engine = DepthFirst(
            tree,
            rows,
            Memo.of(rows, self.memory // 4 if options.cache and not branches else 0),
            branches,
            looks_ahead=tree.bounded and not tree.ranks and not branches,
            fan=len(tree.sizes) if branches else int(tree.sizes.max(initial=0)),
            values=np.zeros(4),
            bases=np.zeros(4, np.int64),
            path=np.zeros((4, 2), np.int64),
            variables=np.zeros(0, np.int64),
            actions=np.zeros(0, np.int64),
            ceilings=np.zeros(0),
            priorities=np.zeros(0),
            started=worker > 0,
        )
        if worker == 0:
            self.begin_with_initial(rng)
        self.finished = "finished" if worker else ""
        self.run = task.bind(self.engine)

    def advance(self, limit: int) -> None:
        engine, tree = self.engine, self.tree
        if engine.cramped() and not self._make_room(engine.depth + 3, engine.top + engine.fan):
            self.finished = "memory"
            return
        tree.limit, self.stride = min(limit, tree.evaluations + self.stride), min(2 * self.stride, ENDLESS)
        self.run()
        self.evaluations = tree.evaluations
        self.finished = "finished" if engine.started and not engine.top else "target" if tree.best >= tree.goal else ""

    def _make_room(self, levels: int, entries: int) -> bool:
        engine = self.engine
        if engine.memo.crowded():
            engine.memo.grow()
        level_bytes = engine.rows.words[0].nbytes + 32
        most_levels = min(len(self.tree.sizes) + 3, self.memory * 3 // 4 // level_bytes)
        most_entries = (self.memory - most_levels * level_bytes) // ENTRY_BYTES
        if levels > most_levels or entries > most_entries:
            return False
        levels = _room(len(engine.values), levels, most_levels, level_bytes)
        entries = _room(len(engine.actions), entries, most_entries, ENTRY_BYTES)
        engine.rows.words = lengthened(engine.rows.words, levels)
        for name in LEVELS + ENTRIES:
            setattr(engine, name, lengthened(getattr(engine, name), levels if name in LEVELS else entries))
        if engine.rows.words.nbytes + engine.memo.words.nbytes > LONGEST_COPY:
            self.stride = 1
        return True

    def take_work(self, other: "_Proof") -> None:
        """Copy the other's stack, and leave each open branch to just one of the two."""
        mine, theirs = self.engine, other.engine
        open_entries = np.flatnonzero(theirs.ceilings[: theirs.top] > other.tree.floor)
        if len(open_entries) < 2 or not self._make_room(theirs.depth + 3, theirs.top + theirs.fan):
            return
        mine.depth, mine.top, self.finished = theirs.depth, theirs.top, ""
        mine.rows.words[: mine.depth + 1] = theirs.rows.words[: mine.depth + 1]
        for name in LEVELS + ENTRIES:
            used = mine.depth + 1 if name in LEVELS else mine.top
            getattr(mine, name)[:used] = getattr(theirs, name)[:used]
        theirs.ceilings[open_entries[::2]] = mine.ceilings[open_entries[1::2]] = -math.inf

    def bound(self) -> float:
        return (
            float(self.engine.ceilings[: self.engine.top].max(initial=-math.inf)) if self.engine.started else math.inf
        )


def _room(length: int, needed: int, most: int, size: int) -> int:
    """A long array gets all its room at once: zeros cost nothing until they are used, but a copy holds up Ctrl-C."""
    if needed <= length:
        return length
    return most if needed * size > LONGEST_COPY else min(2 * needed + 16, most)
