"""What the page says of a stego image, and of an inspected one, to someone who is not a specialist."""

from typing import Any

from stegra.api.inspecting import Inspection
from stegra.forensics.signs import Finding
from stegra.schemes.stego import AlbumStego, PictureStego, RobustStego, Stego
from stegra.support.words import counted, in_units
from stegra.web.wording import note, sentence

_SIGNS = {
    "appended": "Extra data follows the end of the image",
    "lsb": "The lowest bits of its pixels were overwritten, as simple hiding tools do",
    "steghide": "It has the traces that the program steghide leaves",
    "outguess": "It has the traces that the programs OutGuess and JSteg leave",
    "f5": "It has the traces that the program F5 leaves",
    "incompatible": "It has tiny changes that saving a photo could not have made",
    "dense": "It has fine noise all over, as when stegra hides a large picture",
    "robust": "It has the pattern of a robust message from stegra",
}


def of_photo(stego: Stego) -> dict[str, Any]:
    """Even in an album each has its own detection, since a photo that was used as it is may give itself away."""
    notes = [note(text) for text in stego.notes if text != stego.detection]
    return {"notes": notes, "detection": sentence(stego.detection), "details": stego.summary()}


def of_secret(stego: Stego, spare: int) -> dict[str, Any]:
    """An album's photos all say the same of these."""
    return {"survives": _survival(stego, spare), "fidelity": _fidelity(stego)}


def of_inspection(found: Inspection) -> dict[str, Any]:
    return {
        "signs": [_sign(finding) for finding in found.findings],
        "grade": found.cover,
        "reasons": [sentence(reason) for reason in found.reasons],
    }


def _survival(stego: Stego, spare: int) -> list[str]:
    if isinstance(stego, RobustStego):
        return [f"It should survive {stego.survives}."]
    lines = ["Copying, and being sent as a file. Editing destroys it, and so does an app that recompresses photos."]
    if isinstance(stego, AlbumStego):
        lines.append(f"Any {counted(spare, 'photo')} may be lost." if spare else "No photo may be lost.")
    return lines


def _fidelity(stego: Stego) -> str:
    if not isinstance(stego, PictureStego):
        return ""
    return "It comes back with its exact pixels." if stego.exact else "It comes back as a likeness, and not exactly."


def _sign(finding: Finding) -> str:
    words = _SIGNS[finding.kind]
    return f"{words} (about {in_units(finding.bytes)})." if finding.bytes else f"{words}."
