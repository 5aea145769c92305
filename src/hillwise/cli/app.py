"""The commands. The work is imported only when a command runs, so that `--help` is quick."""

import sys
from pathlib import Path
from typing import Annotated

from cyclopts import App, CycloptsError, Parameter

from hillwise.cli.flags import (
    BoundFlags,
    Common,
    CompareFlags,
    Json,
    Limits,
    ReproduceFlags,
    Seed,
    SolveFlags,
    TrainFlags,
)

app = App(
    name="hillwise",
    help="Combinatorial optimisation at native speed, with every answer checked.",
    help_format="plaintext",
    default_parameter=Parameter(negative=()),
    result_action="return_value",
)

COMMON, LIMITS, SOLVE, COMPARE, REPRODUCE = Common(), Limits(), SolveFlags(), CompareFlags(), ReproduceFlags()
Problem = Annotated[str, Parameter(help="A name from `hillwise list`, or my_problem.py:Class.")]
Sources = Annotated[
    list[str],
    Parameter(help="Files (file#name picks one instance), literals, or families such as ba:n=100,m=4,count=10."),
]


@app.command(sort_key=1)
def solve(
    problem: Problem, inputs: Sources, /, *, flags: SolveFlags = SOLVE, limits: Limits = LIMITS, common: Common = COMMON
) -> int:
    """Search for the best solution of each instance."""
    from hillwise.cli.solve import solve_all

    return solve_all(problem, inputs, flags, limits, common.settings)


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

    return verify_all(problem, input, solution, common.settings)


@app.command(sort_key=3)
def bound(problem: Problem, inputs: Sources, /, *, flags: BoundFlags, common: Common = COMMON) -> int:
    """Bound the optimum from both sides with decision diagrams."""
    from hillwise.cli.bound import bound_all

    return bound_all(problem, inputs, flags, common.settings)


@app.command(sort_key=4)
def train(problem: Problem, inputs: Sources, /, *, flags: TrainFlags, common: Common = COMMON) -> int:
    """Learn a choice from instances, and save the model."""
    from hillwise.cli.train import train_model

    return train_model(problem, inputs, flags, common.settings)


@app.command(sort_key=5)
def compare(
    problem: Problem,
    inputs: Sources,
    /,
    *,
    flags: CompareFlags = COMPARE,
    limits: Limits = LIMITS,
    common: Common = COMMON,
) -> int:
    """Compare methods and models on equal terms, and say whether learning helped."""
    from hillwise.cli.compare import compare_all

    return compare_all(problem, inputs, flags, limits, common.settings)


@app.command(sort_key=6)
def reproduce(paper: str, /, *files: Path, flags: ReproduceFlags = REPRODUCE, json: Json = False) -> int:
    """Run a paper's experiments, and set its claims beside the results.

    Parameters
    ----------
    paper
        boyan, cappart, czibula, schemata or sorting.
    files
        Public instances that the paper used, such as Deutsch's channel for boyan or P08 for schemata.
    """
    from hillwise.cli.reproduce import reproduce_paper

    return reproduce_paper(paper, files, flags)


@app.command(sort_key=7)
def check(problem: Problem, input: str, /, *, seed: Seed = 0, common: Common = COMMON) -> int:
    """Test a problem's hooks against its objective.

    Parameters
    ----------
    input
        An instance, best one small enough to enumerate.
    """
    from hillwise.cli.commands import check_all

    return check_all(problem, input, seed, common.settings)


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

    return generate_files(problem, family, out, seed, common.settings)


@app.command(name="list", sort_key=9)
def list_(*, json: Json = False) -> int:
    """Show the problems, the methods and their options."""
    from hillwise.cli.listing import show_listing

    return show_listing()


def main(arguments: list[str] | None = None) -> None:
    try:
        command, bound, _ = app.parse_args(arguments, exit_on_error=False, print_error=True)
    except CycloptsError:
        sys.exit(2)
    if getattr(command, "__module__", None) != __name__:  # --help or --version
        sys.exit(command(*bound.args, **bound.kwargs))
    from hillwise.cli.output import guarded

    as_json = bound.kwargs.get("json") or bound.kwargs.get("common", COMMON).json
    sys.exit(guarded(lambda: command(*bound.args, **bound.kwargs), as_json))
