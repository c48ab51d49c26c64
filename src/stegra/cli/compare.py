"""stegra compare"""

from dataclasses import asdict
from pathlib import Path

import click

from stegra.cli import console, delivery, options

_LINES = {
    "psnr": "PSNR    {:.2f} dB",
    "psnr_y": "PSNR Y  {:.2f} dB",
    "mse": "MSE     {:.4f}",
    "rmse": "RMSE    {:.4f}",
    "mae": "MAE     {:.4f}",
    "ssim": "SSIM    {:.6f}",
    "lpips": "LPIPS   {:.6f}",
}


@click.command()
@click.argument("a", type=options.PATH)
@click.argument("b", type=options.PATH)
@click.option("--lpips", is_flag=True, help="Add LPIPS. It needs the neural extra, and downloads VGG-16 once (530 MB).")
@click.option("--figure", type=options.PATH, help="Draw both, their difference and histograms in this PNG.")
@options.force
@options.reporting
def compare(a: str, b: str, lpips: bool, figure: str | None, force: bool, as_json: bool) -> None:
    """Say how far two images lie apart.

    \b
    Example:
      stegra compare photo.jpg holiday.jpg --figure difference.png
    """
    from stegra.api import comparing

    inputs = options.inputs(a, b)
    if figure:
        delivery.check_figure(figure, force, inputs)
    drawn = b""
    with console.progress():
        images = comparing.alike(options.image(a), options.image(b))
        facts = asdict(comparing.measure(*images, lpips))
        if figure:
            from stegra.research import figures

            drawn = figures.comparison(*images, (Path(a).name, Path(b).name))
    piped = delivery.write(figure, drawn, force) if figure else False
    if as_json:
        console.report(facts, err=piped)
        return
    for name, line in _LINES.items():
        if facts[name] is not None:
            console.say(line.format(facts[name]), err=piped)
