"""Layers that the networks share."""

from torch import Tensor, nn
from torch.nn import functional


def upsampled(x: Tensor, factor: int = 2) -> Tensor:
    return functional.interpolate(x, scale_factor=factor, mode="bilinear").to(x.dtype)  # autocast would widen it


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
