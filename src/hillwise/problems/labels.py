"""Solutions as lists of the labels in a user's file."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hillwise.core.errors import InputError


def positions(solution: Any, labels: Sequence[Any], kind: str) -> np.ndarray:
    """The position in `labels` of each label in a solution. A label matches by its text too, as after saving."""
    if isinstance(solution, str | dict) or not hasattr(solution, "__iter__"):
        raise InputError(f"a solution must be a list of {kind} labels, got {str(solution)[:60]}")
    by_text, by_label = (
        {_text(label): at for at, label in enumerate(labels)},
        dict(zip(labels, range(len(labels)), strict=True)),
    )
    found = []
    for label in solution:
        at = by_label.get(label) if isinstance(label, int | str) else None
        if (at := by_text.get(_text(label)) if at is None else at) is None:
            raise InputError(f"there is no {kind} {label}")
        found.append(at)
    if len(repeated := np.flatnonzero(np.bincount(np.array(found, np.int64)) > 1)):
        raise InputError(f"{kind} {labels[repeated[0]]} is listed twice")
    return np.array(found, np.int64)


def _text(label: Any) -> str:
    return str([_text(part) for part in label]) if isinstance(label, tuple | list) else str(label)


def item_names(names: Sequence[Any] | None, count: int) -> list[Any] | None:
    if names is None:
        return None
    names = [name.item() if isinstance(name, np.generic) else name for name in names]
    if not len(names) == len(set(map(str, names))) == count:
        raise InputError(f"names must give each of the {count} items a name of its own")
    return names


def chosen_labels(x: np.ndarray, labels: Sequence[Any]) -> list[Any]:
    return [labels[at] for at in np.flatnonzero(x).tolist()]


def chosen_bits(solution: Any, labels: Sequence[Any], kind: str) -> np.ndarray:
    x = np.zeros(len(labels), np.int64)
    x[positions(solution, labels, kind)] = 1
    return x
