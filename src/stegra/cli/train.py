"""stegra train"""

from importlib import import_module
from pathlib import Path
from typing import Any

import click

from stegra.cli import console, options
from stegra.research.training.settings import PolicySettings, Settings, StegOTSettings, XuNetSettings
from stegra.support import extras


@click.group()
def train() -> None:
    """Train a policy, StegOT or Xu-Net on a folder of photos.

    Run again after an interruption, training goes on where it stopped. With more --steps, --episodes or
    --minutes, it goes further. For several GPUs or machines, start it with `accelerate launch -m stegra train ...` or
    `torchrun -m stegra train ...`.

    \b
    Example:
      stegra train policy photos -o runs/ppo
    """


def _add(name: str, settings: type[Settings], about: str, example: str) -> None:
    @train.command(name, help=f"{about}\n\n\b\nExample:\n  stegra train {name} photos {example}")
    @click.argument("folder", type=click.Path(path_type=Path))
    @click.option(
        "-o",
        "--output",
        "out",
        type=click.Path(path_type=Path),
        default=f"runs/{name}",
        show_default=True,
        help="The folder for the weights, checkpoints and curves.",
    )
    @options.from_fields(settings)
    @options.reporting
    def command(folder: Path, out: Path, as_json: bool, **values: Any) -> None:
        extras.require("neural", "training")
        from stegra.research.training.run import WEIGHTS, is_first_process

        facts = import_module(f"stegra.research.training.{name}").train(folder, out, settings(**values)).facts
        if is_first_process() and as_json:
            console.report({"weights": out / WEIGHTS, **facts})
        elif is_first_process():
            console.inform(f"Wrote {out / WEIGHTS} after {facts['seconds']:,} s of training.")


_add("policy", PolicySettings, "Train the agent of the ppo or the learned method.", "--method ppo -o runs/ppo")
_add("stegot", StegOTSettings, "Train StegOT's hiding and revealing networks.", "--preset small -o runs/stegot")
_add("xunet", XuNetSettings, "Train Xu-Net to detect one method.", "--method hill --rate 0.4 -o runs/xunet")
