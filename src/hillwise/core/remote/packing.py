"""Objects as bytes for a worker that has the libraries, but none of the user's own files."""

import contextlib
import functools
import io
import marshal
import sys
import sysconfig
import threading
from collections.abc import Iterator
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import PurePath
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

from hillwise.core.errors import InputError

LIBRARY_FOLDERS = {"site-packages", "dist-packages"}
LOCKS = {type(threading.Lock()): threading.Lock, type(threading.RLock()): threading.RLock}
CACHED_FUNCTION = type(functools.cache(len))
IMPORT_MACHINERY = ("__builtins__", "__loader__", "__spec__")
WORTH_NARROWING = 2**12  # entries of an array

_registering = threading.Lock()


def is_users(name: Any) -> bool:
    """Whether the module of this name is a script, a notebook or a file of the user's, and not an installed one."""
    top, module = str(name).partition(".")[0], sys.modules.get(name)
    if top == "hillwise" or top in sys.stdlib_module_names:
        return False
    if module is None or name == "__main__":
        return True
    place = getattr(module, "__file__", None) or next(iter(getattr(module, "__path__", ())), None)
    if place is None:
        return getattr(module, "__spec__", None) is None and (top == name or is_users(top))
    return not _is_installed(place)


@functools.cache
def _is_installed(place: str) -> bool:
    in_library = place.startswith(sysconfig.get_path("stdlib")) or LIBRARY_FOLDERS.intersection(PurePath(place).parts)
    return bool(in_library) or place.endswith(tuple(EXTENSION_SUFFIXES))


class Packer(cloudpickle.Pickler):
    """Takes the user's classes, functions and modules whole, where pickle would take only their names."""

    @classmethod
    def pack(cls, value: Any, *arguments: Any) -> bytes:
        try:
            cls(file := io.BytesIO(), *arguments).dump(value)
        except InputError:
            raise
        except Exception as error:  # pickle refuses with errors of many classes
            advice = "keep open files and connections out of the problem and of the globals that it uses"
            raise InputError(f"this cannot be sent to a worker: {error}; {advice}") from error
        return file.getvalue()

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if kind in LOCKS:  # each `cached_property` holds one before Python 3.12
            return LOCKS[kind], ()
        if kind is np.ndarray and value.dtype.kind in "iu" and value.size >= WORTH_NARROWING:
            # Most whole numbers are small, and a scheduler copies each byte several times.
            low, high = int(value.min()), int(value.max())
            narrow = np.min_scalar_type(high if low >= 0 else min(low, -high - 1))
            if narrow.itemsize < value.itemsize:
                return _widened, (value.astype(narrow, "A"), value.dtype, value.flags.writeable)
        if kind is CodeType:  # cloudpickle drops the file's name, which errors give and the compile cache goes by
            return marshal.loads, (marshal.dumps(value),)
        if kind is ModuleType and is_users(value.__name__):
            content = {name: item for name, item in vars(value).items() if name not in IMPORT_MACHINERY}
            return ModuleType, (value.__name__,), content
        if kind is CACHED_FUNCTION and is_users(value.__module__):
            return _cached, (value.__wrapped__, value.cache_parameters())
        if (kind is FunctionType or issubclass(kind, type)) and is_users(value.__module__):
            with _by_value(value.__module__):
                return super().reducer_override(value)
        return super().reducer_override(value)


def _widened(narrow: np.ndarray, dtype: np.dtype, writable: bool) -> np.ndarray:
    array = narrow.astype(dtype)
    array.flags.writeable = writable
    return array


def _cached(function: FunctionType, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


@contextlib.contextmanager
def _by_value(name: str) -> Iterator[None]:
    """cloudpickle has one register for the whole process, so it is left as it was found."""
    with _registering:
        new = name in sys.modules and name not in cloudpickle.list_registry_pickle_by_value()
        if new:
            cloudpickle.register_pickle_by_value(sys.modules[name])
        try:
            yield
        finally:
            if new:
                cloudpickle.unregister_pickle_by_value(sys.modules[name])
