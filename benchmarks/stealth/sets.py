"""The kinds of cover that the benchmark measures, and how each is made from its source."""

import io
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from PIL import Image

from stegra.imaging.folders import images_in

_FOR_JPEG = ("dctr", "gfr", "jrm", "srm")
_FOR_COLOUR = ("srm", "colour", "dctr", "gfr")


def _copy(path: Path, folder: Path) -> None:
    shutil.copyfile(path, folder / path.name)


def _crop(path: Path, folder: Path) -> None:
    """1,024 × 1,024, without loss."""
    subprocess.run(["jpegtran", "-crop", "1024x1024+1472+992", "-outfile", folder / path.name, path], check=True)


def _shrunk(path: Path, folder: Path) -> None:
    image = Image.open(path)
    image.resize((image.width // 3, image.height // 3), Image.Resampling.LANCZOS).save(folder / f"{path.stem}.png")


def _as_heic(path: Path, folder: Path) -> None:
    """Halved, which takes off the JPEG's grid."""
    import pillow_heif

    image = Image.open(path)
    halved = image.resize((image.width // 2, image.height // 2), Image.Resampling.LANCZOS)
    encoded = io.BytesIO()
    pillow_heif.from_pillow(halved.crop((256, 64, 1280, 832))).save(encoded, quality=60)
    (folder / f"{path.stem}.heic").write_bytes(encoded.getvalue())


def _later_half(count: int) -> Callable[[list[Path]], list[Path]]:
    """The first half of a camera's photos served for design and training."""

    def choose(paths: list[Path]) -> list[Path]:
        return [paths[round(index)] for index in np.linspace(len(paths) // 2, len(paths) - 1, count)]

    return choose


def _unseen(paths: list[Path]) -> list[Path]:
    """Of ALASKA2's test and training parts, in that order. The first 200 of the second served for design."""
    return paths[:100] + paths[300:]


@dataclass(frozen=True)
class Covers:
    source: str
    rates: dict[str, tuple[float, ...]]
    """Of each method. The first method is ours, and the second the one that it is held against."""
    choose: Callable[[list[Path]], list[Path]] = list
    make: Callable[[Path, Path], None] = _copy
    detectors: tuple[str, ...] = _FOR_JPEG
    options: dict[str, int] = field(default_factory=dict)

    def prepare(self, sources: Path, folder: Path) -> Path:
        if not folder.exists():
            folder.mkdir(parents=True)
            for path in self.choose(images_in(sources / self.source)):
                self.make(path, folder)
        return folder


_BY_SRNET = {"detectors": ("srnet",), "options": {"steps": 700}}

SETS = {
    "canon-sx260": Covers("caliterra", {"balanced": (0.1, 0.25), "j-uniward": (0.02, 0.06)}, _later_half(20)),
    "meizu-m1": Covers("flowerpot", {"balanced": (0.3, 0.7), "j-uniward": (0.1, 0.3)}, _later_half(20)),
    "canon-sx260-1mp": Covers(
        "caliterra",
        {
            "balanced": (0.2, 0.4),
            "j-uniward": (0.02, 0.06, 0.15),
            "j-mipod": (0.06, 0.15),
            "uerd": (0.06,),
            "ppo": (0.06,),
            "raster": (0.02,),
            "steghide": (0.02,),
        }
        | dict.fromkeys(["learned", "learned:untrained"], (0.4,)),
        _later_half(38),
        _crop,
    ),
    "alaska2": Covers("alaska2", {"balanced": (0.4, 0.8), "j-uniward": (0.2, 0.4)}, _unseen),
    "png-to-jpeg": Covers(
        "shrunk",
        {"si-balanced": (0.8,), "j-uniward": (0.3,), "si-uniward": (0.5,)},
        options={"quality": 92},
    ),
    "heic-to-jpeg": Covers(
        "caliterra",
        {"si-balanced": (0.3, 0.7), "j-uniward": (0.05, 0.15), "si-uniward": (0.3, 0.7)},
        _later_half(38),
        _as_heic,
        options={"quality": 92},
    ),
    "colour-lossless": Covers(
        "shrunk",
        {
            "learned": (0.1, 0.2),
            "hill": (0.02, 0.08),
            "balanced": (0.1, 0.2),
            "learned:untrained": (0.2,),
            "mipod": (0.05,),
            "s-uniward": (0.05,),
            "ppo": (0.02,),
            "raster": (0.02,),
        },
        detectors=_FOR_COLOUR,
    ),
    "canon-sx260-lossless": Covers(
        "caliterra",
        {"learned": (0.15,), "hill": (0.002, 0.02), "balanced": (0.15,)},
        _later_half(24),
        _shrunk,
        _FOR_COLOUR,
    ),
    "grey-256": Covers(
        "alaska2",
        {"learned": (0.4,), "hill": (0.2, 0.4), "balanced": (0.2, 0.4), "learned:untrained": (0.4,)}
        | dict.fromkeys(["mipod", "s-uniward", "ppo", "ppo:energy", "raster"], (0.2,)),
        _unseen,
        detectors=("srm", "dctr", "gfr"),
        options={"grey_256": True},
    ),
}

AT_THE_LIMIT = {
    "canon-a3300": Covers("boruszyn", {"default": (1, 2.5), "j-uniward": (1, 2.5)}, options={"of_limit": True}),
}
"""This camera takes no part in design, training or calibration. Each rate is a multiple of the method's limit."""

BY_SRNET = {
    "canon-sx260-1mp-srnet": replace(
        SETS["canon-sx260-1mp"], rates={"balanced": (0.4,), "j-uniward": (0.4,)}, **_BY_SRNET
    ),
    "colour-lossless-srnet": replace(SETS["colour-lossless"], rates={"learned": (0.1,), "hill": (0.1,)}, **_BY_SRNET),
}

EVERY_SET = SETS | BY_SRNET | AT_THE_LIMIT
