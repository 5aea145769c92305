"""Run plain Python objects at native speed. All use of Numba is in this folder, and it is imported on first use.

An engine is a `Kernel`: a dataclass that holds a problem, its own arrays and its own counters. `bind` compiles one of
its methods, with every method and helper that it reaches inlined. The same method also runs as it is, uncompiled.
"""

from hillwise.core.bridge.binding import Bound, bind, compile_clock, native
from hillwise.core.bridge.layout import Kernel

__all__ = ["Bound", "Kernel", "bind", "compile_clock", "native"]
