"""stegra train policy"""

from pathlib import Path

from stegra.checkpoints import Checkpoint
from stegra.training import selection, steering
from stegra.training.settings import PolicySettings


def train(folder: Path, out: Path, settings: PolicySettings) -> Checkpoint:
    return (selection if settings.method == "ppo" else steering).train(folder, out, settings)
