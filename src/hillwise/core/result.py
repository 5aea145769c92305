"""What a run gives back."""

import json
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from hillwise.core.errors import InputError
from hillwise.core.exports import export_format
from hillwise.core.files import write_whole

SOLUTION_VERSION = 1


@dataclass(frozen=True)
class Progress:
    """A run so far. The value is the search's own figure; only the final one is rescored."""

    value: float | None
    bound: float | None
    seconds: float
    evaluations: int
    x: np.ndarray | None = field(default=None, repr=False, compare=False)


@dataclass(frozen=True)
class Assessment:
    """A solution with its value and the rules that it breaks."""

    solution: Any
    value: float | None
    """None for what is no solution at all."""
    broken: list[str]

    @property
    def feasible(self) -> bool:
        return not self.broken

    def to_dict(self) -> dict[str, Any]:
        return plain_data(vars(self))


@dataclass(frozen=True, kw_only=True, eq=False)
class Result:
    problem: str
    instance: str | None
    method: str
    status: str
    """`optimal`, `feasible`, `infeasible` (proved) or `unknown`."""
    stop: str
    """`proof`, `target`, `seconds`, `evaluations`, `finished`, `memory`, `callback`, `interrupt` or `error`."""
    value: float | None
    bound: float | None
    """No solution beats it."""
    gap: float | None
    """The distance from value to bound, as a share of the larger of their sizes."""
    solution: Any
    """In the problem's own terms, such as labels; the array `x` where it has none."""
    seconds: float
    compile_seconds: float
    evaluations: int
    seed: int
    compiled: bool
    nearest: Assessment | None = None
    """With no feasible solution, the one that came nearest."""
    report: dict[str, Any] = field(default_factory=dict)
    """What the problem has to add on the solution, such as a score on held-out data."""
    details: dict[str, Any] = field(default_factory=dict, repr=False)
    """What is particular to the method."""
    x: np.ndarray | None = field(default=None, repr=False)
    """The solution as the objective takes it."""
    history: list[Progress] = field(default_factory=list, repr=False)
    """The improvements, as seen between rounds."""
    subject: Any = field(default=None, repr=False)
    """The problem that was solved, which draws and exports the solution. Pickling leaves it behind."""

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"subject": None}  # it may be large, or hold a lambda

    def to_dict(self) -> dict[str, Any]:
        """The result as JSON data."""
        data = {name: value for name, value in vars(self).items() if name not in ("x", "history", "subject")}
        return plain_data(data | {"nearest": self.nearest and self.nearest.to_dict()})

    def save(self, path: str | PathLike[str]) -> None:
        """Write a file that `verify` and `start` read: JSON, or a format that the problem exports, such as .tour."""
        if not (extension := export_format(self.subject, path)):
            text = json.dumps({"format_version": SOLUTION_VERSION} | self.to_dict(), default=str) + "\n"
        elif self.x is None:
            raise InputError("the result holds no solution to export", path)
        else:
            text = self.subject.export(self.x.copy(), extension)
        write_whole(Path(path), text.encode())

    def plot(self, axis: Any = None) -> Any:
        """Draw the solution on a Matplotlib axis, or on a new figure, and return the axis."""
        from hillwise.core.display.solution import plot_solution

        return plot_solution(self, axis)

    def _repr_html_(self) -> str:
        from hillwise.core.display.notebook import result_html

        return result_html(self)

    def solution_text(self) -> str:
        solution = plain_data(self.solution)
        return solution if isinstance(solution, str) else json.dumps(solution, ensure_ascii=False, default=str)

    def headline(self) -> str:
        head = f"{self.problem}{f' {self.instance}' if self.instance else ''}: "
        if self.value is None:
            head += "infeasible (proved)" if self.status == "infeasible" else "no feasible solution found"
        else:
            head += f"{number(self.value)} ({self.status}"
            head += f"; bound {number(self.bound)}, gap {self.gap:.2%})" if self.bound is not None and self.gap else ")"
        return head

    def __str__(self) -> str:
        lines = [
            self.headline(),
            f"{self.method}, {self.seconds:.3g} s, {self.evaluations:,} evaluations, stop: {self.stop}",
        ]
        if ran := self.details.get("ran"):
            lines.append("ran " + ", ".join(name + " (won)" * (name == self.details["winner"]) for name in ran))
        for name, figure in self.report.items():
            lines.append(f"{str(name).replace('_', ' ')}: {number(figure) if isinstance(figure, float) else figure}")
        return "\n".join(lines + [f"nearest: {rule}" for rule in (self.nearest.broken[:10] if self.nearest else [])])


def number(value: float) -> str:
    """A value for people to read."""
    return str(int(value)) if float(value).is_integer() and abs(value) < 1e16 else f"{value:.12g}"


def plain_data(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return plain_data(value.tolist())
    if isinstance(value, dict):
        return {_plain_key(key): plain_data(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [item if type(item) in (int, str) else plain_data(item) for item in value]
    return None if isinstance(value, float) and not np.isfinite(value) else value


def _plain_key(key: Any) -> Any:
    """JSON takes neither NumPy's numbers nor tuples as keys."""
    key = plain_data(key)
    return key if isinstance(key, str | int | float | None) else str(key)
