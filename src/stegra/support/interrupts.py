"""Ctrl-C and the signals that ask a process to end."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_ENDING = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Interrupted(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        super().__init__()
        self.number = number


def raise_on_signals() -> None:
    """Make each of them unwind the stack as Ctrl-C does, so that what is half done is cleaned up."""

    def interrupt(number: int, frame: object) -> None:
        raise Interrupted(number)

    for number in _handled():
        signal.signal(number, interrupt)


@contextmanager
def held() -> Iterator[Callable[[], None]]:
    """Put them off until the block ends. Gives a function that raises if one is waiting, to call where that is safe."""
    waiting: list[int] = []

    def check() -> None:
        if waiting:
            raise Interrupted(waiting[0])

    before = {number: signal.signal(number, lambda number, frame: waiting.append(number)) for number in _handled()}
    try:
        yield check
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        if waiting:
            signal.raise_signal(waiting[0])


@contextmanager
def blocked_for_children() -> Iterator[None]:
    """Processes that are started within it inherit a mask that blocks Ctrl-C, where the system has such masks."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _handled() -> list[int]:
    """Only the main thread gets signals, and those that the caller ignores stay ignored."""
    if threading.current_thread() is not threading.main_thread():
        return []
    return [number for number in _ENDING if signal.getsignal(number) not in (signal.SIG_IGN, None)]
