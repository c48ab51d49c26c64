"""What people and apps do to a photo, done by ImageMagick and Chromium. No code here is shared with `hide`."""

import base64
import io
import math
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from PIL import ExifTags, Image, ImageCms
from playwright.sync_api import Page, sync_playwright

from stegra.imaging.colour_spaces import _Space

SEND = "+repage -resize 1080x1080> -strip -sampling-factor 4:2:0 -quality 70 jpeg:-"
LOSSLESS = "+repage -define png:compression-level=1 png:-"
INTERPOLATED = "-filter point -interpolate catrom"
PHONE = {"viewport": {"width": 390, "height": 844}, "device_scale_factor": 3}
POST = """<meta name="viewport" content="width=device-width">
<body style="margin: 0; font: 15px/1.4 sans-serif; background: {paper}; color: {ink}">
<header style="padding: 14px; background: linear-gradient(90deg, #46c, #a4c); color: white">Feed</header>
<article style="margin: 12px; padding: 10px; border: 1px solid #8886; border-radius: 12px">
<p><b>A friend</b> · 2 h<br>Back from the weekend, and this is the one that I like best.</p>
<img src="data:image/jpeg;base64,{photo}" style="width: 100%; border-radius: 8px">
<p>♥ 128 · 14 comments</p>{comments}</article>"""


@dataclass(frozen=True)
class Tools:
    page: Page
    profiles: Path


