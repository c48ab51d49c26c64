"""Images for the tests, made from the photos that scikit-image ships."""

import io
import os
import pty
import struct
import subprocess
import sys
import zlib
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey
from PIL import Image
from skimage import data

import stegra

KEY = stegra.Key(bytes(range(32)))
IDENTITY = stegra.Identity("AGE-SECRET-KEY-1UKR6CGQHH2P76A7TY7L3SH7S74Z0HTYCMTG4KQ03R8VP53SEGT2S4NU5WV")
NAMES = ("astronaut", "coffee", "chelsea", "rocket")


@cache
def _photo(name):
    return Image.fromarray(getattr(data, name)())


def photo(name="astronaut", size=(160, 128), mode="RGB"):
    return _photo(name).resize(size, Image.Resampling.BICUBIC).convert(mode)


def saved(image, format="PNG", **options):
    file = io.BytesIO()
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(file, format, **options)
    return file.getvalue()


def opened(file):
    return Image.open(io.BytesIO(file))


def pixels(file):
    return np.asarray(opened(file))


def noise(size, seed=0):
    return np.random.default_rng(seed).bytes(size)


def plain(credential):
    """As the plain reader takes it."""
    if isinstance(credential, stegra.Identity):
        return X25519PrivateKey.from_private_bytes(credential.private)
    return credential.data if isinstance(credential, stegra.Key) else credential


def with_alpha(image):
    """Clear on the left, then half clear, then opaque."""
    alpha = np.full(image.size[::-1], 255, np.uint8)
    alpha[:, : image.width // 4], alpha[:, image.width // 4 : image.width // 2] = 0, 128
    image = image.copy()
    image.putalpha(Image.fromarray(alpha))
    return image


def exif(orientation=6):
    tags = Image.Exif()
    tags[0x0112], tags[0x010F] = orientation, "A camera maker"
    tags.get_ifd(0x8825)[2] = (48.0, 51.0, 30.0)
    return tags.tobytes()


def chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def segment(marker, body):
    return bytes([0xFF, marker]) + struct.pack(">H", len(body) + 2) + body


def png_by_hand(samples, interlaced=False):
    """Pillow writes neither 16-bit colour nor interlacing."""
    height, width, channels = samples.shape
    stored = samples.astype(samples.dtype.newbyteorder(">"))
    adam7 = [(0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2), (1, 0, 2, 1)]
    passes = [stored[y::down, x::across] for y, x, down, across in adam7] if interlaced else [stored]
    rows = b"".join(b"\0" + row.tobytes() for one in passes if one.size for row in one)
    header = struct.pack(">IIBBBBB", width, height, 8 * samples.itemsize, [0, 4, 2, 6][channels - 1], 0, 0, interlaced)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


def folder_of_photos(folder, count, side=64, suffix="png"):
    folder.mkdir(parents=True)
    for index in range(count):
        left, top = 37 * index % 150, 53 * index % 100
        _photo(NAMES[index % 4]).crop((left, top, left + 3 * side, top + 3 * side)).reduce(3).save(
            folder / f"{index:02}.{suffix}"
        )
    return folder


def in_a_terminal(arguments, answers):
    environment = {name: value for name, value in os.environ.items() if name != "STEGRA_PASSPHRASE"}
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
    process = subprocess.Popen(
        [sys.executable, "-m", "stegra", *arguments], env=environment, start_new_session=True, **streams
    )
    os.close(theirs)
    shown = b""
    with pytest.raises(OSError):  # when the terminal closes
        while shown := shown + os.read(ours, 999):
            if answers and shown.endswith((b"Passphrase: ", b"Again: ")):
                os.write(ours, answers.pop(0))
    os.close(ours)
    return process.wait(), shown


def real_files(*suffixes):
    """What people really save, if STEGRA_DATA names a folder that has such a collection in files/."""
    root = os.environ.get("STEGRA_DATA")
    found = sorted(path for path in Path(root, "files").rglob("*") if path.is_file()) if root else []
    found = [path for path in found if not suffixes or path.suffix.lower() in suffixes]
    return found or [pytest.param(None, marks=pytest.mark.skip(reason="STEGRA_DATA is not set"))]
