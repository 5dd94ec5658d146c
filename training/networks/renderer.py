"""The shipped rendering module: shape and a lighting code in, shading without cast shadows out.

The sun's cosine law and an open sky are built in. The network corrects the normals, and adds occlusion and bounce.
"""

from collections.abc import Callable
from pathlib import Path
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from unshade.imaging.colour import to_srgb
from unshade.relighting.features import CHANNELS

from ..config import Config
from ..data.depths import Depths, Lit
from .base import Network, Part, Report
from .layers import Head, ResidualBlock, upsampled

FINE, WIDTHS = 16, (24, 32, 48)
DARK = 0.05  # added to shading before its logarithm is taken


class Renderer(Part):
    """Sides are multiples of 8."""

    INPUTS: ClassVar = {"shape": (CHANNELS, 1), "light": (6, 0)}
    OUTPUTS = ("shading",)

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Conv2d(CHANNELS + 4, FINE, 1)
        pairs = list(zip((FINE, *WIDTHS), WIDTHS, strict=False))
        self.down = nn.ModuleList(nn.Sequential(nn.Conv2d(a, b, 2, 2), ResidualBlock(b)) for a, b in pairs)
        self.lighting = nn.Linear(6, WIDTHS[-1])
        self.bottom = ResidualBlock(WIDTHS[-1])
        self.up = nn.ModuleList(nn.Conv2d(b, a, 1) for a, b in pairs)
        self.mix = nn.ModuleList(nn.Conv2d(a, a, 3, padding=1) for a, _ in pairs)
        self.head = Head(FINE, smoothing=1, cosine=1, wrap=1, sky=1, bounce=1, tint=3)

    def forward(self, shape: Tensor, light: Tensor) -> Tensor:
        sun, share = light[:, :3, None, None], light[:, 3:, None, None]
        normal, mean = shape[:, :3], shape[:, 3:6]
        cosines = [(each * sun).sum(1, keepdim=True) for each in (normal, mean)]
        scatter = (1.001 - mean.square().sum(1, keepdim=True)).clamp(min=1e-3).sqrt()
        x, skips = self.stem(torch.cat([shape, *cosines, cosines[0].relu(), scatter], 1)), []
        for down in self.down:
            skips.append(x)
            x = down(x.relu())
        x = self.bottom(x + self.lighting(light)[:, :, None, None])
        for up, mix, skip in reversed([*zip(self.up, self.mix, skips, strict=True)]):
            x = mix((skip + upsampled(up(x.relu()))).relu())
        smoothing, cosine, wrap, sky, bounce, tint = self.head(x.relu()).values()

        # Where a pixel holds many normals, as in leaves, the cosine law's corner is rounded.
        cosine = cosines[0] + (cosines[1] - cosines[0]) * torch.sigmoid(4 * smoothing - 2) + cosine
        direct = (cosine + (cosine**2 + functional.softplus(4 * wrap - 3) ** 2 + 1e-6).sqrt()) / 2 / sun[:, 1:2]
        ambient = (1 - share) * (0.6 + 0.3 * mean[:, 1:2]) * sky.exp() + share * 0.1 * (2 * bounce).exp()
        return share * direct + ambient * (tint / 2).exp()


class RendererNet(Network):
    def __init__(self) -> None:
        super().__init__()
        self.renderer = Renderer()

    def parts(self) -> dict[str, Part]:
        return {"": self.renderer}

    def batches(self, config: Config, data: list[Path], device: torch.device) -> Callable[[int], Lit]:
        depths = Depths(data, "train", config.seed)
        return lambda n: depths.batch(config.batch, config.crop, np.random.default_rng([config.seed, n]), device)

    def loss(self, batch: Lit, config: Config) -> Tensor:
        shape = batch.shape.contiguous(memory_format=torch.channels_last)
        return _error(self.renderer(shape, batch.light), batch)

    def validator(self, config: Config, data: list[Path], device: torch.device) -> Callable[[], Report]:
        depths = Depths(data, "validation", 0)
        batch = depths.batch(config.validation_pairs, config.crop, np.random.default_rng(0), device)
        untrained = Renderer().to(device)

        @torch.inference_mode()
        def validate() -> Report:
            shading, physics = (renderer(batch.shape, batch.light) for renderer in (self.renderer, untrained))
            rows = [torch.cat([*(layer * (batch.weight > 0))[:8]], 2) for layer in (physics, shading, batch.shading)]
            errors = {"overall": float(_error(shading, batch)), "untrained": float(_error(physics, batch))}
            return Report(errors, to_srgb((torch.cat(rows, 1) / 2).clamp(0, 1).permute(1, 2, 0).cpu().numpy()))

        return validate


def _error(shading: Tensor, batch: Lit) -> Tensor:
    """Absolute, since the truth has highlights and reflections that no depth map explains."""
    errors = ((shading + DARK) / (batch.shading + DARK)).log().abs()
    return (errors * batch.weight).mean() / batch.weight.mean().clamp(min=1e-3)
