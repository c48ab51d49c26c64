"""Open a cover so that its history does not give a message away: mend it, or refuse it."""

from dataclasses import dataclass, replace
from enum import Enum
from functools import partial

import numpy as np

from stegra.errors import ImageError
from stegra.forensics import compression, levels
from stegra.forensics.compression import EarlierJpeg
from stegra.imaging.cover import Cover, CoverOptions, converted, open_cover, rewritten
from stegra.imaging.files import ImageFile
from stegra.imaging.formats.bitmap import Bitmap
from stegra.imaging.formats.jpeg import Jpeg

_MOST_REMEDIES = 3  # a photo may have been compressed several times
_SMALLEST_SIDE = 32


class Flaw(Enum):
    NEARLY_LOSSLESS = "is a JPEG of quality 98 or more, in which any change shows in the decoded pixels' rounding"
    COMPRESSED_TWICE = "was compressed twice, the first time more coarsely, and any change would break that pattern"
    ONCE_A_JPEG = "was once a JPEG, and any change to its pixels would break the pattern that this left"
    FEW_COLOURS = "has few colours, as a palette image or a drawing has, and any change would add new ones"
    SKIPPED_LEVELS = "skips some levels of brightness, and any change would fill them"
    REPEATED_PIXELS = "was enlarged by repeating its pixels, and any change would make them differ"


@dataclass(frozen=True)
class Weakness:
    flaw: Flaw
    earlier: EarlierJpeg | None = None


class DetectableError(ImageError):
    """A lossless cover that can only be made safe as a JPEG."""


def weakness_of(file: ImageFile) -> Weakness | None:
    """What would let anyone, with no key and no training, see that this file was changed."""
    return _of_jpeg(file) if isinstance(file, Jpeg) else _of_bitmap(file)


def safe_cover(data: bytes, options: CoverOptions) -> Cover:
    return vetted(open_cover(data, options), options)


def vetted(cover: Cover, options: CoverOptions) -> Cover:
    """Unless the options allow a detectable one."""
    weakness = None if options.allow_detectable else weakness_of(cover.file)
    if weakness is None:
        return cover
    if isinstance(cover.file, Bitmap):
        raise _refusal(weakness, cover.file)
    return mended(cover, weakness, options)


def mended(cover: Cover, weakness: Weakness, options: CoverOptions) -> Cover:
    """A JPEG cover without this weakness, nor one that lay beneath it."""
    for _ in range(_MOST_REMEDIES):
        cover = _recompressed(cover, weakness, replace(options, format="jpeg"))
        beneath = weakness_of(cover.file) if weakness.earlier else None
        if beneath is None:
            break
        weakness = beneath
    return cover


def _of_jpeg(jpeg: Jpeg) -> Weakness | None:
    """Compressing it afresh, if that was done here, has dealt with all but an earlier and coarser JPEG."""
    is_ours = jpeg.precover is not None
    earlier = compression.in_jpeg(jpeg) if jpeg.precover is None else compression.in_pixels(jpeg.precover)
    if earlier and not compression.is_nearly_lossless(earlier.table):
        return Weakness(Flaw.ONCE_A_JPEG if is_ours else Flaw.COMPRESSED_TWICE, earlier)
    if any(compression.is_nearly_lossless(component.steps) for component in jpeg.components):
        return Weakness(Flaw.NEARLY_LOSSLESS)
    return None


def _of_bitmap(bitmap: Bitmap) -> Weakness | None:
    pixels = bitmap.colour
    if min(bitmap.size) < _SMALLEST_SIDE:
        return None
    if bitmap.colour_channels < 4 and (earlier := compression.in_pixels(pixels)):
        return Weakness(Flaw.ONCE_A_JPEG, earlier)
    busy = levels.busy_pixels(pixels)
    # The carrier keeps grey that is stored as RGB grey, and 8 bits that are stored in 16 at 8.
    if busy.shape[1] == 3 and (busy == busy[:, :1]).all():
        busy = busy[:, :1]
    if pixels.dtype == np.uint16 and not (busy % 257).any():
        busy = busy // 257
    if levels.has_few_colours(busy):
        return Weakness(Flaw.FEW_COLOURS)
    if levels.skips_levels(busy):
        return Weakness(Flaw.SKIPPED_LEVELS)
    return Weakness(Flaw.REPEATED_PIXELS) if levels.repeats_pixels(pixels) else None


def _refusal(weakness: Weakness, bitmap: Bitmap) -> DetectableError:
    is_transparent = bitmap.has_alpha and bitmap.alpha.min() < np.iinfo(bitmap.samples.dtype).max
    remedy = "choose another photo" if is_transparent else "name the output .jpg"
    return DetectableError(
        f"the cover {weakness.flaw.value}", f"{remedy}, or accept that anyone can detect it with --allow-detectable"
    )


def _recompressed(cover: Cover, weakness: Weakness, options: CoverOptions) -> Cover:
    from stegra.forensics.restoration import restored
    from stegra.imaging import conversion, view
    from stegra.imaging.metadata.tags import Tags

    jpeg = cover.file
    assert isinstance(jpeg, Jpeg)
    picture = view.as_stored(jpeg.data)
    if jpeg.precover is not None:
        picture = replace(picture, samples=jpeg.precover)
    tags = Tags.of(jpeg.data)
    notes = list(cover.notes)
    if jpeg.data[jpeg.structure.segments[-1].end :].strip(b"\0\xff"):
        notes.append("what followed the cover's picture, such as a preview, a gain map or a video, was dropped")
    if weakness.earlier is None:
        sampling = conversion.SUBSAMPLING.get((jpeg.components[0].down, jpeg.components[0].across), 0)
        remedy = f"it was recompressed at quality {conversion.JPEG_OPTIONS['quality']}"
        afresh = converted(picture, tags, cover.was, options, subsampling=0 if picture.is_grey else sampling)
    else:
        old = restored(picture.samples, weakness.earlier)
        remedy = f"it was taken back to that JPEG, of quality {weakness.earlier.quality} or so"
        if old.top or old.left:
            remedy += f", by cropping {old.top} rows and {old.left} columns"
        write = partial(conversion.encoded, old.image, picture.profile, "jpeg", **old.options)
        afresh = rewritten(write, tags, cover.was, options)
    return afresh.noting(*notes, f"the cover {weakness.flaw.value}, so {remedy}")
