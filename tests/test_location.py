"""The cover's location goes by default, wherever the file stores it, and nothing else does."""

import hashlib
import io
import re
import shutil
import struct
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
import tifffile
from PIL import Image, IptcImagePlugin, PngImagePlugin
from samples import KEY, exif, opened, photo, real_files, saved, segment

import stegra

POSITION = struct.pack(">6I", 48, 1, 51, 1, 30, 1)
XMP = (
    b'<?xpacket begin=""?><rdf:RDF xmlns:rdf="r" xmlns:exif="e" xmlns:ps="p" xmlns:dji="d" xmlns:ext="i" xmlns:dc="c">'
    b'<rdf:Description exif:GPSLatitude="48,51.5N" dji:GpsLongtitude=\'2.2945\' dc:format="kept">'
    b"<ps:City>Atlantis</ps:City><ext:LocationShown><rdf:Bag><rdf:li><ext:City>Atlantis</ext:City></rdf:li></rdf:Bag>"
    b'</ext:LocationShown><dc:title>A title</dc:title></rdf:Description></rdf:RDF><?xpacket end="w"?>'
)
IPTC = b"\x1c\x02\x5a\0\x08Atlantis\x1c\x02\x74\0\x05Owner"
RESOURCES = b"8BIM\x04\x04\0\0" + len(IPTC).to_bytes(4) + IPTC + b"\0"


def leaks(data):
    little_endian = struct.pack("<6I", *struct.unpack(">6I", POSITION))
    return [
        place for place in (POSITION, little_endian, b"48,51.5", b"2.2945", b"Atlantis", b"+48.8584") if place in data
    ]


@pytest.mark.parametrize(
    ("format", "options"),
    [("JPEG", {}), ("PNG", {}), ("TIFF", {}), ("WEBP", {"lossless": True}), ("WEBP", {}), ("AVIF", {})],
)
def test_the_location_alone_is_removed_unless_it_is_to_stay(format, options):
    texts = PngImagePlugin.PngInfo()
    texts.add_itxt("XML:com.adobe.xmp", XMP.decode())
    tags = Image.Exif()
    tags.load(exif(1))
    if format == "TIFF":
        tags[700], tags[33723] = XMP, IPTC
    cover = saved(photo(), format, exif=tags, xmp=XMP, pnginfo=texts, **options)
    assert len(leaks(cover)) == len(leaks(stegra.hide(cover, "x", KEY, keep_location=True).data)) >= 4
    stego = stegra.hide(cover, "x", KEY)
    assert not leaks(stego.data)
    assert any("location was removed" in note for note in stego.notes)
    image = opened(stego.data)
    assert (image.getexif()[0x010F], 0x8825 in image.getexif()) == ("A camera maker", False)
    description = ElementTree.fromstring(image.info["xmp"])[0]
    assert (description.attrib, [child.text for child in description]) == ({"{c}format": "kept"}, ["A title"])


@pytest.mark.parametrize("options", [{"robust": True}, {"method": "coded"}, {"method": "stegot"}], ids=str)
def test_every_scheme_removes_it(options):
    cover = saved(photo(size=(400, 400)), "JPEG", exif=exif(1))
    hide, secret = (stegra.hide, "x") if "robust" in options else (stegra.hide_image, photo("chelsea"))
    assert not leaks(hide(cover, secret, KEY, **options).data)
    assert leaks(hide(cover, secret, KEY, keep_location=True, **options).data)


