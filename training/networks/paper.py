"""Martin et al. 2019, as written. The paper gives no widths; these are half of the original U-Net's."""

from itertools import pairwise, product
from typing import ClassVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional
from unshade.imaging import colour, poisson, resample

from ..config import Config
from ..data import camera
from ..data.pairs import Pair
from .base import Part
from .delighter import Delighter

WIDTHS = (32, 64, 128, 256, 512)
TILE = 512


def _block(inputs: int, outputs: int) -> nn.Sequential:
    convolutions = (nn.Conv2d(width, outputs, 3, padding=1, padding_mode="reflect") for width in (inputs, outputs))
    return nn.Sequential(*(layer for convolution in convolutions for layer in (convolution, nn.ReLU6())))


class PaperNet(Delighter, Part):
    """Section 3.2: a five-level U-Net predicts the illumination to add to an sRGB tile."""

    INPUTS: ClassVar = {"tile": (3, 1)}

    def __init__(self) -> None:
        super().__init__()
        self.encoder = nn.ModuleList(_block(a, b) for a, b in pairwise((3, *WIDTHS)))
        self.decoder = nn.ModuleList(_block(a + b, b) for a, b in pairwise(reversed(WIDTHS)))
        self.illumination = nn.Conv2d(WIDTHS[0], 3, 1)
        for module in (*self.encoder.modules(), *self.decoder.modules()):
            if isinstance(module, nn.Conv2d):
                nn.init.kaiming_normal_(module.weight, nonlinearity="relu")
        for parameter in self.illumination.parameters():
            nn.init.zeros_(parameter)

    def forward(self, tile: Tensor) -> Tensor:
        skips: list[Tensor] = []
        for block in self.encoder:
            skips.append(block(functional.max_pool2d(skips[-1], 2) if skips else tile))
        x = skips.pop()
        for block in self.decoder:
            x = block(torch.cat([functional.interpolate(x, scale_factor=2, mode="nearest"), skips.pop()], 1))
        return tile + self.illumination(x)

    def parts(self) -> dict[str, Part]:
        return {"": self}

    def predict(self, batch: Pair) -> tuple[Tensor, None]:
        return camera.to_linear(self(camera.to_srgb(batch.photo)).clamp(0, 1)), None

    def loss(self, batch: Pair, config: Config) -> Tensor:
        return functional.l1_loss(self(camera.to_srgb(batch.photo)), camera.to_srgb(batch.albedo))

    def delight(self, photo: colour.Linear) -> colour.Linear:
        """Section 3.3: tiles with no overlap, then the seams removed."""
        srgb = colour.to_srgb(photo)
        stitched = np.empty_like(srgb)
        for top, left in product(*(range(0, side, TILE) for side in srgb.shape[:2])):
            tile = resample.window(srgb, range(top, top + TILE), range(left, left + TILE), periodic=False)
            place = stitched[top : top + TILE, left : left + TILE]
            place[:] = self.run(tile.transpose(2, 0, 1)[None])[0][0].transpose(1, 2, 0)[: len(place), : place.shape[1]]
        return colour.to_linear(without_seams(stitched, TILE).clip(0, 1))


def without_seams(stitched: NDArray[np.float32], tile: int) -> NDArray[np.float32]:
    """Section 4.3: keep each tile's gradients, take 0 across seams, and fix the picture's border.

    The solve is for the difference from `stitched`, which is 0 on the border and is driven by the seams alone.
    """
    source = np.zeros_like(stitched)
    for axis in (0, 1):
        lines, target = stitched.swapaxes(0, axis), source.swapaxes(0, axis)
        for seam in range(tile, len(lines), tile):
            step = lines[seam] - lines[seam - 1]
            target[seam - 1] -= step
            target[seam] += step
    result = stitched.copy()
    for channel in range(3 if min(stitched.shape[:2]) > 2 else 0):
        result[1:-1, 1:-1, channel] += poisson.solve(source[1:-1, 1:-1, channel], "fixed")
    return result
