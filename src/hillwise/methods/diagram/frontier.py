"""The open subproblems of a branch and bound."""

import math
from dataclasses import dataclass

import numpy as np

from hillwise.core.bridge import Kernel
from hillwise.core.states import Rows, State, state_words
from hillwise.methods.tree.steps import lengthened

VALUE, CEILING, DEPTH, URGENCY = range(4)


@dataclass
class Frontier(Kernel):
    """A heap with the highest ceiling on top, unless a subproblem is urgent.

    Once the frontier is crowded, children are more urgent than their parent. The search then goes depth first, which
    needs little more memory.
    """

    rows: Rows
    figures: np.ndarray
    """(slots, 4)"""
    actions: np.ndarray
    """(slots, variables): the actions that lead to each subproblem."""
    heap: np.ndarray
    """The `size` slots in use, and then the free ones."""
    most: int
    size: int = 0

    @classmethod
    def of(cls, root: State, sizes: np.ndarray, memory: int) -> "Frontier":
        actions = np.zeros((1, len(sizes)), np.int8 if sizes.max(initial=0) < 128 else np.int32)
        most = memory // (8 * state_words(root) + actions.nbytes + 40)
        return cls(Rows.holding(root, 1), np.zeros((1, 4)), actions, np.zeros(1, np.int64), most)

    def push_root(self, root: State) -> None:
        """Python only. Make the whole instance the one subproblem."""
        slot, self.size = self.heap[0], 1
        self.rows.put(slot, root)
        self.figures[slot], self.actions[slot] = (0, math.inf, 0, 0), 0

    def reserve(self, slots: int) -> bool:
        """Python only. Make room for so many subproblems, if they fit in memory."""
        if len(self.heap) < slots <= self.most:
            length = min(2 * slots, self.most)
            self.heap = np.concatenate([self.heap, np.arange(len(self.heap), length)])
            self.rows.words, self.figures = lengthened(self.rows.words, length), lengthened(self.figures, length)
            self.actions = lengthened(self.actions, length)
        return slots <= len(self.heap)

    def hand_over(self, other: "Frontier") -> bool:
        """Python only. Move every second subproblem, up to a few thousand, to an empty frontier."""
        used = self.heap[: self.size]
        used = used[np.lexsort((-self.figures[used, CEILING], -self.figures[used, URGENCY]))]  # sorted is a heap too
        given = np.zeros(self.size, bool)
        given[:20_000:2] = True
        if not other.reserve(count := int(given.sum())):
            return False
        slots, other.size = other.heap[:count], count
        other.rows.words[slots], other.figures[slots] = self.rows.words[used[given]], self.figures[used[given]]
        other.actions[slots] = self.actions[used[given]]
        self.heap[: self.size], self.size = np.concatenate([used[~given], used[given]]), self.size - count
        return count > 0

    def ceiling(self) -> float:
        """Python only."""
        used = self.heap[: self.size]
        rivals = used if self.figures[used[:1], URGENCY].any() else used[:1]
        return float(self.figures[rivals, CEILING].max(initial=-math.inf))

    def crowded(self) -> bool:
        return self.size > self.most // 2

    def free_slot(self) -> int:
        """Where to write the subproblem that `push` then adds."""
        return self.heap[self.size]

    def before(self, slot: int, other: int) -> bool:
        lead = self.figures[slot, URGENCY] - self.figures[other, URGENCY]
        return lead > 0 or (lead == 0 and self.figures[slot, CEILING] > self.figures[other, CEILING])

    def push(self) -> None:
        heap, at, slot = self.heap, self.size, self.heap[self.size]
        while at > 0 and self.before(slot, heap[(at - 1) >> 1]):
            heap[at], at = heap[(at - 1) >> 1], (at - 1) >> 1
        heap[at], self.size = slot, self.size + 1

    def pop(self) -> int:
        """The top slot, whose contents last until the next push."""
        heap, top, at, self.size = self.heap, self.heap[0], 0, self.size - 1
        slot = heap[self.size]
        while 2 * at + 1 < self.size:
            child = 2 * at + 1
            if child + 1 < self.size and self.before(heap[child + 1], heap[child]):
                child += 1
            if not self.before(heap[child], slot):
                break
            heap[at], at = heap[child], child
        heap[at] = slot
        heap[self.size] = top
        return top
