"""Digests of data alone, which model files hold."""

import dataclasses
import hashlib
import inspect
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

SCALARS = (str, int, float, np.generic)
DEEPEST = 5


def fingerprint(problem: Any) -> str:
    """A short digest of an instance's data, whatever its name or file."""
    digest = hashlib.sha256()
    absorb(digest, problem)
    return digest.hexdigest()[:16]


def absorb(digest: Any, value: Any, depth: int = 0) -> None:
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        digest.update(f"{_type_name(value.dtype)}{value.shape}".encode())
        digest.update(value.ravel())
    elif isinstance(value, SCALARS):
        digest.update(_text([value]))
    elif isinstance(value, bytes):
        digest.update(value)
    elif depth < DEEPEST and type(value) is list and {*map(type, value)} <= {str, int, float}:  # a million labels, say
        digest.update(_text(value))
    elif depth < DEEPEST:
        for part in _parts(value):
            absorb(digest, part, depth + 1)


def _text(values: list[Any]) -> bytes:
    try:
        text = ",".join([*map(format, values), ""])
    except ValueError:  # Python writes no whole number of thousands of digits, such as a set of bits, in decimal
        text = ",".join([*(hex(value) if isinstance(value, int) else format(value) for value in values), ""])
    return text.encode(errors="backslashreplace")


def _parts(value: Any) -> list[Any]:
    if isinstance(value, list | tuple | dict):
        return list(value.items() if isinstance(value, dict) else value)
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    if isinstance(value, np.ndarray):  # of text or objects
        return value.ravel().tolist()
    kind: type = type(value)
    if hasattr(kind, "to_numpy"):  # a data frame
        return [value.to_numpy()]
    names = [f.name for f in dataclasses.fields(value)] if dataclasses.is_dataclass(value) else []
    names += [name for name in getattr(value, "__dict__", ()) if name not in names]
    return [getattr(value, name, None) for name in names if not _is_derived(kind, name)]


@lru_cache(1024)
def _is_derived(kind: type, name: str) -> bool:
    return isinstance(inspect.getattr_static(kind, name, None), cached_property)


@lru_cache
def _type_name(dtype: np.dtype) -> str:
    return dtype.name  # which NumPy works out anew each time
