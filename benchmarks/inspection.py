"""Fit and measure `stegra inspect`. Needs the programs steghide, outguess and jpegtran.

    python benchmarks/inspection.py fit jpeg-tools|pixel-tools JPEGS...
    python benchmarks/inspection.py measure --jpegs FOLDER --lossless FOLDER --others FOLDER

Each option may be repeated. Measure on photos from other sources than those that were fitted on.
"""

import io
import re
import subprocess
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
from PIL import Image
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

import stegra
from stegra.forensics import jpeg_tools, pixel_tools
from stegra.forensics.network import Network
from stegra.imaging.folders import images_in
from stegra.imaging.formats.jpeg import Jpeg
from stegra.support import processes, tables
from stegra.support.checkpoints import Checkpoint

FOLDERS = click.Path(exists=True, file_okay=False, path_type=Path)
LONGEST = 1536  # steghide takes minutes over a whole camera photo


def run(line: str, folder: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(line.split(), input=given, cwd=folder, capture_output=True, check=False)


def saved(image: Image.Image | np.ndarray, format: str, **options: object) -> bytes:
    file = io.BytesIO()
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(file, format, **options)
    return file.getvalue()


def cropped(jpeg: bytes) -> bytes:
    """The middle of a large photo, with its own coefficients."""
    width, height = Image.open(io.BytesIO(jpeg)).size
    if max(width, height) <= LONGEST:
        return jpeg
    left, top = (max(side - wanted, 0) // 32 * 16 for side, wanted in ((width, 1024), (height, 768)))
    return run(f"jpegtran -crop {min(width, 1024)}x{min(height, 768)}+{left}+{top}", ".", jpeg).stdout


def by_steghide(cover: bytes, share: float, random: np.random.Generator) -> bytes | None:
    """With that share of the capacity that it states."""
    with TemporaryDirectory() as folder:
        Path(folder, "cover").write_bytes(cover)
        stated = re.search(rb"capacity: ([\d.]+) (\w)", run("steghide info cover", folder, b"n").stdout)
        size = int(share * float(stated[1]) * (1024 if stated[2] == b"K" else 1)) if stated else 0
        done = run("steghide embed -cf cover -ef - -sf stego -p x -N -Z", folder, random.bytes(size))
        return Path(folder, "stego").read_bytes() if size and not done.returncode else None


def by_outguess(cover: bytes, share: float, random: np.random.Generator, quality: int = 75) -> bytes | None:
    """It compresses the picture afresh, by default at quality 75."""
    with TemporaryDirectory() as folder:
        Path(folder, "cover.jpg").write_bytes(cover)
        Path(folder, "secret").write_bytes(b"x")
        line = f"outguess -p {quality} -k x -d secret cover.jpg stego.jpg"
        stated = re.search(rb"Correctable message size: (\d{1,8}) bits", run(line, folder).stderr)
        Path(folder, "secret").write_bytes(random.bytes(int(share * int(stated[1]) / 8) if stated else 0))
        return Path(folder, "stego.jpg").read_bytes() if stated and not run(line, folder).returncode else None


def by_f5(cover: bytes, share: float, random: np.random.Generator) -> bytes:
    """Simulated: each non-zero AC coefficient moves toward zero with a chance of half the share."""
    jpeg = Jpeg(cover)
    values = jpeg.coefficients.reshape(-1, 64)
    shrinks = random.random(values.shape) < share / 2
    shrinks[:, 0] = False
    return jpeg.write(values - np.sign(values) * shrinks)


def by_lsb_replacement(pixels: np.ndarray, rate: float, random: np.random.Generator) -> bytes:
    return saved(pixels ^ (random.random(pixels.shape) < rate / 2), "png", compress_level=1)


def variants(jpeg: bytes, random: np.random.Generator) -> Iterator[bytes]:
    """The file, and what people make of such files: smaller, larger or cropped, at any quality."""
    yield jpeg
    image = Image.open(io.BytesIO(jpeg)).convert("RGB")
    for factor in (random.uniform(0.3, 0.6), random.uniform(0.6, 1.4), 1):
        size = (round(factor * image.width), round(factor * image.height))
        changed = image.resize(size, Image.Resampling(random.choice([1, 2, 3])))
        if random.random() < 0.5:
            changed = changed.crop((*random.integers(16, size=2).tolist(), *size))
        options = {
            "quality": int(min(random.triangular(40, 95, 104), 100)),
            "subsampling": int(random.choice([0, 1, 2])),
        }
        yield saved(changed.convert("L") if random.random() < 0.1 else changed, "jpeg", **options)


def jpeg_examples(item: tuple[int, Path]) -> list[tuple[np.ndarray, int]]:
    """Features, and the number of their class."""
    random = np.random.default_rng(item[0])
    found = []
    with suppress(stegra.StegoError):
        for cover in variants(cropped(item[1].read_bytes()), random):
            quality = 75 if random.random() < 0.7 else int(random.integers(76, 96))
            made = [
                cover,
                by_steghide(cover, random.uniform(0.35, 0.9), random),
                by_outguess(cover, random.uniform(0.35, 0.9), random, quality),
                by_f5(cover, random.uniform(0.35, 0.9), random) if random.random() < 0.5 else None,
            ]
            found += [(jpeg_tools.features(Jpeg(data)), label) for label, data in enumerate(made) if data]
    return [(features, label) for features, label in found if features is not None]


def pixel_examples(item: tuple[int, Path]) -> list[tuple[np.ndarray, int]]:
    """The covers are the photo shrunk to a third or so, and at or near its own size."""
    random = np.random.default_rng(item[0])
    image = Image.open(item[1]).convert("RGB")
    found = []
    for factor in (random.uniform(0.3, 0.6), random.choice([1, random.uniform(0.6, 1.3)])):
        resized = image.resize(
            (round(factor * image.width), round(factor * image.height)), Image.Resampling(random.choice([1, 2, 3]))
        )
        cover = np.asarray(resized)[max(resized.height // 2 - 160, 0) :, max(resized.width // 2 - 160, 0) :][:320, :320]
        if pixel_tools.features(cover) is None:
            continue
        secret = np.asarray(image.resize(cover.shape[1::-1]))[::-1]
        method = "stegot" if random.random() < 0.3 else "coded"
        dense = stegra.hide_image(cover, secret, stegra.Key(), method, allow_detectable=True)
        swapped = by_steghide(saved(cover, "bmp"), random.uniform(0.4, 0.9), random)
        made = [saved(cover, "bmp"), dense.data if dense.unit == "sample" else None, swapped]
        found += [
            (pixel_tools.features(np.asarray(Image.open(io.BytesIO(data)))), label)
            for label, data in enumerate(made)
            if data
        ]
    return [(features, label) for features, label in found if features is not None]


NETWORKS: dict[str, tuple[Network, Callable[[tuple[int, Path]], list[tuple[np.ndarray, int]]]]] = {
    "jpeg-tools": (jpeg_tools.NETWORK, jpeg_examples),
    "pixel-tools": (pixel_tools.NETWORK, pixel_examples),
}


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("name", type=click.Choice(list(NETWORKS)))
@click.argument("folders", nargs=-1, required=True, type=FOLDERS)
def fit(name: str, folders: tuple[Path, ...]) -> None:
    """Write one of the shipped networks."""
    shipped, examples = NETWORKS[name]
    paths = [path for folder in folders for path in images_in(folder)]
    found = sorted(
        (one for some in processes.run_all(examples, enumerate(paths), len(paths)) for one in some),
        key=lambda one: one[0].tobytes(),
    )
    features, labels = np.array([one[0] for one in found]), np.array([one[1] for one in found])
    scaler = StandardScaler().fit(features)
    network = MLPClassifier((64,), alpha=0.05, max_iter=600, random_state=0).fit(scaler.transform(features), labels)
    hidden = network.coefs_[0] / scaler.scale_[:, None]
    arrays = {
        "hidden.weight": hidden,
        "hidden.bias": network.intercepts_[0] - scaler.mean_ @ hidden,
        "out.weight": network.coefs_[1],
        "out.bias": network.intercepts_[1],
    }
    facts = {"photos": len(paths), "examples": len(labels)}
    Checkpoint(shipped.kind, {part: array.astype(np.float32) for part, array in arrays.items()}, facts).save(
        shipped.path
    )
    click.echo(facts)


def cases(role: str, data: bytes, random: np.random.Generator) -> Iterator[tuple[str, bytes | None]]:
    yield f"clean: {role}", data
    yield "appended: 20 to 2,000 bytes", data + random.bytes(random.integers(20, 2000))
    if role == "JPEG photos":
        small = cropped(data)
        yield "steghide at half its capacity", by_steghide(small, 0.5, random)
        yield "OutGuess at half its capacity", by_outguess(small, 0.5, random)
        yield "F5 at half its capacity, simulated", by_f5(small, 0.5, random)
        with suppress(stegra.StegoError):
            yield "stegra hide --robust", stegra.hide(small, "at noon", stegra.Key(), robust=True).data
    if role == "lossless photos":
        pixels = np.asarray(Image.open(io.BytesIO(data)).convert("RGB"))
        yield "LSB replacement at 0.2, colour", by_lsb_replacement(pixels, 0.2, random)
        yield "LSB replacement at 0.2, grey", by_lsb_replacement(pixels[..., 1], 0.2, random)
        yield "steghide at half its capacity, in BMP", by_steghide(saved(pixels[:512, :512], "bmp"), 0.5, random)
        part = pixels[:384, :384]
        for method in ("coded", "stegot"):
            yield f"stegra hide-image, {method}", stegra.hide_image(part, part[::-1, ::-1], stegra.Key(), method).data


def trial(item: tuple[int, tuple[str, Path]]) -> list[tuple[str, str, list[str]]]:
    """For each case: its name, the file's, and the kinds that were found."""
    seed, (role, path) = item
    rows = []
    for case, data in cases(role, path.read_bytes(), np.random.default_rng(seed)):
        with suppress(stegra.StegoError):
            if data:
                kinds = [finding.kind for finding in stegra.inspect(data).findings]
                rows.append((case, path.name, kinds))
    return rows


@main.command()
@click.option("--jpegs", multiple=True, type=FOLDERS, help="Clean JPEG photos.")
@click.option("--lossless", multiple=True, type=FOLDERS, help="Clean photos that never were JPEGs at their size.")
@click.option("--others", multiple=True, type=FOLDERS, help="Clean files of any kind.")
def measure(jpegs: tuple[Path, ...], lossless: tuple[Path, ...], others: tuple[Path, ...]) -> None:
    roles = {"JPEG photos": jpegs, "lossless photos": lossless, "other files": others}
    items = [(role, path) for role, folders in roles.items() for folder in folders for path in images_in(folder)]
    flagged = defaultdict(list)
    for rows in processes.run_all(trial, enumerate(items), len(items)):
        for case, name, kinds in rows:
            flagged[case].append(bool(kinds))
            if kinds and case.startswith("clean"):
                click.echo(f"false alarm: {name} {kinds}")
    table = [
        {"files": case, "count": len(hits), "suspicious": f"{np.mean(hits):.1%}"}
        for case, hits in sorted(flagged.items())
    ]
    click.echo("\n".join(tables.as_lines(table)))


if __name__ == "__main__":
    main()
