"""Saved solutions: our own JSON files, a bare JSON solution, or a TSPLIB tour."""

import json
import math
from dataclasses import dataclass
from typing import Any

from hillwise.core.errors import InputError
from hillwise.core.result import SOLUTION_VERSION
from hillwise.formats.text import FilePath, read_text
from hillwise.formats.tsplib import read_tour


@dataclass(frozen=True)
class Saved:
    solution: Any
    problem: str | None = None
    instance: str | None = None
    value: float | None = None


def read_solution(path: FilePath) -> Saved:
    text = read_text(path)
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
    return Saved(data["solution"], data.get("problem"), data.get("instance"), value)
