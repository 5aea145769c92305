"""What an executor lacks: a way for calls under way to report, and to be stopped.

A line is made by the caller and sent with each call. Reports are JSON, and a part's report replaces its last one.
"""

import contextlib
import json
import shutil
import tempfile
import uuid
from abc import ABC, abstractmethod
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from hillwise.core.files import write_whole
from hillwise.core.remote.executor import Remote


class Line(ABC):
    """The caller also cancels the future of each call that it stops."""

    def connect(self) -> None:  # noqa: B027
        """On a worker, before the clock of a call that reports starts."""

    @abstractmethod
    def post(self, part: int, report: Any) -> None: ...

    @abstractmethod
    def stopped(self, part: int | None = None) -> bool: ...

    @abstractmethod
    def read(self) -> dict[int, Any]: ...

    def stop(self, part: int) -> None:  # noqa: B027
        """Stop one call."""

    @abstractmethod
    def close(self) -> None:
        """Stop all calls, and forget their reports."""


def open_line(remote: Remote) -> Line:
    if remote.client is not None:
        return _Scheduler(remote.client)
    return _Folder(shared=remote.shares_memory or isinstance(remote.executor, ProcessPoolExecutor))


class _Folder(Line):
    """A temporary folder, whose removal stops the calls. One that has never seen it runs to its end, unheard."""

    def __init__(self, shared: bool) -> None:
        self.folder, self.shared = Path(tempfile.mkdtemp(prefix="hillwise-")), shared

    def post(self, part: int, report: Any) -> None:
        with contextlib.suppress(OSError):
            write_whole(self.folder / f"{part}.json", json.dumps(report).encode())

    def stopped(self, part: int | None = None) -> bool:
        if not self.folder.is_dir():
            return self.shared
        self.shared = True
        return part is not None and (self.folder / f"{part}.stop").exists()

    def read(self) -> dict[int, Any]:
        return {int(file.stem): json.loads(file.read_bytes()) for file in self.folder.glob("*.json")}

    def stop(self, part: int) -> None:
        (self.folder / f"{part}.stop").touch()

    def close(self) -> None:
        with contextlib.suppress(OSError):  # renamed first, as a report might arrive while it is emptied
            shutil.rmtree(self.folder.rename(self.folder.with_suffix(".closed")))


class _Scheduler(Line):
    """Reports lie in the metadata of Dask's scheduler. A task is cancelled also when its client has been killed."""

    def __init__(self, client: Any) -> None:
        self.client, self.place, self.used = client, ["hillwise", uuid.uuid4().hex], False

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"client": None}

    def connect(self) -> None:
        from distributed import get_client

        self.client = self.client or get_client()

    def post(self, part: int, report: Any) -> None:
        if self.client.status == "running":
            with contextlib.suppress(OSError):
                self.client.set_metadata([*self.place, str(part)], json.dumps(report))

    def stopped(self, part: int | None = None) -> bool:
        from distributed import get_worker

        worker = get_worker()  # Dask cannot end a thread, and only marks its task
        task = worker.state.tasks.get(worker.get_current_task())
        return task is None or task.state == "cancelled"

    def read(self) -> dict[int, Any]:
        self.used = True
        with contextlib.suppress(OSError):
            posted = self.client.get_metadata(self.place, None) if self.client.status == "running" else None
            return {int(part): json.loads(report) for part, report in (posted or {}).items()}
        return {}

    def close(self) -> None:
        if self.used and self.client.status == "running":
            with contextlib.suppress(OSError):
                self.client.set_metadata(self.place, None)
