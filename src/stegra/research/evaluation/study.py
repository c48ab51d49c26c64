"""What an evaluation is asked to do. Every field is also an option of the command."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from stegra.errors import InputError
from stegra.methods.names import METHODS, PICTURE_METHODS
from stegra.support.fields import check, setting

OTHERS = ("default", "robust", "none", "steghide")
DETECTORS = ("features", "srm", "dctr", "xunet", "none")


@dataclass(frozen=True)
class Study:
    methods: tuple[str, ...]
    rates: tuple[float, ...]
    detectors: tuple[str, ...] = ("features",)
    grey_256: bool = setting(False, "Make every image grey and 256 × 256 first, as the DCT paper does.")
    quality: int = setting(0, "Save every image as a JPEG of this quality first.", least=0)
    limit: int = setting(0, "Use only this many images.", least=0)
    lpips: int = setting(0, "Measure LPIPS on this many images. It takes about a second each.", least=0)
    score: bool = setting(False, "Add the DCT paper's reward at fixed weights, with the shipped Xu-Net.")
    attacks: int = setting(
        0, "stegot: measure recovery after noise, JPEG, cropping and rotation on this many pairs.", least=0
    )
    seed: int = setting(0, "Decides the messages, the keys and the folds.", least=0)

    @classmethod
    def of(
        cls, methods: str | Sequence[str], rates: float | Sequence[float], detectors: Any = "features", **options: Any
    ) -> "Study":
        study = cls(_distinct(methods), _distinct(rates), _distinct(detectors), **options)
        check(study)
        for name, known in [(m.partition(":")[0], METHODS + PICTURE_METHODS + OTHERS) for m in study.methods] + [
            (detector, DETECTORS) for detector in study.detectors
        ]:
            if name not in known:
                raise InputError(f"{name!r} is not known", f"choose one of {', '.join(known)}")
        if not study.methods or not study.rates or not all(0 < rate < math.inf for rate in study.rates):
            raise InputError("an evaluation needs a method, and a rate above 0")
        if study.quality > 100:
            raise InputError(f"a JPEG quality is at most 100, not {study.quality}")
        return study


def _distinct(values: Any) -> tuple[Any, ...]:
    return (values,) if isinstance(values, str | int | float) else tuple(dict.fromkeys(values))