def test_previews_videos_iptc_and_extended_xmp_lose_it_too():
    digest = hashlib.md5(XMP).hexdigest().upper().encode()
    cut = XMP.index(b"lantis")
    extension = b"http://ns.adobe.com/xmp/extension/\0" + digest + len(XMP).to_bytes(4)
    extra = segment(0xED, b"Photoshop 3.0\0" + RESOURCES)
    extra += segment(0xE1, extension + bytes(4) + XMP[:cut]) + segment(0xE1, extension + cut.to_bytes(4) + XMP[cut:])
    video = (
        b"\0\0\0\x0cftypmp42" + b"\0\0\0\x1e\xa9xyz\0\x12\x15\xc7+48.8584+002.2945/" + b"data+48.8584+002.2945+035.000/"
    )
    cover = saved(photo(), "JPEG", xmp=b'<a n:HasExtendedXMP="%s"/>' % digest, extra=extra)
    trailer = saved(photo("coffee"), "JPEG", exif=exif()) + video
    stego = stegra.hide(cover + trailer, "x", KEY).data
    assert not leaks(stego)
    assert IptcImagePlugin.getiptcinfo(opened(stego)) == {(2, 116): b"Owner"}
    assert opened(stego[-len(trailer) :]).tobytes() == opened(trailer).tobytes()
    packet = b"".join(body[75:] for _, body in opened(stego).applist if b"/extension/" in body)
    assert stego.count(hashlib.md5(packet).hexdigest().upper().encode()) == 3


def test_imagemagick_s_texts_lose_it():
    texts = PngImagePlugin.PngInfo()
    for name, block in (("exif", exif()), ("xmp", XMP), ("iptc", IPTC), ("8bim", RESOURCES)):
        texts.add_text(f"Raw profile type {name}", f"\n{name}\n{len(block):8}\n{block.hex()}\n", zip=True)
    texts.add_text("exif:GPSLatitude", "48/1, 51/1, 30/1")
    texts.add_text("exif:Make", "A camera maker")
    image = opened(stegra.hide(saved(photo(), pnginfo=texts), "x", KEY).data)
    assert [name for name in image.text if "exif:" in name] == ["exif:Make"]
    profiles = [bytes.fromhex(text.split(maxsplit=2)[2]) for name, text in image.text.items() if "Raw" in name]
    assert len(profiles) == 4
    assert not leaks(b"".join(profiles))
    assert image.getexif()[0x010F] == "A camera maker"


def test_a_gps_directory_that_names_no_place_is_left_alone():
    tags = Image.Exif()
    tags.get_ifd(0x8825)[0] = b"\2\3\0\0"
    cover = saved(photo(), "JPEG", exif=tags)
    stego = stegra.hide(cover, "x", KEY)
    assert (opened(stego.data).info["exif"], stego.notes) == (opened(cover).info["exif"], ())


@pytest.mark.parametrize(("format", "options"), [("TIFF", {"compression": "tiff_lzw"}), ("WEBP", {"lossless": True})])
def test_stripping_keeps_the_turn_and_leaves_the_secret_alone(format, options):
    tags = Image.Exif()
    tags[0x0112], tags[0x010F] = 6, "A camera maker"
    secret = saved(photo(size=(8, 8)), "JPEG", exif=exif())
    stego = stegra.hide(saved(photo(), format, exif=tags, **options), {"a.jpg": secret}, KEY, strip_metadata=True).data
    assert b"camera maker" not in stego
    turn = (
        tifffile.TiffFile(io.BytesIO(stego)).pages[0].tags[274].value
        if format == "TIFF"
        else opened(stego).getexif()[274]
    )
    assert (turn, stegra.reveal(stego, KEY).data) == (6, secret)


@pytest.mark.skipif(not shutil.which("exiftool"), reason="exiftool is not installed")
@pytest.mark.parametrize("path", real_files(".jpg", ".heic", ".tiff"), ids=lambda path: path and Path(path).name)
def test_exiftool_finds_no_place_in_a_real_file(path):
    try:
        stego = stegra.hide(path, "x", KEY).data
    except (stegra.CapacityError, stegra.ImageError):
        return
    tags = subprocess.run(["exiftool", "-s", "-a", "-ee", "-"], input=stego, capture_output=True).stdout
    assert b"FileType" in tags
    assert not re.search(rb"^(GPSPosition|GPSCoordinates|City|Country\S*) +: \S", tags, re.MULTILINE)
