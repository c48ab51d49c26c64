"""Mutate valid inputs and feed them to a parser, with numba's bounds checks on. Only a StegoError may come out.

python tests/fuzz.py jpeg|png|envelope|files SECONDS [SEED [MOST_RUNS]]
"""

import faulthandler
import os
import sys
import tempfile
import time
import warnings
import zlib
from collections import Counter
from pathlib import Path
from random import Random

os.environ["NUMBA_BOUNDSCHECK"] = "1"
os.environ["NUMBA_CACHE_DIR"] = (_cache := tempfile.TemporaryDirectory()).name  # the usual cache has no checks in it

import numpy as np
from samples import chunk, exif, photo, png_by_hand, saved

import stegra
from stegra import StegoError
from stegra.carriers.block_dct import BlockDct
from stegra.carriers.coefficients import Coefficients
from stegra.carriers.pixels import Pixels
from stegra.coding import digits, syndrome
from stegra.coding.probabilities import Alphabet
from stegra.container import envelope, layouts
from stegra.container.gathering import gather
from stegra.container.payload import Kind, Secret
from stegra.crypto import keys
from stegra.imaging import view
from stegra.imaging.formats import png
from stegra.imaging.formats.jpeg import Jpeg
from stegra.schemes.pictures import codec


def mutated(data, random):
    data = bytearray(data)
    for _ in range(random.choice([1, 1, 1, 2, 3, 8])):
        at, other = (random.randrange(min(len(data), random.choice([40, 700, 10**6])) + 1) for _ in range(2))
        length = random.choice([1, 1, 2, 4, 30])
        new = random.choice(
            [
                random.randbytes(length),
                b"\xff" * length,
                bytes(length),
                data[other : other + length],
                bytes([random.randrange(18)]),
            ]
        )
        data[at : at + random.choice([len(new)] * 12 + [0, length + 3, 10**6])] = new
    return bytes(data)


def jpeg_target():
    kinds = [
        {},
        {"progressive": True},
        {"optimize": True, "subsampling": 0},
        {"restart_marker_blocks": 1},
        {"progressive": True, "restart_marker_rows": 1},
    ]
    seeds = [saved(photo(size=(37, 29), mode=mode), "JPEG", **kind) for kind in kinds for mode in ("L", "RGB", "CMYK")]
    seeds.append(saved(photo(size=(24, 24)), "MPO", save_all=True, append_images=[photo(size=(8, 8))]))

    def run(random):
        carrier = Coefficients(Jpeg(mutated(random.choice(seeds), random)))
        numbers, at = carrier.numbers.copy(), random.randrange(len(carrier.numbers))
        numbers[at] += abs(numbers[at]) < 1023 and at not in carrier.wet()
        assert (Jpeg(carrier.write(numbers)).coefficients == numbers).all()

    return run


def png_target():
    shapes = [((13, 11, channels), depth) for channels in (1, 2, 3, 4) for depth in (np.uint8, np.uint16)]
    seeds = [
        png_by_hand(np.random.default_rng(0).integers(9, size=shape, dtype=depth), laced)
        for shape, depth in shapes
        for laced in (0, 1)
    ]
    seeds += [
        saved(photo(size=(19, 17)), exif=exif(), transparency=(1, 2, 3)),
        saved(photo(size=(19, 17), mode="L"), transparency=4),
    ]

    def run(random):
        """Checksums and compression are put right again, or they would stop nearly every mutation at the door."""
        seed = random.choice(seeds)
        parts = [(one.kind, seed[one.start + 8 : one.end - 4]) for one in png.chunks.chunks(seed)]
        kind, body = parts[at := random.randrange(len(parts))]
        inside = kind == b"IDAT" and random.random() < 0.7
        parts[at] = kind, zlib.compress(mutated(zlib.decompress(body), random)) if inside else mutated(body, random)
        data = png.SIGNATURE + b"".join(chunk(*part) for part in parts)
        bitmap = png.read(mutated(data, random) if random.random() < 0.2 else data)
        assert (png.read(bitmap.write(bitmap.samples)).samples == bitmap.samples).all()

    return run


