"""A cover whose history would give a message away is mended or refused."""

import json
import struct
from pathlib import Path

import numpy as np
import pytest
import viewer
from PIL import Image
from samples import KEY, exif, noise, opened, photo, pixels, saved, segment, with_alpha
from scipy import fft

import stegra
from stegra.research import Sample

PHOTO = photo("coffee", (400, 304))


def jpeg(image=PHOTO, quality=80, **options):
    return saved(image, "JPEG", quality=quality, **options)


def full(cover, **options):
    """What `capacity` promises fits, at the full rate."""
    secret = noise(stegra.capacity(cover, max_rate=0.4, **options))
    stego = stegra.hide(cover, secret, KEY, max_rate=0.4, **options)
    assert stegra.reveal(stego.data, KEY).data == secret
    assert stego.rate > 0.34
    return stego


def rounding_variance(data):
    sample = Sample.of(data)
    decoded = fft.idctn(sample.coefficients[0] * sample.tables[0].astype(float), axes=(2, 3), norm="ortho")
    return np.var(decoded - np.rint(decoded))


@pytest.mark.parametrize("subsampling", [0, 1, 2])
@pytest.mark.parametrize("quality", [98, 99, 100])
def test_a_nearly_lossless_jpeg_is_recompressed_with_side_information(quality, subsampling):
    cover = jpeg(quality=quality, subsampling=subsampling, exif=exif(), icc_profile=viewer.P3)
    stego, ordinary = full(cover), jpeg(opened(cover), 92, subsampling=subsampling)
    assert (stego.method, opened(stego.data).quantization) == ("si-balanced", opened(ordinary).quantization)
    assert any("recompressed at quality 92" in note for note in stego.notes)
    assert rounding_variance(stego.data) == pytest.approx(rounding_variance(ordinary), abs=0.001)
    assert stegra.compare(cover, stego.data).psnr > 34
    assert dict(opened(stego.data).getexif()) == {0x0112: 6}
    assert opened(full(cover, allow_detectable=True).data).quantization == opened(cover).quantization


def agreement(first, stego, component=0):
    """Of the coefficients from the lower right corner on, since the grid is restored by cropping the upper left."""
    old, new = (Sample.of(data).coefficients[component] for data in (first, stego))
    old = old[-len(new) :, -new.shape[1] :]
    return np.mean((old == new)[old != 0])


@pytest.mark.parametrize("seed", range(12))
def test_a_decoded_jpeg_goes_back_to_its_grid_and_table_or_is_refused(seed):
    random = np.random.default_rng(seed)
    image = PHOTO.convert("L") if seed % 6 == 5 else PHOTO
    first = jpeg(image, int(random.integers(40, 94)), subsampling=0 if seed % 6 == 5 else seed % 3)
    left, top = random.integers(16, size=2).tolist() if seed > 2 else (0, 0)
    cover = saved(opened(first).crop((left, top, *PHOTO.size)), ["PNG", "BMP", "TIFF"][seed % 3])
    for call in (stegra.capacity, lambda cover: stegra.hide(cover, "x", KEY)):
        with pytest.raises(stegra.ImageError, match="once a JPEG") as refusal:
            call(cover)
        assert "name the output .jpg" in refusal.value.hint
    full(cover, format="jpeg")
    stego = stegra.hide(cover, "x", KEY, format="jpeg").data
    assert opened(stego).quantization == opened(first).quantization
    assert min(agreement(first, stego, component) for component in range(len(image.mode))) > 0.9
    assert full(cover, allow_detectable=True).format != "jpeg"


def test_a_table_that_is_not_libjpeg_s_is_recovered():
    table = (4 + np.add(*np.mgrid[:8, :8])).ravel().tolist()
    first = saved(PHOTO, "JPEG", qtables=[table, table])
    stego = stegra.hide(saved(opened(first)), "x", KEY, format="jpeg").data
    assert (opened(stego).quantization[0], agreement(first, stego) > 0.97) == (table, True)


