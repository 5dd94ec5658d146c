"""A small network that takes a result from a quarter of a large photo's size to all of it."""

from functools import partial
from typing import Any, ClassVar

import torch
from torch import Tensor, nn
from torch.nn import functional
from unshade.pipeline.refinement import SMOOTH, log_gain_from, maps_from

from .base import Part
from .layers import Head, ResidualBlock, upsampled

WIDTH, WIDE = 48, 64  # at strides 4 and 8
FAINT = 0.015  # the sine of a tilt; relief as faint as this keeps half of its finest detail


class Refiner(Part):
    INPUTS: ClassVar = {"log_photo": (3, 1), "guide": (9, 4)}
    suppresses_stipple = False
    """Set for the export, where the first two maps are a normal's."""
    stops_at_coefficients = False
    """Set for the 8-bit copy, which returns them and the fine band."""

    def __init__(self) -> None:
        super().__init__()
        self.from_photo = nn.Conv2d(3, WIDTH, 8, 4, 2)
        self.from_guide = nn.Conv2d(12, WIDTH, 3, padding=1)
        self.mix = nn.Conv2d(WIDTH, WIDTH, 3, padding=1)
        self.context = nn.Sequential(nn.Conv2d(WIDTH, WIDE, 3, 2, 1), ResidualBlock(WIDE), nn.Conv2d(WIDE, WIDTH, 1))
        self.decoder = ResidualBlock(WIDTH)
        # Each `on_` is a factor on one band, and `detail` is 4 × 4 pixels.
        self.head = Head(WIDTH, offset=3, on_prior=1, on_residual=2, on_fine=3, detail=16, gate=1)
        self.head_for_maps = Head(WIDTH, offset=3, on_grey=3, detail=48)

    def forward(self, log_photo: Tensor, guide: Tensor) -> Any:
        """The guide is the U-Net's result and the picture that it saw."""
        prior, prior_maps, seen = guide.split(3, 1)
        quarter = functional.avg_pool2d(log_photo, 4)
        fine = log_photo - upsampled(quarter, 4)
        residual = quarter - seen
        x = (self.from_photo(fine) * 3 + self.from_guide(torch.cat([prior, prior_maps, quarter, residual], 1))).relu()
        x = self.mix(x)
        x = self.decoder(x + upsampled(self.context(x.relu())))

        head = self.head(x)
        gate = 2 * torch.sigmoid(2 * head["gate"])
        log_gain = 0.3 * head["offset"] + prior * (1 + head["on_prior"]) + residual * head["on_residual"][:, :1]
        log_gain = log_gain + residual.mean(1, keepdim=True) * head["on_residual"][:, 1:]
        for_log_gain = torch.cat([log_gain, head["on_fine"], 0.3 * head["detail"]], 1) * gate

        head = self.head_for_maps(x)
        offset, details = head["offset"], [0.3 * head["detail"]]
        if self.suppresses_stipple:
            offset, details = _without_stipple(offset, head["detail"], prior_maps[:, :2])
        for_maps = [prior_maps + 0.3 * offset, head["on_grey"], *details]
        if self.stops_at_coefficients:
            return torch.cat([for_log_gain, *for_maps], 1), fine

        grey = fine.mean(1, keepdim=True)
        log_gain = log_gain_from(fine, grey, *_at_full_size(for_log_gain))
        return torch.cat([log_gain, maps_from(grey, *_at_full_size(torch.cat(for_maps, 1)))], 1)


def _at_full_size(coefficients: Tensor) -> tuple[Tensor, Tensor]:
    return upsampled(coefficients[:, :SMOOTH], 4), functional.pixel_shuffle(coefficients[:, SMOOTH:], 4)


def _without_stipple(offset: Tensor, detail: Tensor, tilt: Tensor) -> tuple[Tensor, list[Tensor]]:
    """On real photos the pixel shuffle repeats a pattern from block to block, and embosses a camera's grain.

    What neighbouring blocks share is taken out of the detail, and the rest fades where the U-Net saw no relief.
    """
    blurred = partial(functional.avg_pool2d, kernel_size=5, stride=1, padding=2)
    of_normal, of_roughness = detail.split([32, 16], 1)
    shared = blurred(of_normal)
    relief = blurred((tilt - blurred(tilt)).square().sum(1, keepdim=True))
    means = [block.sum(1, keepdim=True) / 16 for block in shared.split(16, 1)]
    kept = (of_normal - shared) * (0.3 * relief / (relief + FAINT**2))
    return offset + torch.cat([*means, 0 * relief], 1), [kept, 0.3 * of_roughness]
