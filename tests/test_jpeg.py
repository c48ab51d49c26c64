import shutil
import subprocess

import jpeglib
import numpy as np
import pytest
from PIL import Image, ImageCms
from samples import KEY, exif, noise, opened, photo, pixels, saved

import stegra
from stegra.imaging.formats.jpeg import Jpeg

PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
KINDS = {
    "4:2:0": ("RGB", {}),
    "4:2:2": ("RGB", {"subsampling": 1}),
    "4:4:4": ("RGB", {"subsampling": 0, "quality": 100}),
    "grey": ("L", {}),
    "optimised": ("RGB", {"optimize": True, "quality": 40}),
    "progressive": ("RGB", {"progressive": True}),
    "restarts": ("RGB", {"restart_marker_blocks": 3}),
    "progressive restarts": ("RGB", {"progressive": True, "restart_marker_rows": 1}),
    "CMYK": ("CMYK", {}),
    "RGB-coded": ("RGB", {"keep_rgb": True}),
}


@pytest.fixture(params=KINDS)
def cover(request):
    mode, options = KINDS[request.param]
    return saved(photo(size=(203, 149), mode=mode), "JPEG", exif=exif(), icc_profile=PROFILE, **options) + b"trailing"


def skeleton(data):
    return [(s.marker, s.body) for s in Jpeg(data).structure.segments if s.marker != 0xC4]


def test_rewriting_changes_no_byte(cover):
    assert Jpeg(cover).write(Jpeg(cover).coefficients) == cover


def test_hiding_changes_coefficients_by_one_and_keeps_the_rest(cover, tmp_path):
    stego = stegra.hide(cover, noise(150), KEY, keep_location=True, allow_detectable=True)
    assert stegra.reveal(stego.data, KEY).data == noise(150)
    assert skeleton(stego.data) == skeleton(cover)
    assert stego.data.endswith(b"\xff\xd9trailing")
    difference = Jpeg(stego.data).coefficients - Jpeg(cover).coefficients
    assert (np.abs(difference).max(), np.count_nonzero(difference)) == (1, stego.changes)
    reference = jpeglib.read_dct(str(stego.save(tmp_path / "stego.jpg")))
    planes = [plane.ravel() for plane in (reference.Y, reference.Cb, reference.Cr, reference.K) if plane is not None]
    assert (np.concatenate(planes) == Jpeg(stego.data).coefficients).all()


@pytest.mark.skipif(not shutil.which("jpegtran"), reason="jpegtran is not installed")
@pytest.mark.parametrize("options", ["-optimize -copy none", "-progressive", "-restart 2"])
def test_the_message_survives_a_lossless_optimiser(cover, options):
    stego = stegra.hide(cover, "still here", KEY).data
    optimised = subprocess.run(["jpegtran", *options.split()], input=stego, capture_output=True, check=True).stdout
    assert optimised != stego
    assert stegra.reveal(optimised, KEY).text == "still here"


def test_a_second_image_is_still_found_by_its_offset():
    cover = saved(photo(), "MPO", save_all=True, append_images=[photo("coffee")])
    tries = (stegra.hide(cover, noise(200), KEY).data for _ in range(20))
    stego = next((data for data in tries if len(data) != len(cover)), cover)  # one salt in 14 keeps the length
    before, after = opened(cover), opened(stego)
    before.seek(1)
    after.seek(1)
    assert len(stego) != len(cover)
    assert after.tobytes() == before.tobytes()


@pytest.mark.parametrize("format", ["JPEG", "PNG"])
def test_stripping_metadata_keeps_the_picture_upright(format):
    stego = stegra.hide(saved(photo(), format, exif=exif(), icc_profile=PROFILE), "x", KEY, strip_metadata=True).data
    assert dict(opened(stego).getexif()) == {0x0112: 6}
    assert b"camera maker" not in stego
    assert opened(stego).info["icc_profile"] == PROFILE
    assert stegra.reveal(stego, KEY).text == "x"


def test_a_jpeg_stays_a_jpeg():
    cover = saved(photo(), "JPEG")
    with pytest.raises(stegra.OutputError, match="decompressed"):
        stegra.hide(cover, "x", KEY, format="png")
    assert stegra.hide(opened(cover), "x", KEY).format == "jpeg"


def test_a_lossless_cover_saved_as_jpeg_uses_its_side_information():
    stego = stegra.hide(photo(), noise(200), KEY, format="jpeg")
    assert (stego.method, pixels(stego.data).shape) == ("si-balanced", (128, 160, 3))
    assert stegra.reveal(stego.data, KEY).data == noise(200)


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda data: data.replace(b"\xff\xc0", b"\xff\xc9", 1), "arithmetic"),
        (lambda data: data[: len(data) // 2], "damaged"),
        (lambda data: data.replace(b"\x08\x00\x80\x00\xa0", b"\x08\x30\x00\x30\x00", 1), "too short"),
        (lambda data: data.replace(b"\x08\x00\x80\x00\xa0", b"\x08\xff\x00\xff\x00", 1), "limit"),
    ],
)
def test_what_cannot_be_used_gets_its_reason(damage, reason):
    with pytest.raises(stegra.StegoError, match=reason):
        stegra.hide(damage(saved(photo(), "JPEG")), "x", KEY)


def test_a_resaved_jpeg_names_all_three_causes():
    stego = stegra.hide(saved(photo(), "JPEG"), "x", KEY)
    with pytest.raises(stegra.NoMessageError, match=r"passphrase is wrong.*no message.*re-saved"):
        stegra.reveal(saved(Image.fromarray(pixels(stego.data)), "JPEG", quality=90), KEY)
