"""Make another person's text safe for a file system or a terminal."""

import re
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import PurePosixPath

_CONTROLS = "\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff"  # with those that reverse the text
_DRIVES_TERMINAL = re.compile(f"[{_CONTROLS}]")
_NOT_IN_NAMES = re.compile(f"[{_CONTROLS}\t\n\\\\]")
_WINDOWS_SIGNS = re.compile(r'[<>:"|?*]|[. ]$')
_WINDOWS_DEVICES = re.compile(r"(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[\d¹²³]) *(\.|$)", re.IGNORECASE)
_LONGEST_NAME = 255
_DEEPEST = 100


def printable(text: str) -> str:
    """With control characters spelled out, except tabs and line ends."""
    return _DRIVES_TERMINAL.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: object) -> str:
    return printable(str(text)).replace("\n", "\\n").replace("\t", "\\t")


def safe_paths(names: Iterable[str], platform: str = sys.platform) -> list[str]:
    """Relative paths that stay inside a folder, and of which no two collide."""
    given: dict[tuple[str, str], str] = {}  # the folders so far: (safe parent, name as sent) -> safe path
    taken: set[str] = set()
    attempts: dict[str, Iterator[int]] = defaultdict(lambda: count(1))

    def claim(parent: str, part: str) -> str:
        name = _safe_name(part, platform)
        while True:
            path = parent + _numbered(name, next(attempts[parent + name]))
            same = path if platform == "linux" else unicodedata.normalize("NFC", path).casefold()
            if same not in taken:
                taken.add(same)
                return path

    paths = []
    for name in names:
        parts = [part for part in name.split("/") if part not in ("", ".", "..")][-_DEEPEST:] or ["unnamed"]
        path = ""
        for folder in parts if name.endswith("/") else parts[:-1]:
            if (path, folder) not in given:
                given[path, folder] = claim(path, folder) + "/"
            path = given[path, folder]
        paths.append(path if name.endswith("/") else claim(path, parts[-1]))
    return paths


def _safe_name(name: str, platform: str) -> str:
    name = _NOT_IN_NAMES.sub("_", name)
    # A legacy locale cannot name a file with every letter. Those that it lacks become "u65e5" and the like.
    encoding = sys.getfilesystemencoding()
    name = name.encode(encoding, "backslashreplace").decode(encoding).replace("\\", "")
    if platform == "win32":
        name = _WINDOWS_SIGNS.sub("_", name)
        if _WINDOWS_DEVICES.match(name):
            name = "_" + name
    return name


def _numbered(name: str, number: int) -> str:
    """`name`, or "name (2)" and so on, cut to what a file system takes. A short suffix stays at the end."""
    suffix = PurePosixPath(name).suffix if len(PurePosixPath(name).suffix) <= 16 else ""
    ending = (f" ({number})" if number > 1 else "") + suffix
    return name.removesuffix(suffix).encode()[: _LONGEST_NAME - len(ending.encode())].decode(errors="ignore") + ending
