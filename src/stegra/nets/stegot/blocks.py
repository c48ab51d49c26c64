"""StegFormer-style blocks. Feature maps are [batch, height, width, channels]."""

import torch
from torch import Tensor, nn
from torch.nn import functional

WINDOW = 8


def group(x: Tensor, side: int) -> Tensor:
    """Each side × side square becomes one position: [b, h, w, c] -> [b, h / side, w / side, side² c]."""
    batch, height, width, channels = x.shape
    squares = x.reshape(batch, height // side, side, width // side, side * channels).transpose(2, 3)
    return squares.reshape(batch, height // side, width // side, -1)


def ungroup(x: Tensor, side: int) -> Tensor:
    batch, height, width, _ = x.shape
    return x.reshape(batch, height, width, side, -1).transpose(2, 3).reshape(batch, height * side, width * side, -1)


class Convolution(nn.Conv2d):
    def __init__(self, inputs: int, outputs: int, groups: int = 1) -> None:
        super().__init__(inputs, outputs, 3, padding=1, groups=groups)

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)


class GatedChannelMlp(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.value, self.gate = nn.Linear(channels, 2 * channels), nn.Linear(channels, 2 * channels)
        self.out = nn.Linear(2 * channels, channels)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.out(self.value(x) * functional.silu(self.gate(x)))


class Attention(nn.Module):
    """A Swin block: attention within windows, shifted by half or not, then an MLP. One window makes it global."""

    def __init__(self, channels: int, window: int, shifted: bool, expansion: int) -> None:
        super().__init__()
        self.window = window
        self.shift = window // 2 if shifted else 0
        self.heads = max(channels // 32, 1)
        self.norm = nn.LayerNorm(channels)
        self.qkv = nn.Linear(channels, 3 * channels)
        self.out = nn.Linear(channels, channels)
        hidden = expansion * channels
        self.mlp = nn.Sequential(
            nn.LayerNorm(channels), nn.Linear(channels, hidden), nn.GELU(), nn.Linear(hidden, channels)
        )
        places = torch.cartesian_prod(torch.arange(window), torch.arange(window))
        apart = places[:, None] - places + window - 1
        self.offsets: Tensor
        self.register_buffer("offsets", apart[..., 0] * (2 * window - 1) + apart[..., 1], persistent=False)
        # Each head starts out looking at its near neighbours, which a short training would not find by itself.
        distance = torch.cartesian_prod(*2 * [torch.arange(1.0 - window, window)]).norm(dim=1)
        self.position = nn.Parameter(-distance * torch.linspace(2, 0.5, self.heads)[:, None])

    def forward(self, x: Tensor) -> Tensor:
        shift, window = self.shift, self.window
        _, height, width, channels = x.shape
        windows = group(functional.pad(self.qkv(self.norm(x)), (0, 0, *4 * [shift])), window)
        query, key, value = windows.reshape(-1, window**2, 3, self.heads, channels // self.heads).permute(2, 0, 3, 1, 4)
        scores = query @ key.transpose(2, 3) * query.shape[-1] ** -0.5 + self.position[:, self.offsets]
        mixed = (scores.softmax(-1) @ value).transpose(1, 2).reshape(*windows.shape[:3], -1)
        x = x + self.out(ungroup(mixed, window)[:, shift : shift + height, shift : shift + width])
        return x + self.mlp(x)


class Stage(nn.Module):
    """A gated channel MLP, then two attention blocks on 2×2 patches, for a map of side × side."""

    def __init__(self, channels: int, side: int, expansion: int, is_bridge: bool = False) -> None:
        super().__init__()
        window = side // 2 if is_bridge else min(WINDOW, side // 2)
        self.channel_mlp = GatedChannelMlp(channels)
        self.position = Convolution(4 * channels, 4 * channels, groups=4 * channels) if is_bridge else None
        self.attention = nn.Sequential(
            Attention(4 * channels, window, False, expansion),
            Attention(4 * channels, window, window < side // 2, expansion),
        )

    def forward(self, x: Tensor) -> Tensor:
        patches = group(self.channel_mlp(x), 2)
        if self.position:
            patches = patches + self.position(patches)
        return ungroup(self.attention(patches), 2)
