"""Attacks that need no key and no training, against `hide`'s defaults and against --allow-detectable.

    python benchmarks/telltales.py FOLDER [KIND...] [--count 100] [--old PYTHON]

FOLDER holds lossless photos that never were JPEGs at their size. Each kind of cover is made from parts of them, and
filled. An attack is a statistic of one file. Its threshold is the best on half of the covers, and its accuracy is
that on the other half, both ways round. --old is an interpreter that has stegra 1.0.0, for the kinds that no option
brings back. ImageMagick's kind needs its `convert`.
"""

import io
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import click
import cv2
import numpy as np
import pillow_heif
from PIL import Image
from scipy import fft, ndimage, stats

import stegra
from stegra.imaging.folders import images_in
from stegra.research import Sample
from stegra.support import processes, tables

SIDE = 384
OLD = """
import os, sys, stegra
cover = sys.stdin.buffer.read()
sys.stdout.buffer.write(stegra.hide(cover, os.urandom(stegra.capacity(cover)), stegra.Key()).data)
"""


def saved(image: Image.Image, format: str, **options: object) -> bytes:
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def opened(data: bytes) -> Image.Image:
    return Image.open(io.BytesIO(data))


def jpeg(image: Image.Image, quality: int, **options: object) -> bytes:
    return saved(image, "jpeg", quality=quality, **options)


def luma(data: bytes) -> np.ndarray:
    """A JPEG's is not rounded."""
    sample = Sample.of(data)
    if not sample.is_jpeg:
        return np.asarray(opened(data).convert("L"), float) - 128
    blocks = fft.idctn(sample.coefficients[0] * sample.tables[0].astype(float), axes=(2, 3), norm="ortho")
    return blocks.swapaxes(1, 2).reshape(8 * len(blocks), -1)


