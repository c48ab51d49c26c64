"""Kernels, which numba compiles. It is imported at the first call, so key stretching can begin before that."""

import threading
from collections.abc import Callable
from typing import Any

_LOCK = threading.Lock()


class Kernel:
    def __init__(self, function: Callable[..., Any], is_inline: bool) -> None:
        self._function, self._is_inline = function, is_inline
        self._dispatcher = None

    @property
    def dispatcher(self) -> Any:
        with _LOCK:
            if self._dispatcher is None:
                from stegra.support.dispatchers import dispatcher

                self._dispatcher = dispatcher(self._function, self._is_inline)
        return self._dispatcher

    @property
    def _numba_type_(self) -> Any:
        """This lets another kernel call it."""
        return self.dispatcher._numba_type_

    def __call__(self, *arguments: Any) -> Any:
        return (self._dispatcher or self.dispatcher)(*arguments)


def kernel(function: Callable[..., Any]) -> Kernel:
    """Compile on first use and cache on disk. Kernels release the GIL, so plain threads share the work."""
    return Kernel(function, is_inline=False)


def inline(function: Callable[..., Any]) -> Kernel:
    """A helper of kernels. Keep it in their file: numba's cache does not notice a change in another."""
    return Kernel(function, is_inline=True)
