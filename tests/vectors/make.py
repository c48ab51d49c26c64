"""Adds the vectors that are not there yet, and never touches one that is. Run it from the tests' folder:

    python -m vectors.make

The photos are scikit-image's: astronaut (NASA, public domain), chelsea (S. van der Walt, CC0) and
coffee (R. Michetti, CC0).
"""

import hashlib
import json
from pathlib import Path
from unittest import mock

import numpy as np
import plain_reader
from PIL import ImageOps
from samples import IDENTITY, KEY, noise, opened, photo, pixels, plain, saved, with_alpha
from viewer import P3

import stegra
from stegra.container import envelope
from stegra.container.gathering import Gathered
from stegra.container.payload import Kind, Secret
from stegra.schemes.robust.tiled import frame

HERE = Path(__file__).parent
PASSPHRASE = "cafe\u0301 horse"
FILES = {"notes/a.txt": b"one " * 20, "notes/empty/": b"", "ü.bin": noise(20)}
SMALL = photo(size=(75, 61))
JPEG = saved(photo(size=(93, 77)), "JPEG", quality=92)


def hidden(cover, secret="frozen", *arguments, **options):
    return stegra.hide(cover, secret, KEY, *arguments, **options).data


def addressed(cover, others, *arguments, **options):
    """To so many other recipients, and then to ours."""
    recipients = [*(stegra.Identity().recipient for _ in range(others)), IDENTITY.recipient]
    return stegra.hide(cover, "frozen", recipients, *arguments, **options).data


def from_the_future():
    with mock.patch.object(envelope, "VERSION", 2):
        return hidden(SMALL)


def tiled(secret, credential=KEY, edit=lambda image: image):
    stego = stegra.hide(photo("chelsea", (1080, 720), "L"), secret, credential, robust=True)
    assert stego.scheme == "tiled"
    return saved(edit(opened(stego.data).resize((750, 500))), "JPEG", quality=85)


def tiled_from_the_future():
    with mock.patch.object(frame, "VERSION", 2):
        return tiled("frozen")


def tampered():
    samples = pixels(hidden(SMALL)).copy()
    samples[30:34] ^= 1
    return saved(samples)


def picture_as_1_0_0_hid_it_again():
    with mock.patch("stegra.api.hiding.gather", Gathered):
        return hidden(photo(size=(128, 104)), Secret(Kind.PICTURE, saved(photo("chelsea", (16, 12)))))


def blanked_stegot():
    image = opened(stegra.hide_image(photo("coffee", (192, 176)), photo("chelsea", (90, 70)), KEY, "stegot").data)
    image.paste(0, (0, 0, 48, 44))
    return saved(image)


