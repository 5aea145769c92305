"""How an object's fields lie in the flat row of 64-bit words that compiled code is given."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import Any

import numpy as np

MISSING = object()


class Kernel:
    """Base of our own compiled dataclasses. Unlike a problem, a kernel may change its fields and write to its arrays.

    A field annotated `Final` is a compile-time constant: the branches that it rules out are never compiled.
    """


class Indexing(Enum):
    """What compiled code does with an array index."""

    CHECKED = "as in Python"
    TRUSTED = "assumed to lie in 0..n-1"
    STRICT = "required to lie in 0..n-1"


@dataclass(frozen=True)
class Scalar:
    kind: type  # bool, int or float
    words = 1


@dataclass(frozen=True)
class Array:
    """Stored as its address and then its shape."""

    dtype: np.dtype
    ndim: int
    writable: bool

    @property
    def words(self) -> int:
        return 1 + self.ndim


@dataclass(frozen=True)
class Tuple:
    kind: type
    parts: tuple["Layout", ...]

    @cached_property
    def words(self) -> int:
        return sum(part.words for part in self.parts)


@dataclass(frozen=True, eq=False)
class Struct:
    """An object. Its `constants` and `methods` take no words: they become part of the code."""

    kind: type
    indexing: Indexing
    fields: dict[str, "Layout"] = dataclasses.field(default_factory=dict)
    constants: dict[str, Any] = dataclasses.field(default_factory=dict)
    methods: dict[str, Any] = dataclasses.field(default_factory=dict)

    @cached_property
    def words(self) -> int:
        return sum(part.words for part in self.fields.values())

    @cached_property
    def offsets(self) -> dict[str, int]:
        offsets, at = {}, 0
        for name, part in self.fields.items():
            offsets[name], at = at, at + part.words
        return offsets

    @property
    def mutable(self) -> bool:
        return issubclass(self.kind, Kernel)


Layout = Scalar | Array | Tuple | Struct
SCALARS = (Scalar(bool), (bool, np.bool_)), (Scalar(int), (int, np.integer)), (Scalar(float), (float, np.floating))


def data_layout(value: Any, writable: bool) -> Layout | None:
    """The layout of a number, array, list of numbers or tuple of these; None for what compiled code cannot hold."""
    for scalar, kinds in SCALARS:
        if isinstance(value, kinds):
            return None if type(value) is int and abs(value) >= 2**63 else scalar
    if isinstance(value, tuple):
        parts = [data_layout(part, writable) for part in value]
        return None if None in parts else Tuple(type(value), tuple(part for part in parts if part))
    if type(value) is list:
        try:
            value = np.array(value)
        except ValueError:  # ragged
            return None
    if type(value) in (np.ndarray, np.memmap) and value.ndim and value.dtype.kind in "biuf" and value.dtype.isnative:
        return Array(value.dtype, value.ndim, writable)
    return None


def pack(layout: Layout, value: Any, words: np.ndarray, at: int, alive: list[np.ndarray]) -> None:
    """Write `value` into `words` from position `at`.

    Arrays go by address. A kernel keeps its own alive; a problem's may be copies, which are added to `alive`.
    """
    if isinstance(layout, Scalar):
        (words.view(np.float64) if layout.kind is float else words)[at] = value
    elif isinstance(layout, Array):
        array = np.ascontiguousarray(value)
        if layout.writable and (array is not value or array.dtype != layout.dtype):
            raise TypeError(f"a kernel's array must be contiguous and stay {layout.dtype}")
        if not layout.writable:
            alive.append(array)
        words[at : at + layout.words] = array.ctypes.data, *array.shape
    elif isinstance(layout, Tuple):
        for part, item in zip(layout.parts, value, strict=True):
            pack(part, item, words, at, alive)
            at += part.words
    else:
        for name, part in layout.fields.items():
            pack(part, getattr(value, name), words, at + layout.offsets[name], alive)


def kernel_fields(struct: Struct, at: int = 0, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple, Layout, int]]:
    """Path, layout and position of every field that may change between calls: those of kernels, at any depth."""
    for name, part in struct.fields.items():
        if isinstance(part, Struct):
            if part.mutable:
                yield from kernel_fields(part, at + struct.offsets[name], (*path, name))
        else:
            yield (*path, name), part, at + struct.offsets[name]
