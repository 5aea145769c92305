"""Any executor, made fit to take a user's problem."""

import pickle
import uuid
import warnings
from collections.abc import Callable, Iterable
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor, wait
from functools import partial
from typing import Any

from hillwise.core.errors import InputError
from hillwise.core.remote.cluster import dask_client, threads_of, withdraw
from hillwise.core.remote.parcels import CallPacker, ExecutorError, Failed, Missing, Order, Parcel, WorkersDied

ALWAYS_SENT = 2**17  # bytes of a problem that cost less to send with each call than one more round trip
NOTICE_SECONDS = 1.0  # the longest wait for Dask's own thread to pass on a cancellation
LOST = "the executor dropped its work: it was shut down, or the connection to it was lost"


class Remote(Executor):
    """Serves one solve, comparison or training, during which the problems do not change. It ends nothing."""

    def __init__(self, executor: Any) -> None:
        if not callable(getattr(executor, "submit", None)):
            raise InputError(f"executor must be a concurrent.futures executor, got {executor!r}")
        executor = executor.executor if isinstance(executor, Remote) else executor
        self.client = dask_client(executor)
        self.executor: Any = executor.get_executor() if executor is self.client else executor
        self.name, self.problems = uuid.uuid4().hex, dict[int, Parcel]()
        self.width = self.size()

    @property
    def shares_memory(self) -> bool:
        return isinstance(self.executor, ThreadPoolExecutor)

    def size(self) -> int | None:
        """How many calls it can run at once just now, if it tells. A cluster that is still empty counts as 1."""
        if self.client is not None:
            return max(1, threads_of(self.client))
        return getattr(self.executor, "_max_workers", None)

    def submit(self, function: Callable, /, *arguments: Any, **keywords: Any) -> Future:
        call = partial(function, *arguments, **keywords)
        if self.shares_memory:
            return self.executor.submit(call)
        needed: list[Parcel] = []
        return _Errand(self, Parcel(call, CallPacker.pack(call, self.problems, needed)), needed)

    def cancel(self, futures: Iterable[Future]) -> None:
        """As cancelling each, but with one message to a cluster."""
        errands: list[Any] = [future for future in futures if not future.done()]
        for errand in errands:
            errand.withdrawn = True
            if self.client is None:
                (errand if self.shares_memory else errand.attempt).cancel()
        if self.client is not None:
            keys = withdraw(self.client, [errand.key for errand in errands])
            wait([errand for errand in errands if errand.key in keys], NOTICE_SECONDS)

    def send(self, order: Order, key: str) -> Future:
        content = pickle.dumps(order)
        if self.client is None:
            return self.executor.submit(pickle.loads, content)
        # With no key of its own, Dask would hash the arguments and merge equal calls.
        send = partial(self.executor.submit, pickle.loads, content, key=key)
        if len(content) <= ALWAYS_SENT:
            return send()
        with warnings.catch_warnings():  # Dask advises `scatter`, whose data would be lost with a worker
            warnings.filterwarnings("ignore", "Sending large graph")
            return send()


class _Errand(Future):
    """A call, which is sent again with its large problems if the worker turns out to lack them."""

    def __init__(self, remote: Remote, call: Parcel, problems: list[Parcel]) -> None:
        super().__init__()
        self.remote, self.call, self.problems, self.withdrawn = remote, call, problems, False
        self._send([p for p in problems if len(p.content) <= ALWAYS_SENT or p.sent < (remote.width or 1)])

    def cancel(self) -> bool:
        self.remote.cancel([self])
        return self.cancelled()

    def _send(self, enclosed: list[Parcel]) -> None:
        contents = {parcel.key: parcel.content if parcel in enclosed else None for parcel in self.problems}
        for parcel in enclosed:
            parcel.sent += 1
        try:
            self.key = f"hillwise-{uuid.uuid4().hex}"
            self.attempt = self.remote.send(Order(self.remote.name, self.call, contents), self.key)
        except Exception as error:  # Dask has a class of its own for a closed client
            self.set_exception(ExecutorError(f"the executor takes no more work: {error}"))
        else:
            self.attempt.add_done_callback(self._receive)

    def _receive(self, attempt: Future) -> None:
        if attempt.cancelled() and self.withdrawn:
            self._give_up()
        elif attempt.cancelled():
            self.set_exception(ExecutorError(LOST))
        elif error := attempt.exception():
            self.set_exception(_explained(error))
        elif isinstance(answer := attempt.result(), Missing) and self.withdrawn:
            self._give_up()
        elif isinstance(answer, Missing):
            self._send(self.problems)
        elif isinstance(answer, Failed):
            self.set_exception(answer.kind(answer.message))
        else:
            self.set_result(answer)

    def _give_up(self) -> None:
        Future.cancel(self)
        self.set_running_or_notify_cancel()  # `wait` sees only this


def _explained(error: BaseException) -> BaseException:
    """An error that no call raised, since those come back as answers."""
    if type(error).__name__ == "KilledWorker":  # Dask has already tried again, on other workers
        return WorkersDied("each worker that took this work died; it may need more memory than they have")
    if isinstance(error, ImportError):
        return ExecutorError(f"a worker lacks hillwise or one of its libraries: {error}")
    if isinstance(error, BrokenExecutor):
        return ExecutorError(f"the executor broke: {error}")
    return ExecutorError(f"the executor failed: {type(error).__name__}: {error}")
