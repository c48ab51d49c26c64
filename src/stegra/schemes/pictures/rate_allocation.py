"""The one rule that shares the error between the stego image and the secret."""

import numpy as np

from stegra.imaging.picture import Picture
from stegra.schemes.pictures import codec

_STEGO_WEIGHT = 1.5
_PROBE_ERROR = 1.2
_ERRORS = np.geomspace(codec.FINEST_ERROR + 0.05, 4000, 400)
_EXACT_BITS = 1.2  # what lossless coding takes for each sample, over the finest lossy coding

# The least squared error at which changes can carry so many bits is that of a discrete Gaussian.
_STEPS = np.arange(-200, 201)
_CHANCES = np.exp(-np.minimum(_STEPS**2 / (2 * np.geomspace(0.15, 40, 200)[:, None] ** 2), 500))
_CHANCES /= _CHANCES.sum(axis=1, keepdims=True)
_STEGO_BITS, _STEGO_ERRORS = -(_CHANCES * np.log2(_CHANCES)).sum(axis=1), _CHANCES @ _STEPS**2


def shared_error(secret: Picture, cover_samples: int, weight: float) -> tuple[float, float]:
    """The secret's MSE (0 for lossless) that minimises it plus 1.5 × `weight` times the stego's, and about its bits.

    One probe fixes the secret's curve of bits b for each sample against error e: exp(b / 1.1) − 1 ∝ e^−0.656. That is
    half a bit for each halving of the error where the picture is rich, and less where it is smooth.
    """
    samples = secret.colour.size
    probed = codec.bits_at(secret, _PROBE_ERROR) / samples
    lossy = 1.1 * np.log1p(np.expm1(probed / 1.1) * (_ERRORS / _PROBE_ERROR) ** -0.656)
    errors = np.append(0, _ERRORS)
    bits = samples * np.append(lossy[0] + _EXACT_BITS, lossy)
    best = np.argmin(
        errors + _STEGO_WEIGHT * weight * np.interp(bits / cover_samples, _STEGO_BITS, _STEGO_ERRORS, right=1e9)
    )
    return float(errors[best]), float(bits[best])
