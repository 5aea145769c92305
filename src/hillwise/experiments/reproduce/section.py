"""One experiment of a paper: what the paper claims, beside what we measure."""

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
        parts = [f"## {self.title}", f"The paper: {self.claim}"]
        if self.rows:
            parts.append(markdown_table(self.header, self.rows))
        if self.picture:
            parts.append(f"```\n{self.picture}\n```")
        return "\n\n".join([*parts, f"Here: {self.finding}\n"])


def markdown_table(header: list[str], rows: list[list[Any]]) -> str:
    cells = [
        header,
        *(["-" if c is None else f"{c:.3g}" if isinstance(c, float) else str(c) for c in row] for row in rows),
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = [f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells]
    return "\n".join([lines[0], "|" + "|".join("-" * (width + 2) for width in widths) + "|", *lines[1:]])
