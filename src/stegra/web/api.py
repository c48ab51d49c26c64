"""What the page asks for. These endpoints are internal: the page and the server change together."""

from typing import Any

from fastapi import APIRouter, Response
from pydantic import Base64Bytes, BaseModel

from stegra.api import inspecting
from stegra.crypto import passphrases
from stegra.crypto.recipients import Identity
from stegra.errors import StegoError
from stegra.support import tables
from stegra.web import downloads, previews, reports, wording
from stegra.web.hiding import Order
from stegra.web.locks import Lock
from stegra.web.revealing import Search
from stegra.web.room import Question, Weight
from stegra.web.uploads import Contents, File

router = APIRouter()


class Pair(BaseModel):
    cover: Base64Bytes
    stego: Base64Bytes


class Images(BaseModel):
    images: list[File]


@router.post("/weigh")
def weigh(cover: File) -> Response:
    weight = Weight.of(cover.data)
    return answer({"weight": weight.model_dump(), "preview": previews.of_file(cover.data, previews.SMALL)})


@router.post("/room")
def room(question: Question) -> Response:
    return answer(question.answer())


@router.post("/pack")
def pack(secret: Contents) -> Response:
    return answer({"bytes": len(secret.gathered().secret.pack())})


@router.post("/preview")
def preview(picture: File) -> Response:
    with wording.advising("choose another picture, or hide this one under “Files”"):
        return answer({"preview": previews.of_file(picture.data, previews.SMALL)})


@router.post("/review")
def review(lock: Lock) -> Response:
    return answer(lock.review())


@router.post("/passphrase")
def passphrase() -> Response:
    return answer({"passphrase": passphrases.generated()})


@router.post("/keygen")
def keygen() -> Response:
    identity = Identity()
    public = f"{identity.recipient}\n".encode()
    return answer(
        {
            "recipient": str(identity.recipient),
            "identity": downloads.offered("identity.txt", identity.as_file()),
            "public": downloads.offered("public-key.txt", public),
        }
    )


@router.post("/hide")
def hide(order: Order) -> Response:
    return answer(order.carried_out())


@router.post("/compare")
def compare(pair: Pair) -> Response:
    return answer(previews.views(pair.cover, pair.stego))


@router.post("/reveal")
def reveal(search: Search) -> Response:
    return answer(search.carried_out())


@router.post("/inspect")
def inspect(request: Images) -> Response:
    return answer({"images": [{"name": image.name, **_inspected(image.data)} for image in request.images]})


def answer(facts: dict[str, Any], status: int = 200) -> Response:
    return Response(tables.as_json(facts), status, media_type="application/json")


def _inspected(image: bytes) -> dict[str, Any]:
    try:
        found = reports.of_inspection(inspecting.inspect(image))
        return found | {"preview": previews.of_file(image, previews.SMALL)}
    except StegoError as error:
        return {"failure": wording.failure(error)}
