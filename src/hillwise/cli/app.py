"""The commands and their flags. The work is imported only when a command runs, so that `--help` is quick."""

import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from cyclopts import App, CycloptsError, Parameter

app = App(
    name="hillwise",
    help="Combinatorial optimisation at native speed, with every answer checked.",
    help_format="plaintext",
    default_parameter=Parameter(negative=()),
    result_action="return_value",
)


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Common:
    settings: Annotated[list[str], Parameter(name="--set", show_default=False)] = field(default_factory=list)
    """KEY=VALUE: an option of the method or the problem. May be repeated."""
    json: bool = False
    """Print one JSON object per line, and nothing else."""


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Limits:
    seconds: float | None = None
    """Stop after this long, for each instance. 3 if there is no other limit on work."""
    evaluations: int | None = None
    """Stop after this many objective calls, move deltas or nodes. Makes the run repeatable."""
    target: float | None = None
    """Stop at a value as good as this."""
    seed: int = 0
    """Seed of the random numbers."""
    workers: int | None = None
    """Threads. Every core by default, or every thread of a cluster."""


COMMON, LIMITS = Common(), Limits()
Problem = Annotated[str, Parameter(help="A name from `hillwise list`, or my_problem.py:Class.")]
Sources = Annotated[
    list[str],
    Parameter(help="Files (file#name picks one instance), literals, or families such as ba:n=100,m=4,count=10."),
]

Cluster = Annotated[
    str | None, Parameter(help="The address of a Dask scheduler, such as tcp://HOST:8786, whose workers do the work.")
]


@app.command(sort_key=1)
def solve(
    problem: Problem,
    inputs: Sources,
    /,
    *,
    method: str = "auto",
    model: Path | None = None,
    limits: Limits = LIMITS,
    start: Path | None = None,
    out: Path | None = None,
    plot: Path | None = None,
    cluster: Cluster = None,
    common: Common = COMMON,
) -> int:
    """Search for the best solution of each instance.

    Parameters
    ----------
    method
        A name from `hillwise list`.
    model
        A file from `hillwise train`, for the method to follow.
    start
        A saved solution to start from, or a folder of them.
    out
        The file to save the result in, or to export it to, such as NAME.tour; a folder for several instances.
    plot
        The file to draw the solution and the progress in; a folder for several instances.
    """
    from hillwise.cli.solve import solve_all
    from hillwise.core.remote.cluster import attached

    with attached(cluster) as executor:
        terms = vars(limits) | ({"cluster": executor} if executor else {})
        return solve_all(problem, inputs, method, model, terms, start, out, plot, common.settings, common.json)


@app.command(sort_key=2)
def verify(problem: Problem, input: str, solution: Path, /, *, common: Common = COMMON) -> int:
    """Score a saved solution, and name the rules that it breaks.

    Parameters
    ----------
    input
        The instance.
    solution
        What `solve --out` wrote, or a bare JSON solution.
    """
    from hillwise.cli.commands import verify_all

    return verify_all(problem, input, solution, common.settings, common.json)


@app.command(sort_key=3)
def bound(
    problem: Problem,
    inputs: Sources,
    /,
    *,
    width: int,
    order: str | None = None,
    model: Path | None = None,
    seed: int = 0,
    draw: bool = False,
    plot: Path | None = None,
    common: Common = COMMON,
) -> int:
    """Bound the optimum from both sides with decision diagrams.

    Parameters
    ----------
    width
        The most nodes in a layer.
    order
        natural, random, degree, max-degree, mpd, min-in-state or product, which is the default.
    model
        A file from `hillwise train`, which guides the kind of diagram that it learned.
    seed
        Seed of the random order.
    draw
        Print the diagrams of a small instance.
    plot
        The file to draw them in; a folder for several instances.
    """
    from hillwise.cli.learning import bound_all

    options = {"width": width, "order": order, "model": model, "seed": seed}
    return bound_all(problem, inputs, options, draw, plot, common.settings, common.json)


