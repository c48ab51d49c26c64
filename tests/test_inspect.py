import json
import re
import shutil
import subprocess
from pathlib import Path

import conseal
import numpy as np
import pytest
from PIL import Image
from samples import KEY, NAMES, noise, opened, photo, saved, segment

import stegra
from stegra.imaging.formats.jpeg import Jpeg

PHOTOS = [photo(name, (400, 320)) for name in NAMES]
JPEGS = [saved(image, "JPEG", quality=quality) for image, quality in zip(PHOTOS, (75, 85, 90, 92), strict=True)]
VIDEO = b"\0\0\0\x10ftypmp42\0\0\0\0" + (9008).to_bytes(4) + b"mdat" + noise(9000)
SAMSUNG = b"\0\0\1\x0aImage_UTC_Data1700000000" + b"SEFH" + bytes(20) + (24).to_bytes(4, "little") + b"SEFT"
CLEAN = {
    **{format: saved(PHOTOS[1], format) for format in ("JPEG", "PNG", "BMP", "TIFF", "PPM", "GIF", "WEBP", "AVIF")},
    "padded": JPEGS[0] + bytes(999),
    "gain map": saved(PHOTOS[0], "MPO", save_all=True, append_images=[PHOTOS[0].convert("L")]),
    "motion photo": saved(PHOTOS[0], "JPEG", xmp=b'<a GCamera:MotionPhoto="1"/>') + VIDEO,
    "Samsung": JPEGS[0] + SAMSUNG,
    "quality 100": saved(PHOTOS[1], "JPEG", quality=100),
    "once a JPEG": saved(opened(JPEGS[1])),
    "animation": saved(PHOTOS[0], "GIF", save_all=True, append_images=PHOTOS[1:2]),
}


def kinds(image):
    return [finding.kind for finding in stegra.inspect(image).findings]


@pytest.mark.parametrize("name", CLEAN)
def test_a_clean_file_raises_no_alarm_until_something_is_appended(name):
    assert not stegra.inspect(CLEAN[name]).suspicious
    for appended in (b"meet at noon", JPEGS[2] if name in ("JPEG", "PNG") else noise(5000)):
        (finding,) = stegra.inspect(CLEAN[name] + appended).findings
        assert finding.kind == "appended"
        assert finding.bytes >= len(appended)


@pytest.mark.parametrize("mode", ["L", "RGB"])
@pytest.mark.parametrize("image", PHOTOS[1:3], ids=NAMES[1:3])
def test_lsb_replacement_is_found_with_its_size(image, mode):
    cover = np.asarray(image.convert(mode))
    scattered = conseal.lsb.simulate(cover, 0.3, seed=0)
    in_order = cover.copy()
    in_order[:96] = in_order[:96] & 0xFE | np.random.default_rng(0).integers(2, size=cover[:96].shape, dtype=np.uint8)
    for stego in (scattered.astype(np.uint8), in_order):
        (finding,) = stegra.inspect(stego).findings
        assert (finding.kind, finding.bytes) == ("lsb", pytest.approx(0.3 * cover.size / 8, rel=0.35))


def run(line, given=b""):
    if not shutil.which(line.split()[0]):
        pytest.skip(f"{line.split()[0]} is not installed")
    done = subprocess.run(line.split(), input=given, capture_output=True, check=False)
    return (done.stdout + done.stderr).decode()


@pytest.mark.parametrize("cover", JPEGS, ids=NAMES)
def test_steghide_and_outguess_at_half_their_capacity(cover, command):
    Path("cover.jpg").write_bytes(cover)
    size, unit = re.search(r"capacity: ([\d.]+) (\w)", run("steghide info cover.jpg", b"n")).groups()
    run("steghide embed -cf cover.jpg -ef - -sf a.jpg -p x", noise(int(float(size) * (1024 if unit == "K" else 1) / 2)))
    Path("secret").write_bytes(b"x")
    bits = re.search(r"Correctable message size: (\d+)", run("outguess -k x -d secret cover.jpg b.jpg"))[1]
    Path("secret").write_bytes(noise(int(bits) // 16))
    run("outguess -k x -d secret cover.jpg b.jpg")
    assert [kinds(name) for name in ("cover.jpg", "a.jpg", "b.jpg")] == [[], ["steghide"], ["outguess"]]


def test_f5_by_its_shrinkage_or_its_comment():
    jpeg = Jpeg(JPEGS[1])
    numbers = jpeg.coefficients.copy()
    for plane in jpeg.planes(numbers):
        plane[:] = conseal.F5.simulate_single_channel(plane, 0.8, seed=0)
    assert kinds(jpeg.write(numbers)) == ["f5"]
    comment = segment(0xFE, b"JPEG Encoder Copyright 1998, James R. Weeks and BioElectroMech.")
    assert kinds(JPEGS[0][:2] + comment + JPEGS[0][2:]) == ["f5"]


@pytest.mark.parametrize("name", ["quality 100", "once a JPEG"])
def test_blocks_that_no_compressor_could_have_made(name):
    secret = noise(stegra.capacity(CLEAN[name], allow_detectable=True) // 5)
    assert "incompatible" in kinds(stegra.hide(CLEAN[name], secret, KEY, allow_detectable=True).data)


def test_our_dense_and_robust_messages_are_found_and_an_ordinary_one_is_not():
    assert kinds(stegra.hide_image(PHOTOS[2], PHOTOS[0], KEY).data) == ["dense"]
    robust = [kinds(stegra.hide(photo(name, (480, 400)), "x", KEY, robust=True).data) for name in NAMES]
    assert ["robust"] in robust
    assert not any(kinds(stegra.hide(cover, noise(300), KEY).data) for cover in (*JPEGS, *PHOTOS))


@pytest.mark.parametrize(
    ("cover", "grade", "reason"),
    [
        (JPEGS[1], "good", "enough detail"),
        (CLEAN["quality 100"], "fair", "quality 98 or more"),
        (CLEAN["AVIF"], "fair", "convert"),
        (saved(photo(), "JPEG"), "fair", "holds only"),
        (CLEAN["once a JPEG"], "poor", "once a JPEG"),
        (CLEAN["animation"], "unusable", "animation"),
        (saved(Image.new("RGB", (99, 99))), "unusable", "too flat"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_how_good_a_cover_is_and_why(cover, grade, reason):
    found = stegra.inspect(cover)
    assert (found.cover, reason in " ".join(found.reasons)) == (grade, True)
    assert found.capacity == (stegra.capacity(cover, format="jpeg") if grade != "unusable" else 0)


def test_the_command_takes_folders_and_never_says_clean(command):
    Path("in").mkdir()
    for name, data in {"a.jpg": JPEGS[0], "b.png": CLEAN["PNG"] + b"a secret", "c.jpg": b"no image"}.items():
        Path("in", name).write_bytes(data)
    said = command("inspect", "in", status=1)
    assert all(words in said.stdout for words in ("nothing was found", "8 bytes that nothing accounts for", "1 of 2"))
    assert ("clean" in said.stdout.lower(), "c.jpg" in said.stderr) == (False, True)
    rows = json.loads(command("inspect", "in/a.jpg", "-", "--json", input=CLEAN["PNG"] + b"a secret").stdout)
    assert [(row["suspicious"], len(row["findings"])) for row in rows] == [(False, 0), (True, 1)]
