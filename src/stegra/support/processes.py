"""Run one function over many items: in local processes, or on a Dask cluster."""

import os
import signal
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

from stegra.errors import InputError, StegoError
from stegra.support import extras, interrupts, progress

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Item = TypeVar("Item")
Result = TypeVar("Result")
Run = Callable[[Callable[[Any], Any], Iterable[Any], int], Iterator[Any]]
"""(a function, its items, their number) -> its results, in any order."""

_ONE_THREAD = dict.fromkeys(["NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
_LARGE_IMAGES = {"LOKY_MAX_MEMORY_LEAK_SIZE": "4e9"}  # or loky takes a worker with one for a leak, and restarts it
# glibc would give each large array back to the system, and a worker would spend a fifth of its time getting it again.
_KEEP_MEMORY = {"MALLOC_ARENA_MAX": "1", "MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": "2000000000"}


def run_all(
    function: Callable[[Item], Result], items: Iterable[Item], total: int, cluster: str | None = None
) -> Generator[Result, None, None]:
    """Results in the order they finish, with a progress bar on a terminal. Only a few items are in memory at once.

    Items carry their own data, so that a cluster's workers need no shared disk.
    """
    with pool(total, cluster) as run:
        yield from run(function, items, total)


@contextmanager
def pool(total: int, cluster: str | None = None) -> Iterator[Run]:
    """Gives a `run_all` that may be called several times, for up to `total` items, and starts its workers once."""
    if total < 2 and cluster is None:
        yield here
        return
    with _executor(cluster, total) as (executor, workers), ExitStack() as runs:
        yield lambda *work: runs.enter_context(closing(_results(executor, workers, *work)))


def here(function: Callable[[Item], Result], items: Iterable[Item], total: int) -> Iterator[Result]:
    """One item after another, in this process."""
    return map(function, items)


def _results(
    executor: Executor, workers: int, function: Callable[[Item], Result], items: Iterable[Item], total: int
) -> Generator[Result, None, None]:
    waiting = iter(items)
    running: set[Future[Result]] = set()
    with progress.bar(total=total, leave=False) as bar:
        while True:
            for item in islice(waiting, 3 * workers - len(running)):
                # This may start the workers. Until they can ignore Ctrl-C, it would make each print a traceback.
                with interrupts.held(), interrupts.blocked_for_children():
                    running.add(executor.submit(function, item))
            if not running:
                return
            done, running = wait(running, return_when=FIRST_COMPLETED)
            bar.update(len(done))
            yield from (future.result() for future in done)


def _executor(cluster: str | None, total: int) -> AbstractContextManager[tuple[Executor, int]]:
    """With the number of its workers."""
    return _local_workers(total) if cluster is None else _cluster_workers(cluster)


@contextmanager
def _local_workers(total: int) -> Iterator[tuple[Executor, int]]:
    from multiprocessing import Pipe, resource_tracker

    import loky

    if os.name == "posix":
        resource_tracker.ensure_running()  # starting it unblocks Ctrl-C, which must not happen as the workers start
    workers = min(loky.cpu_count(), total)
    lifeline, held_end = Pipe(duplex=False)
    executor = loky.ProcessPoolExecutor(
        workers, initializer=_serve, initargs=(lifeline,), env=_ONE_THREAD | _LARGE_IMAGES | _KEEP_MEMORY
    )
    try:
        yield executor, workers
    except loky.BrokenProcessPool:
        raise StegoError("a worker process died, perhaps for lack of memory", "run the command again") from None
    finally:
        with interrupts.held(), lifeline, held_end:
            executor.shutdown(kill_workers=True)


def _serve(lifeline: "Connection") -> None:
    """A worker holds the passphrase and the secret, so it ends with its parent, even if that is killed outright."""

    def end_with_parent() -> None:
        with suppress(OSError):
            lifeline.poll(None)  # nothing is ever sent: this returns when the other end closes
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group, and the parent decides
    threading.Thread(target=end_with_parent, daemon=True).start()


@contextmanager
def _cluster_workers(cluster: str) -> Iterator[tuple[Executor, int]]:
    extras.require("analysis", "a cluster")
    from distributed import Client

    try:
        client = Client(cluster, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"no Dask scheduler answers at {cluster}", "start one with: dask scheduler") from None
    with client:
        yield client.get_executor(pure=False), max(sum(client.nthreads().values()), 2)
