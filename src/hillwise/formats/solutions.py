"""Saved solutions: our own JSON files, a bare JSON solution, a TSPLIB tour, or what a problem exports."""

import json
import math
from dataclasses import dataclass
from typing import Any

from hillwise.core.errors import InputError
from hillwise.core.exports import export_formats
from hillwise.core.protocol import Problem, require
from hillwise.core.result import SOLUTION_VERSION
from hillwise.formats.text import FilePath, extension, read_text
from hillwise.formats.tsplib import read_tour

OPTIONS = "problem_options"  # among the details of a result


@dataclass(frozen=True)
class Saved:
    solution: Any
    problem: str | None = None
    instance: str | None = None
    value: float | None = None
    options: dict[str, Any] | None = None
    """Those with which the instance was read, if the file tells."""


def read_solution(path: FilePath, problem: Problem = None) -> Saved:
    """Without the problem, a file that it may have exported gives no solution."""
    text, kind = read_text(path), extension(path)
    if kind != ".json" and not text.lstrip().startswith('{"format_version"'):
        if kind in export_formats(problem):
            require(problem, f"{path} is an exported solution", "read_export")
            return Saved(problem.read_export(path))
        if problem is None and not text.lstrip().startswith("{"):
            return Saved(None)
    if "TOUR_SECTION" in text.upper() and not text.lstrip().startswith(("{", "[")):
        return Saved(read_tour(path))
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        reason = f"expected JSON, as `solve --out` writes it ({getattr(error, 'msg', 'it is too large')})"
        raise InputError(reason, path, getattr(error, "lineno", None)) from None
    if not isinstance(data, dict) or not {"solution", "format_version"} & data.keys():
        return Saved(data)
    version, value = data.get("format_version", SOLUTION_VERSION), data.get("value")
    if version != SOLUTION_VERSION:
        raise InputError(f"format version {version} is not one that this release reads; upgrade hillwise", path)
    if data.get("solution") is None:
        raise InputError("the file holds no solution", path)
    if value is not None and not (isinstance(value, int | float) and abs(value) < 1e308 and math.isfinite(value)):
        raise InputError(f"the value must be a number, got {value!r}", path)
    options = details.get(OPTIONS) if isinstance(details := data.get("details"), dict) else None
    if not isinstance(options, dict | None):
        raise InputError(f"{OPTIONS} must be values by name, got {options!r:.60}", path)
    return Saved(data["solution"], data.get("problem"), data.get("instance"), value, options)
