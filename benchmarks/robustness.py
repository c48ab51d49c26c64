"""Where robust messages break, beside the DWT-DCT methods of invisible-watermark.

    python benchmarks/robustness.py FOLDER [--peers]

--peers needs `pip install --no-deps invisible-watermark` and `pip install opencv-python-headless PyWavelets`.
"""

import io
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random

import click
import numpy as np
from PIL import Image, ImageOps
from stegra.schemes.robust.spectrum import analyse

import stegra
from stegra.imaging.folders import images_in
from stegra.schemes.robust import signature
from stegra.schemes.robust.channel import recompressed, shrunk
from stegra.support import processes, tables

LANCZOS, BILINEAR = Image.Resampling.LANCZOS, Image.Resampling.BILINEAR
PEER_BYTES = 4  # what invisible-watermark's own examples carry


def sent(
    image: Image.Image, long_side: int = 1080, quality: int = 70, resampling: Image.Resampling = LANCZOS
) -> Image.Image:
    return recompressed(shrunk(image, resampling, long_side), "jpeg", quality)


SENDS: dict[str, Callable[[Image.Image], Image.Image]] = {
    "nothing": lambda image: image,
    "JPEG 60": lambda image: recompressed(image, "jpeg", 60),
    "WebP 75": lambda image: recompressed(image, "webp", 75),
    "shrunk, JPEG 70": sent,
    "that twice": lambda image: sent(sent(image)),
    "shrunk bilinearly, JPEG 70": partial(sent, resampling=BILINEAR),
    "turned by 90°, JPEG 70": lambda image: sent(image.transpose(Image.Transpose.ROTATE_90)),
    "JPEG 40": lambda image: recompressed(image, "jpeg", 40),
    "JPEG 20": lambda image: recompressed(image, "jpeg", 20),
    "400 pixels, JPEG 70": lambda image: sent(image, 400),
    "256 pixels, JPEG 70": lambda image: sent(image, 256),
    "10% brighter": lambda image: image.point(lambda value: 1.1 * value),
    "2% cropped off": lambda image: image.crop((image.width // 50, 0, *image.size)),
}


def upright(data: bytes) -> Image.Image:
    return ImageOps.exif_transpose(Image.open(io.BytesIO(data))).convert("RGB")


def ours(data: bytes, size: int) -> tuple[Image.Image, Callable[[Image.Image], bool]]:
    key, secret = stegra.Key(), Random(data[-64:]).randbytes(size)

    def survives(image: Image.Image) -> bool:
        try:
            found = stegra.reveal(saved(image), key).data
        except stegra.NoMessageError:
            return False
        assert found == secret, "a message came back wrong"
        return True

    return upright(stegra.hide(data, secret, key, robust=True).data), survives


def saved(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.convert("L").save(file, "ppm")
    return file.getvalue()


def peer(data: bytes, method: str) -> tuple[Image.Image, Callable[[Image.Image], bool]]:
    from imwatermark import WatermarkDecoder, WatermarkEncoder

    secret, encoder = Random(data[-64:]).randbytes(PEER_BYTES), WatermarkEncoder()
    encoder.set_watermark("bytes", secret)

    def survives(image: Image.Image) -> bool:
        large_enough = image.width * image.height >= 256 * 256
        return (
            large_enough
            and WatermarkDecoder("bytes", 8 * PEER_BYTES).decode(np.array(image)[..., ::-1], method) == secret
        )

    return Image.fromarray(encoder.encode(np.array(upright(data))[..., ::-1], method)[..., ::-1]), survives


def looks_anchored(data: bytes) -> bool:
    """The test that needs no key: whether none of the salt's coefficients lies near zero."""
    spectrum = analyse(np.asarray(upright(data).convert("L")))
    return not signature.shortfall(signature.anchored(spectrum), spectrum).any()


def trial(path: Path, peers: bool) -> list[dict[str, object]]:
    data = path.read_bytes()
    cover = upright(data)
    large = cover.width * cover.height >= 2e6
    hiders = {"stegra, 200 bytes": partial(ours, size=200)} | (
        {"stegra, 512 bytes": partial(ours, size=512)} if large else {}
    )
    hiders |= {f"{name}, {PEER_BYTES} bytes": partial(peer, method=name) for name in ("dwtDct", "dwtDctSvd") * peers}
    rows = []
    for name, hider in hiders.items():
        row: dict[str, object] = {"method": name, "photo": path.name, "large": large}
        try:
            stego, survives = hider(data)
        except stegra.CapacityError:
            rows.append(row | dict.fromkeys(SENDS, False))
            continue
        row["PSNR"] = stegra.compare(np.asarray(cover), np.asarray(stego)).psnr
        rows.append(row | {send: survives(harm(stego)) for send, harm in SENDS.items()})
    return rows


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--peers", is_flag=True)
def main(folder: Path, peers: bool) -> None:
    paths = images_in(folder)
    rows = [row for rows in processes.run_all(partial(trial, peers=peers), paths, len(paths)) for row in rows]
    groups = {
        name: [row for row in rows if row["method"] == name]
        for name in sorted({row["method"] for row in rows}, reverse=True)
    }
    groups["stegra, 200 bytes, 2 MP and more"] = [row for row in groups["stegra, 200 bytes"] if row["large"]]
    groups = {name: members for name, members in groups.items() if members}
    table = [
        {"": "photos"} | {name: len(members) for name, members in groups.items()},
        {"": "mean PSNR"}
        | {
            name: f"{np.mean([row['PSNR'] for row in members if 'PSNR' in row]):.1f}"
            for name, members in groups.items()
        },
        *(
            {"": send} | {name: f"{np.mean([row[send] for row in members]):.0%}" for name, members in groups.items()}
            for send in SENDS
        ),
    ]
    click.echo("\n".join(tables.as_lines(table)))
    click.echo(f"covers that pass for anchored: {np.mean([looks_anchored(path.read_bytes()) for path in paths]):.0%}")
    click.echo(f"refused: {[(row['photo'], row['method']) for row in rows if 'PSNR' not in row]}")


if __name__ == "__main__":
    main()
