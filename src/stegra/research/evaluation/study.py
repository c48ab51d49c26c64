"""How an evaluation is set up. Every field is also an option of the command."""

from dataclasses import dataclass

from stegra.errors import InputError
from stegra.support.fields import check, setting


@dataclass(frozen=True)
class Study:
    grey_256: bool = setting(False, "Make every image grey and 256 × 256 first, as the DCT paper does.")
    quality: int = setting(0, "Save every image as a JPEG of this quality first.", least=0)
    of_limit: bool = setting(False, "Count each rate as a multiple of the payload that should give 65% detection.")
    steps: int = setting(
        0, "Train each network for this many steps on each fold, and not for its usual number.", least=0
    )
    limit: int = setting(0, "Use only this many images.", least=0)
    lpips: int = setting(0, "Measure LPIPS on this many images. It takes about a second each.", least=0)
    score: bool = setting(False, "Add the DCT paper's reward at fixed weights, with the shipped Xu-Net.")
    attacks: int = setting(
        0, "stegot: reveal after noise, blanking, turning and JPEG, on this many pairs of each folder.", least=0
    )
    save_pairs: bool = setting(False, "Write every cover and stego image into the results' folder, under pairs.")
    seed: int = setting(0, "Decides the messages, the keys and the folds.", least=0)

    def __post_init__(self) -> None:
        check(self)
        if self.quality > 100:
            raise InputError(f"a JPEG quality is at most 100, not {self.quality}")