def spectra(plane: np.ndarray, offset: int = 0) -> np.ndarray:
    rows, columns = ((length - offset) // 8 - 1 for length in plane.shape)
    blocks = plane[offset:, offset:][: 8 * rows, : 8 * columns].reshape(rows, 8, columns, 8).swapaxes(1, 2)
    return fft.dctn(blocks, axes=(2, 3), norm="ortho")


def table_of(quality: int) -> np.ndarray:
    return np.reshape(opened(jpeg(Image.new("L", (8, 8)), quality)).quantization[0], (8, 8))


def rounding_variance(data: bytes) -> float:
    """The reverse JPEG compatibility attack, on the busier half of the blocks, where the changes go."""
    sample = Sample.of(data)
    blocks = sample.coefficients[0].reshape(-1, 8, 8) * sample.tables[0].astype(float)
    activity = np.abs(blocks[:, 4:, 4:]).sum(axis=(1, 2))
    pixels = fft.idctn(blocks[activity >= np.median(activity)], axes=(1, 2), norm="ortho")
    return float(np.var(pixels - np.rint(pixels)))


def misfits(data: bytes, quality: int, cropped: int = 0, tolerance: float = 0.135) -> float:
    """The share of the unclipped blocks that are off the old quantisation. Cropping further has aligned a file."""
    pixels = np.asarray(opened(data))
    offset = -cropped % 8 if len(pixels) == SIDE - cropped else 0
    coefficients, table = spectra(luma(data), offset), table_of(quality)
    errors = np.square(coefficients - table * np.rint(coefficients / table)).mean(axis=(2, 3))
    is_clipped = spectra(((pixels == 0) | (pixels == 255)).any(axis=2).astype(float), offset)[..., 0, 0] > 0.01
    return float(np.sum((errors > tolerance) & ~is_clipped) / max(np.sum(~is_clipped), 1))


def filled_gaps(data: bytes, quality: int) -> float:
    """The share of the non-zero coefficients that no multiple of the first step gives, in unclipped blocks."""
    sample, first = Sample.of(data), table_of(quality)
    is_clipped = spectra(np.isin(np.asarray(opened(data)), (0, 255)).any(axis=2).astype(float))[..., 0, 0] > 0.01
    values = (sample.coefficients[0][:-1, :-1] * sample.tables[0].astype(float))[~is_clipped]
    in_gaps = np.abs(values - first * np.rint(values / first)) > sample.tables[0] / 2 + 0.75
    return float(np.sum(in_gaps) / max(np.count_nonzero(values), 1))


def not_reproduced(data: bytes, quality: int, cropped: int) -> float:
    """Recover the first JPEG, compress it again as the file was, and count the coefficients that differ."""
    sample = Sample.of(data)
    if opened(data).height != SIDE - cropped:
        return 0
    offset, first = -cropped % 8, table_of(quality)
    blocks = fft.idctn(first * np.rint(spectra(luma(data), offset) / first), axes=(2, 3), norm="ortho")
    decoded = np.clip(np.rint(blocks), -128, 127).swapaxes(1, 2).reshape(8 * len(blocks), -1)
    again = np.rint(spectra(decoded, 8 - offset) / sample.tables[0])
    own = sample.coefficients[0][1:, 1:][: len(again), : again.shape[1]]
    return float(np.sum(again != own) / np.count_nonzero(own))


def colours(data: bytes) -> float:
    return min(len(opened(data).convert("RGB").getcolors(SIDE**2)), 257)


def empty_levels(data: bytes) -> float:
    """Negated, so that a stego image's is the larger."""
    counts = np.bincount(np.asarray(opened(data))[..., 1].ravel())
    return -float(np.sum((counts[1:-1] == 0) & (counts[:-2] > 20) & (counts[2:] > 20)))


def colour_noise(data: bytes) -> float:
    """The finest detail of R − 2G + B, where green is busy. In most photos it is only rounding."""
    pixels = np.asarray(opened(data), float)
    colour, green = (
        np.square(np.diff(np.diff(plane, 4, axis=0), 4, axis=1)) for plane in (pixels @ [1, -2, 1], pixels[..., 1])
    )
    activity = ndimage.uniform_filter(green, 9)
    return float(colour[activity > np.median(activity)].mean())


def spilled_white(data: bytes) -> float:
    counts = np.bincount(np.asarray(opened(data)).ravel(), minlength=256)
    return (counts[254] + 1) / (counts[253] + 1)


def overexposed(image: Image.Image) -> bytes:
    """A quarter of its samples are white. Dither keeps every level in use."""
    pixels = np.asarray(image) + np.random.default_rng(0).random((SIDE, SIDE, 3))
    return saved(Image.fromarray(np.minimum(pixels * 255 / np.quantile(pixels, 0.75), 255).astype(np.uint8)), "png")


def unequal_pairs(data: bytes) -> float:
    pixels = np.asarray(opened(data))
    return float(np.mean(pixels[::2] != pixels[1::2]) > 0)


def broken_edge(data: bytes) -> float:
    """The last column of blocks shows one pixel across, so it can have no horizontal frequency."""
    return float(np.count_nonzero(Sample.of(data).coefficients[0][:, -1, :, 1:]))


def claims_a_camera(data: bytes) -> float:
    image = opened(data)
    return float(image.getexif().get(271) == "Apple" and image.format == "JPEG" and "jfif" in image.info)


def as_heic(image: Image.Image) -> bytes:
    pillow_heif.register_heif_opener()
    tags = Image.Exif()
    tags[271], tags[272] = "Apple", "iPhone"
    return saved(image, "heif", exif=tags.tobytes(), quality=80, enc_params={"preset": "ultrafast"})


def signed(image: Image.Image) -> bytes:
    """With the frame of a C2PA manifest. Any manifest that is left fails its check, so its presence is the attack."""
    box = b"JP\0\1\0\0\0\1\0\0\0\x26jumb\0\0\0\x1ejumdc2pa\0\x11\0\x10\x80\0\0\xaa\x008\x9bq\3c2pa\0"
    return jpeg(image, 90, extra=b"\xff\xeb" + (len(box) + 2).to_bytes(2) + box)


def by_imagemagick(image: Image.Image, format: str = "png") -> bytes:
    line = ["convert", "-", "-define", "png:exclude-chunk=date,time", f"{format}:-"]
    return subprocess.run(line, input=saved(image, "png"), capture_output=True, check=True).stdout


def by_opencv(image: Image.Image) -> bytes:
    return cv2.imencode(".png", np.asarray(image)[..., ::-1])[1].tobytes()


def not_by(writer: Callable[[Image.Image], bytes], data: bytes) -> float:
    return float(writer(Image.fromarray(np.asarray(opened(data)))) != data)


def decoded(image: Image.Image, quality: int, cropped: int = 0) -> Image.Image:
    return opened(jpeg(image, quality)).crop((cropped, cropped, SIDE, SIDE))


@dataclass(frozen=True)
class Kind:
    cover: Callable[[Image.Image], bytes]
    attack: Callable[[bytes], float]
    innocent: Callable[[Image.Image], bytes] | None = None
    """What someone with no message has, where `hide` compresses the cover afresh."""
    format: str | None = None
    share: float = 1
    """Of the capacity."""
    needs_old: bool = False


def resaved(quality: int, image: Image.Image) -> bytes:
    return jpeg(opened(jpeg(image, quality)), 92)


def by_writer(writer: Callable[[Image.Image], bytes]) -> Kind:
    return Kind(writer, partial(not_by, writer), needs_old=True)


def once_a_jpeg(quality: int, cropped: int, format: str | None) -> Kind:
    return Kind(
        lambda image: saved(decoded(image, quality, cropped), "png"),
        partial(misfits, quality=quality, cropped=cropped),
        lambda image: jpeg(image, quality),
        format,
    )


KINDS = {
    "PNG by Pillow": by_writer(partial(saved, format="png")),
    "PNG by ImageMagick": by_writer(by_imagemagick),
    "PNG by OpenCV": by_writer(by_opencv),
    "TIFF by ImageMagick": by_writer(partial(by_imagemagick, format="tiff")),
    "BMP by ImageMagick": by_writer(partial(by_imagemagick, format="bmp")),
    "lossless WebP by Pillow": by_writer(partial(saved, format="webp", lossless=True)),
    "quality 100, a twentieth full": Kind(
        partial(jpeg, quality=100), rounding_variance, partial(resaved, 100), share=0.05
    ),
    "quality 99": Kind(partial(jpeg, quality=99), rounding_variance, partial(resaved, 99)),
    "quality 98": Kind(partial(jpeg, quality=98), rounding_variance, partial(resaved, 98)),
    "quality 97": Kind(partial(jpeg, quality=97), rounding_variance),
    "PNG, once of quality 85": once_a_jpeg(85, 0, None),
    "the same, to .jpg": once_a_jpeg(85, 0, "jpeg"),
    "PNG, once of quality 95, cropped": once_a_jpeg(95, 3, None),
    "the same, cropped, to .jpg": once_a_jpeg(95, 3, "jpeg"),
    "quality 75, then 90": Kind(
        lambda image: jpeg(decoded(image, 75), 90), partial(filled_gaps, quality=75), partial(jpeg, quality=75)
    ),
    "quality 90, then 75": Kind(lambda image: jpeg(decoded(image, 90), 75), partial(filled_gaps, quality=90)),
    "quality 75, cropped, then 95": Kind(
        lambda image: jpeg(decoded(image, 75, 3), 95),
        partial(not_reproduced, quality=75, cropped=3),
        partial(jpeg, quality=75),
    ),
    "quality 85, cropped, then 90": Kind(
        lambda image: jpeg(decoded(image, 85, 3), 90),
        partial(not_reproduced, quality=85, cropped=3),
        partial(jpeg, quality=85),
    ),
    "quality 90, cropped, then 85": Kind(
        lambda image: jpeg(decoded(image, 90, 3), 85), partial(not_reproduced, quality=90, cropped=3)
    ),
    "palette": Kind(lambda image: saved(image.quantize(), "png"), colours),
    "the palette, to .jpg": Kind(
        lambda image: saved(image.quantize(), "png"),
        colours,
        lambda image: jpeg(image.quantize().convert("RGB"), 92),
        "jpeg",
    ),
    "colour PNG": Kind(partial(saved, format="png"), colour_noise),
    "overexposed PNG": Kind(overexposed, spilled_white),
    "stretched contrast": Kind(lambda image: saved(image.point(lambda value: 1.3 * value - 20), "png"), empty_levels),
    "doubled pixels": Kind(
        lambda image: saved(image.reduce(2).resize(image.size, Image.Resampling.NEAREST), "png"), unequal_pairs
    ),
    "JPEG with a partial block": Kind(
        lambda image: jpeg(image.crop((0, 0, SIDE - 7, SIDE)), 90), broken_edge, needs_old=True
    ),
    "C2PA manifest": Kind(signed, lambda data: float(b"jumdc2pa" in data), partial(jpeg, quality=90)),
    "HEIC from an iPhone": Kind(as_heic, claims_a_camera, partial(jpeg, quality=92)),
}


def filled(cover: bytes, share: float, **options: object) -> stegra.Stego | None:
    try:
        return stegra.hide(
            cover, np.random.bytes(int(share * stegra.capacity(cover, **options))), stegra.Key(), **options
        )
    except (stegra.ImageError, stegra.CapacityError):
        return None


Scores = tuple[float, float] | None
"""An innocent file's and a stego image's, or None after a refusal."""


def trial(
    names: tuple[str, ...], old: str | None, item: tuple[int, Path]
) -> tuple[int, dict[str, tuple[Scores, Scores]]]:
    """For each kind, by default and as it is."""
    random = np.random.default_rng(item[0])
    photo = Image.open(item[1]).convert("RGB")
    left, top = (int(random.integers(max(side - SIDE, 0) + 1)) for side in photo.size)
    image = Image.fromarray(np.asarray(photo.crop((left, top, left + SIDE, top + SIDE))))
    found = {}
    for name in names:
        kind = KINDS[name]
        cover = kind.cover(image)
        safe = filled(cover, kind.share, format=kind.format)
        is_afresh = kind.innocent and safe and safe.notes
        by_default = safe and (kind.attack(kind.innocent(image) if is_afresh else cover), kind.attack(safe.data))
        if kind.needs_old:
            data = old and subprocess.run([old, "-c", OLD], input=cover, capture_output=True, check=False).stdout
        else:
            data = (stego := filled(cover, kind.share, allow_detectable=True)) and stego.data
        is_story = name in ("C2PA manifest", "HEIC from an iPhone")  # there the cover's own file is no comparison
        found[name] = (
            by_default,
            (kind.attack(kind.innocent(image) if is_story else cover), kind.attack(data)) if data else None,
        )
    return item[0], found


def accuracy(scores: list[Scores]) -> str:
    pairs = np.array([one for one in scores if one])
    refused = f"{len(scores) - len(pairs)} refused" if len(pairs) < len(scores) else ""
    if len(pairs) < 10:
        return refused
    right = 0
    halves = np.array_split(pairs, 2)
    for chosen, tested in (halves, halves[::-1]):
        levels = np.unique(chosen)
        thresholds = np.append((levels[1:] + levels[:-1]) / 2, levels[-1])
        best = max(thresholds, key=lambda level, on=chosen: np.sum(on[:, 0] <= level) + np.sum(on[:, 1] > level))
        right += int(np.sum(tested[:, 0] <= best) + np.sum(tested[:, 1] > best))
    low, high = stats.binomtest(right, pairs.size).proportion_ci(method="wilson")
    return "; ".join(filter(None, [f"{right / pairs.size:.0%} ({low:.0%} to {high:.0%})", refused]))


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.argument("names", nargs=-1, type=click.Choice(list(KINDS)), metavar="[KIND]...")
@click.option("--count", default=100)
@click.option("--old")
def main(folder: Path, names: tuple[str, ...], count: int, old: str | None) -> None:
    paths = images_in(folder)
    items = [(index, paths[index * len(paths) // count]) for index in range(count)]
    names = names or tuple(KINDS)
    trials = [
        found
        for _, found in sorted(processes.run_all(partial(trial, names, old), items, count), key=lambda one: one[0])
    ]
    rows = [
        {
            "cover": name,
            "by default": accuracy([found[name][0] for found in trials]),
            "as it is": "" if KINDS[name].needs_old and not old else accuracy([found[name][1] for found in trials]),
        }
        for name in names
    ]
    click.echo("\n".join(tables.as_lines(rows)))


if __name__ == "__main__":
    main()
