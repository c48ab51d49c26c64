"""The detectors by name. A new one is a file with a `Detector` in it, and a line here."""

import os
from typing import TYPE_CHECKING, Any

from stegra.errors import InputError
from stegra.support import extras
from stegra.support.registry import Registry, users_object

if TYPE_CHECKING:
    from stegra.research.steganalysis.base import Detector

DETECTORS: "Registry[Detector]" = Registry(
    "stegra.research.steganalysis",
    {
        "features": "usual:USUAL",
        "srm": "srm:SRM",
        "dctr": "dctr:DCTR",
        "gfr": "gfr:GFR",
        "jrm": "jrm:JRM",
        "colour": "colour:COLOUR",
        "xunet": "network_detector:XUNET",
        "srnet": "network_detector:SRNET",
    },
)


def parse(choice: Any) -> "Detector":
    """A user's choice as an object: a name, a file from `stegra train xunet`, "module:object", or such an object."""
    if isinstance(choice, os.PathLike) or (isinstance(choice, str) and choice.endswith(".safetensors")):
        return DETECTORS["xunet"].variant(str(os.fspath(choice)).removeprefix("xunet:"))
    if not isinstance(choice, str):
        return _of_object(choice)
    name, _, variant = choice.partition(":")
    if name in ("xunet", "srnet"):
        extras.require("neural", name)
    if name in DETECTORS:
        return DETECTORS[name].variant(variant) if variant else DETECTORS[name]
    if not variant:
        raise InputError(f"{name!r} is not a detector", f"choose one of {', '.join(DETECTORS)} or none")
    return _of_object(users_object(choice))


def _of_object(choice: Any) -> "Detector":
    from stegra.research.steganalysis.base import Detector
    from stegra.research.steganalysis.feature_detector import FeatureDetector
    from stegra.research.steganalysis.network_detector import NetworkDetector

    if isinstance(choice, Detector):
        return choice
    if hasattr(choice, "state_dict"):
        return NetworkDetector(choice)
    if callable(choice):
        return FeatureDetector(choice)
    raise InputError(
        f"a detector cannot be a {type(choice).__name__}",
        "give an estimator with its feature function, as stegra.research.FeatureDetector(features, estimator)",
    )
