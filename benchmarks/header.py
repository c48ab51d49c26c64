"""What StegOT's envelope and beacon cost an undamaged pair: python benchmarks/header.py FOLDER

In each subfolder, each RGB image is the cover of the next. Without a header, the revealer is handed its key.
"""

import sys
from itertools import groupby
from pathlib import Path

import numpy as np
from PIL import Image

import stegra
from stegra.api.comparing import Comparison
from stegra.imaging.folders import images_in
from stegra.nets.stegot import tiles
from stegra.schemes.pictures.stegot import models
from stegra.support import tables


def with_header(cover: np.ndarray, secret: np.ndarray, key: stegra.Key) -> tuple[Comparison, Comparison]:
    stego = stegra.hide_image(cover, secret, key, "stegot").data
    return stegra.compare(cover, stego), stegra.compare(secret, stegra.reveal_image(stego, key))


def without(cover: np.ndarray, secret: np.ndarray, key: stegra.Key) -> tuple[Comparison, Comparison]:
    model, _ = models.load(models.DEFAULT_WEIGHTS)
    usable = np.arange((len(cover) // 8) * (cover.shape[1] // 8))
    stego = tiles.conceal(model, cover, usable, secret, key.data)
    recovered = tiles.recover(model, stego, usable, (len(secret) // 8, secret.shape[1] // 8), key.data)
    return stegra.compare(cover, stego), stegra.compare(secret, recovered)


def main() -> None:
    losses = []
    for _, paths in groupby(images_in(Path(sys.argv[1])), lambda path: path.parent):
        images = [np.asarray(Image.open(path).convert("RGB")) for path in paths]
        for pair in zip(images, images[1:] + images[:1], strict=True):
            key = stegra.Key()
            both = zip(without(*pair, key), with_header(*pair, key), strict=True)
            losses.append([(bare.psnr_y - whole.psnr_y, bare.psnr - whole.psnr) for bare, whole in both])
    rows = [
        {"image": side, "Y PSNR lost": f"{luma:.2f}", "RGB PSNR lost": f"{colour:.2f}"}
        for side, (luma, colour) in zip(("stego", "secret"), np.mean(losses, axis=0), strict=True)
    ]
    print("\n".join(tables.as_lines(rows)))


if __name__ == "__main__":
    if "--help" in sys.argv:
        print(__doc__)
    else:
        main()
