"""Find the nodes of a layer that another node makes needless: it has as long a path in, and can earn as much."""

from dataclasses import dataclass
from typing import Final

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.core.protocol import Problem
from hillwise.core.states import Rows
from hillwise.methods.tree.selection import select

MOST_RIVALS = 256  # the nodes of the longest paths, against which all are tested


@dataclass
class Dominance(Kernel):
    packed: Final[bool]
    """Whether the problem has the hook `open_set`. A node can only cover one whose open variables it has too."""
    values: np.ndarray
    """By place in the layer; NaN once a node is known to be dominated."""
    marks: np.ndarray
    """(4, places): the open sets, folded into four words."""
    wide: bool
    """Whether the last two of those are in use."""
    rivals: int = 0

    def prepare(self, problem: Problem, rows: Rows, layer: np.ndarray, size: int, values: np.ndarray) -> None:
        for place in range(size):
            self.values[place] = values[layer[place]]
        self.rivals = min(size, MOST_RIVALS)
        if size > MOST_RIVALS:
            select(layer, self.values, size, MOST_RIVALS)
        if self.packed:
            for place in range(size):
                words = problem.open_set(rows.at(layer[place]))
                for word in range(len(words)):
                    self.marks[word & 3, place] = words[word] | (self.marks[word & 3, place] if word > 3 else 0)

    def may_cover(self, rival: int, place: int, value: float) -> bool:
        marks = self.marks
        lacking = (marks[0, place] & ~marks[0, rival]) | (marks[1, place] & ~marks[1, rival])
        if self.wide:
            lacking |= (marks[2, place] & ~marks[2, rival]) | (marks[3, place] & ~marks[3, rival])
        return (self.values[rival] >= value) & (lacking == 0)

    def master(self, problem: Problem, rows: Rows, layer: np.ndarray, place: int) -> int:
        """The place of a node that dominates this one, or -1."""
        value, last = self.values[place], 0
        self.values[place] = np.nan
        for rival in range(self.rivals):  # free of branches, so that it vectorises
            last = max(last, rival + 1 if self.may_cover(rival, place, value) else 0)
        for rival in range(last - 1, -1, -1):
            if self.may_cover(rival, place, value) and problem.covers(rows.at(layer[rival]), rows.at(layer[place])):
                return rival
        self.values[place] = value
        return -1
