"""A call on its way to a worker. Its problems travel apart, so that a worker unpacks each one once and keeps it."""

import importlib.metadata
import io
import pickle
import sys
import threading
import time
import traceback
import uuid
import weakref
from collections import OrderedDict
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from hillwise.core.errors import InputError, VerificationError, describe_failure
from hillwise.core.protocol import offers
from hillwise.core.remote.packing import Packer

MOST_KEPT_BYTES, MOST_KEPT = 2**28, 4096  # of the problems on one thread of a worker


class ExecutorError(InputError):
    """The executor did not get a call done."""


class WorkersDied(ExecutorError):
    """Unlike the other kinds, it may be the fault of one instance."""


@dataclass(eq=False)
class Parcel:
    value: Any
    content: bytes
    key: str = field(default_factory=lambda: uuid.uuid4().hex)
    sent: int = 0

    def __post_init__(self) -> None:
        _packed_here[self.key] = self


# A worker in this process takes the originals: unpacking a class here would replace its methods with copies.
_packed_here = weakref.WeakValueDictionary[str, Parcel]()


class CallPacker(Packer):
    """Leaves a key in place of each problem, and notes the problem's own parcel in `needed`."""

    def __init__(self, file: io.BytesIO, known: dict[int, Parcel], needed: list[Parcel]) -> None:
        super().__init__(file)
        self.known, self.needed = known, needed

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, type) or not (offers(type(value), "objective") and offers(type(value), "space")):
            return super().reducer_override(value)
        if id(value) not in self.known:
            self.known[id(value)] = Parcel(value, Packer.pack(value))
        self.needed.append(parcel := self.known[id(value)])
        return _claim, (parcel.key,)


@dataclass(frozen=True)
class Order:
    """Unpickling it runs the call. So an executor sees only bytes, and Dask's scheduler needs no hillwise."""

    sender: str
    call: Parcel
    problems: dict[str, bytes | None]
    """None for one that the worker is likely to have."""

    def __reduce__(self) -> tuple:
        return _perform, (release(), self.sender, self.call.key, self.call.content, self.problems)


class Missing:
    """The answer of a worker that lacks a problem."""


@dataclass(frozen=True)
class Failed:
    """The answer in place of an error, which might not survive the journey, and would lose the user's line."""

    kind: type[Exception]
    message: str


class _Shelf(threading.local):
    """One for each thread, so that an objective need not be thread-safe."""

    def __init__(self) -> None:
        self.sender, self.size = "", 0
        self.problems = OrderedDict[str, tuple[Any, int]]()
        self.called_at = 0.0

    def stock(self, sender: str, problems: dict[str, bytes | None]) -> bool:
        """Returns whether all of these problems are here now."""
        if sender != self.sender:
            self.sender, self.size, self.problems = sender, 0, OrderedDict()
        for key, content in problems.items():
            if key not in self.problems:
                if content is None:
                    return False
                self.problems[key] = _unpack(content), len(content)
                self.size += len(content)
            self.problems.move_to_end(key)
        while len(self.problems) > len(problems) and (self.size > MOST_KEPT_BYTES or len(self.problems) > MOST_KEPT):
            self.size -= self.problems.popitem(last=False)[1][1]
        return True


_shelf = _Shelf()


def _claim(key: str) -> Any:
    return _shelf.problems[key][0]


def seconds_in_call() -> float:
    """On a worker, the time since it took the call, with the unpacking and its imports. 0 if nothing was packed."""
    return _shelf.called_at and time.perf_counter() - _shelf.called_at


@cache
def release() -> str:
    """What must be the same at both ends: classes travel as bytecode."""
    return f"hillwise {importlib.metadata.version('hillwise')} on Python {sys.version_info[0]}.{sys.version_info[1]}"


def _unpack(content: bytes) -> Any:
    try:
        return pickle.loads(content)
    except ImportError as error:
        raise ExecutorError(f"a worker lacks a library that is used here: {error}") from None


def _perform(senders_release: str, sender: str, key: str, content: bytes, problems: dict[str, bytes | None]) -> Any:
    _shelf.called_at = time.perf_counter()
    try:
        if senders_release != release():
            raise ExecutorError(f"a worker has {release()}, but this is {senders_release}")
        if original := _packed_here.get(key):
            return original.value()
        return _unpack(content)() if _shelf.stock(sender, problems) else Missing()
    except Exception as error:
        for kind in (ExecutorError, InputError, VerificationError):
            if isinstance(error, kind):
                return Failed(kind, str(error))
        if message := describe_failure(error):
            return Failed(InputError, message)
        return Failed(RuntimeError, f"on a worker:\n{traceback.format_exc()}")
