"""What a worker does with one cover and one secret picture."""

from dataclasses import dataclass
from random import Random

from stegra.api import comparing
from stegra.imaging import comparison, conversion, view
from stegra.research.evaluation import pairs
from stegra.research.evaluation.judging import COVER, STEGO, Witness
from stegra.research.evaluation.picture_arms import WRONG_KEY, PictureArm
from stegra.research.evaluation.trials import Outcome
from stegra.research.sample import Sample
from stegra.schemes.pictures.secret import SecretPicture


@dataclass(frozen=True)
class Measuring:
    witness: Witness
    keeps_files: bool
    is_example: bool
    lpips: bool
    attack: bool

    @property
    def recipe(self) -> str:
        return f"{self.witness.fingerprint} {self.keeps_files} {self.is_example} {self.lpips} {self.attack}"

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
        for harm, damaged in trip.after_damage.items():
            measured = comparing.measure(*comparison.alike(secret.picture, damaged))
            figures |= {f"after {harm}: psnr": measured.psnr_y, f"after {harm}: ssim": measured.ssim}

        # The cover is judged as a lossless image with the stego's channels, so that only the changes tell them apart.
        like_stego = cover if stego.is_grey else cover.in_rgb()
        arrays = self.witness(COVER, Sample.of(like_stego.samples)) | self.witness(STEGO, Sample.of(stego.samples))
        if self.keeps_files:
            arrays |= pairs.kept(COVER, conversion.finished(like_stego, "png")) | pairs.kept(STEGO, trip.stego)
        if self.is_example:
            arrays |= (
                dict(zip((COVER, STEGO, "secret", "recovered"), (*hiding, *revealing), strict=True)) | trip.latents
            )
            if WRONG_KEY in trip.after_damage:
                arrays[WRONG_KEY] = trip.after_damage[WRONG_KEY].colour
        return Outcome(figures, arrays)
