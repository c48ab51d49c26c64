"""Share one call's work among threads. Kernels release the GIL, so plain threads use every core."""

from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import numba

Item = TypeVar("Item")
Result = TypeVar("Result")


def cores() -> int:
    """How many threads one call may use: NUMBA_NUM_THREADS, or else the cores that this process may run on."""
    return vars(numba.config)["NUMBA_NUM_THREADS"]


def parallel_map(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`map` on every core."""
    work = list(items)
    if len(work) < 2 or cores() < 2:
        return [function(item) for item in work]
    pool = ThreadPoolExecutor(cores())
    try:
        return list(pool.map(function, work))
    finally:
        pool.shutdown(cancel_futures=True)


def in_background(function: Callable[[], Result]) -> Future[Result]:
    pool = ThreadPoolExecutor(1)
    future = pool.submit(function)
    pool.shutdown(wait=False)
    return future
