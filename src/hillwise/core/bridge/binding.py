"""Bind a kernel's method to machine code, or to the method itself where it does not compile."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from hillwise.core.bridge.layout import Kernel, Scalar, kernel_fields, pack
from hillwise.core.bridge.reach import Reach
from hillwise.core.errors import log


class CompileClock(threading.local):
    """Seconds that this thread has spent compiling or loading code, which no time limit counts."""

    seconds = 0.0


compile_clock = CompileClock()
_programs: dict[str, Callable[[np.ndarray], None] | str] = {}  # by digest: the entry point, or why there is none
_explained: set[str] = set()


class Bound:
    """A method of a kernel, which takes no arguments and returns nothing: it reads and writes the kernel's fields."""

    def __init__(self, kernel: Kernel, method: str, reach: Reach | None, entry: Callable | None) -> None:
        self.method, self.reach, self.entry = getattr(kernel, method), reach, entry
        if reach is not None and entry is not None:
            self.words, self.alive = np.zeros(reach.struct.words + 1, np.int64), list[np.ndarray]()
            pack(reach.struct, kernel, self.words, 0, self.alive)
            self.floats = self.words.view(np.float64)
            fields = [(reduce(getattr, p[:-1], kernel), p[-1], *rest) for p, *rest in kernel_fields(reach.struct)]
            self.scalars = [(*f[:2], f[2].kind, f[3]) for f in fields if isinstance(f[2], Scalar)]
            self.arrays = [[*f, getattr(*f[:2])] for f in fields if not isinstance(f[2], Scalar)]
            self.alive = [a for a in self.alive if not any(a is f[-1] for f in self.arrays)]

    @property
    def compiled(self) -> bool:
        return self.entry is not None

    def rebound(self, kernel: Kernel) -> "Bound":
        """The same code for another kernel with the same classes, constants and types of array."""
        return Bound(kernel, self.method.__name__, self.reach, self.entry)

    def __call__(self) -> None:
        if self.entry is None:
            return self.method()
        words, floats = self.words, self.floats
        for owner, name, kind, at in self.scalars:
            (floats if kind is float else words)[at] = getattr(owner, name)
        for field in self.arrays:
            owner, name, layout, at, packed = field
            if (value := getattr(owner, name)) is not packed:
                pack(layout, value, words, at, [])
                field[-1] = value
        self.entry(words)
        for owner, name, kind, at in self.scalars:
            setattr(owner, name, kind((floats if kind is float else words)[at]))


def bind(kernel: Kernel, method: str = "run", *, compiled: bool = True, strict: bool = False) -> Bound:
    """Compile a kernel's method. If it does not compile, say why in one line and run it in Python.

    With `strict`, the indices of classes that set `check_indices = False` are checked too.
    """
    if not compiled:
        return Bound(kernel, method, None, None)
    reach = Reach(kernel, method, strict)
    if reach.digest not in _programs:
        began = time.perf_counter()
        from hillwise.core.bridge.cache import load_or_compile

        _programs[reach.digest] = load_or_compile(reach, method)
        compile_clock.seconds += time.perf_counter() - began
    program = _programs[reach.digest]
    if not isinstance(program, str):
        return Bound(kernel, method, reach, program)
    if program not in _explained:
        _explained.add(program)
        log.warning("running uncompiled, which is much slower: %s", program)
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
