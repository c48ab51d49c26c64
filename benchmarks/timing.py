"""Time one job as a command, as a Python call and as a request of the page."""

import base64
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx

Row = dict[str, Any]
Ask = Callable[[str, dict[str, Any]], Any]
"""(an endpoint, its request) -> its answer."""

_LAUNCHER = """
import os, sys, time
started = time.perf_counter()
_, status, used = os.wait4(os.spawnvp(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)
print(time.perf_counter() - started, used.ru_maxrss)
sys.exit(bool(status))
"""


@dataclass(frozen=True)
class Job:
    task: str
    line: str
    """After `stegra`."""
    call: Callable[[], Any] | None = None
    request: Callable[[], tuple[str, dict[str, Any]]] | None = None
    """Gives the endpoint and the request, once the command has run."""

    def timed(self, ask: Ask) -> Row:
        row = {"task": self.task, "command": shown(*least(lambda: command(f"stegra {self.line}")))}
        if self.call:
            row["Python"] = shown(least_time(self.call))
        if self.request:
            endpoint, request = self.request()
            row["page"] = shown(least_time(lambda: ask(endpoint, request)))
        return row


def least(run: Callable[[], tuple[float, ...]]) -> tuple[Any, ...]:
    """`run` gives seconds first. Of as many runs as fit in half a second: two if they are short, and at most twenty."""
    results = [run()]
    while len(results) < 20 and (sum(one[0] for one in results) < 0.5 or (len(results) < 2 and results[0][0] < 1.5)):
        results.append(run())
    return min(results)


def least_time(function: Callable[[], Any]) -> float:
    def run() -> tuple[float]:
        started = time.perf_counter()
        function()
        return (time.perf_counter() - started,)

    return least(run)[0]


def command(line: str) -> tuple[float, int]:
    """Seconds, and the megabytes of its largest process. A child's peak starts at its launcher's size."""
    done = subprocess.run([sys.executable, "-IS", "-c", _LAUNCHER, *line.split()], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{line}: {done.stderr}")
    seconds, kilobytes = done.stdout.split()[-2:]
    return float(seconds), int(kilobytes) >> 10


def shown(seconds: float, megabytes: int | None = None) -> str:
    digits = 3 if seconds < 0.1 else 2 if seconds < 10 else 1
    return f"{seconds:.{digits}f} s" + (f", {megabytes} MB" if megabytes else "")


@contextmanager
def page() -> Iterator[Ask]:
    with subprocess.Popen(["stegra", "ui", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            client = httpx.Client(base_url=server.stdout.readline().split()[3], timeout=900, trust_env=False)
            yield lambda endpoint, request: client.post(f"api/{endpoint}", json=request).raise_for_status().json()
        finally:
            server.terminate()


def uploads(*paths: str | Path) -> list[dict[str, str]]:
    return [{"name": Path(path).name, "data": base64.b64encode(Path(path).read_bytes()).decode()} for path in paths]
