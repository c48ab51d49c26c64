"""Run one function over many items: in local processes, or on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

from stegra.errors import InputError, StegoError
from stegra.support import extras

Item = TypeVar("Item")
Result = TypeVar("Result")

_ONE_THREAD = dict.fromkeys(["NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
_LARGE_IMAGES = {"LOKY_MAX_MEMORY_LEAK_SIZE": "4e9"}  # or loky takes a worker with one for a leak, and restarts it


def run_all(
    function: Callable[[Item], Result], items: Iterable[Item], total: int, cluster: str | None = None
) -> Iterator[Result]:
    """Results in the order they finish, with a progress bar on a terminal. Only a few items are in memory at once.

    Items carry their own data, so that a cluster's workers need no shared disk.
    """
    from tqdm import tqdm

    if total < 2 and cluster is None:
        yield from map(function, items)
        return
    waiting = iter(items)
    with _executor(cluster, total) as (executor, workers), tqdm(total=total, disable=None, leave=False) as bar:
        running: set[Future[Result]] = set()
        while running := running | {
            executor.submit(function, item) for item in islice(waiting, 3 * workers - len(running))
        }:
            done, running = wait(running, return_when=FIRST_COMPLETED)
            bar.update(len(done))
            yield from (future.result() for future in done)


@contextmanager
def _executor(cluster: str | None, total: int) -> Iterator[tuple[Executor, int]]:
    if cluster is None:
        import loky

        workers = min(loky.cpu_count(), total)
        executor = loky.ProcessPoolExecutor(workers, env=_ONE_THREAD | _LARGE_IMAGES)
        try:
            yield executor, workers
        except loky.BrokenProcessPool:
            raise StegoError("a worker process died, perhaps for lack of memory", "run the command again") from None
        finally:
            executor.shutdown(kill_workers=True)
        return
    extras.require("analysis", "a cluster")
    from distributed import Client

    try:
        client = Client(cluster, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"no Dask scheduler answers at {cluster}", "start one with: dask scheduler") from None
    with client:
        yield client.get_executor(pure=False), max(sum(client.nthreads().values()), 2)
