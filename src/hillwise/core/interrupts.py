"""Ctrl-C as a request to stop, so that work ends in good order and nothing found is lost."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any


@dataclass
class _Handler:
    stops: list[threading.Event]
    """Of the innermost work, and of all that it is a part of."""
    while_: Callable[[], bool]

    def __call__(self, *_: Any) -> None:
        again = self.stops[0].is_set()
        for stop in self.stops:
            stop.set()
        if again or not self.while_():
            raise KeyboardInterrupt


@contextlib.contextmanager
def deferring_interrupts(stop: threading.Event, while_: Callable[[], bool] = lambda: True) -> Iterator[None]:
    """A first Ctrl-C sets `stop`. A second one, or one at a time when `while_` is false, raises as usual."""
    main, outer = threading.current_thread() is threading.main_thread(), signal.getsignal(signal.SIGINT)
    if not main or not (outer is signal.default_int_handler or isinstance(outer, _Handler)):
        yield
        return
    signal.signal(signal.SIGINT, _Handler([stop, *getattr(outer, "stops", ())], while_))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, outer)
