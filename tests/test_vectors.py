"""Stored data opens: these files were made by a release, and must never change."""

import hashlib
import json
from pathlib import Path

import plain_reader
import pytest
from PIL import Image
from samples import KEY, photo, plain, saved

import stegra
from stegra.support.checkpoints import SHIPPED, Checkpoint

VECTORS = Path(__file__).with_name("vectors")
INDEX = json.loads((VECTORS / "index.json").read_bytes())
OPENING = [name for name in INDEX if "error" not in INDEX[name]]


def credential_of(name):
    expected = INDEX[name]
    return stegra.Identity(expected["identity"]) if "identity" in expected else expected.get("passphrase", KEY)


def read_plainly(name, credential):
    read = plain_reader.read_robust if "tiled" in name or "robust" in name else plain_reader.read
    return read(VECTORS / name, plain(credential))


@pytest.mark.parametrize("name", OPENING)
def test_stegra_opens(name):
    expected = INDEX[name]
    if expected["kind"] >= 3:
        picture, frozen = stegra.reveal_image(VECTORS / name, KEY), Image.open(VECTORS / f"revealed-{name}")
        assert (picture.mode, picture.info.get("icc_profile")) == (frozen.mode, frozen.info.get("icc_profile"))
        assert picture.info["damaged"] == ("damaged" in name)
        assert stegra.compare(picture, frozen).psnr > 65  # floating point may round a sample the other way
    else:
        reveal = stegra.reveal_album if "album" in expected else stegra.reveal
        secret = reveal(VECTORS / name, credential_of(name))
        assert (secret.kind, hashlib.sha256(secret.content).hexdigest()) == (expected["kind"], expected["sha256"])


@pytest.mark.parametrize("name", OPENING)
def test_the_plain_reader_opens(name):
    if "album" in INDEX[name]:
        kind, content = plain_reader.read_album((VECTORS / name).iterdir(), plain(credential_of(name)))
    else:
        kind, content = read_plainly(name, credential_of(name))
    assert (kind, hashlib.sha256(content).hexdigest()) == (INDEX[name]["kind"], INDEX[name]["sha256"])


@pytest.mark.parametrize("name", sorted(set(INDEX) - set(OPENING)))
def test_neither_opens(name):
    with pytest.raises(stegra.StegoError, match=INDEX[name]["error"]):
        stegra.reveal(VECTORS / name, KEY)
    assert read_plainly(name, KEY) is None


@pytest.mark.parametrize(
    "name", ["recipient.jpg", "recipient-third.png", "recipient-robust.jpg", "recipient-tiled-168.jpg"]
)
def test_neither_opens_for_another_identity(name):
    other = stegra.Identity()
    with pytest.raises(stegra.NoMessageError, match="another identity"):
        stegra.reveal(VECTORS / name, other)
    assert read_plainly(name, other) is None


@pytest.mark.parametrize("name", ["stegot", "stegot-2"])
def test_the_stegot_vectors_name_the_shipped_weights(name):
    header = plain_reader.read(VECTORS / f"{name}.png", KEY.data)[1]
    assert header[9:17] == Checkpoint.load(SHIPPED / f"{name}.safetensors", "stegot").identity()


def test_a_frozen_checkpoint_still_hides():
    stego = stegra.hide(saved(photo(), "JPEG"), "x", KEY, "learned", weights=VECTORS / "policy.safetensors")
    assert stegra.reveal(stego.data, KEY).text == "x"
