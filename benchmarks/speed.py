"""Time stegra beside its peers, in one run. Nothing else should be running.

    python benchmarks/speed.py [PART...] [--sizes 256,2,12,50] [--photo JPEG] [--pystc PYTHON]

The parts are photo, limit, parts, verbs, methods and folder; all of them by default. Times are the least of a few
runs, and memory is the peak of a whole command. --photo is a camera's JPEG to measure on, and to tile the other covers
from. --pystc is an interpreter that has pystcstego, which needs Python 3.12.
"""

import base64
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import click
import httpx
import numpy as np
import parts
from PIL import Image
from skimage import data

import stegra
from stegra.imaging import files
from stegra.methods import registry
from stegra.support import tables

SIZES = {"256": (256, 256), "2": (1728, 1152), "12": (4032, 3024), "50": (8160, 6144)}
PASSPHRASE = "correct horse"
LAUNCHER = """
import os, sys
_, status, used = os.wait4(os.spawnvp(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)
print(used.ru_maxrss)
sys.exit(bool(status))
"""
Row = dict[str, Any]


def call(function: Callable[..., Any], *arguments: Any, **options: Any) -> float:
    return parts.least_time(partial(function, *arguments, **options))


def command(line: str, cores: set[int] | None = None) -> tuple[float, int]:
    """Seconds and megabytes. The launcher is a small process, because a child's peak starts at its parent's size."""
    peaks, pin = [], ["taskset", "-c", ",".join(map(str, cores))] if cores else []

    def run() -> None:
        done = subprocess.run(
            [sys.executable, "-IS", "-c", LAUNCHER, *pin, *line.split()], capture_output=True, text=True, check=True
        )
        peaks.append(int(done.stdout.split()[-1]) >> 10)

    return parts.least_time(run), max(peaks)


def shown(seconds: float, megabytes: int | None = None) -> str:
    return f"{seconds:.{3 if seconds < 0.1 else 2 if seconds < 10 else 1}f}" + (
        f" s, {megabytes} MB" if megabytes else " s"
    )


