"""The papers' experiments, run again."""

import importlib
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path

from hillwise.api.solve import require_limits
from hillwise.core.errors import InputError, unknown_name
from hillwise.experiments.reproduce.section import Section, Setting

PAPERS = ("boyan", "cappart", "czibula", "schemata", "sorting")  # each is a module here, with a function `sections`
READ_FILES = ("boyan", "schemata")


def reproduce(
    paper: str,
    files: Iterable[str | PathLike[str]] = (),
    *,
    quick: bool = False,
    seconds: float | None = None,
    seed: int = 0,
    workers: int | None = None,
) -> Iterator[Section]:
    """Run a paper's experiments, and yield each as it ends. `quick` takes a few minutes.

    `files` are public instances for the papers that can use them: see docs/papers.md.
    """
    if paper.lower() not in PAPERS:
        raise unknown_name("paper", paper, PAPERS)
    require_limits(seconds, None, None, seed, workers)
    paths = tuple(map(Path, [files] if isinstance(files, str | PathLike) else files))
    if paths and paper.lower() not in READ_FILES:
        raise InputError(f"{paper} makes its own instances; only {' and '.join(READ_FILES)} take files")
    for path in paths:
        if not path.is_file():
            raise InputError("no such file", path)
    setting = Setting(files=paths, quick=quick, seconds=seconds, seed=seed, workers=workers)
    return importlib.import_module(f"{__name__}.{paper.lower()}").sections(setting)
