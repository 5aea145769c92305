"""How much memory a tree search may take."""

import contextlib
import os
from functools import cache
from pathlib import Path

from hillwise.core.task import Task

MOST = 2**29  # bytes for each worker
SHARE = 4  # all workers together take one part in so many of the machine's memory, and their caches a little more
CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def allowance(task: Task) -> int:
    """The bytes for one worker."""
    return min(MOST, machine_bytes() // (SHARE * task.terms.workers))


@cache
def machine_bytes() -> int:
    """The memory of the machine or of its container, or a huge number where neither can be told."""
    limits = [2**62]
    with contextlib.suppress(AttributeError, OSError, ValueError):
        limits.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
    for path in CONTAINER_LIMITS:
        with contextlib.suppress(OSError, ValueError):  # it holds "max" where there is no limit
            limits.append(int(Path(path).read_text()))
    return min(limit for limit in limits if limit > 0)
