"""What a worker does with one cover and one secret picture."""

from dataclasses import dataclass
from random import Random

from stegra.api import comparing
from stegra.imaging import comparison, conversion, view
from stegra.imaging.picture import Picture
from stegra.research.evaluation import pairs
from stegra.research.evaluation.detecting import COVER, STEGO, Extractor
from stegra.research.evaluation.picture_arms import PictureArm, Trip
from stegra.research.evaluation.trials import Outcome
from stegra.research.sample import Sample
from stegra.schemes.pictures.secret import SecretPicture

WRONG_KEY = "a wrong key"
EDITED, RECOVERED = "edited by ", "recovered after "
"""Each begins the name of an example's array, which goes on with the edit."""


@dataclass(frozen=True)
class Measuring:
    extractor: Extractor
    keeps_files: bool
    is_example: bool
    lpips: bool
    attack: bool

    @property
    def recipe(self) -> str:
        return f"{self.extractor.fingerprint} {self.keeps_files} {self.is_example} {self.lpips} {self.attack}"

    def trip(self, arm: PictureArm, contents: list[bytes], random: Random) -> Outcome:
        cover = view.shown(contents[0])
        secret = SecretPicture.of(contents[1])
        trip = arm.trip(contents[0], secret, random, self.attack)
        stego = view.shown(trip.stego)
        hiding = comparison.alike(cover, stego)
        revealing = comparison.alike(secret.picture, trip.recovered)

        figures = {"hide_seconds": trip.hide_seconds, "reveal_seconds": trip.reveal_seconds}
        for side, pair in (("stego", hiding), ("secret", revealing)):
            figures |= {
                f"{side}_{name}": value for name, value in comparing.measure(*pair, self.lpips).figures().items()
            }
        figures["exact"] = figures["secret_mse"] == 0 and secret.fidelity(trip.recovered).psnr == float("inf")
        recovered = _after_damage(trip)
        figures |= {f"after {harm}: found": float(harm in recovered) for harm in trip.damage}
        for harm, picture in recovered.items():
            measured = comparing.measure(*comparison.alike(secret.picture, picture))
            figures |= {f"after {harm}: psnr": measured.psnr_y, f"after {harm}: ssim": measured.ssim}

        # The cover is judged as a lossless image with the stego's channels, so that only the changes tell them apart.
        like_stego = cover if stego.is_grey else cover.in_rgb()
        arrays = self.extractor(COVER, Sample.of(like_stego.samples)) | self.extractor(STEGO, Sample.of(stego.samples))
        if self.keeps_files:
            arrays |= pairs.kept(COVER, conversion.finished(like_stego, "png")) | pairs.kept(STEGO, trip.stego)
        if self.is_example:
            arrays |= (
                dict(zip((COVER, STEGO, "secret", "recovered"), (*hiding, *revealing), strict=True)) | trip.latents
            )
            arrays |= {EDITED + harm: view.shown(damage.stego).colour for harm, damage in trip.damage.items()}
            arrays |= {RECOVERED + harm: picture.colour for harm, picture in recovered.items()}
        return Outcome(figures, arrays)


def _after_damage(trip: Trip) -> dict[str, Picture]:
    pictures = {harm: damage.recovered for harm, damage in trip.damage.items()} | {WRONG_KEY: trip.with_wrong_key}
    return {harm: picture for harm, picture in pictures.items() if picture}
