"""Compiling kernels, and running them on every core."""

import logging
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

Item = TypeVar("Item")
Result = TypeVar("Result")

_jit: Any = numba.jit  # its type stubs lack some of these options
_OPTIONS = {"error_model": "numpy", "fastmath": {"contract", "nnan", "nsz"}, "no_cfunc_wrapper": True}


class _QuickCache(FunctionCache):
    """numba's own cache first sets up the whole compiler, a third of a second that loading does not need."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with suppress(OSError):
            return self._load_overload(sig, target_context)


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use and cache on disk. Kernels release the GIL, so plain threads share the work."""
    compiled = _jit(function, nogil=True, **_OPTIONS)
    with suppress(RuntimeError):  # nowhere to write a cache: compile in each process
        compiled._cache = _QuickCache(function)
    return compiled


def inline(function: Callable[..., Any]) -> Callable[..., Any]:
    """A helper of kernels. Keep it in their file: numba's cache does not notice a change in another."""
    return _jit(function, no_cpython_wrapper=True, forceinline=True, **_OPTIONS)


def cores() -> int:
    """How many threads one call may use: NUMBA_NUM_THREADS, or else the cores that this process may run on."""
    return vars(numba.config)["NUMBA_NUM_THREADS"]


def spread(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`map` on every core."""
    work = list(items)
    if len(work) < 2 or cores() < 2:
        return [function(item) for item in work]
    pool = ThreadPoolExecutor(cores())
    try:
        return list(pool.map(function, work))
    finally:
        pool.shutdown(cancel_futures=True)


class _CompileNotice(event.Listener):
    def on_start(self, started: event.Event) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("stegra."):
            logging.getLogger("stegra.compile").info("compiling for this machine; later runs skip this")

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
