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
    """Threads. Every core by default."""


COMMON, LIMITS = Common(), Limits()


@app.command(sort_key=1)
def solve(
    problem: str,
    inputs: list[str],
    /,
    *,
    method: str = "auto",
    limits: Limits = LIMITS,
    start: Path | None = None,
    out: Path | None = None,
    common: Common = COMMON,
) -> int:
    """Search for the best solution of each instance.

    Parameters
    ----------
    problem
        A name from `hillwise list`, or my_problem.py:Class.
    inputs
        Files (file#name picks one instance), literals, or families such as ba:n=100,m=4,count=10.
    method
        A name from `hillwise list`.
    start
        A saved solution to start from, or a folder of them.
    out
        The file to save the result in; a folder for several instances.
    """
    from hillwise.cli.solve import solve_all

    return solve_all(problem, inputs, method, vars(limits), start, out, common.settings, common.json)


@app.command(sort_key=2)
def verify(problem: str, input: str, solution: Path, /, *, common: Common = COMMON) -> int:
    """Score a saved solution, and name the rules that it breaks.

    Parameters
    ----------
    problem
        A name from `hillwise list`, or my_problem.py:Class.
    input
        The instance.
    solution
        What `solve --out` wrote, a bare JSON solution, or a TSPLIB tour.
    """
    from hillwise.cli.commands import verify_all

    return verify_all(problem, input, solution, common.settings, common.json)


@app.command(sort_key=3)
def check(problem: str, input: str, /, *, seed: int = 0, common: Common = COMMON) -> int:
    """Test a problem's hooks against its objective.

    Parameters
    ----------
    problem
        my_problem.py:Class
    input
        An instance, best one small enough to enumerate.
    seed
        Seed of the random numbers.
    """
    from hillwise.cli.commands import check_all

    return check_all(problem, input, seed, common.settings, common.json)


@app.command(sort_key=4)
def generate(problem: str, family: str, /, *, out: Path, seed: int | None = None, common: Common = COMMON) -> int:
    """Write random instances as files.

    Parameters
    ----------
    problem
        A name from `hillwise list`, or my_problem.py:Class.
    family
        Such as ba:n=90-100,m=4,count=100,seed=1.
    out
        The folder to write to.
    seed
        The same as seed= in the family.
    """
    from hillwise.cli.commands import generate_files

    return generate_files(problem, family, out, seed, common.settings, common.json)


@app.command(name="list", sort_key=5)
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
