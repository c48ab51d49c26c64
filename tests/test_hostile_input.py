import io
import os
import resource
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import pytest
from PIL import Image
from samples import chunk, photo, saved

import stegra


@pytest.mark.parametrize("target", ["jpeg", "png", "envelope"])
def test_fuzzing(target):
    done = subprocess.run(
        [sys.executable, Path(__file__).with_name("fuzz.py"), target, "300", "0", "1500"],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "1500 runs" in done.stdout
    assert "accepted" in done.stdout
    assert "Error" in done.stdout


def claims(width, height):
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 16, 6, 0, 0, 0))
    yield b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(bytes(9999))) + chunk(b"IEND", b"")
    yield saved(photo(), "JPEG").replace(b"\x08\x00\x80\x00\xa0", b"\x08" + struct.pack(">HH", height, width), 1)
    yield b"P6 %d %d 255 " % (width, height) + bytes(99)


@pytest.mark.parametrize("verb", ["capacity", "reveal"])
@pytest.mark.parametrize("side", [14_000, 60_000])
def test_a_small_file_that_claims_to_be_huge_is_refused_under_a_memory_cap(side, verb, tmp_path):
    for data in claims(side, side):
        (tmp_path / "claim").write_bytes(data)
        done = subprocess.run(
            [sys.executable, "-m", "stegra", verb, tmp_path / "claim"],
            env=os.environ | {"STEGRA_PASSPHRASE": "x"},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (500 << 20, 500 << 20)),
            capture_output=True,
            text=True,
        )
        assert done.returncode == 1
        assert "limit" in done.stderr or "damaged" in done.stderr or "too large" in done.stderr, done.stderr


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_tiff_whose_directory_runs_past_its_end_is_called_damaged():
    data = bytearray(saved(photo(), "TIFF"))
    data[8:10] = b"\xff\xff"  # the number of fields
    with pytest.raises(stegra.ImageError, match="damaged"):
        stegra.hide(bytes(data), "x", stegra.Key(), format="png")
    try:
        Image.open(io.BytesIO(data)).load()
    except OSError:  # some versions of Pillow cannot show it, and then inspect gives no verdict
        with pytest.raises(stegra.ImageError, match="damaged"):
            stegra.inspect(bytes(data))
    else:
        found = stegra.inspect(bytes(data))
        assert (found.cover, found.findings) == ("unusable", ())
