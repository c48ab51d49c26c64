"""The jobs that speed.py times. Each generator makes its files in the current folder as it goes."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from timing import Job, uploads

import stegra

PASSPHRASE = "sober orbit maple kidney"
_LOCK = {"passphrase": PASSPHRASE}


def own_costs(numbers: np.ndarray, table: np.ndarray | None = None) -> np.ndarray:
    """So cheap that the time is stegra's own."""
    return np.ones(numbers.shape, np.float32)


def filled(photo: Image.Image, size: tuple[int, int], start: int = 0) -> Image.Image:
    """The photo is mirrored to fill the size. It is shrunk a little first, so that it is no longer a decoded JPEG."""
    pixels = np.asarray(photo.convert("RGB").resize([int(0.7 * side) for side in photo.size], Image.Resampling.LANCZOS))
    top, left = (max(have - want, 0) // 2 for have, want in zip(pixels.shape, size[::-1], strict=False))
    mirrored = np.pad(pixels[top:, left:], ((0, size[1]), (0, size[0] + start), (0, 0)), "symmetric")
    return Image.fromarray(mirrored[: size[1], : size[0] + start])


def make_covers(photo: Image.Image, size: tuple[int, int]) -> None:
    cover = filled(photo, size)
    cover.save("cover.jpg", quality=92)
    cover.save("cover.png", compress_level=3)
    cover.transpose(Image.Transpose.ROTATE_180).save("picture.png", compress_level=3)


def in_a_jpeg() -> Iterator[Job]:
    yield from _in_any("cover.jpg", "JPEG")
    for count in (1, 10):
        identities = [stegra.Identity() for _ in range(count)]
        recipients = [identity.recipient for identity in identities]
        Path("keys").write_text("\n".join(map(str, recipients)))
        Path("identity").write_bytes(identities[-1].as_file())
        _secret(20)
        if not _fits("cover.jpg", recipients=count):
            continue
        yield Job(
            f"hide JPEG for {count} recipient{'s' * (count > 1)}",
            "hide cover.jpg secret -o out.jpg --force -r keys",
            partial(stegra.hide, "cover.jpg", Path("secret"), recipients),
            partial(_hiding, ["cover.jpg"], recipients=Path("keys").read_text()),
        )
        yield Job(
            "reveal it as the last",
            "reveal out.jpg -o back --force -i identity",
            partial(stegra.reveal, "out.jpg", identities[-1]),
            lambda: ("reveal", {"images": uploads("out.jpg"), "identities": uploads("identity")}),
        )
    if _fits("cover.jpg", robust=True):
        _secret(100)
        yield Job(
            "hide JPEG, robust",
            "hide cover.jpg secret -o out.jpg --force --robust",
            partial(stegra.hide, "cover.jpg", Path("secret"), PASSPHRASE, robust=True),
            partial(_hiding, ["cover.jpg"], robust=True, **_LOCK),
        )
        yield _revealing("out.jpg")


def in_a_png() -> Iterator[Job]:
    yield from _in_any("cover.png", "PNG")
    yield Job(
        "compare",
        "compare cover.png out.png",
        partial(stegra.compare, "cover.png", "out.png"),
        lambda: ("compare", {"cover": uploads("cover.png")[0]["data"], "stego": uploads("out.png")[0]["data"]}),
    )


def of_pictures() -> Iterator[Job]:
    def asking() -> tuple[str, dict[str, Any]]:
        return "hide", {"covers": uploads("cover.png"), "files": uploads("picture.png"), "is_picture": True, **_LOCK}

    for method in ("coded", "stegot"):
        yield Job(
            f"hide-image, {method}",
            f"hide-image cover.png picture.png -o out.png --force --method {method}",
            partial(stegra.hide_image, "cover.png", "picture.png", PASSPHRASE, method),
            asking if method == "coded" else None,
        )
        yield _revealing("out.png")


def in_a_folder(photo: Image.Image, count: int) -> Iterator[Job]:
    """Of photos of 0.8 MP, each another part of one."""
    for folder in ("many", "album", "downloads"):
        shutil.rmtree(folder, ignore_errors=True)
    Path("many").mkdir()
    wide = filled(photo, (1024, 768), start=19 * count)
    covers = [f"many/{index}.jpg" for index in range(count)]
    for index, cover in enumerate(covers):
        wide.crop((19 * index, 0, 19 * index + 1024, 768)).save(cover, quality=92)
    _secret(stegra.album_capacity("many", spare=1) // 2)
    yield Job(
        "hide --spread",
        "hide many secret --spread --spare 1 -o album --force",
        partial(stegra.hide_album, "many", Path("secret"), PASSPHRASE, spare=1),
        partial(_hiding, covers, spare=1, **_LOCK),
    )
    yield Job(
        "reveal the album",
        "reveal album -o back --force",
        partial(stegra.reveal_album, "album", PASSPHRASE),
        lambda: ("reveal", {"images": uploads(*Path("album").iterdir()), **_LOCK}),
    )
    shutil.copytree("many", "downloads")
    Path("downloads/0.jpg").write_bytes(stegra.hide(covers[0], "found", PASSPHRASE).data)
    yield Job(
        "search them, with one hit",
        "reveal downloads --list",
        request=lambda: ("reveal", {"images": uploads(*Path("downloads").iterdir()), **_LOCK}),
    )
    yield Job("inspect them", "inspect many", request=lambda: ("inspect", {"images": uploads(*covers)}))


def _in_any(cover: str, kind: str) -> Iterator[Job]:
    out = cover.replace("cover", "out")
    yield Job(
        f"capacity {kind}", f"capacity {cover}", partial(stegra.capacity, cover), lambda: ("weigh", uploads(cover)[0])
    )
    yield Job(
        f"inspect {kind}",
        f"inspect {cover}",
        partial(stegra.inspect, cover),
        lambda: ("inspect", {"images": uploads(cover)}),
    )
    _secret(20)
    yield Job(
        f"hide {kind}, by your own costs",
        f"hide {cover} secret -o {out} --force --method jobs:own_costs",
        partial(stegra.hide, cover, Path("secret"), PASSPHRASE, own_costs),
    )
    for payload, size in (("20 bytes", 20), ("to its limit", stegra.capacity(cover))):
        _secret(size)
        yield Job(
            f"hide {kind}, {payload}",
            f"hide {cover} secret -o {out} --force",
            partial(stegra.hide, cover, Path("secret"), PASSPHRASE),
            partial(_hiding, [cover], **_LOCK),
        )
    yield _revealing(out)


def _hiding(covers: list[str], **choices: Any) -> tuple[str, dict[str, Any]]:
    return "hide", {"covers": uploads(*covers), "files": uploads("secret"), **choices}


def _revealing(stego: str) -> Job:
    return Job(
        "reveal it",
        f"reveal {stego} -o back --force",
        partial(stegra.reveal, stego, PASSPHRASE),
        lambda: ("reveal", {"images": uploads(stego), **_LOCK}),
    )


def _fits(cover: str, **options: Any) -> bool:
    with suppress(stegra.CapacityError):
        return stegra.capacity(cover, **options) >= 100
    return False


def _secret(size: int) -> None:
    Path("secret").write_bytes(os.urandom(size))
