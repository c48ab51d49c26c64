"""What the page's server refuses, and what it says, without a browser."""

import base64
import io
import json
import mimetypes
import re
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, PublicFormat
from fastapi.testclient import TestClient
from PIL import Image
from samples import IDENTITY, noise, opened, photo, pixels, saved, with_alpha

import stegra
from stegra.support.words import in_units
from stegra.web import downloads, reports, server

RECIPIENT = str(IDENTITY.recipient)
COVER, OTHER = saved(photo()), saved(photo("coffee"))
LARGE = saved(photo(size=(384, 384)), "JPEG", quality=90)
DECODED = opened(saved(photo(size=(256, 256)), "JPEG", quality=80))
JARGON = re.compile(r"--\w| -[a-z]\b|stegra[. ](hide|reveal|keygen|[A-Z])|\w=|output|folder")


@pytest.fixture(scope="module")
def client():
    with TestClient(server.application(), base_url="http://127.0.0.1") as client:
        yield client


def file(data, name="photo"):
    return {"name": name, "data": base64.b64encode(data).decode()}


def ask(client, verb, status=200, **request):
    response = client.post(f"/api/{verb}", json=request)
    assert response.status_code == status, response.text
    return response.json()


def hide(client, *covers, status=200, **order):
    files = [file(cover, f"{place}.png") for place, cover in enumerate(covers)]
    return ask(client, "hide", status, covers=files, **{"text": "hush", "recipients": RECIPIENT} | order)


def reveal(client, data, status=200):
    return ask(client, "reveal", status, images=[file(data)], identities=[file(IDENTITY.as_file())])


def test_other_hosts_other_pages_and_huge_uploads_are_refused(client, monkeypatch):
    assert client.get("/").status_code == 200
    assert client.get("/", headers={"Host": "example.com"}).status_code == 403
    assert client.post("/api/reveal", json={}, headers={"Origin": "http://example.com"}).status_code == 403
    assert client.post("/api/reveal", content=iter([b"{}"])).status_code == 411
    assert "hush" not in client.post("/api/reveal", json={"passphrase": "hush"}).text
    monkeypatch.setattr(server, "MOST_UPLOAD_BYTES", 99)
    assert client.post("/api/reveal", content=bytes(100)).status_code == 413


@pytest.mark.parametrize(("name", "kind"), [("page.js", "javascript"), ("page.css", "css"), ("index.html", "html")])
def test_media_types_do_not_come_from_the_system(name, kind):
    mimetypes.add_type("text/plain", name[name.index(".") :])
    response = TestClient(server.application(), base_url="http://127.0.0.1").get(name)
    assert response.headers["content-type"].startswith(f"text/{kind}")


def test_a_large_upload_never_touches_the_disk(client):
    watching, made = [], []

    def audit(event, arguments):
        if watching and (event.startswith("tempfile.") or (event == "open" and arguments[2] & 3)):
            made.append(arguments)

    sys.addaudithook(audit)
    hide(client, COVER, OTHER)  # the first call may compile, and cache that
    watching.append(True)
    assert hide(client, COVER + bytes(3_000_000), OTHER)["archive"]["size"] > 3_000_000
    assert not made
    tempfile.TemporaryFile().close()
    watching.clear()
    assert made


def test_a_name_is_never_opened(client, tmp_path):
    (tmp_path / "private.png").write_bytes(COVER)
    named = file(b"", str(tmp_path / "private.png"))
    assert "empty" in hide(client, OTHER, status=400, text="", files=[named], is_picture=True)["message"]
    assert "empty" in ask(client, "hide", 400, covers=[named, named], text="x", recipients=RECIPIENT)["message"]


def test_a_passphrase_is_stretched_as_the_command_stretches_it(client):
    stego = hide(client, COVER, recipients="", passphrase="correct horse")["first"]["data"]
    assert stegra.reveal(base64.b64decode(stego), "correct horse").text == "hush"


@pytest.mark.parametrize(
    ("covers", "choices"),
    [([COVER], {}), ([LARGE], {"robust": True}), ([COVER, OTHER, COVER, saved(DECODED), LARGE], {"spare": 1})],
    ids=["one", "robust", "album"],
)
def test_the_room_is_the_figure_of_the_refusal(client, covers, choices):
    weights = [ask(client, "weigh", **file(cover))["weight"] for cover in covers]
    room = ask(client, "room", weights=weights, is_album=len(covers) > 1, recipients=1, **choices)
    secret = {"text": "", "files": [file(noise(20_000), "big.bin")]}
    needs = ask(client, "pack", **secret)["bytes"] + room["safe"]["overhead"]
    for mode in ("safe", "anyway"):
        refusal = hide(client, *covers, status=400, allow_detectable=mode == "anyway", **secret, **choices)
        assert re.search(f"needs {in_units(needs)} .* holds {in_units(room[mode]['bytes'])}", refusal["message"])
        assert not JARGON.search(json.dumps(refusal))


