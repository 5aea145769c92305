"""The flags of each command. The text under a field is its help."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

spread = Parameter(name="*")  # a flag for each field

Cluster = Annotated[
    str | None, Parameter(help="The address of a Dask scheduler, such as tcp://HOST:8786, whose workers do the work.")
]
Json = Annotated[bool, Parameter(help="Print one JSON object per line, and nothing else.")]
Seed = Annotated[int, Parameter(help="Seed of the random numbers.")]
Workers = Annotated[int | None, Parameter(help="Threads. Every core by default, or every thread of a cluster.")]


@spread
@dataclass(frozen=True, kw_only=True)
class Common:
    settings: Annotated[list[str], Parameter(name="--set", show_default=False)] = field(default_factory=list)
    """KEY=VALUE: an option of the method or the problem. May be repeated."""
    json: Json = False


@spread
@dataclass(frozen=True, kw_only=True)
class Limits:
    seconds: float | None = None
    """Stop after this long, for each instance. 3 if there is no other limit on work."""
    evaluations: int | None = None
    """Stop after this many objective calls, move deltas or nodes. Makes the run repeatable."""
    target: float | None = None
    """Stop at a value as good as this."""
    seed: Seed = 0
    workers: Workers = None


@spread
@dataclass(frozen=True, kw_only=True)
class SolveFlags:
    method: str = "auto"
    """A name from `hillwise list`."""
    model: Path | None = None
    """A file from `hillwise train`, for the method to follow."""
    start: Path | None = None
    """A saved solution to start from, or a folder of them."""
    out: Path | None = None
    """The file to save the result in, or to export it to, such as NAME.tour; a folder for several instances."""
    replace: bool = False
    """Save the result even if --out holds a better value, or the same with a tighter bound."""
    plot: Path | None = None
    """The file to draw the solution and the progress in; a folder for several instances."""
    cluster: Cluster = None


@spread
@dataclass(frozen=True, kw_only=True)
class BoundFlags:
    width: int
    """The most nodes in a layer."""
    order: str | None = None
    """natural, random, degree, max-degree, mpd, min-in-state or product, which is the default."""
    model: Path | None = None
    """A file from `hillwise train`, which guides the kind of diagram that it learned."""
    seed: int = 0
    """Seed of the random order."""
    draw: bool = False
    """Print the diagrams of a small instance."""
    plot: Path | None = None
    """The file to draw them in; a folder for several instances."""


@spread
@dataclass(frozen=True, kw_only=True)
class TrainFlags:
    out: Path
    """The model file, which is saved again after each validation."""
    learn: str | None = None
    """The choice to learn; `hillwise list` shows those of each trainer."""
    method: str | None = None
    """The trainer. With neither this nor --learn, whatever beats `auto` at `--set solve_seconds=S` a solve."""
    width: int | None = None
    """Of the diagrams to train on."""
    resume: bool = False
    """Go on from the model in --out."""
    device: str | None = None
    """cpu or cuda, for a neural network. By default cuda where there is one."""
    seconds: float | None = None
    """Train this long. 60 if there is no other limit."""
    evaluations: int | None = None
    """End with the round that passes this many. Makes the run repeatable."""
    seed: Seed = 0
    workers: Workers = None
    cluster: Cluster = None


@spread
@dataclass(frozen=True, kw_only=True)
class CompareFlags:
    method: list[str] | None = None
    """NAME or NAME:KEY=VALUE,...; with --width, an ordering. May be repeated."""
    model: list[Path] | None = None
    """A file from `hillwise train`, to which its controls are added. May be repeated."""
    runs: int | None = None
    """Seeds for each instance. By default, enough for ten pairs."""
    width: int | None = None
    """Compare the bounds of single diagrams of this width."""
    measure: str | None = None
    """value, bound or seconds; with --width, relaxed or restricted."""
    out: Path | None = None
    """A folder for the runs, summary, pictures and page, or NAME.html for the page. A stopped comparison resumes."""
    cluster: Cluster = None


@spread
@dataclass(frozen=True, kw_only=True)
class ReproduceFlags:
    quick: bool = False
    """Fewer instances and less time, for a few minutes in all."""
    seconds: float | None = None
    """For each main run or training, in place of the experiment's own figure."""
    seed: Seed = 0
    workers: int | None = None
    """Threads. Every core by default."""
    out: Path | None = None
    """A folder for the report."""
