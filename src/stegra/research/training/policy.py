"""stegra train policy"""

from pathlib import Path

from stegra.research.training import selection, steering
from stegra.research.training.settings import PolicySettings
from stegra.support.checkpoints import Checkpoint


def train(folder: Path, out: Path, settings: PolicySettings) -> Checkpoint:
    return (selection if settings.method == "ppo" else steering).train(folder, out, settings)