@pytest.mark.parametrize(
    ("covers", "order", "words", "consent"),
    [
        ([saved(with_alpha(DECODED))], {}, "once a JPEG", "anyway"),
        ([saved(Image.new("L", (99, 99)))], {}, "too flat", "anyway"),
        ([saved(DECODED), saved(DECODED)], {}, "None of the photos", "anyway"),
        ([saved(Image.new("L", (400, 400)))], {"robust": True}, "would show", None),
        ([LARGE], {"robust": True, "recipients": f"{RECIPIENT}\n{stegra.Identity().recipient}"}, "only one", None),
        ([COVER], {"recipients": "", "passphrase": RECIPIENT}, "is a public key", None),
        ([COVER], {"recipients": "ssh-rsa AAAA"}, "not a public key", None),
        ([COVER], {"recipients": IDENTITY.text}, "private key", None),
        ([COVER], {"text": "", "files": [file(b"1"), file(b"2")]}, "Two of the files", None),
        ([COVER], {"text": "", "files": [file(b"text")], "is_picture": True}, "secret picture", None),
        ([b"text"], {}, "not an image", None),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_no_option(client, covers, order, words, consent):
    refusal = hide(client, *covers, status=400, **order)
    assert (words in refusal["message"], refusal["consent"]) == (True, consent)
    assert not JARGON.search(json.dumps(refusal))


def test_a_robust_message_or_an_album_in_the_way_may_be_replaced(client):
    marked = (Path(__file__).parent / "vectors/tiled-104.jpg").read_bytes()
    assert hide(client, marked, status=400, robust=True, recipients="", passphrase="x")["consent"] == "replace"
    assert hide(client, marked, marked, status=400)["consent"] == "replace"
    assert not JARGON.search(json.dumps(reports.of_inspection(stegra.inspect(marked))))


def test_a_weak_photo_in_an_album_has_its_own_detection(client):
    photos = hide(client, LARGE, saved(DECODED), allow_detectable=True)["photos"]
    assert ["Expect anyone" in photo["detection"] for photo in photos] == [False, True]


def test_an_inspection_names_no_option(client):
    images = [saved(DECODED), saved(photo(), "JPEG", quality=100), saved(photo(), "GIF")]
    found = ask(client, "inspect", images=[file(image) for image in images])["images"]
    assert [image["grade"] for image in found] == ["poor", "fair", "poor"]
    assert not JARGON.search(json.dumps([image["reasons"] for image in found]))


def test_an_album_is_revealed_from_its_own_download(client, monkeypatch):
    archive = base64.b64decode(hide(client, COVER, OTHER)["archive"]["data"])
    (secret,) = reveal(client, archive)["secrets"]
    assert (secret["text"], secret["images"]) == ("hush", zipfile.ZipFile(io.BytesIO(archive)).namelist())
    assert "damaged" in reveal(client, archive[:-30], 400)["message"]
    monkeypatch.setattr(downloads, "MOST_UNZIPPED_BYTES", 999)
    assert "the limit" in reveal(client, archive, 400)["message"]


def test_a_revealed_archive_stays_inside_its_folder(client):
    stego = stegra.hide(COVER, {"../../up.txt": b"1", "notes/empty/": b"", "/notes/two": b"2"}, IDENTITY)
    (secret,) = reveal(client, stego.data)["secrets"]
    archive = zipfile.ZipFile(io.BytesIO(base64.b64decode(secret["download"]["data"])))
    assert archive.namelist() == ["up.txt", "notes/empty/", "notes/two"]


def test_an_ssh_key_pair(client):
    key = Ed25519PrivateKey.generate()
    public = key.public_key().public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH)
    private = key.private_bytes(Encoding.PEM, PrivateFormat.OpenSSH, NoEncryption())
    stego = hide(client, COVER, recipients=public.decode())["first"]
    assert ask(client, "reveal", images=[stego], identities=[file(private)])["secrets"][0]["text"] == "hush"
    refusal = ask(client, "reveal", 400, images=[stego], identities=[file(public)])
    assert "not an identity" in refusal["message"]
    assert not JARGON.search(json.dumps(refusal))


def test_a_cover_that_was_cropped_to_mend_it_has_a_before_and_an_after(client):
    cover = saved(pixels(saved(photo(size=(256, 256)), "JPEG", quality=70))[3:, 5:])
    stego = hide(client, cover)["first"]["data"]
    assert set(ask(client, "compare", cover=file(cover)["data"], stego=stego)) == {"before", "after"}
