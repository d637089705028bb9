"""The threads on which exported networks run."""

import math
import multiprocessing
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import TypeVar

CGROUP = Path("/sys/fs/cgroup")
A = TypeVar("A")
B = TypeVar("B")


def default_threads() -> int:
    """One for each core that we may use, but one in a worker process such as `n_process` starts."""
    if multiprocessing.parent_process() is not None:
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, cpu_quota(CGROUP) or cores or 1)


@cache
def cpu_quota(cgroup: Path) -> int | None:
    """The cores that a container is limited to, under cgroup v2 or v1."""
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        if all((cgroup / name).is_file() for name in names):
            quota, period = " ".join((cgroup / name).read_text() for name in names).split()
            return math.ceil(int(quota) / int(period)) if quota.isdigit() else None
    return None


def in_threads(run: Callable[[A], B], items: Sequence[A], threads: int | None) -> Iterator[B]:
    """Yield results in order while later ones are computed. No thread outlives the last."""
    threads = min(len(items), threads or default_threads()) if len(items) > 1 else 1
    if threads == 1:
        yield from map(run, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(run, items)
