"""Digests that are equal from one process to the next, and change with any data or code that a result depends on."""

import copyreg
import functools
import hashlib
import inspect
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

import numpy as np

from hillwise.core.bridge.reach import captured, cells, plain, used_names
from hillwise.core.remote.packing import CACHED_FUNCTION, is_users

ATOMS = (str, int, float, complex, bool, type(None), type(...))


@functools.cache
def own_source() -> str:
    """Of hillwise and its models, which may have been edited with no change of version."""
    files = sorted(Path(__file__).parents[1].rglob("*"))
    return digest([file.read_bytes() for file in files if file.suffix in (".py", ".safetensors")])


def digest(root: Any) -> str:
    """Follows the user's classes and functions into their code and the globals that it reads. Libraries go by name."""
    total, seen, waiting = hashlib.sha256(), dict[int, tuple[int, Any]](), [root]
    while waiting:
        value = plain(waiting.pop())
        if type(value) in ATOMS:
            total.update(f"{hex(value) if type(value) is int else ascii(value)},".encode())
        elif type(value) is bytes:
            total.update(hashlib.sha256(value).digest())
        elif type(value) is not tuple and id(value) in seen:
            total.update(f"seen {seen[id(value)][0]},".encode())
        else:
            if type(value) is not tuple:  # whether equal tuples are one object depends on how they were compiled
                seen[id(value)] = len(seen), value  # held, so that its id is not used again
            waiting += (parts := _parts(value))
            total.update(f"{type(value).__name__} of {len(parts)},".encode())
    return total.hexdigest()[:32]


def _parts(value: Any) -> list[Any]:
    kind = type(value)
    if kind in (list, tuple):
        return list(value)
    if kind in (dict, MappingProxyType):
        return list(value.items())
    if kind in (set, frozenset):
        return sorted(value, key=repr)
    if kind in (np.ndarray, np.memmap) or isinstance(value, np.generic):
        return [str(value.dtype), value.shape, value.tolist() if value.dtype.hasobject else value.tobytes()]
    if kind is CodeType:
        return [value.co_code, value.co_names, value.co_varnames, value.co_consts, value.co_exceptiontable]
    if isinstance(value, ModuleType):
        return _members(value) if is_users(value.__name__) else [value.__name__]
    if isinstance(value, type):
        named = [value.__qualname__]
        return [*named, value.__bases__, *_members(value)] if is_users(value.__module__) else [*named, value.__module__]
    if kind is FunctionType:
        return _function(value)
    if isinstance(value, property | functools.cached_property):
        return [value.fget if isinstance(value, property) else value.func]
    if kind in (staticmethod, classmethod, CACHED_FUNCTION):
        return [value.__wrapped__]
    if kind is MethodType:
        return [value.__func__, value.__self__]
    return _state(value)


def _members(owner: Any) -> list[Any]:
    """Without what Python keeps there for itself."""
    special = ("__", "_abc_")
    return [item for item in vars(owner).items() if not item[0].startswith(special) or type(item[1]) is FunctionType]


def _function(function: FunctionType) -> list[Any]:
    held = [*cells(function)]
    if not is_users(function.__module__):
        return [function.__module__, function.__qualname__, *held]
    defaults = function.__defaults__, function.__kwdefaults__
    return [function.__code__, defaults, captured(function), *held, *_imported_inside(function)]


def _imported_inside(function: FunctionType) -> Iterator[bytes]:
    """Neighbouring files that it may import only when it runs."""
    folder = Path(function.__code__.co_filename).parent
    for name in used_names(function) if "__file__" in function.__globals__ else ():
        if name not in function.__globals__ and (file := folder / f"{name}.py").is_file():
            yield file.read_bytes()


def _state(value: Any) -> list[Any]:
    """What pickle would take of an object, less the set-up that it has cached."""
    kind = type(value)
    try:
        reduced = copyreg.dispatch_table[kind](value) if kind in copyreg.dispatch_table else value.__reduce_ex__(4)
    except Exception:  # a lock, a file or the like, which pickle refuses with errors of many classes
        return [kind, getattr(value, "__dict__", None)]
    if isinstance(reduced, str):
        return [kind, reduced]
    parts = [list(part) if isinstance(part, Iterator) else part for part in reduced]
    if len(parts) > 2 and type(state := parts[2]) is dict:
        cached = [n for n in state if isinstance(inspect.getattr_static(kind, str(n), None), functools.cached_property)]
        parts[2] = {name: item for name, item in state.items() if name not in cached} or None
    return [kind, *parts]
