"""The shipped design: a U-Net on a pretrained encoder that predicts how to lift each pixel.

`unshade.surface` runs it from coarse to fine, and defines its inputs.
"""

from itertools import pairwise
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from unshade import surface
from unshade.colour import BLACK, Linear

from ..data.pairs import Pair
from . import resnet
from .base import Delighter
from .losses import error, with_grain

WIDTHS = (24, 48, 64, 96)  # at strides 2, 4, 8 and 16


def _enlarged(x: Tensor, factor: int = 2) -> Tensor:
    return functional.interpolate(x, scale_factor=factor, mode="bilinear")


def _scaled(band: Tensor, factors: Tensor) -> Tensor:
    """Scale a band's lightness by the first of two channels, and its colour by the second."""
    lightness = band.mean(1, keepdim=True)
    return lightness * factors[:, :1] + (band - lightness) * factors[:, 1:]


class Residual(nn.Module):
    def __init__(self, width: int, dilation: int = 1) -> None:
        super().__init__()
        self.first = nn.Conv2d(width, width, 3, padding=1)
        self.second = nn.Conv2d(width, width, 3, padding=dilation, dilation=dilation)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.second(self.first(x.relu()).relu_())


class SurfaceNet(Delighter):
    INPUTS: ClassVar = {"log_photo": (3, 1), "guide": (surface.GUIDE_CHANNELS, 2)}

    def __init__(self) -> None:
        super().__init__()
        self.encoder = resnet.Encoder()
        # A classifier forgets exact levels, so a thin second encoder carries them, and the guide.
        self.levels = nn.ModuleList([nn.Conv2d(16, WIDTHS[0], 3, padding=1)])
        self.levels.extend(nn.Conv2d(a, b, 3, 2, 1) for a, b in pairwise(WIDTHS))
        self.skips = nn.ModuleList(nn.Conv2d(a, b, 1) for a, b in zip(resnet.WIDTHS, WIDTHS, strict=True))
        self.narrow = nn.ModuleList(nn.Conv2d(b, a, 1) for a, b in pairwise(WIDTHS))
        self.decoder = nn.ModuleList(Residual(width) for width in WIDTHS[:-1])
        self.context = nn.Sequential(Residual(WIDTHS[-1]), Residual(WIDTHS[-1], dilation=2))
        self.head = nn.Conv2d(WIDTHS[0], 15, 1)
        for parameter in self.head.parameters():
            nn.init.zeros_(parameter)

    def forward(self, log_photo: Tensor, guide: Tensor) -> Tensor:
        half = functional.avg_pool2d(log_photo, 2)
        prior, seen, is_guided = guide.split([3, 3, 1], 1)
        fine = log_photo - _enlarged(half)
        grain = functional.pixel_unshuffle(fine.mean(1, keepdim=True), 2)
        news = half - seen * is_guided  # what this pass sees that the last one did not
        x = torch.cat([half, news * is_guided, prior, is_guided, grain * 3, half[:, ::2] - half[:, 1:2]], 1)

        features = self.encoder((log_photo / 2.2).exp().clamp(max=2.5) * 2 - 2)  # about as ImageNet is scaled
        merged: list[Tensor] = []
        for level, skip, feature in zip(self.levels, self.skips, features, strict=True):
            x = level(x.relu() if merged else x)
            merged.append(x + skip(feature))
        x = self.context(merged.pop())
        for narrow, block in zip(reversed(self.narrow), reversed(self.decoder), strict=True):
            x = block(_enlarged(narrow(x)) + merged.pop())

        # The lift is built from the photo's own bands, so the network says what to keep and never redraws grain.
        offset, trust, on_news, on_middle, on_fine, detail, gate = self.head(x).float().split([3, 1, 2, 2, 2, 4, 1], 1)
        middle = half - _enlarged(functional.avg_pool2d(half, 4), 4)
        lift = offset.mean(1, keepdim=True) + 0.3 * offset + prior * (1 + trust)
        lift = lift + _scaled(news, on_news) + _scaled(middle, on_middle)
        gate = 2 * torch.sigmoid(2 * gate)  # closes where there is no light to remove
        sharp = _scaled(fine, _enlarged(on_fine * gate)) + functional.pixel_shuffle(0.3 * detail * gate, 2)
        return _enlarged(lift * gate) + sharp

    def loss(self, batch: Pair) -> Tensor:
        def logs(*pictures: Tensor) -> list[Tensor]:
            scaled = ((picture / batch.exposure + surface.FLOOR).log() for picture in pictures)
            return [picture.contiguous(memory_format=torch.channels_last) for picture in scaled]

        photo, albedo, small, small_albedo = logs(batch.photo, batch.albedo, batch.thumbnail, batch.thumbnail_albedo)
        blank = small.new_zeros(len(small), surface.GUIDE_CHANNELS, *(side // 2 for side in small.shape[2:]))
        first = self(small, blank.contiguous(memory_format=torch.channels_last))
        guide = torch.cat([first.detach(), small, torch.ones_like(small[:, :1])], 1)
        guide = functional.grid_sample(guide, batch.placement, "bilinear", "border", align_corners=False)
        second = self(photo, guide.contiguous(memory_format=torch.channels_last))
        level = (small_albedo.exp().mean((1, 2, 3), keepdim=True) + albedo.exp().mean((1, 2, 3), keepdim=True)).log()
        errors = torch.stack(
            [error(small + first, small_albedo, level), error(photo + second, with_grain(albedo, photo), level)]
        )
        # A picture that is nearly right counts for more, so that hopeless ones do not drown out leaving well alone.
        return torch.log1p(errors / 0.5).mean()

    def delight(self, photo: Linear) -> Linear:
        return np.maximum(photo, BLACK) * np.exp(surface.log_gain(photo, model=self.run))

    def initialise(self) -> None:
        self.encoder.load_imagenet()

    def pace(self, parameter: str) -> float:
        return 0.3 if parameter.startswith("encoder") else 1