def envelope_target():
    """As a sender who has the key, and so can write any header and any payload."""
    pixels = Pixels(png.read(saved(photo(size=(51, 43)))))
    carriers, key = [pixels, Coefficients(Jpeg(saved(photo(size=(51, 43)), "JPEG"))), BlockDct(pixels)], bytes(32)
    picture = view.of_image(photo(size=(16, 16), mode="RGBA"))
    seeds = [
        gather(source).secret.pack() for source in ("text " * 30, b"\0\1", {"a/b": b"1" * 90, "c/": b""}, {"x": b"y"})
    ]
    seeds += [
        Secret(Kind.PICTURE, packed.data).pack(False) for packed in (codec.exact(picture), codec.lossy(picture, 2, 900))
    ]

    def run(random):
        if random.random() < 0.5:
            secret = Secret.unpack(mutated(random.choice(seeds), random) or b"\0")
            assert not any(".." in Path(name).parts or name.startswith("/") for name in secret.files)
            if (
                secret.kind == Kind.PICTURE
                and int.from_bytes(secret.content[:2]) * int.from_bytes(secret.content[2:4]) < 10**6
            ):
                codec.unpack(secret.content)
            return
        carrier = random.choice(carriers)
        length = random.choice([0, 16, 17, 18, random.randrange(900), random.randrange(6000), random.getrandbits(32)])
        header = bytes(
            [
                0,
                0,
                0,
                0,
                random.choice([1, 1, 1, 0, 2]),
                random.choice([*envelope.MODULI, 0, 1, 255]),
                random.randrange(6),
            ]
        )
        head = np.append(
            np.zeros(81, np.uint8),
            digits.mask(digits.from_bytes(header + length.to_bytes(4), 3), 3, keys.subkey(key, "header")),
        )
        at = layouts.head_positions(len(carrier.numbers))
        numbers, costs = carrier.numbers[at], carrier.costs(np.ones(len(carrier.numbers), np.float32)).take(at)
        syndrome.embed(numbers, costs, Alphabet(3, carrier.low, carrier.high), head, layouts.PUBLIC_KEY)
        carrier.numbers[at] = numbers
        envelope.extract(carrier, lambda salts: iter([key]))
        raise AssertionError("a body that nobody sealed was opened")

    return run


def files_target():
    """Every format and its metadata, through the public interface."""
    import viewer
    from test_location import IPTC, XMP

    rgb = np.asarray(photo(size=(72, 64)))
    seeds = [make() for make, _ in viewer.files_of(rgb, np.random.default_rng(0)).values()]
    seeds += [saved(rgb, format, exif=exif(), xmp=XMP, lossless=True) for format in ("JPEG", "WEBP", "PNG", "TIFF")]
    seeds += [saved(rgb, "TIFF", tiffinfo={700: XMP, 33723: IPTC, 317: 2}, compression="tiff_lzw")]
    secret = stegra.Key()
    warnings.simplefilter("ignore")

    def run(random):
        seed = random.choice(seeds)
        tail = len(seed) - 400  # a TIFF's directory often comes last
        data = mutated(seed, random) if random.random() < 0.7 else seed[:tail] + mutated(seed[tail:], random)
        format = random.choice([None, None, None, "jpeg", "png", "tiff", "webp", "bmp"])
        random.choice(
            [
                lambda: stegra.hide(data, "x", secret, format=format, strip_metadata=random.random() < 0.3),
                lambda: stegra.hide_image(rgb, data, secret),
                lambda: stegra.inspect(data),
            ]
        )()

    return run


def main(target, seconds, seed=0, most_runs=10**9):
    targets = {"jpeg": jpeg_target, "png": png_target, "envelope": envelope_target, "files": files_target}
    run, outcomes = targets[target](), Counter()
    deadline = time.monotonic() + float(seconds)
    while time.monotonic() < deadline and outcomes.total() < int(most_runs):
        faulthandler.dump_traceback_later(120, exit=True)
        try:
            run(Random(case := f"{seed} {outcomes.total()}"))
            outcomes["accepted"] += 1
        except StegoError as error:
            outcomes[type(error).__name__] += 1
        except Exception as error:
            error.add_note(f"in case {case}")
            raise
    print(target, outcomes.total(), "runs:", dict(outcomes))


if __name__ == "__main__":
    main(*sys.argv[1:])
