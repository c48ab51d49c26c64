"""Figures as the two papers publish them. None was measured here."""

from stegra.research.evaluation.summaries import Row

_DCT_METHODS = ("PPO and DQN", "DCT baseline", "S-UNIWARD", "AdMarks", "HiDDeN")
_DCT = {  # PSNR, SSIM, LPIPS and Xu-Net's accuracy at 0.2 bpp: Tables 1 and 2
    "BOSSBase": """52.345 0.975 0.021 81.21%   38.541 0.786 0.134 93.58%   45.916 0.905 0.066 86.19%
                   48.217 0.968 0.037 84.37%   46.254 0.928 0.053 85.84%""",
    "ALASKA2": """51.498 0.968 0.024 84.72%   37.489 0.748 0.145 94.06%   44.842 0.886 0.075 87.84%
                  46.329 0.943 0.045 90.16%   43.815 0.897 0.059 88.93%""",
}

_PICTURE_METHODS = ("HiDDeN", "Weng", "HiNet", "StegFormer", "StegOT")
_PICTURES = {  # Y PSNR, SSIM, MAE, RMSE and "LPIPS" of the stego, then of the secret: Tables I to III
    "COCO": """33.33 0.9109 7.97 10.98 0.1021   30.51 0.8392 8.43 11.29 0.1244
               36.31 0.9161 4.57  6.37 0.0664   34.84 0.9053 4.95  6.85 0.0825
               46.46 0.9633 2.39  3.46 0.0158   47.72 0.9806 1.76  2.60 0.0152
               48.91 0.9889 1.43  2.49 0.0129   49.25 0.9867 1.56  2.46 0.0139
               50.21 0.9895 1.39  2.37 0.0109   49.63 0.9874 1.52  2.39 0.0130""",
    "DIV2K": """34.27 0.9216 7.67 10.31 0.0763   30.75 0.8422 8.31 11.04 0.1226
                38.75 0.9333 3.76  5.07 0.0459   35.53 0.9155 4.67  6.39 0.0766
                48.34 0.9676 1.98  2.80 0.0112   50.08 0.9872 1.51  2.26 0.0106
                52.86 0.9941 0.95  1.60 0.0077   50.45 0.9881 1.48  2.32 0.0121
                54.62 0.9447 0.90  1.44 0.0060   50.61 0.9886 1.45  2.27 0.0114""",
    "ImageNet": """33.28 0.9064 8.29 11.30 0.1043   30.38 0.8383 8.66 11.66 0.1246
                   36.41 0.9101 4.64  6.38 0.0672   34.75 0.902  5.05  6.98 0.0839
                   46.47 0.9622 2.44  3.47 0.0162   47.77 0.9798 1.78  2.62 0.0157
                   49.14 0.987  1.51  2.47 0.0129   49.27 0.9865 1.57  2.47 0.0143
                   50.45 0.9877 1.46  2.35 0.0109   49.62 0.9872 1.52  2.39 0.0134""",
}


def _rows(tables: dict[str, str], methods: tuple[str, ...], headings: list[str]) -> list[Row]:
    """The figures stay text, so that they keep the papers' digits."""
    rows = []
    for images, text in tables.items():
        figures = iter(text.split())
        rows += [
            {"images": images, "method": method} | {name: next(figures) for name in headings} for method in methods
        ]
    return rows


DCT_PAPER = _rows(_DCT, _DCT_METHODS, ["PSNR", "SSIM", "LPIPS", "Xu-Net"])
STEGOT_PAPER = _rows(
    _PICTURES,
    _PICTURE_METHODS,
    [f"{side} {name}" for side in ("stego", "secret") for name in ("Y PSNR", "SSIM", "MAE", "RMSE", "LPIPS")],
)
