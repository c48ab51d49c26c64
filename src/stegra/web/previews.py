"""Pictures for the page. They are drawn here: browsers cannot show every format, nor should they open a stranger's."""

from dataclasses import asdict
from typing import Any

import numpy as np

from stegra.api import comparing
from stegra.imaging import comparison, metrics, view
from stegra.imaging.formats import pillow
from stegra.imaging.picture import Picture
from stegra.support.threads import parallel_map
from stegra.web.downloads import as_text

LARGE, SMALL = 900, 400  # pixels a side


def of_file(file: bytes, side: int) -> str:
    return _data_url(view.shown(file), side)


def views(cover: bytes, stego: bytes) -> dict[str, Any]:
    """Before, after, and the changes with their figures. A cover that was cropped to mend it has only the first two."""
    before, after = parallel_map(view.shown, [cover, stego])
    answer = {"before": _data_url(before, LARGE), "after": _data_url(after, LARGE)}
    if before.size != after.size:
        return answer
    pair = comparison.alike(before, after)
    changes, gain = metrics.amplified_difference(*pair)
    drawn = _data_url(Picture(changes[..., None]), LARGE)
    return answer | asdict(comparing.measure(*pair)) | {"changes": drawn, "gain": gain}


def _data_url(picture: Picture, side: int) -> str:
    """In sRGB. What is transparent stays so, and the page lays it on a chequerboard."""
    image = picture.image()
    image.thumbnail((side, side))
    small = Picture(np.atleast_3d(np.asarray(image)), picture.profile).in_srgb()
    if small.is_opaque:
        return "data:image/jpeg;base64," + as_text(pillow.encode(small.without_alpha().image(), "jpeg", quality=92))
    return "data:image/png;base64," + as_text(pillow.encode(small.image(), "png", compress_level=1))