@pytest.mark.parametrize(
    ("qualities", "cropped"), [((70, 90), 0), ((80, 85), 0), ((75, 100), 0), ((75, 95), 3), ((80, 92), 13)]
)
def test_a_jpeg_that_was_compressed_twice_goes_back_to_the_first(qualities, cropped):
    first = jpeg(quality=qualities[0])
    cover = jpeg(opened(first).crop((cropped, cropped, *PHOTO.size)), qualities[1])
    stego = stegra.hide(cover, "x", KEY)
    assert (opened(stego.data).quantization, agreement(first, stego.data) > 0.9) == (opened(first).quantization, True)
    assert "compressed twice" in stego.notes[0]
    full(cover)


@pytest.mark.parametrize(
    "cover",
    [jpeg(quality=97), jpeg(opened(jpeg(quality=95)), 70), jpeg(opened(jpeg()))],
    ids=["97", "finer first", "the same twice"],
)
def test_other_jpegs_stay_as_they_are(cover):
    stego = stegra.hide(cover, "x", KEY)
    assert (stego.notes, opened(stego.data).quantization) == ((), opened(cover).quantization)


def test_repeated_blocks_are_no_sign_of_an_earlier_compression():
    tiled = np.tile(photo("astronaut", (128, 128), "L"), (6, 6))
    assert stegra.hide(jpeg(tiled, 90), "x", KEY).notes == ()
    assert "compressed twice" in stegra.hide(jpeg(opened(jpeg(tiled, 70)), 90), "x", KEY).notes[0]


@pytest.mark.parametrize(
    ("cover", "reason"),
    [
        (saved(PHOTO.quantize()), "few colours"),
        (saved(PHOTO.convert("P"), "GIF"), "few colours"),
        (saved(PHOTO.quantize().convert("RGB")), "few colours"),
        (saved(PHOTO.convert("L").point(lambda value: 1.4 * value - 30)), "skips some levels"),
        (saved(np.asarray(PHOTO.convert("L")).astype(np.uint16) << 8), "skips some levels"),
        (saved(PHOTO.resize((800, 608), Image.Resampling.NEAREST)), "repeating its pixels"),
    ],
    ids=["palette", "GIF", "once a palette", "stretched", "8 bits in 16", "enlarged"],
)
def test_a_picture_that_obeys_a_rule_needs_a_jpeg_or_consent(cover, reason):
    with pytest.raises(stegra.ImageError, match=reason):
        stegra.hide(cover, "x", KEY)
    assert (full(cover, format="jpeg").method, full(cover, allow_detectable=True).format) == ("si-balanced", "png")


def test_a_transparent_cover_is_not_sent_to_a_jpeg():
    with pytest.raises(stegra.ImageError) as refusal:
        stegra.hide(with_alpha(opened(jpeg()).convert("RGB")), "x", KEY)
    assert refusal.value.hint.startswith("choose another photo")


def test_a_small_picture_in_such_a_cover_is_not_called_safe():
    stego = stegra.hide_image(saved(opened(jpeg())), saved(photo("chelsea", (32, 32)), "JPEG"), KEY)
    assert stego.detection.endswith("not to a detector")


@pytest.mark.parametrize("format", ["PNG", "JPEG"])
def test_a_flat_screenshot_is_used_on_request(format):
    cover = saved(Image.new("RGB", (800, 600), "white"), format)
    with pytest.raises(stegra.CapacityError, match="too flat"):
        stegra.hide(cover, "x", KEY)
    assert (stegra.capacity(cover), stegra.capacity(cover, allow_detectable=True) > 250) == (0, True)
    assert "expect" in full(cover, allow_detectable=True).detection


def test_partial_blocks_keep_their_pattern():
    cover = jpeg(PHOTO.crop((0, 0, 393, 297)), 90)
    for before, after in zip(Sample.of(cover).coefficients, Sample.of(full(cover).data).coefficients, strict=True):
        assert (before[:, -1] == after[:, -1]).all()
        assert (before[-1] == after[-1]).all()


MANIFEST = b"JP\0\1\0\0\0\1\0\0\0\x26jumb\0\0\0\x1ejumdc2pa\0\x11\0\x10\x80\0\0\xaa\x008\x9bq\3c2pa\0"


def sizes(data):
    return [entry["Size"] for entry in opened(data).mpinfo[0xB002]]