@contextmanager
def tools() -> Iterator[Tools]:
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        Path(folder, "p3.icc").write_bytes(_Space.of_codes(12, 13).profile("RGB"))
        Path(folder, "srgb.icc").write_bytes(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
        yield Tools(
            playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(**PHONE), Path(folder)
        )


def magick(data: bytes, options: str, *first: str) -> bytes:
    """`first` are arguments that have spaces in them."""
    command = [shutil.which("magick") or "convert", "-", "-auto-orient", *first, *options.split()]
    return subprocess.run(command, input=data, capture_output=True, check=True).stdout


def size_of(data: bytes) -> tuple[int, int]:
    """Once it is upright."""
    image = Image.open(io.BytesIO(data))
    return image.size[::-1] if image.getexif().get(ExifTags.Base.Orientation, 1) > 4 else image.size


class Photo:
    """A file, and what is done to it. Chances are drawn from its name, so every method meets the same."""

    def __init__(self, data: bytes, name: str, tools: Tools) -> None:
        self.data, self.name, self.tools = data, name, tools
        self.width, self.height = size_of(data)

    @cached_property
    def sent(self) -> bytes:
        return self.edited("")

    def edited(self, options: str, *first: str) -> bytes:
        return magick(self.data, f"{options} {SEND}", *first)

    def chance(self, purpose: str) -> Random:
        return Random(f"{self.name} {purpose}")

    def crop(self, share: float, size: tuple[int, int]) -> str:
        """Anywhere, and of any shape from the full width to the full height."""
        chance = self.chance(f"crop {share} {size == (self.width, self.height)}")
        across = share ** chance.random()
        width, height = round(size[0] * across), round(size[1] * share / across)
        return f"-crop {width}x{height}+{chance.randint(0, size[0] - width)}+{chance.randint(0, size[1] - height)}"

    def cropped(self, share: float) -> bytes:
        return self.edited(self.crop(share, (self.width, self.height)))

    def in_ratio(self, ratio: float) -> bytes:
        width, height = min(self.width, round(self.height * ratio)), min(self.height, round(self.width / ratio))
        return self.edited(f"-gravity center -crop {width}x{height}+0+0")

    def turned(self, least: float, most: float) -> bytes:
        """On a white ground that is large enough for all of it."""
        chance = self.chance("turn")
        angle = chance.choice((1, -1)) * chance.uniform(least, most)
        return self.edited(f"-virtual-pixel white {INTERPOLATED} +distort SRT {angle} +filter")

    def from_p3(self) -> bytes:
        return self.edited("", "-strip", *(f for name in ("p3", "srgb") for f in ("-profile", self._profile(name))))

    def with_sticker(self) -> bytes:
        radius = math.sqrt(self.width * self.height / 10 / math.pi)
        x, y = (self.chance(f"sticker {side}").uniform(radius, side - radius) for side in (self.width, self.height))
        eyes = " ".join(
            f"circle {x + side * radius / 3},{y - radius / 4} {x + side * radius / 3},{y}" for side in (1, -1)
        )
        return self.edited("", "-draw", f"fill gold circle {x},{y} {x + radius},{y} fill black {eyes}")

    def with_caption(self) -> bytes:
        band = self.height // 10
        top = self.chance("caption").randint(0, self.height - band)
        font = f"fill white font DejaVu-Sans font-size {band * 0.7}"
        words = f"{font} text {band // 2},{top + band * 0.75} 'Wish you were here'"
        return self.edited("", "-draw", f"fill black rectangle 0,{top} {self.width},{top + band} {words}")

    def screenshot(self) -> bytes:
        paper, ink = self.chance("theme").choice([("#fff", "#111"), ("#15181c", "#ddd")])
        comments = 12 * "<p><b>Someone</b> What a place! Where was this taken, and how did you get there?</p>"
        photo = base64.b64encode(self.sent).decode()
        self.tools.page.set_content(POST.format(paper=paper, ink=ink, photo=photo, comments=comments))
        return self.tools.page.screenshot()

    def photographed(self) -> bytes:
        """A simulation: shown on a screen of 1,600 pixels, and shot aslant, a little out of focus and with noise.

        Each corner moves by up to 6% of the frame. It has no moiré, glare or lens distortion.
        """
        chance = self.chance("camera")
        width, height = (round(1600 * side / max(self.width, self.height)) for side in (self.width, self.height))
        frame = round(1.4 * width), round(1.4 * height)
        moves = []
        for x, y in product((0, 1), repeat=2):
            to_x, to_y = (
                side * (0.14 + 0.72 * at + chance.uniform(-0.06, 0.06)) for side, at in zip(frame, (x, y), strict=True)
            )
            moves.append(f"{x * width},{y * height},{to_x},{to_y}")
        return magick(
            self.data,
            f"-resize {width}x{height}! +level 8%,92% -gamma 1.15 -virtual-pixel black {INTERPOLATED} "
            f"-define distort:viewport={frame[0]}x{frame[1]}+0+0 -distort Perspective {','.join(moves)} +repage "
            "-blur 0x1 -seed 1 -attenuate 0.15 +noise Gaussian -quality 90 jpeg:-",
        )

    def _profile(self, name: str) -> str:
        return str(self.tools.profiles / f"{name}.icc")


Edit = Callable[[Photo], bytes]

SENDS: dict[str, Edit] = {
    "JPEG at quality 60": lambda photo: magick(photo.data, "-quality 60 jpeg:-"),
    "WebP at quality 75": lambda photo: magick(photo.data, "-quality 75 webp:-"),
    "sent": lambda photo: photo.sent,
    "sent, and again at three quarters of that size": lambda photo: magick(photo.sent, f"-resize 75% {SEND}"),
}
EDITS: dict[str, Edit] = SENDS | {
    "cropped to half the area, sent": lambda photo: photo.cropped(1 / 2),
    "cropped to 1:1, sent": lambda photo: photo.in_ratio(1),
    "cropped to 4:5, sent": lambda photo: photo.in_ratio(4 / 5),
    "cropped to 1.91:1, sent": lambda photo: photo.in_ratio(1.91),
    "turned by 1° to 5°, sent": lambda photo: photo.turned(1, 5),
    "turned by 5° to 180°, sent": lambda photo: photo.turned(5, 180),
    "a quarter turn, sent": lambda photo: photo.edited("-rotate 90"),
    "mirrored, sent": lambda photo: photo.edited("-flop"),
    "20% brighter, sent": lambda photo: photo.edited("-evaluate multiply 1.2"),
    "20% darker, sent": lambda photo: photo.edited("-evaluate multiply 0.8"),
    "20% more contrast, sent": lambda photo: photo.edited("-function polynomial 1.2,-0.1"),
    "20% less contrast, sent": lambda photo: photo.edited("-function polynomial 0.8,0.1"),
    "greyscale, sent": lambda photo: photo.edited("-colorspace Gray"),
    "Display P3 to sRGB, sent": Photo.from_p3,
    "a sticker over a tenth, sent": Photo.with_sticker,
    "a caption over a tenth, sent": Photo.with_caption,
    "sent, and a phone's screenshot": Photo.screenshot,
    "sent, and cropped to half": lambda photo: magick(
        photo.sent, f"{photo.crop(1 / 2, size_of(photo.sent))} {LOSSLESS}"
    ),
    "cropped to a quarter, sent": lambda photo: photo.cropped(1 / 4),
    "sent at quality 50": lambda photo: magick(photo.data, SEND.replace("70", "50")),
    "sent at 720 pixels": lambda photo: magick(photo.data, SEND.replace("1080", "720")),
}
CAMERA: dict[str, Edit] = {"a simulated photograph of a screen": Photo.photographed}
