"""inspect"""

from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

from stegra.errors import CapacityError, ImageError, OutputError, StegoError
from stegra.forensics import signs, vetting
from stegra.forensics.signs import Finding
from stegra.forensics.vetting import Weakness
from stegra.imaging import view
from stegra.imaging.cover import Cover, CoverOptions, open_cover
from stegra.imaging.source import ImageSource, file_bytes
from stegra.methods.default import SAFEST
from stegra.schemes import adaptive, beacon
from stegra.schemes.robust import planes
from stegra.schemes.robust.lattice import signature
from stegra.schemes.robust.lattice.spectrum import analyse
from stegra.schemes.robust.tiled import finding
from stegra.support.threads import in_background
from stegra.support.words import in_units

_SMALL = 1000  # bytes
_SMALLEST_ROBUST_SIDE = 200


@dataclass(frozen=True)
class Inspection:
    findings: tuple[Finding, ...]
    """Signs of a message. Finding none does not show that there is no message."""
    cover: str
    """How good a cover it is: good, fair, poor or unusable."""
    reasons: tuple[str, ...]
    """Why, in plain words."""
    capacity: int
    """The bytes that `hide` would fit in it, if need be as a JPEG."""

    @property
    def suspicious(self) -> bool:
        return bool(self.findings)

    def facts(self) -> dict[str, Any]:
        return {"suspicious": self.suspicious, **asdict(self)}


def inspect(image: ImageSource) -> Inspection:
    """Whether an image shows signs of a message from any tool, and how good a cover it is. It needs no passphrase."""
    data = file_bytes(image)
    robust = in_background(lambda: _robust_findings(data))
    try:
        cover = open_cover(data, CoverOptions())
    except ImageError as error:
        view.as_stored(data, with_profile=False)  # what no viewer can show is an error, and not a verdict
        return Inspection((*signs.in_container(data), *robust.result()), "unusable", (str(error),), 0)
    weakness = vetting.weakness_of(cover.file)
    findings = [*signs.in_container(data)]
    if cover.was.is_rewritable:
        findings += signs.in_numbers(cover.file, weakness.earlier if weakness else None)
        if all(finding.kind != "dense" for finding in findings) and beacon.is_in(cover.file):
            findings.append(Finding("dense", "it bears the header of stegra hide-image --method stegot"))
    grade, reasons, capacity = _as_a_cover(data, cover, weakness)
    return Inspection((*findings, *robust.result()), grade, tuple(reasons), capacity)


def _as_a_cover(data: bytes, opened: Cover, weakness: Weakness | None) -> tuple[str, list[str], int]:
    if weakness is None:
        grade = "good" if opened.was.is_rewritable else "fair"
        reasons = ["nothing was found in its history that would give a message away"]
    elif opened.file.format == "jpeg":
        grade = "fair"
        reasons = [f"it {weakness.flaw.value}, so it would be compressed afresh"]
    else:
        grade = "poor"
        reasons = [f"it {weakness.flaw.value}, so it is safe only with a JPEG as the result"]
    if not opened.was.is_rewritable:
        reasons.append(f"a {opened.was} file cannot carry a message, so it would be converted")
    try:
        if weakness is None:
            cover = opened
        elif opened.file.format == "jpeg":
            cover = vetting.mended(opened, weakness, CoverOptions())
        else:  # turned upright and in 8 bits, it is another cover, and is vetted as such
            cover = vetting.safe_cover(data, CoverOptions("jpeg"))
        capacity = adaptive.capacity_of(cover, SAFEST.carrier(cover.file), SAFEST, None).content
    except (CapacityError, ImageError, OutputError) as error:
        return "unusable", [*reasons, str(error)], 0
    if not capacity:
        return "unusable", [*reasons, "it is too small or too flat to hide anything in"], 0
    if capacity < _SMALL:
        reasons.append(f"it is small or smooth, and holds only {in_units(capacity)}")
        return "fair" if grade == "good" else grade, reasons, capacity
    return grade, [*reasons, f"it has enough detail to hold {in_units(capacity)}"], capacity


def _robust_findings(data: bytes) -> list[Finding]:
    with suppress(StegoError):
        luma = planes.luma_of(data)
        if any(finding.marks(luma)):
            return [Finding("robust", "it bears the repeating pattern of stegra hide --robust")]
        if min(luma.shape) >= _SMALLEST_ROBUST_SIDE and signature.looks_anchored(analyse(luma, signature.COUNTS)):
            return [Finding("robust", "its broadest features keep clear of zero, as after stegra hide --robust")]
    return []