def test_a_manifest_is_removed_and_further_images_are_still_found():
    plain = saved(PHOTO, "MPO", save_all=True, append_images=[photo()])
    signed = jpeg(
        extra=segment(0xEB, MANIFEST) + segment(0xEB, MANIFEST[:4] + b"\0\0\0\2more"),
        xmp=b'<a d:provenance="self#c2pa"/>',
    )
    stego = stegra.hide(signed, "x", KEY)
    assert (b"c2pa" in stego.data, b"more" in stego.data, "C2PA" in stego.notes[0]) == (False, False, True)
    assert b"c2pa" in stegra.hide(signed, "x", KEY, allow_detectable=True).data
    at = plain.index(b"\xff\xdb")
    entries = struct.pack("<II", *(first := sizes(plain))[:1], 0)
    offset = opened(plain).mpinfo[0xB002][1]["DataOffset"]
    grown = len(box := segment(0xEB, MANIFEST))
    with_box = (plain[:at] + box + plain[at:]).replace(entries, struct.pack("<II", first[0] + grown, 0), 1)
    with_box = with_box.replace(struct.pack("<II", first[1], offset), struct.pack("<II", first[1], offset + grown), 1)
    second = opened(data := stegra.hide(with_box, "x", KEY).data)
    second.seek(1)
    assert (second.load() is not None, second.size, sum(sizes(data))) == (True, (160, 128), len(data))


@pytest.mark.parametrize("error", [-40, 2])
def test_an_mpf_size_that_was_a_little_off_follows_the_file(error):
    cover = saved(PHOTO, "MPO", save_all=True, append_images=[photo()])
    size = sizes(cover)[0]
    cover = cover.replace(struct.pack("<II", size, 0), struct.pack("<II", size + error, 0), 1)
    stego = full(cover).data
    assert sum(sizes(stego)) == len(stego) + error


def test_a_heic_cover_no_longer_claims_its_camera():
    tags = Image.Exif()
    tags[271], tags[272], tags[305], tags[315] = "Apple", "iPhone", "17.1", "Zoe"
    tags.get_ifd(0x8769).update({37500: b"Apple iOS", 42036: "iPhone back camera", 36867: "2026:01:01 12:00:00"})
    cover = saved(PHOTO, "HEIF", exif=tags.tobytes(), xmp=b'<a xmp:CreatorTool="17.1" t:Model="iPhone"/>')
    stego = stegra.hide(cover, "x", KEY)
    assert not any(word in stego.data for word in (b"Apple", b"iPhone", b"17.1"))
    assert all(word in stego.data for word in (b"Zoe", b"2026:01:01"))
    assert any("camera's name" in note for note in stego.notes)


def test_evaluate_takes_covers_as_they_are_when_a_method_is_named(tmp_path):
    (tmp_path / "once.png").write_bytes(saved(opened(jpeg())))
    evaluation = stegra.evaluate(tmp_path, ["hill", "default"], 0.05, detectors="none")
    assert [row["images"] for row in evaluation.summary] == [1, 0]
    assert "once a JPEG" in evaluation.failures[0]["error"]


def test_the_command_s_capacity_agrees_with_hide(command):
    Path("once.png").write_bytes(saved(opened(jpeg())))
    assert "once a JPEG" in command("capacity", "once.png", status=1).stderr
    (row,) = json.loads(command("capacity", "once.png", "--format", "jpeg", "--json").stdout)
    Path("secret").write_bytes(noise(row["bytes"]))
    assert "taken back" in command("hide", "once.png", "secret", "-o", "out.jpg").stdout
    assert pixels(Path("out.jpg").read_bytes()).shape == (304, 400, 3)


def test_a_colour_pixel_s_channels_change_together_and_clipped_pixels_not_at_all():
    cover = np.minimum(np.asarray(PHOTO) * 1.3 + np.random.default_rng(0).random((304, 400, 3)) * 1.3, 250).astype(
        np.uint8
    )
    stego = full(saved(cover))
    change = pixels(stego.data).astype(int) - cover
    assert (np.abs(change).max(), np.ptp(change, axis=2).max(), stego.unit) == (1, 0, "textured pixel")
    assert not change[(cover == 250).any(axis=2)].any()
    apart = full(saved(cover), allow_detectable=True)
    assert (apart.changes > 3 * stego.changes, "compares the colour channels" in apart.detection) == (True, True)
