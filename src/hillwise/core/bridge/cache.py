"""Machine code on disk, a file per digest. Numba's own cache watches one source file only, and would run stale code."""

import contextlib
import hashlib
import os
import pickle
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numba
import numpy as np
from numba.core import compiler, serialize
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from platformdirs import user_cache_path

from hillwise.core.bridge.reach import Reach
from hillwise.core.errors import log
from hillwise.core.files import write_whole

MOST_FILES = 1000


def folder() -> Path:
    return Path(os.environ.get("HILLWISE_CACHE") or user_cache_path("hillwise"))


@cache
def _toolchain() -> bytes:
    """All else that the machine code depends on."""
    versions = sys.version, numba.__version__, np.__version__, cpu_target.target_context.codegen().magic_tuple()
    return repr(versions).encode() + b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))


@global_compiler_lock
def load_or_compile(reach: Reach, method: str) -> Callable[[np.ndarray], None] | str:
    """The entry point for a kernel's words, or the reason why its code does not compile."""
    key = hashlib.sha256(_toolchain() + reach.digest.encode()).hexdigest()[:32]
    path = folder() / f"{key}.kernel"
    if (stored := _load(path)) is not None:
        return stored
    from hillwise.core.bridge.compiler import compile_kernel

    log.info("compiling for some seconds; this happens once for each method and problem")
    result = compile_kernel(reach.struct, method, key)
    if isinstance(result, str):
        _save(path, result)
        return result
    if not result.library.has_dynamic_globals:  # a large captured array is referred to by its address
        _save(path, result._reduce())
    return result.entry_point


def _load(path: Path) -> Callable[[np.ndarray], None] | str | None:
    try:
        content = path.read_bytes()
    except OSError:
        return None
    if hashlib.sha256(content[32:]).digest() != content[:32]:
        return None
    with contextlib.suppress(OSError):
        path.touch()
    stored = pickle.loads(content[32:])
    if isinstance(stored, str):
        return stored
    rtsys.initialize(cpu_target.target_context)
    return compiler.CompileResult._rebuild(cpu_target.target_context, *stored).entry_point


def _save(path: Path, stored: object) -> None:
    content = serialize.dumps(stored)
    with contextlib.suppress(OSError):  # with nowhere to write, each process compiles again
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        write_whole(path, hashlib.sha256(content).digest() + content)
        for old in sorted(path.parent.glob("*.kernel"), key=lambda file: file.stat().st_mtime)[:-MOST_FILES]:
            old.unlink()