@app.command(sort_key=4)
def train(
    problem: Problem,
    inputs: Sources,
    /,
    *,
    out: Path,
    learn: str | None = None,
    method: str | None = None,
    width: int | None = None,
    resume: bool = False,
    device: str | None = None,
    seconds: float | None = None,
    evaluations: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    cluster: Cluster = None,
    common: Common = COMMON,
) -> int:
    """Learn a choice from instances, and save the model.

    Parameters
    ----------
    out
        The model file, which is saved again after each validation.
    learn
        The choice to learn; `hillwise list` shows those of each trainer.
    method
        The trainer. With neither this nor --learn, whatever beats `auto` at `--set solve_seconds=S` a solve.
    width
        Of the diagrams to train on.
    resume
        Go on from the model in --out.
    device
        cpu or cuda, for a neural network. By default cuda where there is one.
    seconds
        Train this long. 60 if there is no other limit.
    evaluations
        End with the round that passes this many. Makes the run repeatable.
    seed
        Seed of the random numbers.
    workers
        Threads. Every core by default.
    """
    from hillwise.cli.learning import train_model
    from hillwise.core.remote.cluster import attached
    from hillwise.core.remote.executor import Remote

    limits = {"seconds": seconds, "evaluations": evaluations, "seed": seed, "workers": workers}
    choices: dict[str, object] = {"learn": learn, "method": method, "out": out, "resume": resume, **limits}
    flags = [f"{name}={value}" for name, value in (("width", width), ("device", device)) if value is not None]
    with attached(cluster) as executor:
        if executor:
            choices |= {"executor": (remote := Remote(executor)), "workers": workers or remote.width}
        return train_model(problem, inputs, choices, common.settings + flags, common.json)


@app.command(sort_key=5)
def compare(
    problem: Problem,
    inputs: Sources,
    /,
    *,
    method: list[str] | None = None,
    model: list[Path] | None = None,
    runs: int | None = None,
    width: int | None = None,
    measure: str | None = None,
    limits: Limits = LIMITS,
    out: Path | None = None,
    cluster: Cluster = None,
    common: Common = COMMON,
) -> int:
    """Compare methods and models on equal terms, and say whether learning helped.

    Parameters
    ----------
    method
        NAME or NAME:KEY=VALUE,...; with --width, an ordering. May be repeated.
    model
        A file from `hillwise train`, to which its controls are added. May be repeated.
    runs
        Seeds for each instance. By default, enough for ten pairs.
    width
        Compare the bounds of single diagrams of this width.
    measure
        value, bound or seconds; with --width, relaxed or restricted.
    out
        A folder for the runs, the summary, the pictures and a page, or NAME.html for the page alone. A comparison
        that was stopped goes on from the runs that it wrote there.
    """
    from hillwise.cli.compare import compare_all

    request = method or [], model or [], runs, width, measure, vars(limits), out
    return compare_all(problem, inputs, *request, common.settings, common.json, cluster)


@app.command(sort_key=6)
def reproduce(
    paper: str,
    /,
    *files: Path,
    quick: bool = False,
    seconds: float | None = None,
    seed: int = 0,
    workers: int | None = None,
    out: Path | None = None,
    json: bool = False,
) -> int:
    """Run a paper's experiments, and set its claims beside the results.

    Parameters
    ----------
    paper
        boyan, cappart, czibula, schemata or sorting.
    files
        Public instances that the paper used, such as Deutsch's channel for boyan or P08 for schemata.
    quick
        Fewer instances and less time, for a few minutes in all.
    seconds
        For each main run or training, in place of the experiment's own figure.
    seed
        Seed of the random numbers.
    workers
        Threads. Every core by default.
    out
        A folder for the report.
    json
        Print one JSON object per experiment.
    """
    from hillwise.cli.learning import reproduce_paper

    return reproduce_paper(
        paper, {"files": files, "quick": quick, "seconds": seconds, "seed": seed, "workers": workers}, out, json
    )


@app.command(sort_key=7)
def check(problem: Problem, input: str, /, *, seed: int = 0, common: Common = COMMON) -> int:
    """Test a problem's hooks against its objective.

    Parameters
    ----------
    input
        An instance, best one small enough to enumerate.
    seed
        Seed of the random numbers.
    """
    from hillwise.cli.commands import check_all

    return check_all(problem, input, seed, common.settings, common.json)


@app.command(sort_key=8)
def generate(problem: Problem, family: str, /, *, out: Path, seed: int = 0, common: Common = COMMON) -> int:
    """Write random instances as files.

    Parameters
    ----------
    family
        Such as ba:n=90-100,m=4,count=100,seed=1.
    out
        The folder to write to; for sort, also NAME.csv, one table of all arrays.
    seed
        For a family that names no seed.
    """
    from hillwise.cli.commands import generate_files

    return generate_files(problem, family, out, seed, common.settings, common.json)


@app.command(name="list", sort_key=9)
def list_(*, json: bool = False) -> int:
    """Show the problems, the methods and their options.

    Parameters
    ----------
    json
        Print one JSON object.
    """
    from hillwise.cli.commands import show_listing

    return show_listing(json)


def main(arguments: list[str] | None = None) -> None:
    try:
        command, bound, _ = app.parse_args(arguments, exit_on_error=False, print_error=True)
    except CycloptsError:
        sys.exit(2)
    if getattr(command, "__module__", None) != __name__:  # --help or --version
        sys.exit(command(*bound.args, **bound.kwargs))
    from hillwise.cli.output import guarded

    sys.exit(guarded(lambda: command(*bound.args, **bound.kwargs)))
