"""Objects by name."""

from collections.abc import Iterator, Mapping
from pkgutil import resolve_name
from typing import Any, TypeVar

from stegra.errors import InputError

Entry = TypeVar("Entry")


class Registry(Mapping[str, Entry]):
    """Each entry is imported when it is first asked for, so listing the names loads neither NumPy nor torch."""

    def __init__(self, package: str, places: Mapping[str, str]) -> None:
        """`places` maps a name to "module:object" within `package`."""
        self._places = {name: f"{package}.{place}" for name, place in places.items()}

    def __getitem__(self, name: str) -> Entry:
        return resolve_name(self._places[name])

    def __contains__(self, name: object) -> bool:
        return name in self._places

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)


def users_object(reference: str) -> Any:
    """What a user named as "module:object"."""
    try:
        return resolve_name(reference)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(
            f"cannot load {reference}: {error}", "write module:name, for a module that Python can import from here"
        ) from None


def name_of(function: object) -> str:
    """For reports. A callable object or a partial function has no name of its own."""
    return getattr(function, "__name__", type(function).__name__)
