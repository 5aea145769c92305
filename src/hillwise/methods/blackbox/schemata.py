"""Monte Carlo search in a network of schemata (Isasi, Drugan and Manderick)."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from hillwise.core.budget import require_number, require_switch
from hillwise.core.errors import unknown_name
from hillwise.core.scorecard import GAIN, VIOLATION
from hillwise.core.search import Method, Search
from hillwise.core.task import Task
from hillwise.methods.blackbox.elite import Elite
from hillwise.methods.blackbox.inquiry import Inquiry, Plan
from hillwise.methods.blackbox.network import ROOT, Lineage, Network
from hillwise.methods.blackbox.schema import Schema

Policy = Callable[[np.ndarray, np.ndarray, int], np.ndarray]
"""From the schemata's values (0 to 1), their visits and the visits of the root, to their priorities."""

PRESETS = {"default": (0.5, 700), "paper": (0.003, 400)}  # exploration and samples
LEAST_NEW = 0.25  # a descent ends where a smaller share of the samples is new
LISTED, MOST_DRAWN = 10, 150  # schemata in a result: the best ones, and those of a whole network


@dataclass(frozen=True, kw_only=True)
class Schemata(Method):
    """Grow a network of schemata, which fix some variables, and sample solutions from the most promising ones.

    After Isasi, Drugan and Manderick, "Schemata Monte Carlo Network Optimization".
    """

    name = "schemata"
    threaded = False
    batches = True

    preset: str = "default"
    """`paper` makes one random child for each selection, and values a schema by its mean."""
    policy: str | Policy = "ucp"
    """Selects a schema: `ucp`, `greedy`, `uniform`, or a function of values, visits and all visits that ranks them."""
    exploration: float | None = None
    """The weight of the bonus for few visits in `ucp`. Default: 0.5, or 0.003 with the paper's preset."""
    samples: int | None = None
    """Solutions drawn for one simulation. A schema with no more is enumerated. Default: 700, or 400 for `paper`."""
    network: bool = True
    """Link each schema to all its parents. Without it they form a tree."""
    nodes: int = 100_000
    """The most schemata in memory, at about half a kilobyte each. A full network is replaced by a new one."""

    def __post_init__(self) -> None:
        if self.preset not in tuple(PRESETS):
            raise unknown_name("preset", str(self.preset), PRESETS)
        if not callable(self.policy) and self.policy not in (known := ("ucp", "greedy", "uniform")):
            raise unknown_name("policy", str(self.policy), known)
        require_number("exploration", self.exploration, 0, 1e9)
        require_number("samples", self.samples, 1, 2**20, whole=True)
        require_switch("network", self.network)
        require_number("nodes", self.nodes, 2, 2**30, whole=True)

    def start(self, task: Task, rng: np.random.Generator, worker: int) -> Search:
        return _Sampling(self, task, rng)


