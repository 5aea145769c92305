"""The papers' experiments, run again."""

import importlib
from collections.abc import Iterator

from hillwise.api.solve import require_limits
from hillwise.core.errors import unknown_name
from hillwise.experiments.reproduce.section import Section, Setting

PAPERS = ("cappart", "czibula")  # each is a module here, with a function `sections`


def reproduce(
    paper: str, *, quick: bool = False, seconds: float | None = None, seed: int = 0, workers: int | None = None
) -> Iterator[Section]:
    """Run a paper's experiments, and yield each as it ends. `quick` takes a few minutes."""
    if paper.lower() not in PAPERS:
        raise unknown_name("paper", paper, PAPERS)
    require_limits(seconds, None, None, seed, workers)
    setting = Setting(quick=quick, seconds=seconds, seed=seed, workers=workers)
    return importlib.import_module(f"{__name__}.{paper.lower()}").sections(setting)
