"""Figures as files. Matplotlib is imported on use, and its global state is left alone."""

from os import PathLike
from pathlib import Path

from hillwise.core.display.canvas import SIZE, Panel, render
from hillwise.core.errors import unknown_name
from hillwise.core.files import write_whole


def figure_format(path: str | PathLike[str]) -> str:
    """The format that the file's extension names, or PNG if it has none."""
    from matplotlib.backend_bases import FigureCanvasBase

    kind, kinds = Path(path).suffix[1:].lower() or "png", FigureCanvasBase.get_supported_filetypes()
    if kind not in kinds:
        raise unknown_name("format of a plot", kind, kinds)
    return kind


def save_figure(path: str | PathLike[str], *panels: Panel, size: tuple[float, float] = SIZE) -> None:
    """Each panel is a function that draws on an axis. They stand side by side."""
    write_whole(Path(path), render(*panels, size=size, kind=figure_format(path)))
