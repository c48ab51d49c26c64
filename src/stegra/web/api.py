"""What the page asks for. Files travel as base64 inside JSON, which stays in memory; a form upload would go to disk."""

import base64
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from fastapi import APIRouter, Response
from PIL import Image
from pydantic import Base64Bytes, BaseModel

import stegra
from stegra.api import comparison, hiding
from stegra.container.payload import gather_named
from stegra.errors import InputError, StegoError
from stegra.imaging import metrics, names
from stegra.imaging.formats import pillow
from stegra.support import tables

router = APIRouter()

_PREVIEW = 900  # pixels a side


class File(BaseModel):
    name: str = ""
    data: Base64Bytes


class Photo(BaseModel):
    image: Base64Bytes


class Revealing(Photo):
    passphrase: str


class Hiding(Revealing):
    text: str = ""
    files: list[File] = []
    picture: File | None = None
    robust: bool = False
    strip_metadata: bool = False


class Pair(Photo):
    stego: Base64Bytes


@router.post("/capacity")
def capacity(request: Photo) -> Response:
    return _answer(hiding.survey(request.image) | {"preview": _preview(request.image)})


@router.post("/hide")
def hide(request: Hiding) -> Response:
    stego: stegra.Stego
    if request.picture:
        stego = stegra.hide_image(
            request.image, request.picture.data, request.passphrase, strip_metadata=request.strip_metadata
        )
    else:
        secret = request.text or gather_named((file.name, file.data) for file in request.files)
        stego = stegra.hide(
            request.image, secret, request.passphrase, robust=request.robust, strip_metadata=request.strip_metadata
        )
    return _answer(
        stego.facts()
        | {"summary": stego.summary(), "suffixes": names.SUFFIXES[stego.format], "data": _text(stego.data)}
    )


@router.post("/compare")
def compare(request: Pair) -> Response:
    before, after = comparison.alike(request.image, request.stego)
    changes, gain = metrics.amplified_difference(before, after)
    previews = {"after": _thumbnail(pillow.from_array(after)), "changes": _thumbnail(Image.fromarray(changes))}
    return _answer(asdict(comparison.measure(before, after)) | previews | {"gain": gain})


@router.post("/reveal")
def reveal(request: Revealing) -> Response:
    secret = stegra.reveal(request.image, request.passphrase)
    if not secret.files:
        with suppress(InputError):
            return _answer({"text": secret.text, "files": []})
    files = {
        name: data for name, data in (secret.files or {"secret.bin": secret.data}).items() if not name.endswith("/")
    }
    answer: dict[str, Any] = {"files": [{"name": name, "data": _text(data)} for name, data in files.items()]}
    if len(files) == 1:
        with suppress(StegoError):
            answer["preview"] = _preview(secret.data if secret.is_single else next(iter(files.values())))
    return _answer(answer)


def _answer(facts: dict[str, Any]) -> Response:
    return Response(tables.as_json(facts), media_type="application/json")


def _text(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _preview(file: bytes) -> str:
    """Drawn here, because browsers cannot show every format, and must not be handed a stranger's file to show."""
    image = pillow.identify(file)
    image.draft(None, (_PREVIEW, _PREVIEW))
    return _thumbnail(pillow.plain(pillow.upright(image)))


def _thumbnail(image: Image.Image) -> str:
    image.thumbnail((_PREVIEW, _PREVIEW))
    return "data:image/jpeg;base64," + _text(
        pillow.encode(image.convert("RGB"), "jpeg", exif=b"", xmp=b"", icc_profile=None)
    )