@contextmanager
def page() -> Iterator[Callable[..., Any]]:
    with subprocess.Popen(["stegra", "ui", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            client = httpx.Client(base_url=server.stdout.readline().split()[3], timeout=900, trust_env=False)
            yield lambda verb, **request: client.post(f"api/{verb}", json=request).raise_for_status().json()
        finally:
            server.terminate()


def text(name: str) -> str:
    return base64.b64encode(Path(name).read_bytes()).decode()


def make_covers(photo: Image.Image, size: tuple[int, int]) -> None:
    """The photo is mirrored to fill the size. It is shrunk a little first, so that it is no longer a decoded JPEG."""
    pixels = np.asarray(photo.convert("RGB").resize([int(0.7 * side) for side in photo.size], Image.Resampling.LANCZOS))
    top, left = (max(have - want, 0) // 2 for have, want in zip(pixels.shape, size[::-1], strict=False))
    tiled = Image.fromarray(
        np.pad(pixels[top:, left:], ((0, size[1]), (0, size[0]), (0, 0)), "symmetric")[: size[1], : size[0]]
    )
    tiled.save("cover.jpg", quality=92)
    tiled.save("cover.png", compress_level=3)
    tiled.transpose(Image.Transpose.ROTATE_180).save("picture.png", compress_level=3)


def beside_steghide(photo: Path) -> Iterator[Row]:
    shutil.copy(photo, "photo.jpg")
    for size in (20_000, 80_000):
        Path("secret").write_bytes(os.urandom(size))
        theirs = (
            command("steghide embed -cf photo.jpg -ef secret -sf theirs.jpg -p x -f -q"),
            command("steghide extract -sf theirs.jpg -xf back -p x -f -q"),
        )
        ours = (
            command("stegra hide photo.jpg secret -o ours.jpg --force --max-rate 0.4"),
            command("stegra reveal ours.jpg -o back --force"),
        )
        calls = (
            call(stegra.hide, "photo.jpg", Path("secret"), PASSPHRASE, max_rate=0.4),
            call(stegra.reveal, "ours.jpg", PASSPHRASE),
        )
        for verb, (peer, _), whole, python in zip(("hide", "reveal"), theirs, ours, calls, strict=True):
            yield {
                "task": f"{verb} {size // 1000} KB",
                "steghide": shown(peer),
                "command": shown(*whole),
                "of steghide's": f"{whole[0] / peer:.2f}",
                "Python": shown(python),
                "of steghide's ": f"{python / peer:.2f}",
            }
    yield {"task": "--help", "command": shown(command("stegra --help")[0])}


def at_the_limit(photo: Path) -> Iterator[Row]:
    shutil.copy(photo, "photo.jpg")
    size = stegra.capacity("photo.jpg")
    Path("secret").write_bytes(os.urandom(size))
    for method, option in (("the default", ""), ("j-uniward", " --method j-uniward")):
        timed = command(f"stegra hide photo.jpg secret -o ours.jpg --force{option}")
        yield {"task": f"hide {size // 1000} KB by {method}", "command": shown(*timed)}


def verbs(ask: Callable[..., Any], label: str, large: bool) -> Iterator[Row]:
    def row(task: str, line: str, python: Callable[[], Any], request: Callable[[], Any] | None = None) -> Row:
        seconds, megabytes = command(f"stegra {line}")
        cells = {"size": label, "task": task, "command": shown(seconds, megabytes)}
        if seconds > 10:  # starting up no longer counts, so the other two would only repeat it
            return cells
        return cells | {"Python": shown(call(python))} | ({"page": shown(call(request))} if request else {})

    def revealing(task: str, name: str) -> Row:
        asking = partial(ask, "reveal", image=text(name), passphrase=PASSPHRASE)
        return row(f"reveal {task}", f"reveal {name} -o back --force", partial(stegra.reveal, name, PASSPHRASE), asking)

    for cover, out in (("cover.jpg", "out.jpg"), ("cover.png", "out.png")):
        kind, hiding = cover[-3:].upper(), partial(ask, "hide", image=text(cover), passphrase=PASSPHRASE)
        yield row(
            f"capacity {kind}",
            f"capacity {cover}",
            partial(stegra.capacity, cover),
            partial(ask, "capacity", image=text(cover)),
        )
        payloads = [("100 bytes", 100, False), ("full", stegra.capacity(cover), False)] + [("robust", 200, True)] * (
            large and kind == "JPG"
        )
        for payload, size, robust in payloads:
            Path("secret").write_bytes(os.urandom(size))
            python = partial(stegra.hide, cover, Path("secret"), PASSPHRASE, robust=robust)
            request = partial(hiding, files=[{"name": "secret", "data": text("secret")}], robust=robust)
            yield row(
                f"hide {kind}, {payload}",
                f"hide {cover} secret -o {out} --force" + " --robust" * robust,
                python,
                request,
            )
            if payload != "100 bytes":
                yield revealing(f"{kind}, {payload}", out)
    asking = partial(ask, "compare", image=text("cover.png"), stego=text("out.png"))
    yield row("compare", "compare cover.png out.png", partial(stegra.compare, "cover.png", "out.png"), asking)
    for method in ("coded", "stegot"):
        python = partial(stegra.hide_image, "cover.png", "picture.png", PASSPHRASE, method)
        request = partial(hiding, picture={"data": text("picture.png")}) if method == "coded" else None
        yield row(
            f"hide-image, {method}",
            f"hide-image cover.png picture.png -o out.png --force --method {method}",
            python,
            request,
        )
        yield revealing(method, "out.png")


def each_method(label: str) -> Iterator[Row]:
    """In Python, with a Key, at a quarter of the capacity."""
    key = stegra.Key()
    for cover, format in (("cover.jpg", "jpeg"), ("cover.png", "png")):
        file = files.read(Path(cover).read_bytes(), format)
        names = [name for name, method in registry.METHODS.items() if method.suits(file)]
        secret = os.urandom(stegra.capacity(cover) // 4)
        times = {
            name: shown(call(stegra.hide, cover, secret, key, name)) for name in names if not name.startswith("si-")
        }
        if cover == "cover.png":
            times["si-balanced"] = shown(call(stegra.hide, cover, secret[: len(secret) // 20], key, format="jpeg"))
        yield {"size": label, "cover": cover[-3:].upper(), **times}
    if label == "256 × 256":
        for method in ("coded", "stegot"):
            hiding = partial(stegra.hide_image, "cover.png", "picture.png", key, method)
            yield {
                "size": label,
                "cover": f"a picture by {method}",
                "hide": shown(call(hiding)),
                "reveal": shown(call(stegra.reveal_image, hiding().data, key)),
            }


def folder(photo: Image.Image) -> Iterator[Row]:
    make_covers(photo, (1024, 768))
    Path("many").mkdir()
    for index in range(200):
        shutil.copy("cover.jpg", f"many/{index}.jpg")
    first, second = sorted(os.sched_getaffinity(0))[:2]
    one, two = (
        command("stegra hide many --text x -o hidden --force", cores)[0] for cores in ({first}, {first, second})
    )
    yield {"task": "hide in 200 photos", "one core": shown(one), "two cores": shown(two), "gain": f"{one / two:.2f}"}


@click.command(help=__doc__)
@click.argument("wanted", nargs=-1, type=click.Choice(["photo", "limit", "parts", "verbs", "methods", "folder"]))
@click.option("--sizes", default=",".join(SIZES))
@click.option("--photo", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.option("--pystc", default=sys.executable)
def main(wanted: tuple[str, ...], sizes: str, photo: Path | None, pystc: str) -> None:
    os.environ["STEGRA_PASSPHRASE"] = PASSPHRASE
    image = Image.open(photo) if photo else Image.fromarray(data.coffee())

    def by_size(measure: Callable[[str], Iterator[Row]]) -> Iterator[Row]:
        for name in sizes.split(","):
            make_covers(image, SIZES[name])
            yield from measure("256 × 256" if name == "256" else f"{name} MP")

    with tempfile.TemporaryDirectory() as work, chdir(work), page() as ask:
        if photo is None:
            make_covers(image, (3264, 2448))
        measures = {
            "photo": lambda: beside_steghide(photo or Path("cover.jpg")),
            "limit": lambda: at_the_limit(photo or Path("cover.jpg")),
            "parts": lambda: parts.beside_references(pystc),
            "verbs": lambda: by_size(lambda label: verbs(ask, label, label.endswith("MP"))),
            "methods": lambda: by_size(each_method),
            "folder": lambda: folder(image),
        }
        for name in wanted or measures:
            click.echo("\n".join([name, *tables.as_lines(list(measures[name]())), ""]))


if __name__ == "__main__":
    main()
