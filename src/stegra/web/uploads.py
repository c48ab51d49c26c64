"""What the page sends. Files travel as base64 inside JSON, which stays in memory; a form upload would go to disk."""

from pydantic import Base64Bytes, BaseModel

from stegra.container import gathering
from stegra.container.gathering import Gathered


class Named(bytearray):
    """A file's bytes, with a name where a path has one.

    The library reads it as bytes, and never opens the name. That goes into messages, and with a hidden picture.
    """

    name: str

    def __fspath__(self) -> str:
        return self.name


class File(BaseModel):
    name: str = ""
    data: Base64Bytes

    def named(self) -> Named:
        source = Named(self.data)
        source.name = self.name
        return source


class Contents(BaseModel):
    """A secret: text, or else files."""

    text: str = ""
    files: list[File] = []

    def gathered(self) -> Gathered:
        return gathering.gather(self.text or gathering.of_files((file.name, file.data) for file in self.files))
