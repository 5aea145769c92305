"""Figures as files. Matplotlib is imported on use, and its global state is left alone."""

from os import PathLike
from pathlib import Path

from hillwise.core.display.canvas import SIZE, Panel, render
from hillwise.core.errors import unknown_name
from hillwise.core.files import require_writable_file, write_whole

NEEDS_LATEX = "pgf"  # which would also take a user's names for commands


def require_figure_file(path: Path) -> None:
    """Refuse what `save_figure` could not write, before the work."""
    _figure_format(path)
    require_writable_file(path)


def _figure_format(path: str | PathLike[str]) -> str:
    """The format that the file's extension names, or PNG if it has none."""
    from matplotlib.backend_bases import FigureCanvasBase

    kind = Path(path).suffix[1:].lower() or "png"
    kinds = [known for known in FigureCanvasBase.get_supported_filetypes() if known != NEEDS_LATEX]
    if kind not in kinds:
        raise unknown_name("format of a plot", kind, kinds)
    return kind


def save_figure(path: str | PathLike[str], *panels: Panel, size: tuple[float, float] = SIZE) -> None:
    """Each panel is a function that draws on an axis. They stand side by side."""
    write_whole(Path(path), render(*panels, size=size, kind=_figure_format(path)))
