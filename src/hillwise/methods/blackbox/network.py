"""A network of schemata. A schema fixes some variables, and stands for all the solutions that agree with it."""

from typing import Any

import numpy as np

Literal = tuple[int, int]
"""A variable and its value."""

ROOT = 0
NODE = np.dtype(
    [
        ("order", int),
        ("size", float),
        ("visits", int),
        ("samples", int),
        ("total", float),
        ("best", float),
        ("open", int),
    ]
)
"""Variables fixed, solutions held, selections that led through it, its samples, and whether it may be selected."""


class Network:
    """Each schema is stored once, under the parent that it was made from. `Lineage` finds its other parents.

    As a tree (`linked` false), a schema is stored anew under each parent, and has no others.
    """

    def __init__(self, linked: bool) -> None:
        self.linked = linked
        self.table = np.zeros(64, NODE)
        self.origins: list[tuple[int, Literal]] = []
        self.children: list[dict[Literal, int]] = []
        """By the literal that they add. In a network, some of them were made from other parents."""
        self.add(-1, (-1, -1), 0)

    def __len__(self) -> int:
        return len(self.origins)

    @property
    def nodes(self) -> Any:
        return self.table[: len(self)]

    def add(self, parent: int, literal: Literal, order: int) -> int:
        node = len(self)
        if node == len(self.table):
            self.table = np.resize(self.table, 2 * node)
        self.table[node] = order, np.inf, 0, 0, 0.0, -np.inf, True
        self.origins.append((parent, literal))
        self.children.append({})
        return node

    def literals(self, node: int) -> list[Literal]:
        found = []
        while node != ROOT:
            node, literal = self.origins[node]
            found.append(literal)
        return found[::-1]

    def back_up(self, nodes: list[int], values: np.ndarray) -> None:
        """Count the samples in each of the schemata, and close those that have had as many as they have solutions."""
        at, table = np.array(nodes), self.table
        table["samples"][at] += len(values)
        table["total"][at] += values.sum()
        table["best"][at] = np.maximum(table["best"][at], values.max())
        table["open"][at[table["samples"][at] >= table["size"][at]]] = False

    def forget(self) -> None:
        """Drop the samples so far, and keep the schemata."""
        self.table["samples"], self.table["total"], self.table["best"] = 0, 0.0, -np.inf

    def parents(self, node: int) -> list[int]:
        lineage = Lineage(self, node)
        return [other for other in lineage.members if self.table["order"][other] == len(lineage.fixed) - 1]


class Lineage:
    """A schema that grows more specific, with every stored schema that contains it, each once.

    Whatever contains the schema was made from a parent that does too. So a walk from the root finds them all, and
    looks at nothing but them and their children.
    """

    def __init__(self, network: Network, node: int) -> None:
        self.network, self.node = network, ROOT
        self.fixed: dict[int, int] = {}
        self.members: list[int] = []
        self.waiting: dict[Literal, list[int]] = {}
        """Children of members, by the one literal that they have and the schema lacks."""
        self._take([ROOT])
        for literal in network.literals(node):
            self.fix(literal)

    def fix(self, literal: Literal) -> None:
        """Go on to a child, which is added to the network unless it is there."""
        network, before = self.network, len(self.members)
        self.fixed[literal[0]] = literal[1]
        if network.linked:
            self._take(self.waiting.pop(literal, []))
        elif literal in network.children[self.node]:
            self.members.append(network.children[self.node][literal])
        orders = network.table["order"]
        child = next((node for node in self.members[before:] if orders[node] == len(self.fixed)), None)
        if child is None:
            self.members.append(child := network.add(self.node, literal, len(self.fixed)))
        network.children[self.node][literal] = child
        self.node = child

    def _take(self, nodes: list[int]) -> None:
        while nodes:
            self.members.append(node := nodes.pop())
            for literal, child in self.network.children[node].items():
                if self.network.origins[child][0] != node:
                    continue
                if literal[0] not in self.fixed:
                    self.waiting.setdefault(literal, []).append(child)
                elif self.fixed[literal[0]] == literal[1]:
                    nodes.append(child)
