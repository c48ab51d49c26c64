"""Files on their way to the page, and the ZIP archives in which several travel as one."""

import base64
import io
import zipfile
import zlib
from collections.abc import Mapping
from typing import Any

from stegra import limits
from stegra.errors import InputError
from stegra.web.uploads import File

MOST_UNZIPPED_BYTES = 300_000_000

_ZIP_SIGNATURE = b"PK\3\4"
_BOUNDED = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # zipfile expands the other methods with no bound on memory


def offered(name: str, data: bytes) -> dict[str, Any]:
    return {"name": name, "size": len(data), "data": as_text(data)}


def as_text(data: bytes) -> str:
    return base64.b64encode(data).decode()


def zipped(files: Mapping[str, bytes]) -> bytes:
    """It records no time. A name that ends in "/" is a folder."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in files.items():
            if name.endswith("/"):
                archive.mkdir(name, 0o700)
            else:
                archive.writestr(zipfile.ZipInfo(name), data)
    return file.getvalue()


def unzipped(file: File) -> list[tuple[str, bytes]]:
    """The files in an archive, but for hidden ones. Any other file stands for itself."""
    if not file.data.startswith(_ZIP_SIGNATURE):
        return [(file.name, file.data)]
    unreadable = InputError(f"{file.name} is a ZIP archive that is damaged, encrypted or of an unusual kind")
    try:
        archive = zipfile.ZipFile(io.BytesIO(file.data))
        members = [member for member in archive.infolist() if _is_shown(member)]
        limits.check(len(members), limits.ALBUM_PHOTOS, "the archive has {} files")
        limits.check(sum(member.file_size for member in members), MOST_UNZIPPED_BYTES, "the archive holds {} bytes")
        if any(member.compress_type not in _BOUNDED for member in members):
            raise unreadable
        return [(member.filename, archive.open(member).read(member.file_size)) for member in members]
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        raise unreadable from None


def _is_shown(member: zipfile.ZipInfo) -> bool:
    return not member.is_dir() and not any(part.startswith(".") for part in member.filename.split("/"))
