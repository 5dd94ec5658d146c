"""Layers that the networks share."""

import torch
from torch import Tensor, nn
from torch.nn import functional


def upsampled(x: Tensor, factor: int = 2) -> Tensor:
    if torch.compiler.is_compiling():
        return _upsampled_by_blending(x, factor)
    return functional.interpolate(x, scale_factor=factor, mode="bilinear").to(x.dtype)  # autocast would widen it


def _upsampled_by_blending(x: Tensor, factor: int) -> Tensor:
    """The same values, with a gradient that compiles to no atomic adds, which are slow on a GPU."""
    offsets = (torch.arange(factor, device=x.device) + 0.5) / factor - 0.5
    for axis in (2, 3):
        last, shift = x.shape[axis] - 1, offsets.view(-1, *[1] * (3 - axis))
        before = torch.cat([x.narrow(axis, 0, 1), x.narrow(axis, 0, last)], axis).unsqueeze(axis + 1)
        after = torch.cat([x.narrow(axis, 1, last), x.narrow(axis, last, 1)], axis).unsqueeze(axis + 1)
        blend = x.unsqueeze(axis + 1) * (1 - shift.abs()) + before * (-shift).relu() + after * shift.relu()
        x = blend.flatten(axis, axis + 1).to(x.dtype)
    return x


def scaled(band: Tensor, factors: Tensor) -> Tensor:
    """Scale a band's lightness by the first of two channels, and its colour by the second."""
    lightness = band.mean(1, keepdim=True)
    return lightness * factors[:, :1] + (band - lightness) * factors[:, 1:]


def zero_init(layer: nn.Conv2d) -> nn.Conv2d:
    """The layer, set to start with no output."""
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer


class Head(nn.Conv2d):
    """A 1 × 1 convolution that starts at 0. The keywords name its outputs, in order, and give their channels."""

    def __init__(self, width: int, **channels: int) -> None:
        super().__init__(width, sum(channels.values()), 1)
        self.channels = channels
        zero_init(self)

    def forward(self, x: Tensor, upsample: bool = False) -> dict[str, Tensor]:  # type: ignore[override]
        x = super().forward(x).float()
        outputs = (upsampled(x) if upsample else x).split([*self.channels.values()], 1)
        return dict(zip(self.channels, outputs, strict=True))


class ResidualBlock(nn.Module):
    """Starts as the identity."""

    def __init__(self, width: int, dilation: int = 1) -> None:
        super().__init__()
        self.first = nn.Conv2d(width, width, 3, padding=1)
        self.second = zero_init(nn.Conv2d(width, width, 3, padding=dilation, dilation=dilation))

    def forward(self, x: Tensor) -> Tensor:
        return x + self.second(self.first(x.relu()).relu_())
