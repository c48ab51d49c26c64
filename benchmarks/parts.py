"""The costs beside conseal's, and the coder beside pySTC, at 512 × 512."""

import io
import subprocess
from collections.abc import Iterator
from functools import partial

import conseal
import numpy as np
from PIL import Image
from scipy import optimize
from skimage import data
from timing import least_time

from stegra.coding import syndrome
from stegra.coding.probabilities import Alphabet, Costs
from stegra.imaging import dct
from stegra.imaging.formats.jpeg import Jpeg
from stegra.imaging.texture import hill
from stegra.methods.costs.uniward import j_uniward

_PYSTC = """
import ctypes, sys, time, numpy as np, pystc
costs, bits = np.load("costs.npy"), int(sys.argv[1])
cover, stego = np.full((2, len(costs)), 128, np.int32)
three = np.stack([costs, 0 * costs, costs], 1).copy()
message = np.random.default_rng(0).integers(2, size=bits, dtype=np.uint8)
arrays = [np.ctypeslib.as_ctypes(array.ravel()) for array in (cover, three, message, stego)]
started = time.perf_counter()
pystc.stc.stc_hide(len(costs), *arrays[:2], bits, *arrays[2:])
print(time.perf_counter() - started, costs[stego != 128].sum())
"""


def lost(costs: np.ndarray, spent: float, bits: float) -> str:
    """The share of the payload that an ideal coder would have carried on top, at the same cost."""

    def chance(lambda_: float) -> np.ndarray:
        return 1 / (np.exp(np.minimum(lambda_ * costs.astype(float), 600)) + 2)

    p = chance(optimize.brentq(lambda lambda_: 2 * chance(lambda_) @ costs - spent, 0.1, 500))
    return f"{1 + bits / (2 * p * np.log2(p) + (1 - 2 * p) * np.log2(1 - 2 * p)).sum():.1%}"


def beside_references(pystc: str) -> Iterator[dict[str, str]]:
    def row(task: str, peer: str, ours: float, theirs: float) -> dict[str, str]:
        return {
            "task": task,
            "peer": peer,
            "ours": f"{1e3 * ours:.2f} ms",
            "theirs": f"{1e3 * theirs:.1f} ms",
            "times as fast": f"{theirs / ours:.0f}",
        }

    grey, file = data.camera(), io.BytesIO()
    Image.fromarray(grey).save(file, "jpeg", quality=85)
    jpeg = Jpeg(file.getvalue())
    blocks, steps = jpeg.planes(jpeg.coefficients)[0], jpeg.components[0].steps
    decompressed = dct.to_plane(dct.inverse(blocks * steps.astype(float))).astype(float) + 128
    theirs = least_time(partial(conseal.juniward._costmap.compute_cost, decompressed, steps))
    yield row("J-UNIWARD costs", "conseal", least_time(partial(j_uniward, blocks, steps)), theirs)
    conseal.set_backend(conseal.BACKEND_RUST)
    theirs = least_time(partial(conseal.hill._costmap.compute_cost, grey))
    yield row("HILL costs", "conseal in Rust", least_time(partial(hill, grey[..., None])), theirs)
    np.save("costs.npy", costs := hill(grey[..., None]).ravel())
    for rate in (0.2, 0.4):
        numbers, digits = np.zeros(len(costs), np.int16), np.zeros(int(rate * len(costs) / np.log2(3)), np.uint8)

        def embed(numbers: np.ndarray = numbers, digits: np.ndarray = digits) -> None:
            numbers[:] = 0
            syndrome.embed(numbers, Costs(costs, costs), Alphabet(3, -9, 9), digits, bytes(32))

        ours, bits = least_time(embed), int(rate * len(costs))
        # pySTC can abort the process that calls it.
        done = subprocess.run([pystc, "-c", _PYSTC, str(bits)], stdout=subprocess.PIPE, text=True)
        theirs, spent = map(float, done.stdout.split()[-2:]) if done.returncode == 0 else (np.nan, None)
        losses = {
            "our loss": lost(costs, costs[numbers != 0].sum(), bits),
            "their loss": lost(costs, spent, bits) if spent else "did not run",
        }
        yield row(f"coding {rate} bpp", "pySTC", ours, theirs) | losses
