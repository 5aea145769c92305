"""Ctrl-C as a request to stop, so that work ends in good order and nothing found is lost."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator
from typing import Any


@contextlib.contextmanager
def deferring_interrupts(stop: threading.Event, while_: Callable[[], bool] = lambda: True) -> Iterator[None]:
    """A first Ctrl-C sets `stop`. A second one, or one at a time when `while_` is false, raises as usual."""

    def handle(*_: Any) -> None:
        again = stop.is_set()
        stop.set()
        if again or not while_():
            raise KeyboardInterrupt

    main = threading.current_thread() is threading.main_thread()
    if not main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    signal.signal(signal.SIGINT, handle)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
