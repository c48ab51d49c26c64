"""Draw the README's pictures into docs/images, from photos that scikit-image ships. Needs Chromium."""

import io
import shutil
import subprocess
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright
from skimage import data

import stegra
from stegra.research import figures

IMAGES = Path(__file__).parent.parent / "docs/images"


def pair() -> None:
    cover, secret, key = data.coffee()[50:350, 75:526], data.chelsea(), stegra.Key()
    stego = stegra.hide_image(cover, secret, key)
    shown = {
        "cover": cover,
        f"stego, {stego.stego_psnr:.1f} dB": np.asarray(Image.open(io.BytesIO(stego.data))),
        f"the secret that it gives back, {stego.secret_psnr:.1f} dB": np.asarray(stegra.reveal_image(stego.data, key)),
    }
    figure, axes = figures.grid(3, 3, (3.6, 2.65))
    for panel, (title, image) in zip(axes, shown.items(), strict=True):
        figures.show(panel, image, title)
    Image.open(io.BytesIO(figures.png(figure))).convert("RGB").save(IMAGES / "pair.jpg", quality=88)


def page() -> None:
    photo = io.BytesIO()
    Image.fromarray(data.coffee()).save(photo, "jpeg", quality=95)
    with (
        subprocess.Popen(["stegra", "ui", "--port", "0"], stdout=subprocess.PIPE, text=True) as server,
        sync_playwright() as playwright,
    ):
        try:
            tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(
                viewport={"width": 1150, "height": 800}
            )
            tab.goto(server.stdout.readline().split()[3])
            tab.get_by_label("Cover photos").set_input_files(
                {"name": "coffee.jpg", "mimeType": "image/jpeg", "buffer": photo.getvalue()}
            )
            tab.get_by_role("radio", name="Files").check()
            tab.get_by_label("Secret files").set_input_files(Path(__file__).parent.parent / "LICENSE")
            for field in ("[name=passphrase]", "[name=again]"):
                tab.fill(field, "correct horse battery staple")
            tab.get_by_role("button", name="Hide it").click()
            tab.get_by_alt_text("Where the photo was changed").wait_for()
            tab.screenshot(path=IMAGES / "page.jpg", full_page=True, quality=85)
        finally:
            server.terminate()


if __name__ == "__main__":
    IMAGES.mkdir(exist_ok=True)
    pair()
    page()
