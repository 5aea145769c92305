"""What a diagram remembers of its past layers: the best way into each node, and the arcs for a backward pass."""

import math
from dataclasses import dataclass

import numpy as np

from hillwise.core.bridge import Kernel

NODE_BYTES = 12 + 8 + 2 * 16
PARENT, VARIABLE, ACTION = range(3)


@dataclass
class Trace(Kernel):
    """Nodes are numbered in the order in which they are made, from 0 at the root."""

    origins: np.ndarray
    """(nodes, 3), with the variable -1 where a state passed a layer unchanged. No rows if paths are not wanted."""
    below: np.ndarray
    """After `backward`, a bound on the rewards from each node on. No rows if arcs are not wanted."""
    ends: np.ndarray
    """(arcs, 2)"""
    rewards: np.ndarray
    arcs: int = 0

    @classmethod
    def of(cls, nodes: int, paths: bool, arcs: bool) -> "Trace":
        origins, most = np.zeros((nodes * paths, 3), np.int32), 2 * nodes * arcs
        return cls(origins, np.zeros(nodes * arcs), np.zeros((most, 2), np.int32), np.zeros(most))

    def reached(self, node: int, parent: int, variable: int, action: int) -> None:
        if len(self.origins):
            self.origins[node, PARENT], self.origins[node, VARIABLE] = parent, variable
            self.origins[node, ACTION] = action

    def link(self, tail: int, head: int, reward: float) -> None:
        if len(self.below):
            self.ends[self.arcs, 0], self.ends[self.arcs, 1], self.rewards[self.arcs] = tail, head, reward
            self.arcs += 1

    def settle(self, node: int, rest: float) -> None:
        """Give the bound on a node's remaining rewards, or minus infinity if its arcs will tell."""
        if len(self.below):
            self.below[node] = rest

    def backward(self, first_arc: int) -> None:
        for arc in range(self.arcs - 1, first_arc - 1, -1):
            tail, rest = self.ends[arc, 0], self.below[self.ends[arc, 1]]
            if rest > -math.inf:
                self.below[tail] = max(self.below[tail], self.rewards[arc] + rest)

    def write_path(self, node: int, actions: np.ndarray) -> None:
        """Put the actions on the best way into a node at their variables."""
        while node:
            if self.origins[node, VARIABLE] >= 0:
                actions[self.origins[node, VARIABLE]] = self.origins[node, ACTION]
            node = self.origins[node, PARENT]
