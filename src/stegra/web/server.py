"""Serve the page on loopback, to this machine's browser alone."""

import mimetypes
import socket
from collections.abc import Awaitable, Callable
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles

from stegra.errors import InputError, StegoError
from stegra.web import wording
from stegra.web.api import answer, router

MOST_UPLOAD_BYTES = 300_000_000

_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; "
    "frame-ancestors 'none'; form-action 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(f"cannot listen on port {port}: {error.strerror}", "choose another with --port") from None


def serve(listener: socket.socket) -> None:
    uvicorn.Server(uvicorn.Config(application(), log_level="warning", access_log=False)).run([listener])


def application() -> FastAPI:
    # Windows' registry may say otherwise, and a browser then refuses the file.
    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    app = FastAPI(openapi_url=None)
    app.include_router(router, prefix="/api")
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))

    @app.middleware("http")
    async def guard(request: Request, proceed: Callable[[Request], Awaitable[Response]]) -> Response:
        response = _refusal(request) or await proceed(request)
        response.headers.update(_HEADERS)
        return response

    @app.exception_handler(StegoError)
    def failed(request: Request, error: StegoError) -> Response:
        return answer(wording.failure(error), 400)

    @app.exception_handler(RequestValidationError)
    def malformed(request: Request, error: RequestValidationError) -> Response:
        return _error(422, "the request is malformed")  # the usual answer would repeat it, passphrase and all

    return app


def _refusal(request: Request) -> Response | None:
    """Another site's page may send requests here, under its own name (DNS rebinding) or under ours."""
    host = request.headers.get("host", "")
    length = request.headers.get("content-length", "")
    if host.partition(":")[0] not in ("127.0.0.1", "localhost"):
        return _error(403, "this page answers only at 127.0.0.1")
    if request.headers.get("origin", f"http://{host}") != f"http://{host}":
        return _error(403, "requests from other pages are refused")
    if request.method == "POST" and (not length.isdecimal() or "transfer-encoding" in request.headers):
        return _error(411, "an upload must state its length")
    if length.isdecimal() and int(length) > MOST_UPLOAD_BYTES:
        return _error(413, "the files are too large for the page", "choose fewer or smaller ones")
    return None


def _error(status: int, message: str, hint: str = "") -> Response:
    return answer(wording.failure(wording.AdvisedError(message, hint)), status)
