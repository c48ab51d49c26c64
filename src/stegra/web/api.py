"""What the page asks for. Files travel as base64 inside JSON, which stays in memory; a form upload would go to disk."""

import base64
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from typing import Any, TypeVar

import numpy as np
from fastapi import APIRouter, Response
from pydantic import Base64Bytes, BaseModel

from stegra.api import comparing, hiding, pictures, revealing
from stegra.container import gathering
from stegra.errors import InputError, OutputError, StegoError
from stegra.forensics.vetting import DetectableError
from stegra.imaging import metrics, names, view
from stegra.imaging.formats import pillow
from stegra.imaging.picture import Picture
from stegra.schemes.stego import Stego
from stegra.support import tables

Result = TypeVar("Result")

router = APIRouter()

_PREVIEW = 900  # pixels a side
_BACKGROUND = 160  # under what is transparent, so that both dark and light logos show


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
    return _answer(
        asdict(_as_a_jpeg_if_need_be(partial(hiding.survey, request.image))) | {"preview": _preview(request.image)}
    )


@router.post("/hide")
def hide(request: Hiding) -> Response:
    stego: Stego
    if request.picture:
        stego = pictures.hide_image(
            request.image, request.picture.data, request.passphrase, strip_metadata=request.strip_metadata
        )
    else:
        secret = request.text or gathering.of_files((file.name, file.data) for file in request.files)
        options: dict[str, Any] = {"robust": request.robust, "strip_metadata": request.strip_metadata}
        stego = _as_a_jpeg_if_need_be(partial(hiding.hide, request.image, secret, request.passphrase, **options))
    return _answer(
        stego.facts()
        | {"summary": stego.summary(), "suffixes": names.SUFFIXES[stego.format], "data": _text(stego.data)}
    )


@router.post("/compare")
def compare(request: Pair) -> Response:
    before, after = comparing.alike(request.image, request.stego)
    changes, gain = metrics.amplified_difference(before, after)
    previews = {"after": _preview(request.stego), "changes": _thumbnail(Picture(changes[..., None]))}
    return _answer(asdict(comparing.measure(before, after)) | previews | {"gain": gain})


@router.post("/reveal")
def reveal(request: Revealing) -> Response:
    secret = revealing.reveal(request.image, request.passphrase)
    if not secret.files:
        with suppress(InputError):
            return _answer({"text": secret.text, "files": []})
    files = {name: data for name, data in secret.as_files.items() if not name.endswith("/")}
    answer: dict[str, Any] = {"files": [{"name": name, "data": _text(data)} for name, data in files.items()]}
    if len(files) == 1:
        with suppress(StegoError):
            answer["preview"] = _preview(secret.data if secret.is_single else next(iter(files.values())))
    return _answer(answer)


def _as_a_jpeg_if_need_be(work: Callable[..., Result]) -> Result:
    """The page names its own download, so it takes the advice that the command would give."""
    try:
        return work()
    except DetectableError as refusal:
        try:
            return work(format="jpeg")
        except OutputError:
            raise refusal from None


def _answer(facts: dict[str, Any]) -> Response:
    return Response(tables.as_json(facts), media_type="application/json")


def _text(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _preview(file: bytes) -> str:
    """Drawn here, because browsers cannot show every format, and must not be handed a stranger's file to show."""
    return _thumbnail(view.shown(file))


def _thumbnail(picture: Picture) -> str:
    image = picture.image()
    image.thumbnail((_PREVIEW, _PREVIEW))
    small = Picture(np.atleast_3d(np.asarray(image)), picture.profile).in_srgb()
    on_grey = Picture(np.rint(small.over(_BACKGROUND)).astype(np.uint8))
    return "data:image/jpeg;base64," + _text(pillow.encode(on_grey.image(), "jpeg", quality=92))