class _Sampling(Inquiry):
    """An infeasible sample is worth as much as the worst feasible one. Until there is one, less violation is better."""

    def __init__(self, options: Schemata, task: Task, rng: np.random.Generator) -> None:
        super().__init__(task, rng)
        self.options, self.paper = options, options.preset == "paper"
        exploration, samples = PRESETS[options.preset]
        self.exploration = exploration if options.exploration is None else options.exploration
        self.samples = min(options.samples or samples, self.most_rows)
        self.network = self.former = Network(options.network)
        self.winners = Elite.empty(len(task.space))
        """The best of the solutions that earlier descents ended with."""
        self.feasible, self.low, self.high = False, math.inf, -math.inf

    def plan(self) -> Plan[None]:
        while True:
            if len(self.network) == 1:
                yield from self._simulate(Schema(self.space, []), Lineage(self.network, ROOT))
            if self.network.nodes["open"].any():
                yield from self._descend(self._select())
            if len(self.network) >= self.options.nodes or not self.network.nodes["open"].any():
                self.former, self.network = self.network, Network(self.options.network)

    def _select(self) -> int:
        nodes, policy = self.network.nodes, self.options.policy
        values = (nodes["total"] / np.maximum(nodes["samples"], 1) if self.paper else nodes["best"]) - self.low
        values = np.clip(values / (self.high - self.low or 1), 0, 1)
        visits = np.maximum(nodes["visits"], 1)
        if callable(policy):
            priorities = policy(values, visits, int(visits[ROOT]))
        elif policy == "uniform":
            priorities = self.rng.random(len(nodes))
        else:
            bonus = np.sqrt(math.log(visits[ROOT] + 1) / visits) * (policy == "ucp")
            # Every descent leaves a chain of schemata with one visit, whose bonus would keep the search down there.
            priorities = values + self.exploration * bonus / (1 if self.paper else (1.0 + nodes["order"]) ** 2)
        return int(np.where(nodes["open"], np.nan_to_num(priorities), -np.inf).argmax())

    def _descend(self, node: int) -> Plan[None]:
        """Expand the schema at random. Then, unless it is the paper's preset, go on down as the best samples advise."""
        network = self.network
        lineage, schema = Lineage(network, node), Schema(self.space, network.literals(node))
        while (literal := schema.random_literal(self.rng)) in network.children[node]:
            continue
        elite = self.winners.some(self.rng).within(lineage.fixed.items())
        while True:
            parent, siblings = lineage.node, schema.children()
            lineage.fix(literal)
            schema.fix(literal)
            if len(network.children[parent]) == siblings:
                network.table["open"][parent] = False
            if not network.table["open"][lineage.node]:
                break
            xs, scores = yield from self._simulate(schema, lineage)
            worn = (new := np.count_nonzero(self.fresh)) <= LEAST_NEW * len(xs)
            if worn and self.paper:  # or it would select the same few solutions for ever, at no cost in evaluations
                network.table["open"][[parent, lineage.node]] = False
            if worn or self.paper:
                break
            if new < len(xs):  # old samples would lead to the old places
                xs, scores = xs[self.fresh], scores[self.fresh]
            elite = elite.within([literal]).joined(xs, scores)
            if not network.table["open"][lineage.node] or len(network) >= self.options.nodes:
                break
            literal = elite.advice(schema)
            if self.samples == self.most_rows:  # advice on so many variables is a piece of work by itself
                yield from self.pause()
        if len(elite.xs) and not (self.winners.xs == elite.xs[0]).all(axis=1).any():
            self.winners = self.winners.joined(elite.xs[:1], elite.scores[:1])
        network.table["visits"][lineage.members] += 1

    def _simulate(self, schema: Schema, lineage: Lineage) -> Plan[tuple[np.ndarray, np.ndarray]]:
        self.network.table["size"][lineage.node] = size = schema.size()
        xs = schema.each() if size <= self.samples else schema.sample(self.rng, self.samples)
        scores = yield xs
        values, feasible = scores[:, GAIN], scores[:, VIOLATION] == 0
        if not self.feasible and feasible.any():
            self.feasible, self.low, self.high = True, math.inf, -math.inf
            self.network.forget()
        if not self.feasible:
            values = -scores[:, VIOLATION]
        counted = values[feasible] if self.feasible else values
        self.low, self.high = counted.min(initial=self.low), counted.max(initial=self.high)
        self.network.back_up(lineage.members, np.where(feasible, values, self.low) if self.feasible else values)
        return xs, scores

    def learned(self) -> dict[str, Any]:
        network = max(self.network, self.former, key=len)
        nodes = network.nodes
        sampled = np.flatnonzero(nodes["samples"]) if self.feasible else np.empty(0, int)
        by_mean = sampled[np.argsort(-nodes["total"][sampled] / nodes["samples"][sampled], kind="stable")]
        firsts = by_mean[np.unique(nodes["order"][by_mean], return_index=True)[1]]  # the best of each order
        spaced = np.unique(np.linspace(len(firsts) - 1, 0, min(LISTED, len(firsts))).round().astype(int))
        details = {
            "nodes": len(nodes),
            "schemata": [self._described(network, node) for node in firsts[spaced[::-1]]],
        }
        if len(nodes) <= min(MOST_DRAWN, self.most_rows):
            details["network"] = [
                self._described(network, node) | {"parents": network.parents(node)} for node in range(len(nodes))
            ]
        return details

    def _described(self, network: Network, node: int) -> dict[str, Any]:
        marks, row = ["*"] * len(self.space), network.table[node]
        for variable, value in network.literals(node):
            marks[variable] = str(value)
        known = self.feasible and row["samples"] > 0
        return {
            "schema": ("" if self.space.sizes.max(initial=0) <= 10 else " ").join(marks),
            "order": int(row["order"]),
            "samples": int(row["samples"]),
            "mean": float(self.sign * row["total"] / row["samples"]) if known else None,
            "best": float(self.sign * row["best"]) if known else None,
        }
