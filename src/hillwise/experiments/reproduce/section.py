"""One experiment of a paper: what the paper claims, beside what we measure."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hillwise.core.result import plain_data


@dataclass(frozen=True, kw_only=True)
class Setting:
    """How to run a paper's experiments."""

    files: tuple[Path, ...] = ()
    """Public instances that the paper used, which the package does not hold."""
    quick: bool = False
    """Fewer instances and less time, for a few minutes in all."""
    seconds: float | None = None
    """For each timed run or training, in place of the experiment's own figure."""
    seed: int = 0
    workers: int | None = None


@dataclass(frozen=True, kw_only=True)
class Section:
    title: str
    claim: str
    """The paper's."""
    finding: str
    """Ours, put into words from the figures of this run."""
    header: list[str] = field(default_factory=list)
    rows: list[list[Any]] = field(default_factory=list)
    picture: str = ""

    def to_dict(self) -> dict[str, Any]:
        return plain_data(vars(self))

    def __str__(self) -> str:
        """As Markdown."""
        parts = [f"## {_inert(self.title)}", f"The paper: {self.claim}"]
        if self.rows:
            parts.append(_table(self.header, self.rows))
        if self.picture:
            parts.append(f"```\n{self.picture}\n```")
        return "\n\n".join([*parts, f"Here: {_inert(self.finding)}\n"])


def _inert(text: str) -> str:
    """So that the name of a user's file makes no tag, link or further cell."""
    return re.sub(r"[\\<|]|\](?=\()", r"\\\g<0>", text)


def _cell(value: Any) -> str:
    if value is None:
        return "-"
    return f"{value:.3g}" if isinstance(value, float) else _inert(str(value))


def _table(header: list[str], rows: list[list[Any]]) -> str:
    cells = [header, *(list(map(_cell, row)) for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = [f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells]
    return "\n".join([lines[0], "|" + "|".join("-" * (width + 2) for width in widths) + "|", *lines[1:]])
