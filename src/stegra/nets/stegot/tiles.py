"""Run StegOT on images of any size. Tiles overlap, and each keeps only its middle, so that no seam shows."""

from collections.abc import Callable, Iterable
from itertools import product
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from stegra.nets.stegot import mending, scramble
from stegra.nets.stegot.blocks import group, ungroup
from stegra.nets.stegot.model import PATCH, StegOT
from stegra.nets.stegot.rounding import Rounder
from stegra.nets.stegot.scramble import Scramble
from stegra.nets.stegot.unet import TILE

_OVERLAP = 4  # patches
_BATCH = 16_384  # patches


class Marks(Protocol):
    """Readings that some stego patches must have for a reader who knows no model."""

    @property
    def patterns(self) -> np.ndarray:
        """[192, k]: a patch's readings are its samples times these."""

    def shortfalls(self, places: np.ndarray, readings: np.ndarray) -> np.ndarray:
        """What to add to the readings [n, k] of the patches with these numbers [n]."""


def patches(pixels: np.ndarray) -> Tensor:
    """uint8 [height, width, 3] -> [rows, columns, 192], of the whole patches."""
    return group(torch.from_numpy(np.array(pixels[None, : len(pixels) // 8 * 8, : pixels.shape[1] // 8 * 8])), 8)[0]


@torch.inference_mode()
def conceal(
    model: StegOT,
    cover: np.ndarray,
    usable: np.ndarray,
    secret: np.ndarray,
    key: bytes,
    bypass: bool = False,
    marks: Marks | None = None,
) -> np.ndarray:
    """The stego's pixels. `usable` lists the cover's patches that may change, and is no shorter than the secret."""
    under, hidden = patches(cover), patches(secret)
    flat = under.view(-1, PATCH)
    places = torch.from_numpy(usable)
    count = hidden.shape[0] * hidden.shape[1]
    hosts = places[:count].view(hidden.shape[:2])
    payload = torch.empty(*hidden.shape[:2], model.slots)
    _by_tiles(lambda y, x: model.payload(flat[hosts[y][:, x]][None].float(), _tile(hidden, y, x), bypass)[0], payload)

    sent = payload.view(count, -1)
    slots = _slots(model, under, usable)
    for some, shuffle in _scrambles(model, key, count, len(usable)):
        shuffle.put(sent[:, some], slots[:, some])
    finish = _finishing(model.rounding_metric(sent[None, :: -(-count // _BATCH)])[0], model.unread(), marks)
    for batch, wanted in zip(places.split(_BATCH), slots.split(_BATCH), strict=True):
        flat[batch] = torch.from_numpy(finish(batch.numpy(), model.filled(flat[batch].float(), wanted).numpy()))
    stego = cover.copy()
    stego[: 8 * len(under), : 8 * under.shape[1]] = ungroup(under[None], 8)[0].numpy()
    return stego


def _finishing(metric: Tensor, unread: Tensor, marks: Marks | None) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """(the patches' numbers, their exact samples) -> whole samples that bear the marks."""
    if marks is None:
        rounder = Rounder(metric, unread)
        return lambda places, exact: rounder(exact)
    patterns = torch.from_numpy(marks.patterns)
    cheapest = _moves(torch.linalg.inv(metric.double()).float(), patterns).numpy()
    rounder = Rounder(metric, unread - unread @ patterns @ _moves(unread, patterns))
    return lambda places, exact: rounder(exact + marks.shortfalls(places, exact @ marks.patterns) @ cheapest)


def _moves(freedom: Tensor, patterns: Tensor) -> Tensor:
    """[k, 192]: the least changes that raise one reading by 1 and keep the rest, if `freedom` is the inverse metric."""
    return torch.linalg.solve(patterns.T @ freedom @ patterns, patterns.T @ freedom)


@torch.inference_mode()
def recover(
    model: StegOT,
    stego: np.ndarray,
    usable: np.ndarray,
    grid: tuple[int, int],
    key: bytes,
    bypass: bool = False,
    is_damaged: bool = False,
) -> np.ndarray:
    """The pixels of a secret with this grid of patches."""
    payload = _received(model, patches(stego), usable, grid, key, is_damaged and model.has_shortcut)
    secret = torch.empty(*grid, PATCH, dtype=torch.uint8)
    _by_tiles(lambda y, x: model.restore(_tile(payload, y, x), bypass)[0].nan_to_num().round().clamp(0, 255), secret)
    return ungroup(secret[None], 8)[0].numpy()


def _received(
    model: StegOT, stego: Tensor, usable: np.ndarray, grid: tuple[int, int], key: bytes, mend: bool
) -> Tensor:
    """The stego's patches -> the payload, as [*grid, slots]."""
    slots = _slots(model, stego, usable)
    payload = torch.empty(*grid, model.slots)
    intact = mending.intact(stego.view(-1, PATCH)[usable], slots) if mend else None
    for some, shuffle in _scrambles(model, key, grid[0] * grid[1], len(slots)):
        taken = shuffle.take(slots[:, some]).view(*grid, -1)
        payload[..., some] = (
            taken if intact is None else mending.mended(taken, intact[shuffle.places].view(taken.shape))
        )
    return payload


def _scrambles(model: StegOT, key: bytes, secret_patches: int, cover_patches: int) -> Iterable[tuple[slice, Scramble]]:
    if model.has_shortcut:
        return scramble.keyed(key, secret_patches, cover_patches, model.slots)
    return [(slice(None), Scramble.none(torch.empty(secret_patches, model.slots)))]


def _slots(model: StegOT, image: Tensor, usable: np.ndarray) -> Tensor:
    """[rows, columns, 192] -> [usable patches, slots]."""
    slots = torch.empty(len(usable), model.slots)
    for batch, out in zip(torch.from_numpy(usable).split(_BATCH), slots.split(_BATCH), strict=True):
        out[:] = model.read(image.view(-1, PATCH)[batch].float())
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
    return {
        "latent before": before.numpy(),
        "latent after": model.hider.mcot(before.to(model.hider.device)).cpu().numpy(),
    }
