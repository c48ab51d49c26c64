"""A user's methods, rates and detectors as objects. No name is parsed after this."""

import math
import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Real
from typing import Any, TypeVar

from stegra.api.pictures import picture_scheme
from stegra.errors import InputError
from stegra.methods import registry as methods
from stegra.research.evaluation.message_arms import OTHERS, Arm, Named
from stegra.research.evaluation.picture_arms import PictureArm, PictureMethod, arm_for
from stegra.research.steganalysis import registry as detectors
from stegra.research.steganalysis.base import Detector
from stegra.schemes.registry import PICTURE_METHODS
from stegra.support.registry import name_of, users_object

Value = TypeVar("Value")


def listed(choice: Any) -> list[Any]:
    """One thing or several, without repeats. A torch module may be iterable, and is still one thing."""
    if isinstance(choice, str | os.PathLike) or callable(choice) or not isinstance(choice, Iterable):
        return [choice]
    several = list(choice)
    return [one for index, one in enumerate(several) if one not in several[:index]]


def arms_of(choices: Any) -> dict[str, Arm | PictureArm]:
    """By their names. A mapping gives the names itself."""
    if isinstance(choices, Mapping):
        return {str(name): _arm(choice) for name, choice in choices.items()}
    chosen = listed(choices)
    lossy_coded = [one for one in chosen if isinstance(one, str) and one.startswith("coded") and "lossless" not in one]
    if lossy_coded == ["coded"]:
        chosen += ["coded:-3", "coded:3"]  # two more points make a curve
    return named((_name(choice), _arm(choice)) for choice in chosen)


def detectors_of(choices: Any) -> list[Detector]:
    parsed: list[Any] = [detectors.parse(choice) for choice in listed(choices) if choice != "none"]
    return [replace(one, name=name) for name, one in named((one.name, one) for one in parsed).items()]


def rates_of(choices: Any) -> list[float]:
    rates = listed(choices)
    if not rates or not all(isinstance(rate, Real) and 0 < float(rate) < math.inf for rate in rates):
        raise InputError("an evaluation needs a rate above 0")
    return [float(rate) for rate in rates]


def named(values: Iterable[tuple[str, Value]], taken: Iterable[str] = ()) -> dict[str, Value]:
    """Two of one name, such as two lambdas, are numbered."""
    found: dict[str, Value] = {}
    for name, value in values:
        free = name
        number = 1
        while free in found or free in taken:
            number += 1
            free = f"{name} ({number})"
        found[free] = value
    return found


def _name(choice: Any) -> str:
    if isinstance(choice, str):
        return choice
    return choice.name if isinstance(choice, PictureMethod) else name_of(choice)


def _arm(choice: Any) -> Arm | PictureArm:
    if isinstance(choice, str):
        name, _, variant = choice.partition(":")
        if choice in OTHERS:
            return OTHERS[choice]
        if name in PICTURE_METHODS:
            return arm_for(picture_scheme(name).variant(variant) if variant else picture_scheme(name))
        if name not in methods.METHODS and not variant:
            known = ", ".join([*methods.METHODS, *PICTURE_METHODS, *OTHERS])
            raise InputError(f"{name!r} is not known", f"choose one of {known}, or write module:function")
        if name not in methods.METHODS:
            choice = users_object(choice)
    return choice if isinstance(choice, PictureMethod) else Named(methods.parse(choice))
