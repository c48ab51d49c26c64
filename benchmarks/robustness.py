"""Where robust messages break, beside invisible-watermark's RivaGAN. ImageMagick and Chromium make the edits.

    python benchmarks/robustness.py FOLDER RESULTS [--method NAME]... [--every N]

The photos are shrunk to 1.1, 2 and 4 MP in turn, and each fourth stays as it is. RESULTS gets a line for each photo and
method, so a run can be stopped and go on. The table is of all that it holds.

rivagan needs `pip install --no-deps invisible-watermark` and `pip install onnxruntime PyWavelets`.
"""

import io
import json
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from itertools import cycle
from pathlib import Path
from random import Random
from typing import Any

import click
import edits
import numpy as np
from PIL import Image, ImageOps

import stegra
from stegra.imaging import metrics
from stegra.imaging.folders import images_in
from stegra.support import tables

MEGAPIXELS = (1.1, 2, 4, None)

Row = dict[str, Any]


@dataclass(frozen=True)
class Marked:
    data: bytes
    scheme: str
    read: Callable[[bytes], bytes | None]


@dataclass(frozen=True)
class Method:
    title: str
    secret_bytes: int
    hide: Callable[[bytes, bytes], Marked]
    edits: dict[str, edits.Edit]
    least_pixels: float = 0


def upright(data: bytes) -> np.ndarray:
    return np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(data))).convert("RGB"))


def ours(cover: bytes, secret: bytes) -> Marked:
    key = stegra.Key()

    def read(data: bytes) -> bytes | None:
        with suppress(stegra.NoMessageError):
            return stegra.reveal(data, key).data
        return None

    stego = stegra.hide(cover, secret, key, robust=True)
    return Marked(stego.data, stego.scheme, read)


@cache
def invisible_watermark() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # before onnxruntime starts
    import imwatermark
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = int(os.environ.get("OMP_NUM_THREADS", 0))
    session = partial(onnxruntime.InferenceSession, sess_options=options)
    folder, networks = Path(imwatermark.__file__).parent, imwatermark.rivaGan.RivaWatermark
    networks.encoder, networks.decoder = (session(folder / f"rivagan_{part}.onnx") for part in ("encoder", "decoder"))
    return imwatermark


def rivagan(cover: bytes, secret: bytes) -> Marked:
    library = invisible_watermark()
    encoder, decoder = library.WatermarkEncoder(), library.WatermarkDecoder("bytes", 8 * len(secret))
    encoder.set_watermark("bytes", secret)
    file = io.BytesIO()
    Image.fromarray(encoder.encode(upright(cover)[..., ::-1], "rivaGan")[..., ::-1]).save(file, "png")
    return Marked(file.getvalue(), "", lambda data: decoder.decode(upright(data)[..., ::-1], "rivaGan"))


METHODS = {
    "200": Method("200 bytes", 200, ours, edits.EDITS),
    "64": Method("64 bytes", 64, ours, edits.CAMERA),
    "512": Method("512 bytes", 512, ours, edits.SENDS, least_pixels=1.9e6),
    "rivagan": Method("RivaGAN, 4 bytes", 4, rivagan, edits.EDITS),
}


def trial(cover: bytes, name: str, method: Method, tools: edits.Tools) -> Row:
    secret = Random(name).randbytes(method.secret_bytes)
    try:
        marked = method.hide(cover, secret)
    except stegra.CapacityError:
        return {"scheme": "refused", "outcomes": dict.fromkeys(method.edits, "lost")}
    photo = edits.Photo(marked.data, name, tools)
    words = {secret: "exact", None: "lost"}
    return {
        "scheme": marked.scheme,
        "psnr": metrics.psnr_of(upright(cover), upright(marked.data)),
        "outcomes": {title: words.get(marked.read(edit(photo)), "wrong") for title, edit in method.edits.items()},
    }


def cover_of(path: Path, megapixels: float | None) -> bytes:
    data = path.read_bytes()
    return edits.magick(data, f"-resize {megapixels * 1e6:.0f}@> -quality 90 jpeg:-") if megapixels else data


def table(rows: list[Row]) -> Iterator[dict[str, object]]:
    columns = {method.title: [row for row in rows if row["method"] == name] for name, method in METHODS.items()}

    def line(title: str, figure: Callable[[list[Row]], object]) -> dict[str, object]:
        return {"": title} | {column: figure(members) for column, members in columns.items() if members}

    def exact(edit: str, members: list[Row]) -> str:
        outcomes = [row["outcomes"][edit] for row in members if edit in row["outcomes"]]
        return f"{outcomes.count('exact') / len(outcomes):.0%}" if outcomes else ""

    def psnr(summary: Callable[[list[float]], float], members: list[Row]) -> str:
        return f"{summary([row['psnr'] for row in members if 'psnr' in row] or [np.nan]):.1f}"

    yield line("photos", len)
    yield line("of them tiled", lambda members: sum(row["scheme"] == "tiled" for row in members))
    yield line("mean PSNR", partial(psnr, np.mean))
    yield line("least PSNR", partial(psnr, min))
    for edit in edits.EDITS | edits.CAMERA:
        yield line(edit, partial(exact, edit))
    yield line("wrong messages", lambda members: sum([*row["outcomes"].values()].count("wrong") for row in members))


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.argument("results", type=click.Path(path_type=Path))
@click.option("--method", "names", multiple=True, type=click.Choice(list(METHODS)), default=("200", "64", "512"))
@click.option("--every", default=1, help="Take only each Nth photo.")
def main(folder: Path, results: Path, names: tuple[str, ...], every: int) -> None:
    rows = [json.loads(line) for line in results.read_text().splitlines()] if results.exists() else []
    done = {(row["photo"], row["method"]) for row in rows}
    with edits.tools() as tools, results.open("a") as file:
        for path, megapixels in list(zip(images_in(folder), cycle(MEGAPIXELS)))[::every]:
            missing = [name for name in names if (path.name, name) not in done]
            cover = cover_of(path, megapixels) if missing else b""
            for name in missing:
                pixels = int(np.prod(edits.size_of(cover)))
                if pixels >= METHODS[name].least_pixels:
                    row = {"photo": path.name, "method": name, "pixels": pixels}
                    rows.append(row | trial(cover, path.name, METHODS[name], tools))
                    print(json.dumps(rows[-1]), file=file, flush=True)
    click.echo("\n".join(tables.as_lines(list(table(rows)))))


if __name__ == "__main__":
    main()
