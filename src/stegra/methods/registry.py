"""The methods by name. A new one is a file with a `Method` in it, and a line here."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, Union

from stegra.errors import InputError
from stegra.support.registry import Registry, name_of, users_object

if TYPE_CHECKING:
    from stegra.methods.base import Method
    from stegra.methods.custom import CostFunction

METHODS: "Registry[Method]" = Registry(
    "stegra.methods",
    {
        "balanced": "balance.method:BALANCED",
        "si-balanced": "balance.method:SI_BALANCED",
        "learned": "policies.steering:LEARNED",
        "ppo": "policies.selection:PPO",
        "hill": "costs.hill:HILL",
        "s-uniward": "costs.uniward:S_UNIWARD",
        "j-uniward": "costs.uniward:J_UNIWARD",
        "mipod": "costs.mipod:MIPOD",
        "j-mipod": "costs.mipod:J_MIPOD",
        "uerd": "costs.uerd:UERD",
        "si-uniward": "costs.side_informed:SI_UNIWARD",
        "raster": "raster:RASTER",
    },
)

MethodChoice: TypeAlias = Union[str, "CostFunction", None]


def parse(
    choice: MethodChoice, weights: str | os.PathLike[str] | None = None, allow_detectable: bool = False
) -> "Method":
    """A user's choice as an object: None for the default, "name", "name:variant", "module:function" or a function."""
    method = _parsed(choice) if weights is None else _parsed(choice or "learned").with_weights(Path(weights))
    return method.roomiest() if allow_detectable else method


def _parsed(choice: MethodChoice) -> "Method":
    if choice is None:
        from stegra.methods.default import SAFEST

        return SAFEST
    if not isinstance(choice, str):
        return _custom(name_of(choice), choice)
    name, _, variant = choice.partition(":")
    if name in METHODS:
        return METHODS[name].variant(variant) if variant else METHODS[name]
    if not variant:
        raise InputError(f"{name!r} is not a method", f"choose one of {', '.join(METHODS)}, or write module:function")
    return _custom(choice, users_object(choice))


def _custom(name: str, function: object) -> "Method":
    from stegra.methods.custom import CustomCosts

    if not callable(function):
        raise InputError(
            f"a method is a name or a cost function, not {type(function).__name__}",
            f"choose one of {', '.join(METHODS)}",
        )
    return CustomCosts(name, function)
