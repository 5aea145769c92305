"""Figures as files. Matplotlib is imported on use, and its global state is left alone."""

import io
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any

from hillwise.core.errors import unknown_name
from hillwise.core.files import write_whole

SIZE = (8, 4.5)


def figure_format(path: str | PathLike[str]) -> str:
    """The format that the file's extension names, or PNG if it has none."""
    from matplotlib.backend_bases import FigureCanvasBase

    kind, kinds = Path(path).suffix[1:].lower() or "png", FigureCanvasBase.get_supported_filetypes()
    if kind not in kinds:
        raise unknown_name("format of a plot", kind, kinds)
    return kind


def save_figure(path: str | PathLike[str], *panels: Callable[[Any], Any], size: tuple[float, float] = SIZE) -> None:
    """Each panel is a function that draws on an axis. They stand side by side."""
    from matplotlib.figure import Figure

    figure, content = Figure(figsize=size, layout="constrained"), io.BytesIO()
    for draw, axis in zip(panels, figure.subplots(1, len(panels), squeeze=False)[0], strict=True):
        draw(axis)
    figure.savefig(content, format=figure_format(path), dpi=130)
    write_whole(Path(path), content.getvalue())
