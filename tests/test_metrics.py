import numpy as np
import pytest
import torch
from samples import photo
from skimage import color, metrics
from torch import nn

import stegra
from stegra.nets import lpips


def pair(mode="RGB", size=(150, 140)):
    a = np.asarray(photo(size=size, mode=mode))
    return a, np.clip(a + np.random.default_rng(0).normal(0, 6, a.shape), 0, 255).astype(np.uint8)


@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_psnr_and_ssim_agree_with_scikit_image(mode):
    a, b = pair(mode)
    found = stegra.compare(a, b)
    lumas = [color.rgb2ycbcr(image if mode == "RGB" else color.gray2rgb(image))[..., 0] for image in (a, b)]
    assert found.psnr == pytest.approx(metrics.peak_signal_noise_ratio(a, b))
    assert found.psnr_y == pytest.approx(metrics.peak_signal_noise_ratio(*lumas, data_range=255))
    assert found.ssim == pytest.approx(metrics.structural_similarity(a, b, channel_axis=2 if mode == "RGB" else None))
    assert (found.rmse**2, found.mae) == pytest.approx(
        (metrics.mean_squared_error(a, b), np.abs(a - b.astype(int)).mean())
    )


def test_images_of_two_sizes_are_refused():
    with pytest.raises(stegra.InputError, match="160 × 128 and 9 × 9"):
        stegra.compare(photo(), photo(size=(9, 9)))


def test_lpips_agrees_with_torchmetrics(monkeypatch):
    """On one VGG-16, with seeded weights so that nothing is downloaded."""
    from torchmetrics.functional.image import lpips as reference

    torch.manual_seed(0)
    layers, channels = [], 3
    for width, count in ((64, 2), (128, 2), (256, 3), (512, 3), (512, 3)):
        for _ in range(count):
            layers += [nn.Conv2d(channels, channels := width, 3, padding=1), nn.ReLU()]
            nn.init.kaiming_normal_(layers[-2].weight)
        layers.append(nn.MaxPool2d(2))
    features = nn.Sequential(*layers)
    monkeypatch.setattr(reference, "_get_tv_model_features", lambda *args, **options: features)
    monkeypatch.setattr(lpips, "_backbone", lambda: features.state_dict(prefix="features."))
    a, b = pair(size=(64, 48))
    expected = reference._NoTrainLpips(net="vgg")(
        *(torch.tensor(x).permute(2, 0, 1)[None] / 255 for x in (a, b)), normalize=True
    )
    assert stegra.compare(a, b, lpips=True).lpips == pytest.approx(expected.item(), rel=1e-3)