RECIPES = {
    "coefficients-lattices.jpg": lambda: stegra.hide(JPEG, FILES, PASSPHRASE, "learned").data,
    "coefficients-whole.jpg": lambda: hidden(
        saved(SMALL, "JPEG", quality=92, progressive=True), noise(30), "j-uniward"
    ),
    "coefficients-raster.jpg": lambda: hidden(JPEG, "frozen", "raster"),
    "coefficients-segments.jpg": lambda: hidden(
        saved(photo(size=(530, 510), mode="L"), "JPEG", quality=15), noise(300), "uerd"
    ),
    "pixels-lattices.png": lambda: hidden(SMALL, "frozen ☀ " * 9, "learned"),
    "pixels-alpha.png": lambda: hidden(with_alpha(SMALL), b"", "hill"),
    "pixels-grey-as-rgb.png": lambda: hidden(SMALL.convert("L").convert("RGB")),
    "pixels-16-bit.png": lambda: hidden(np.asarray(SMALL.convert("L")).astype(np.uint16) * 257),
    "brightness-lattices.png": lambda: hidden(photo(size=(101, 87)), noise(240)),
    "brightness-whole.png": lambda: hidden(with_alpha(photo(size=(101, 87)))),
    "block-dct-whole.png": lambda: hidden(SMALL, noise(99), "ppo"),
    "block-dct-raster.png": lambda: hidden(SMALL, "frozen", "raster"),
    "picture-lossy.png": lambda: stegra.hide_image(SMALL, with_alpha(photo("chelsea", (70, 50))), KEY).data,
    "picture-lossless.png": lambda: (
        stegra.hide_image(SMALL, saved(photo("chelsea", (60, 50)), "BMP"), KEY, lossless=True).data
    ),
    "stegot.png": lambda: stegra.hide_image(photo("coffee", (96, 80)), photo("chelsea", (90, 70)), KEY, "stegot").data,
    "stegot-profile.png": lambda: (
        stegra.hide_image(
            photo("coffee", (128, 104)), saved(photo("chelsea", (90, 70)), icc_profile=P3), KEY, "stegot"
        ).data
    ),
    "stegot-2.png": lambda: (
        stegra.hide_image(photo("coffee", (96, 80)), photo("chelsea", (90, 70)), KEY, "stegot").data
    ),
    "stegot-damaged.png": blanked_stegot,
    "picture-revealed-before.png": picture_as_1_0_0_hid_it_again,
    "robust-small.jpg": lambda: hidden(saved(photo("chelsea", (370, 370), "L"), "JPEG"), robust=True),
    "robust.jpg": lambda: hidden(saved(photo("chelsea", (420, 660), "L"), "JPEG"), noise(200), robust=True),
    "robust-large.jpg": lambda: saved(
        opened(hidden(photo("chelsea", (1700, 1200), "L"), noise(512), robust=True)).reduce(2),
        "JPEG",
    ),
    "tiled-104.jpg": lambda: tiled("frozen", PASSPHRASE, lambda image: ImageOps.mirror(image.crop((91, 37, 700, 480)))),
    "tiled-232.jpg": lambda: tiled(noise(200), edit=lambda image: image.rotate(90, expand=True)),
    "tiled-262.jpg": lambda: tiled(noise(231)),
}
FOR_THE_IDENTITY = {
    "recipient.jpg": lambda: addressed(JPEG, 0, allow_detectable=True),
    "recipient-third.png": lambda: addressed(photo(size=(128, 104)), 2, "hill", allow_detectable=True),
    "recipient-raster.jpg": lambda: addressed(JPEG, 0, "raster", allow_detectable=True),
    "recipient-robust.jpg": lambda: addressed(saved(photo("chelsea", (370, 370), "L"), "JPEG"), 0, robust=True),
    "recipient-tiled-168.jpg": lambda: tiled(noise(100), IDENTITY.recipient),
}
ALBUMS = {"album": KEY, "album-recipient": IDENTITY}
FAILING = {
    "fails-empty.png": (lambda: saved(SMALL), "no message"),
    "fails-tampered.png": (tampered, "no message"),
    "fails-wrong-key.jpg": (lambda: stegra.hide(JPEG, "x", stegra.Key()).data, "no message"),
    "fails-future.png": (from_the_future, "format 2"),
    "fails-future-tiled.jpg": (tiled_from_the_future, "version 2"),
}


def described(name):
    typed = name in ("coefficients-lattices.jpg", "tiled-104.jpg")
    if name in FOR_THE_IDENTITY:
        return digested(*plain_reader.read(HERE / name, plain(IDENTITY))) | {"identity": IDENTITY.text}
    kind, content = plain_reader.read(HERE / name, PASSPHRASE if typed else KEY.data)
    if kind >= 3:
        stegra.reveal_image(HERE / name, KEY).save(HERE / f"revealed-{name}")
    return digested(kind, content) | ({"passphrase": PASSPHRASE} if typed else {})


def digested(kind, content):
    return {"kind": kind, "sha256": hashlib.sha256(content).hexdigest()}


def make_album(name):
    """Of four photos, without the first: it opens only with the code's repair symbols."""
    covers = [saved(photo(subject, (128, 104)), "JPEG", quality=92) for subject in ("astronaut", "coffee")]
    covers += [photo(subject, (128, 104)) for subject in ("astronaut", "chelsea")]
    stegos = stegra.hide_album(covers, {"ü.bin": noise(400)}, ALBUMS[name], spare=1, allow_detectable=True)
    (HERE / name).mkdir()
    paths = [stego.save(HERE / name / f"{stego.cover}.{stego.format}") for stego in stegos[1:]]
    facts = digested(*plain_reader.read_album(paths, plain(ALBUMS[name])))
    return facts | {"album": True} | ({"identity": IDENTITY.text} if ALBUMS[name] is IDENTITY else {})


if __name__ == "__main__":
    index = json.loads((HERE / "index.json").read_bytes()) if (HERE / "index.json").exists() else {}
    opening = RECIPES | FOR_THE_IDENTITY
    for name in [name for name in opening | FAILING if name not in index]:
        (HERE / name).write_bytes(opening[name]() if name in opening else FAILING[name][0]())
        index[name] = described(name) if name in opening else {"error": FAILING[name][1]}
    index |= {name: make_album(name) for name in ALBUMS if name not in index}
    (HERE / "index.json").write_text(json.dumps(index, indent=1) + "\n")
