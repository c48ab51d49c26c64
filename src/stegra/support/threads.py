"""Share one call's work among threads. Kernels release the GIL, so plain threads use every core."""

import os
import sys
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_BACKGROUND = "stegra-background"


def cores() -> int:
    """How many threads one call may use: NUMBA_NUM_THREADS, or else the cores that this process may run on."""
    available = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return int(os.environ.get("NUMBA_NUM_THREADS") or available or 1)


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
    pool = ThreadPoolExecutor(1, _BACKGROUND)
    future = pool.submit(function)
    pool.shutdown(wait=False)
    return future


@cache
def _thread_pools() -> Any:
    """Of the libraries that are loaded at the first call, which NumPy's is. Finding them takes milliseconds."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


class OneBlasThread:
    """Our threads already fill the cores, and BLAS's own would spin against them. The last to leave restores those."""

    _lock = threading.Lock()
    _users = 0
    _limits: Any = None

    def __enter__(self) -> None:
        with self._lock:
            if not self._users and os.environ.get("OPENBLAS_NUM_THREADS") != "1":
                self._limits = _thread_pools().limit(limits=1, user_api="blas")
            self._users += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users and self._limits:
                self._limits.restore_original_limits()
                self._limits = None


ONE_BLAS_THREAD = OneBlasThread()


def is_in_foreground() -> bool:
    """Whether this is not the work of `in_background`."""
    return not threading.current_thread().name.startswith(_BACKGROUND)
