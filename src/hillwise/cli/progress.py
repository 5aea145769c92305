"""Progress on stderr: live, with a picture, on a terminal, and otherwise an occasional line."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator

import numpy as np

from hillwise.cli.output import printable, say
from hillwise.core.errors import explain
from hillwise.core.protocol import Problem, offers
from hillwise.core.result import Progress, number

REDRAW_SECONDS, LINE_SECONDS = 0.1, 2.0
MOST_DRAWN_LIVE = 2000  # variables; a larger picture would take time from the search


def drawing(problem: Problem, x: np.ndarray) -> str:
    """The problem's picture in text, if it has one. A fault in that must neither end the run nor hide its answer."""
    try:
        return str(problem.draw(x.copy()) or "") if offers(problem, "draw") else ""
    except Exception as error:
        return f"No picture: {explain(error)}"


def _line(name: str, progress: Progress) -> str:
    value = "no solution yet" if progress.value is None else f"best {number(progress.value)}"
    bound = "" if progress.bound is None else f", bound {number(progress.bound)}"
    return f"{name}: {value}{bound}, {progress.seconds:.1f} s, {progress.evaluations:,} evaluations"


@contextlib.contextmanager
def progress_display(problem: Problem, name: str) -> Iterator[Callable[[Progress], None]]:
    """Gives the callback for one solve."""
    shown = 0.0

    def log_line(progress: Progress) -> None:
        nonlocal shown
        if progress.seconds >= shown + LINE_SECONDS:
            shown = progress.seconds
            say(_line(name, progress))

    if not sys.stderr.isatty():
        yield log_line
        return
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    def redraw(progress: Progress) -> None:
        nonlocal shown
        if time.perf_counter() >= shown + REDRAW_SECONDS and progress.seconds > REDRAW_SECONDS / 2:
            text = _line(name, progress)
            if progress.x is not None and len(progress.x) <= MOST_DRAWN_LIVE:
                text = f"{text}\n{drawing(problem, progress.x)}".rstrip()
            live.update(Text(printable(text), no_wrap=True), refresh=True)
            shown = time.perf_counter()

    with Live(console=Console(file=sys.stderr), auto_refresh=False, transient=True) as live:
        yield redraw
