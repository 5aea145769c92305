"""Bind a kernel's method to machine code, or to the method itself where it does not compile."""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

import numpy as np

from hillwise.core.bridge.layout import Kernel, Scalar, Struct, kernel_fields, pack
from hillwise.core.bridge.reach import Reach
from hillwise.core.errors import warn_once


class CompileClock(threading.local):
    """Seconds that this thread has spent compiling or loading code, which no time limit counts."""

    seconds = 0.0


compile_clock = CompileClock()
_programs: dict[str, Callable[[np.ndarray], None] | str] = {}  # by digest: the entry point, or why there is none
_reaches: dict[tuple[type, str, bool], deque[Reach]] = {}


@dataclass
class _Field:
    """A field of a kernel, and where its words lie."""

    owner: Kernel
    name: str
    layout: Any
    at: int
    packed: Any
    """The value whose address the words hold."""


class Bound:
    """A method of a kernel, which takes no arguments and returns nothing: it reads and writes the kernel's fields."""

    def __init__(self, kernel: Kernel, method: str, struct: Struct | None, entry: Callable | None) -> None:
        self.method, self.struct, self.entry = getattr(kernel, method), struct, entry
        self.scalars, self.arrays, self.alive = list[_Field](), list[_Field](), list[np.ndarray]()
        if struct is None:
            return
        self.words = np.zeros(struct.words + 1, np.int64)
        self.floats = self.words.view(np.float64)
        pack(struct, kernel, self.words, 0, self.alive)
        for (*path, name), layout, at in kernel_fields(struct):
            owner = reduce(getattr, path, kernel)
            field = _Field(owner, name, layout, at, getattr(owner, name))
            (self.scalars if isinstance(layout, Scalar) else self.arrays).append(field)

    @property
    def compiled(self) -> bool:
        return self.entry is not None

    def rebound(self, kernel: Kernel) -> "Bound":
        """The same code for another kernel with the same classes, constants and types of array."""
        return Bound(kernel, self.method.__name__, self.struct, self.entry)

    def quick(self) -> Callable[[], None]:
        """The call without its exchange of fields, for a kernel that Python reaches only through arrays' contents."""
        return self.method if self.entry is None else partial(self.entry, self.words)

    def __call__(self) -> None:
        if self.entry is None:
            return self.method()
        words, floats = self.words, self.floats
        for field in self.scalars:
            (floats if field.layout.kind is float else words)[field.at] = getattr(field.owner, field.name)
        for field in self.arrays:
            if (value := getattr(field.owner, field.name)) is not field.packed:
                pack(field.layout, value, words, field.at, [])
                field.packed = value
        self.entry(words)
        for field in self.scalars:
            kind = field.layout.kind
            setattr(field.owner, field.name, kind((floats if kind is float else words).item(field.at)))


def bind(kernel: Kernel, method: str = "run", *, compiled: bool = True, strict: bool = False) -> Bound:
    """Compile a kernel's method. If it does not compile, say why in one line and run it in Python.

    With `strict`, the indices of classes that set `check_indices = False` are checked too.
    """
    if not compiled:
        return Bound(kernel, method, None, None)
    known = _reaches.setdefault((type(kernel), method, strict), deque(maxlen=8))
    if (reach := next((reach for reach in list(known) if reach.describes(kernel)), None)) is None:
        reach = Reach(kernel, method, strict)
        known.extendleft([reach] * reach.ours)
    if reach.digest not in _programs:
        began = time.perf_counter()
        from hillwise.core.bridge.cache import load_or_compile

        _programs[reach.digest] = load_or_compile(reach, method)
        compile_clock.seconds += time.perf_counter() - began
    program = _programs[reach.digest]
    if not isinstance(program, str):
        return Bound(kernel, method, reach.struct, program)
    warn_once(f"running uncompiled, which is much slower: {program}")
    return Bound(kernel, method, None, None)


@dataclass
class _Call(Kernel):
    function: Callable[..., Any]
    arguments: tuple

    def run(self) -> None:
        self.function(*self.arguments)


def native(function: Callable[..., Any], *arguments: Any) -> None:
    """Call a plain function at native speed, for set-up work that NumPy cannot express.

    The arguments are numbers, contiguous arrays and tuples of these. The function writes its results into the arrays,
    and its indices are not checked.
    """
    bind(_Call(function, arguments))()
