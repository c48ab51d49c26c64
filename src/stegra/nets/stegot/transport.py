"""Multiple-channel optimal transport (MCOT, section III-B)."""

import torch
from torch import Tensor, nn

_HIDDEN = 16


def exact_transport(latent: Tensor, noise: Tensor) -> Tensor:
    """Where the optimal plan of eq. 4 sends each latent value, channel by channel: [batch, N, C] twice -> the same.

    In one dimension and with a squared cost, the k-th smallest goes to the k-th smallest.
    """
    return torch.empty_like(noise).scatter_(1, latent.argsort(dim=1), noise.sort(dim=1).values)


class Mcot(nn.Module):
    """For each channel, a two-layer ReLU MLP that is fitted to the plan from that channel to Gaussian noise."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        # It starts as the identity on −4 … 4: one unit is a ramp, and the others are knots yet to be used.
        self.slope = nn.Parameter(torch.ones(channels, _HIDDEN))
        self.knot = nn.Parameter(torch.linspace(4, -4, _HIDDEN).repeat(channels, 1))
        self.weight = nn.Parameter(torch.eye(1, _HIDDEN).repeat(channels, 1))
        self.bias = nn.Parameter(torch.full((channels,), -4.0))

    def forward(self, latent: Tensor) -> Tensor:
        """[batch, ..., C]. Each image has a plan of its own, and most of what differs is its mean and its scale."""
        variance, mean = torch.var_mean(latent, tuple(range(1, latent.ndim - 1)), keepdim=True)
        standard = (latent - mean) * torch.rsqrt(variance + 1e-4)
        return (torch.relu(standard[..., None] * self.slope + self.knot) * self.weight).sum(-1) + self.bias

    def loss(self, latent: Tensor) -> Tensor:
        """Eq. 5, from latent to noise. It trains the MLP alone, and leaves the encoder to the image losses."""
        points = latent.detach().flatten(1, 2)
        target = exact_transport(points, torch.randn_like(points))
        return (self(points) - target).square().mean(dim=1).sqrt().mean()
