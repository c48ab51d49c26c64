"""numba's dispatchers, with their cache on disk."""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

_jit: Any = numba.jit  # its type stubs lack some of these options
_OPTIONS = {"error_model": "numpy", "fastmath": {"contract", "nnan", "nsz"}, "no_cfunc_wrapper": True}


def dispatcher(function: Callable[..., Any], is_inline: bool) -> Any:
    if is_inline:
        return _jit(function, no_cpython_wrapper=True, forceinline=True, **_OPTIONS)
    compiled = _jit(function, nogil=True, **_OPTIONS)
    with suppress(RuntimeError):  # nowhere to write a cache: compile in each process
        compiled._cache = _Cache(function)
    return compiled


class _Cache(FunctionCache):
    """numba's cache, made quicker to load and harmless when it fails.

    This relies on numba's private parts, so pyproject.toml bounds its version and tests/test_compiling.py checks it.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # numba's own method first sets up the whole compiler, a third of a second that loading does not need.
        rtsys.initialize(target_context)
        try:
            return self._load_overload(sig, target_context)
        except Exception:  # unpickling a damaged file raises many kinds
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):  # the disk is full, or holds a damaged index that cannot be replaced
            super().save_overload(sig, data)


class _CompileNotice(event.Listener):
    def on_start(self, started: event.Event) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("stegra."):
            logging.getLogger("stegra.compile").info("compiling for this machine; later runs skip this")

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
