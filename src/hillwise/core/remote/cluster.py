"""Dask: attaching to the user's scheduler."""

import contextlib
import logging
import sys
import time
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from hillwise.core.bridge import compile_clock
from hillwise.core.errors import InputError, log
from hillwise.core.extras import require_extra

CONNECT_SECONDS = 5  # Dask by itself tries for 30


@contextlib.contextmanager
def attached(cluster: Any, executor: Any = None) -> Iterator[Any]:
    """The executor of a cluster, which is left running, or with no cluster the one given."""
    require_cluster(cluster)
    if cluster is not None and executor is not None:
        raise InputError("give a cluster or an executor, not both")
    if not isinstance(address := cluster, str):
        yield executor if cluster is None else cluster
        return
    require_extra("distributed", "a cluster")
    from distributed import Client

    began = time.perf_counter()
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except Exception as error:  # of the network, of the protocol's name, or of TLS
        reason = str(error.__cause__ or error).rpartition(">: ")[2] or "no answer"
        raise InputError(f"cannot reach a Dask scheduler at {address}: {reason}") from None
    compile_clock.seconds += time.perf_counter() - began  # like an import, it counts toward no limit
    try:
        if not threads_of(client):
            log.warning("the cluster has no workers yet; the work waits for `dask worker %s`", address)
        yield client.get_executor()
    finally:
        _close(client)


def _close(client: Any) -> None:
    """Quietly: a client that is trying to reach a lost scheduler logs a traceback when it is closed."""
    logger = logging.getLogger("distributed.client")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        client.close()
    finally:
        logger.setLevel(level)


def require_cluster(cluster: Any) -> None:
    """None, an address, or a Dask client or its executor. Dask would take an empty host for this machine."""
    if cluster is None or dask_client(cluster) is not None:
        return
    with contextlib.suppress(ValueError, TypeError):
        parts = urlsplit(cluster if "://" in cluster else f"tcp://{cluster}")
        if parts.hostname and parts.port:
            return
    raise InputError(f"cluster must be the address of a Dask scheduler, such as tcp://HOST:8786, got {cluster!r}")


def dask_client(executor: Any) -> Any:
    """The client behind an executor of Dask's, or the client itself. None for any other executor."""
    client = getattr(executor, "_client", executor)
    return client if "distributed" in sys.modules and isinstance(client, sys.modules["distributed"].Client) else None


def threads_of(client: Any) -> int:
    """0 for a client that has lost its scheduler, where asking would wait for a long time."""
    with contextlib.suppress(OSError):
        return sum(client.nthreads().values()) if client.status == "running" else 0
    return 0


def withdraw(client: Any, keys: list[str]) -> set[str]:
    """Cancel the tasks that have not ended, and name them. One that is cancelled in mid-fetch makes Dask log errors."""
    from distributed import Future

    async def cancel() -> set[str]:
        pending = [future for key in keys if (future := Future(key, client)).status == "pending"]
        if pending:
            await client.cancel(pending, asynchronous=True)
        return {future.key for future in pending}

    return client.sync(cancel) if keys and client.status == "running" else set()
