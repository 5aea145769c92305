"""A small diagram with all its nodes and arcs, for pictures."""

from dataclasses import dataclass

import numpy as np

from hillwise.core.errors import InputError
from hillwise.core.result import number
from hillwise.core.task import Task
from hillwise.learning.model import Model
from hillwise.methods.diagram.builder import COMPLETE, TOO_WIDE, Builder
from hillwise.methods.diagram.compiler import Compiler
from hillwise.methods.diagram.game import guided
from hillwise.methods.diagram.setup import Blueprint

MOST_VARIABLES, MOST_WIDTH = 40, 16


@dataclass(frozen=True)
class Node:
    number: int
    value: float
    """The longest path into it."""
    state: str
    merged: bool


@dataclass(frozen=True)
class Sketch:
    kind: str
    variables: list[str]
    """The name of the variable above each layer; the root's is empty."""
    layers: list[list[Node]]
    arcs: list[tuple[int, int, float]]
    """The numbers of both nodes, and the reward."""

    def __str__(self) -> str:
        """A line per layer, with each node's longest path and state. A star marks a merged node."""
        cells = [[f"{number(n.value)}{'*' * n.merged} {n.state}" for n in layer] for layer in self.layers]
        room = max(len(cell) for layer in cells for cell in layer) + 3
        lines = ["".join(cell.ljust(room) for cell in layer).rstrip() for layer in cells]
        return "\n".join(
            [self.kind, *(f"{name:>5} | {line}" for name, line in zip(self.variables, lines, strict=True))]
        )


def sketch(
    task: Task, kind: str, width: int, order: str | None, model: Model | None, seed: int, dominance: bool
) -> Sketch:
    """Runs the compiler in Python, and looks at it between layers."""
    blueprint = Blueprint(task)
    if blueprint.n > MOST_VARIABLES or width > MOST_WIDTH:
        raise InputError(f"a drawing holds at most {MOST_VARIABLES} variables and a width of {MOST_WIDTH}")
    diagram, names = blueprint.compiler(width, arcs=True, dominance=dominance), blueprint.positions() + 1
    builder = Builder(diagram, guided(blueprint, diagram, order, model, np.random.default_rng(seed)))
    diagram.tree.limit = 2**62
    builder.begin(0.0, 0, kind == "relaxed")
    variables, layers, arcs = [""], [_nodes(task, diagram, names)], list[tuple[int, int, float]]()
    while True:
        first_arc = diagram.trace.arcs
        builder.advance()
        if builder.stage == COMPLETE:
            return Sketch(kind, variables, layers, arcs)
        if builder.stage == TOO_WIDE:
            builder.narrow()
        variables.append(f"x{names[diagram.variable]}" if diagram.any_order else str(diagram.depth))
        layers.append(_nodes(task, diagram, names))
        arcs += _arcs(diagram, first_arc, {node.number for node in layers[-1]})


def _nodes(task: Task, diagram: Compiler, names: np.ndarray) -> list[Node]:
    nodes = []
    for place, row in enumerate(diagram.layer[: diagram.size].tolist()):
        state = diagram.state(place)
        if diagram.any_order:
            text = (
                "{" + ",".join(map(str, sorted(n for v, n in enumerate(names) if task.problem.is_open(state, v)))) + "}"
            )
        else:
            text = str((state if isinstance(state, np.ndarray) else state[0]).tolist())
        merged = diagram.next_node > 1 and row == diagram.base + diagram.grown
        nodes.append(Node(diagram.node(row), task.sign * float(diagram.values[row]) + 0.0, text, merged))
    return sorted(nodes, key=lambda node: -task.sign * node.value)


def _arcs(diagram: Compiler, first: int, kept: set[int]) -> list[tuple[int, int, float]]:
    """Those into the layer, led on to the node that took the place of one that was merged or covered."""
    trace, arcs = diagram.trace, []
    links = [(int(trace.ends[k, 0]), int(trace.ends[k, 1]), float(trace.rewards[k])) for k in range(first, trace.arcs)]
    onward = {tail: (head, reward) for tail, head, reward in links if tail >= diagram.first_node}
    for tail, head, reward in links:
        while head in onward:
            head, reward = onward[head][0], reward + onward[head][1]
        if tail < diagram.first_node and head in kept:
            arcs.append((tail, head, diagram.tree.signed(reward)))
    return arcs
