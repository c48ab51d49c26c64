"""Run StegOT on images of any size. Tiles overlap, and each keeps only its middle, so that no seam shows."""

from collections.abc import Callable
from itertools import product

import numpy as np
import torch
from torch import Tensor

from stegra.nets.stegot.blocks import group, ungroup
from stegra.nets.stegot.model import PATCH, SLOTS, Scramble, StegOT
from stegra.nets.stegot.unet import TILE

_OVERLAP = 4  # patches
_BATCH = 16_384  # patches


def patches(pixels: np.ndarray) -> Tensor:
    """uint8 [height, width, 3] -> [rows, columns, 192], of the whole patches."""
    return group(torch.from_numpy(np.array(pixels[None, : len(pixels) // 8 * 8, : pixels.shape[1] // 8 * 8])), 8)[0]


@torch.inference_mode()
def conceal(
    model: StegOT, cover: np.ndarray, usable: np.ndarray, secret: np.ndarray, key: bytes, bypass: bool = False
) -> np.ndarray:
    """The stego's pixels. `usable` lists the cover's patches that may change, and is no shorter than the secret."""
    under, hidden = patches(cover), patches(secret)
    rows, columns = (
        np.arange(have) * total // have for have, total in zip(hidden.shape[:2], under.shape[:2], strict=True)
    )
    payload = torch.empty(*hidden.shape[:2], SLOTS)

    def of_tile(y: np.ndarray, x: np.ndarray) -> Tensor:
        return model.payload(_tile(under, rows[y], columns[x]), _tile(hidden, y, x), bypass)[0]

    _by_tiles(of_tile, payload)
    flat, batches = under.view(-1, PATCH), torch.from_numpy(usable).split(_BATCH)
    scramble = Scramble(key, payload.shape[0] * payload.shape[1], len(usable))
    slots = scramble.put(payload.view(-1, SLOTS), _slots(model, under, usable))
    for batch, wanted in zip(batches, slots.split(_BATCH), strict=True):
        flat[batch] = torch.from_numpy(model.fixed_rounder(model.filled(flat[batch].float(), wanted).numpy()))
    stego = cover.copy()
    stego[: 8 * len(under), : 8 * under.shape[1]] = ungroup(under[None], 8)[0].numpy()
    return stego


@torch.inference_mode()
def received(model: StegOT, stego: np.ndarray, usable: np.ndarray, grid: tuple[int, int], key: bytes) -> Tensor:
    """The payload of a secret with this grid of patches: [rows, columns, SLOTS]."""
    slots = _slots(model, patches(stego), usable)
    return Scramble(key, grid[0] * grid[1], len(usable)).take(slots).reshape(*grid, SLOTS)


@torch.inference_mode()
def recover(
    model: StegOT, stego: np.ndarray, usable: np.ndarray, grid: tuple[int, int], key: bytes, bypass: bool = False
) -> np.ndarray:
    payload, secret = received(model, stego, usable, grid, key), torch.empty(*grid, PATCH, dtype=torch.uint8)
    _by_tiles(lambda y, x: model.restore(_tile(payload, y, x), bypass)[0].nan_to_num().round().clamp(0, 255), secret)
    return ungroup(secret[None], 8)[0].numpy()


def _slots(model: StegOT, image: Tensor, usable: np.ndarray) -> Tensor:
    """[rows, columns, 192] -> [usable patches, SLOTS]."""
    slots = torch.empty(len(usable), SLOTS)
    for batch, out in zip(torch.from_numpy(usable).split(_BATCH), slots.split(_BATCH), strict=True):
        out[:] = model.slots(image.view(-1, PATCH)[batch].float())
    return slots


def _by_tiles(network: Callable[[np.ndarray, np.ndarray], Tensor], out: Tensor) -> None:
    """`network` gets a tile's rows and columns, and gives [1, TILE, TILE, channels]."""
    for (y, top, bottom), (x, left, right) in product(_tiles(out.shape[0]), _tiles(out.shape[1])):
        out[top:bottom, left:right] = network(y, x)[0, top - y[0] : bottom - y[0], left - x[0] : right - x[0]]


def _tile(image: Tensor, rows: np.ndarray, columns: np.ndarray) -> Tensor:
    return image[rows[:, None], columns][None].float()


def _tiles(length: int) -> list[tuple[np.ndarray, int, int]]:
    """Along one axis: each tile's patches, and the range that it keeps. A short axis is repeated to fill a tile."""
    if length <= TILE:
        return [(np.arange(TILE) % length, 0, length)]
    count = -(-(length - _OVERLAP) // (TILE - _OVERLAP))
    starts = [index * (length - TILE) // (count - 1) for index in range(count)]
    cuts = [0, *((starts[i] + TILE + starts[i + 1]) // 2 for i in range(count - 1)), length]
    return [(start + np.arange(TILE), cuts[i], cuts[i + 1]) for i, start in enumerate(starts)]


@torch.inference_mode()
def latents(model: StegOT, cover: np.ndarray, secret: np.ndarray) -> dict[str, np.ndarray]:
    """The hider's latent for the first tile, before and after transport."""
    tile = [
        np.pad(image, ((0, 8 * TILE), (0, 8 * TILE), (0, 0)), "wrap")[: 8 * TILE, : 8 * TILE]
        for image in (cover, secret)
    ]
    before = model.payload(patches(tile[0])[None].float(), patches(tile[1])[None].float())[1]
    if before is None or model.hider.mcot is None:
        return {}
    return {"latent before": before.numpy(), "latent after": model.hider.mcot(before).numpy()}
