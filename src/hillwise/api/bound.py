"""Bounds on the optimum from one restricted and one relaxed diagram."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hillwise.api.bounding import require_bounded
from hillwise.api.conclusion import ADVICE, require_agreement
from hillwise.api.instances import instance_name, problem_name
from hillwise.core.budget import Budget, require_number, require_switch
from hillwise.core.errors import InputError
from hillwise.core.protocol import Problem
from hillwise.core.result import number, plain_data
from hillwise.core.task import Task
from hillwise.learning.model import Model
from hillwise.methods.diagram.bounds import Bounder
from hillwise.methods.diagram.method import Diagram
from hillwise.methods.diagram.setup import KINDS
from hillwise.methods.diagram.sketch import Sketch, sketch


@dataclass(frozen=True, kw_only=True)
class Bounds:
    problem: str
    instance: str | None
    width: int
    restricted: float | None
    """The value of `solution`, or None if the restricted diagram held none."""
    relaxed: float | None
    """No solution beats it. None if there is provably no solution."""
    solution: Any = field(repr=False)
    nodes: int
    seconds: float
    compile_seconds: float
    compiled: bool

    def to_dict(self) -> dict[str, Any]:
        return plain_data(vars(self))

    def __str__(self) -> str:
        restricted = "no solution" if self.restricted is None else number(self.restricted)
        relaxed = "infeasible (proved)" if self.relaxed is None else number(self.relaxed)
        work = f"width {self.width}, {self.nodes:,} nodes, {self.seconds:.3g} s"
        subject = f"{self.problem} {self.instance or ''}".strip()
        return f"{subject}: restricted {restricted}, relaxed {relaxed} ({work})"


def bound(
    problem: Problem,
    width: int,
    order: str | None = None,
    model: Model | None = None,
    seed: int = 0,
    *,
    dominance: bool = True,
    compiled: bool = True,
) -> Bounds:
    """The optimum lies between `restricted` and `relaxed`. No layer of either diagram has more than `width` nodes.

    `order` is `product` by default. A model guides the kind of diagram that it learned, and one that `es` trained on
    relaxed diagrams guides both. With `dominance=False` a layer that is too wide keeps the nodes that others cover, as
    in the literature, and the bounds are looser.

        hw.bound(problem, 100, order="min-in-state").relaxed
    """
    budget, task = Budget(), Task(problem, compiled=compiled)
    _require_options(problem, width, order, model)
    require_switch("dominance", dominance)
    require_number("seed", seed, 0, whole=True)
    bounder = Bounder(task, width, order, model, np.random.default_rng(seed), paths=True, dominance=bool(dominance))
    bounder.play(relaxed=False)
    found, gain = bounder.solution(), float(bounder.play(relaxed=True)[0, 0])
    relaxed, restricted = None if gain == -math.inf else task.sign * gain + 0.0, None
    if found:
        verdict = task.judge(found.x)
        require_agreement(task, found, verdict)
        restricted = verdict.value
        require_bounded(task, restricted, gain, ADVICE)
        if found.gain >= gain:
            relaxed = restricted
        elif isinstance(restricted, int) and gain.is_integer():
            relaxed = int(task.sign * gain)
    return Bounds(
        problem=problem_name(problem),
        instance=instance_name(problem),
        width=width,
        restricted=restricted,
        relaxed=relaxed,
        solution=found and task.label(found.x),
        nodes=bounder.nodes,
        seconds=budget.elapsed(),
        compile_seconds=budget.compile_seconds(),
        compiled=task.compiled,
    )


def sketches(
    problem: Problem,
    width: int,
    order: str | None = None,
    model: Model | None = None,
    seed: int = 0,
    *,
    dominance: bool = True,
) -> list[Sketch]:
    """The two diagrams of `bound` with all their nodes and arcs, for a small instance. Print them, or plot them."""
    _require_options(problem, width, order, model)
    return [sketch(Task(problem, compiled=False), kind, width, order, model, seed, bool(dominance)) for kind in KINDS]


def _require_options(problem: Problem, width: int, order: str | None, model: Model | None) -> None:
    Diagram(width=width, order=order)
    if model is not None:
        if not isinstance(model, Model) or not Diagram.follows(model):
            raise InputError(f"a diagram needs a model that learned relaxed or restricted, got {model!r}")
        model.require_problem(problem_name(problem))
