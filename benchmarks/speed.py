"""Time stegra beside its peers, in one run. Nothing else should be running.

    python benchmarks/speed.py [PART...] [--sizes 256,2,12,120] [--counts 10,100] [--photo JPEG] [--pystc PYTHON]

The parts are steghide, limit, parts, jpeg, png, pictures, folders and methods; all of them by default. --photo is a
camera's JPEG to measure on, and to make the other covers from. --sizes are in megapixels, or 256 for 256 × 256, and
--counts are of the photos in a folder. --pystc is an interpreter that has pystcstego, which needs Python 3.12.
"""

import compileall
import os
import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import partial
from pathlib import Path

import click
import jobs
import parts
import timing
from jobs import PASSPHRASE
from PIL import Image
from skimage import data
from timing import Job, Row, command, least, least_time, shown

import stegra
from stegra.imaging import files
from stegra.methods import registry
from stegra.support import tables

SIZES = {"256": (256, 256), "2": (1728, 1152), "12": (4032, 3024), "50": (8160, 6144), "120": (12648, 9486)}
PARTS = ("steghide", "limit", "parts", "jpeg", "png", "pictures", "folders", "methods")
_ROUNDS = 15


def beside_steghide() -> Iterator[Row]:
    """Medians of rounds in which the programs take turns, each with a new secret: steghide's time depends on it."""
    ours = "stegra hide photo.jpg secret -o ours.jpg --force --max-rate 0.4"
    lines = {
        "steghide embed": "steghide embed -cf photo.jpg -ef secret -sf theirs.jpg -p x -f -q",
        "j-uniward": f"{ours} --method j-uniward --replace",
        "the default": ours,
        "steghide extract": "steghide extract -sf theirs.jpg -xf back -p x -f -q",
        "reveal": "stegra reveal ours.jpg -o back --force",
    }
    for size in (200, 20_000, 80_000):
        times: dict[str, list[float]] = {name: [] for name in lines}
        for _ in range(_ROUNDS):
            Path("secret").write_bytes(os.urandom(size))
            for name, line in lines.items():
                times[name].append(command(line)[0])
        row: Row = {"bytes": size}
        for name, seconds in times.items():
            if name.startswith("steghide"):
                theirs = statistics.median(seconds)
            row[name] = f"{shown(statistics.median(seconds))} ({statistics.median(seconds) / theirs:.2f})"
        yield row


def at_the_limit() -> Iterator[Row]:
    size = stegra.capacity("photo.jpg")
    Path("secret").write_bytes(os.urandom(size))
    for method, option in (("the default", ""), ("j-uniward", "--method j-uniward")):
        timed = least(partial(command, f"stegra hide photo.jpg secret -o ours.jpg --force {option}"))
        yield {"task": f"hide {size // 1000} KB by {method}", "command": shown(*timed)}
    yield {"task": "--help", "command": shown(least(partial(command, "stegra --help"))[0])}


def each_method() -> Iterator[Row]:
    """In Python, with a Key, at a quarter of the capacity."""
    key = stegra.Key()
    for cover, format in (("cover.jpg", "jpeg"), ("cover.png", "png")):
        file = files.read(Path(cover).read_bytes(), format)
        names = [name for name, method in registry.METHODS.items() if method.suits(file) and not name.startswith("si-")]
        secret = os.urandom(stegra.capacity(cover) // 4)
        hiding = {name: partial(stegra.hide, cover, secret, key, name) for name in names}
        if format == "png":
            hiding["si-balanced"] = partial(stegra.hide, cover, secret[: len(secret) // 20], key, format="jpeg")
        yield {"cover": format, **{name: shown(least_time(call)) for name, call in hiding.items()}}


@click.command(help=__doc__)
@click.argument("wanted", nargs=-1, type=click.Choice(PARTS))
@click.option("--sizes", default="256,2,12,120")
@click.option("--counts", default="10,100")
@click.option("--photo", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.option("--pystc", default=sys.executable)
def main(wanted: tuple[str, ...], sizes: str, counts: str, photo: Path | None, pystc: str) -> None:
    os.environ["STEGRA_PASSPHRASE"] = PASSPHRASE
    os.environ["PYTHONPATH"] = os.pathsep.join([str(Path(__file__).resolve().parent), os.environ.get("PYTHONPATH", "")])
    compileall.compile_dir(Path(stegra.__file__).parent, quiet=1)  # as pip does
    image = Image.open(photo) if photo else Image.fromarray(data.coffee())

    def timed(some: Iterator[Job]) -> Iterator[Row]:
        return (job.timed(ask) for job in some)

    def by_size(measure: Callable[[], Iterator[Row]]) -> Iterator[Row]:
        for name in sizes.split(","):
            jobs.make_covers(image, SIZES[name])
            yield from ({"size": "256 × 256" if name == "256" else f"{name} MP", **row} for row in measure())

    def by_count() -> Iterator[Row]:
        for count in map(int, counts.split(",")):
            yield from ({"photos": count, **row} for row in timed(jobs.in_a_folder(image, count)))

    measures = {
        "steghide": beside_steghide,
        "limit": at_the_limit,
        "parts": lambda: parts.beside_references(pystc),
        "jpeg": lambda: by_size(lambda: timed(jobs.in_a_jpeg())),
        "png": lambda: by_size(lambda: timed(jobs.in_a_png())),
        "pictures": lambda: by_size(lambda: timed(jobs.of_pictures())),
        "folders": by_count,
        "methods": lambda: by_size(each_method),
    }
    with tempfile.TemporaryDirectory() as work, chdir(work), timing.page() as ask:
        if photo:
            shutil.copy(photo, "photo.jpg")
        else:
            jobs.filled(image, (3264, 2448)).save("photo.jpg", quality=92)
        for name in wanted or PARTS:
            click.echo("\n".join([name, *tables.as_lines(list(measures[name]())), ""]))


if __name__ == "__main__":
    main()
