"""StegOT: two U-Nets with optimal transport at their bridges, beside a closed-form shortcut or as published."""

from stegra.nets import from_arrays
from stegra.nets.devices import best_device
from stegra.nets.stegot.model import StegOT
from stegra.nets.stegot.published import Published
from stegra.nets.stegot.shortcut import WithShortcut
from stegra.support.checkpoints import Checkpoint


def of(checkpoint: Checkpoint) -> StegOT:
    """Ready for use. Only the U-Nets go to a GPU: what the format needs to be exact is computed on the CPU."""
    preset, mcot = checkpoint.facts["preset"], checkpoint.facts["mcot"]
    model: StegOT
    if checkpoint.facts.get("shortcut", True):
        model = WithShortcut.shaped_like(checkpoint.arrays, preset, mcot)
    else:
        model = Published(preset, mcot)
    from_arrays(model, checkpoint.arrays)
    model.hider.to(best_device())
    model.revealer.to(best_device())
    return model.eval().requires_grad_(False)
