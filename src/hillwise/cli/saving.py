"""`solve --out`: save a result without losing a better solution, or a proof."""

import json
import math
from functools import cache
from pathlib import Path
from typing import Any

from hillwise.api.verify import assess, saved_for
from hillwise.core.errors import InputError, ObjectiveError, log
from hillwise.core.exports import export_format
from hillwise.core.protocol import Problem, offers
from hillwise.core.result import Result, number
from hillwise.core.task import slack
from hillwise.experiments.identity import digest
from hillwise.formats.solutions import Saved
from hillwise.formats.text import read_text
from hillwise.learning.fingerprint import fingerprint

STAMP = "fingerprint"  # among the details of a result

_code_digest = cache(digest)


def stamp_of(problem: Problem) -> dict[str, str]:
    """Details that identify an instance and its code. A saved bound cannot be checked, and holds for no other."""
    return {STAMP: fingerprint([fingerprint(problem), _code_digest(problem.__class__)])}


def save_best(result: Result, path: Path, *, replace: bool = False) -> None:
    """As `Result.save`, but unless told to `replace` it, a better result stays."""
    if result.value is None and (export_format(result.subject, path) or (path.is_file() and not replace)):
        fate = "left as it was" if path.exists() else "not written"
        log.warning(f"{path} is {fate}, as this run has no solution to put there")
    elif not replace and path.is_file() and (merit := _merit_of_file(result, path)):
        log.warning(f"{path} is left as it was, with {merit}; --replace overwrites it")
    else:
        result.save(path)


def _merit_of_file(result: Result, path: Path) -> str | None:
    try:
        saved = saved_for(result.subject, path)
    except InputError:
        return None
    stated = _stated(path, result.details[STAMP])
    if saved.value is not None and not _merit(result, saved.value, stated):  # spares a call of a slow objective
        return None
    return _merit(result, _true_value(result.subject, saved, trusted=bool(stated)), stated)


def _merit(result: Result, value: float | None, stated: dict[str, Any]) -> str | None:
    """The way in which a saved result of this value is better, if it is."""
    if value is None or result.value is None:
        return None
    sign, margin = -1 if result.subject.sense == "min" else 1, slack(result.value)
    if abs(value - result.value) > margin:
        return f"the better value {number(value)}" if sign * value > sign * result.value else None
    bound, own_bound = stated.get("bound"), math.inf if result.bound is None else sign * result.bound
    if isinstance(bound, int | float) and sign * value - margin <= sign * bound < own_bound - margin:
        return "the same value" + (", proved optimal" if bound == value else f" and the bound {number(bound)}")
    return None


def _stated(path: Path, stamp: str) -> dict[str, Any]:
    """The fields of a saved result. None count if it says that it is of another instance, and an export has none."""
    try:
        fields = json.loads(read_text(path))
        return fields if fields["details"].get(STAMP, stamp) == stamp else {}
    except (ValueError, LookupError, TypeError, AttributeError):
        return {}


def _true_value(problem: Problem, saved: Saved, trusted: bool) -> float | None:
    """Scored again wherever that can be done, since the file or its instance may have been edited."""
    if offers(problem, "label") and not offers(problem, "unlabel"):
        return saved.value if trusted else None
    try:
        found = assess(problem, saved)
    except ObjectiveError:
        return saved.value
    return found.value if found.feasible else None
