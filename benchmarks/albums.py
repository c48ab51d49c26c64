"""Time an album beside single `hide` commands, and check it. Nothing else should be running.

    python benchmarks/albums.py FOLDER [--megabytes 5] [--spare 2] [--singles 8]

FOLDER holds camera JPEGs, of which the fewest that hold the secret are used. Each single command hides as many bytes as
its photo's part has. Memory is the sum of the peaks of the command and its workers.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import wait
from contextlib import chdir, suppress
from itertools import combinations
from pathlib import Path

import click
import psutil

import stegra
from stegra.container import envelope
from stegra.imaging.folders import images_in
from stegra.schemes.album import parts
from stegra.schemes.album.parts import Part
from stegra.schemes.base import Search
from stegra.support import tables
from stegra.support.threads import in_background

PASSPHRASE = "sober orbit maple kidney"


def peak_memory(pid: int) -> int:
    """In bytes, as Linux counts it. A process that has ended has none."""
    found = re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text())
    if not found:
        raise psutil.NoSuchProcess(pid)
    return 1024 * int(found[1])


def command(*arguments: object) -> tuple[float, int]:
    """Seconds and megabytes."""
    line = [sys.executable, "-m", "stegra", *map(str, arguments), "--quiet"]
    started = time.perf_counter()
    process = subprocess.Popen(line, env=os.environ | {"STEGRA_PASSPHRASE": PASSPHRASE})
    ended = in_background(lambda: (process.wait(), time.perf_counter()))
    peaks = {}
    while not wait([ended], timeout=0.25).done:
        with suppress(psutil.NoSuchProcess, FileNotFoundError):
            main = psutil.Process(process.pid)
            peaks |= {one.pid: peak_memory(one.pid) for one in [main, *main.children()]}
    status, finished = ended.result()
    if status:
        raise click.ClickException(f"{' '.join(line)} failed")
    return finished - started, sum(peaks.values()) // 10**6


def copy_enough(photos: list[Path], size: int, spare: int) -> None:
    Path("photos").mkdir()
    capacities = []
    for index, photo in enumerate(photos):
        shutil.copy(photo, f"photos/{index:03}.jpg")
        capacities.append(stegra.capacity(photo, allow_detectable=True))
        if sum(sorted(capacities, reverse=True)[spare:]) > 1.002 * size:
            return
    raise click.ClickException("the folder has too few photos")


def part_in(stego: Path) -> Part:
    return Part.unpack(Search.of(stego.read_bytes(), PASSPHRASE).in_envelope.payload)


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, resolve_path=True))
@click.option("--megabytes", default=5.0)
@click.option("--spare", default=2)
@click.option("--singles", default=8, help="How many single commands are timed.")
def main(folder: str, megabytes: float, spare: int, singles: int) -> None:
    secret = os.urandom(int(megabytes * 1e6))
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        copy_enough(images_in(folder), len(secret), spare)
        Path("secret").write_bytes(secret)
        command("hide", "photos/000.jpg", "--text", "this compiles", "-o", "single.jpg", "--allow-detectable")
        seconds, memory = command(
            "hide", "photos", "secret", "--spread", "--spare", spare, "-o", "album", "--allow-detectable"
        )
        held = {stego: part_in(stego) for stego in images_in("album")}
        single_times = []
        for stego in list(held)[:: max(len(held) // singles, 1)][:singles]:
            Path("share").write_bytes(os.urandom(len(held[stego].symbols)))
            cover = Path("photos", stego.name)
            single_times.append(command("hide", cover, "share", "-o", "single.jpg", "--allow-detectable", "--force")[0])
        losses = list(combinations(held, spare))
        exact = sum(parts.joined([held[one] for one in held if one not in lost]).data == secret for lost in losses)
        largest_first = sorted(held, key=lambda stego: -len(held[stego].symbols))
        for stego in largest_first[:spare]:
            stego.unlink()
        reveal_seconds, _ = command("reveal", "album", "-o", "revealed")
        embedded = sum(len(held[stego].pack()) + envelope.OVERHEAD for stego in largest_first[spare:])
        single = sum(single_times) / len(single_times)
        figures = {
            "photos": len(held),
            "hide --spread": f"{seconds:.1f} s, {memory} MB",
            "one single hide": f"{single:.2f} s",
            "time over that of as many single commands": f"{seconds / (single * len(held)):.2f}",
            "reveal, without the largest": f"{reveal_seconds:.1f} s",
            "exact from that command": Path("revealed").read_bytes() == secret,
            "losses after which the parts join exactly": f"{exact} of {len(losses)}",
            "waste beyond the spares": f"{embedded / len(secret) - 1:.2%}",
        }
    print("\n".join(tables.as_lines([{"figure": name, "value": value} for name, value in figures.items()])))


if __name__ == "__main__":
    main()
