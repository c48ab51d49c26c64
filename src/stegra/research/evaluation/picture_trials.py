"""What a worker does with one cover and one secret picture."""

import time
from collections.abc import Iterator
from dataclasses import asdict, replace
from random import Random
from typing import Any

import numpy as np
from PIL import Image

from stegra.api import comparison
from stegra.api.revealing import reveal_image
from stegra.container.payload import Secret
from stegra.crypto.keys import Key
from stegra.errors import InputError
from stegra.imaging.formats import pillow
from stegra.imaging.view import visible
from stegra.schemes import adaptive
from stegra.schemes.pictures import coded
from stegra.schemes.pictures.picture import Picture, colours
from stegra.schemes.robust.channel import recompressed

Outcome = tuple[dict[str, Any], dict[str, np.ndarray]]


def hide(contents: list[bytes], random: Random, method: str, lpips: bool, attack: bool, keep: bool) -> Outcome:
    """After "coded:" comes a balance or "lossless"; after "stegot:", weights or "bypass", which skips the U-Nets."""
    name, _, variant = method.partition(":")
    key, picture, bypass = Key(random.randbytes(32)), Picture.of(contents[1]), variant == "bypass"
    weights = variant if name == "stegot" and not bypass else None
    if name == "stegot":
        from stegra.schemes.pictures import stegot

        stegot.load(weights)
    locks, started = adaptive.new_locks(key, random), time.perf_counter()
    if name == "coded":
        stego = coded.hide(contents[0], picture, locks, _balance(variant), variant == "lossless", "png", False)
    else:
        stego = stegot.hide(contents[0], picture, next(locks), weights, "png", False, bypass)
    hidden = time.perf_counter()
    back = (
        _Network(stego.data, key, weights).recover(bypass=True)
        if bypass
        else pillow.plain(reveal_image(stego.data, key, weights=weights))
    )
    facts: dict[str, Any] = {"hide_seconds": hidden - started, "reveal_seconds": time.perf_counter() - hidden}
    images = {
        "cover": visible(contents[0]),
        "stego": visible(stego.data),
        "secret": colours(picture.image),
        "recovered": colours(back),
    }
    for side, pair in (("stego", ("cover", "stego")), ("secret", ("secret", "recovered"))):
        before, after = np.broadcast_arrays(*(images[one] for one in pair))
        measured = asdict(comparison.measure(before, after, lpips))
        facts |= {f"{side}_{measure}": value for measure, value in measured.items() if value is not None}
    facts["exact"] = facts["secret_mse"] == 0
    if name == "stegot" and attack and not bypass:
        network = _Network(stego.data, key, weights)
        for harm, damaged in network.damaged(np.random.default_rng(random.getrandbits(64))):
            measured = asdict(comparison.measure(images["secret"], colours(damaged)))
            facts |= {f"after {harm}: psnr": measured["psnr_y"], f"after {harm}: ssim": measured["ssim"]}
            images["with a wrong key"] = colours(damaged)
        images |= network.latents()
    return facts, images if keep else {}


def _balance(variant: str) -> float:
    try:
        return 0 if variant in ("", "lossless") else float(variant)
    except ValueError:
        raise InputError(f"coded takes a balance or lossless, not {variant!r}") from None


class _Network:
    """The revealer with its key handed to it, as the paper's experiments have it. Damage would destroy the header."""

    def __init__(self, data: bytes, key: Key, weights: str | None) -> None:
        from stegra.schemes.pictures import stegot

        self.stegot, self.found = stegot, adaptive.extract(data, key)
        self.model, self.header = stegot.load(weights)[0], stegot.header_of(Secret.unpack(self.found.payload).content)
        self.bitmap: Any = self.found.file

    def recover(self, pixels: np.ndarray | None = None, key: bytes | None = None, bypass: bool = False) -> Image.Image:
        file = self.bitmap if pixels is None else replace(self.bitmap, samples=pixels, has_alpha=False)
        return self.stegot.recover(file, self.header, key or self.found.key, self.model, bypass)

    def damaged(self, random: np.random.Generator) -> Iterator[tuple[str, Image.Image]]:
        pixels = self.bitmap.colour
        image, cut = Image.fromarray(pixels), pixels.copy()
        cut[: len(cut) // 4, : cut.shape[1] // 4] = 0
        yield (
            "noise of σ = 1",
            self.recover(np.clip(np.rint(pixels + random.normal(size=pixels.shape)), 0, 255).astype(np.uint8)),
        )
        yield "JPEG at quality 95", self.recover(np.asarray(recompressed(image, "jpeg", 95)))
        yield "a sixteenth cropped out", self.recover(cut)
        yield (
            "turning by 5° and back",
            self.recover(np.asarray(image.rotate(5, Image.Resampling.BICUBIC).rotate(-5, Image.Resampling.BICUBIC))),
        )
        yield "a wrong key", self.recover(key=random.bytes(32))

    def latents(self) -> dict[str, np.ndarray]:
        from stegra.nets.stegot import tiles

        return tiles.latents(self.model, self.bitmap.colour, np.asarray(self.recover().convert("RGB")))
