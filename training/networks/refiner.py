"""The network that sharpens: a small one, which takes a result from a quarter of a large photo's size to all of it."""

from typing import ClassVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from .base import Part
from .layers import Residual, enlarged, silent

WIDTH, WIDE = 48, 64  # at strides 4 and 8


class Refiner(Part):
    INPUTS: ClassVar = {"log_photo": (3, 1), "guide": (9, 4)}

    def __init__(self) -> None:
        super().__init__()
        self.from_photo = nn.Conv2d(3, WIDTH, 8, 4, 2)
        self.from_guide = nn.Conv2d(12, WIDTH, 3, padding=1)
        self.mix = nn.Conv2d(WIDTH, WIDTH, 3, padding=1)
        self.context = nn.Sequential(nn.Conv2d(WIDTH, WIDE, 3, 2, 1), Residual(WIDE), nn.Conv2d(WIDE, WIDTH, 1))
        self.decoder = Residual(WIDTH)
        self.head = silent(nn.Conv2d(WIDTH, 26, 1))
        self.head_for_maps = silent(nn.Conv2d(WIDTH, 54, 1))

    def forward(self, log_photo: Tensor, guide: Tensor) -> Tensor:
        """The guide is the U-Net's result and the picture that it saw."""
        prior, prior_maps, seen = guide.split(3, 1)
        quarter = functional.avg_pool2d(log_photo, 4)
        fine = log_photo - enlarged(quarter, 4)
        news = quarter - seen
        x = (self.from_photo(fine) * 3 + self.from_guide(torch.cat([prior, prior_maps, quarter, news], 1))).relu()
        x = self.mix(x)
        x = self.decoder(x + enlarged(self.context(x.relu())))

        head = self.head(x).float()
        offset, trust, on_news, factors, detail, gate = head.split([3, 1, 2, 3, 16, 1], 1)
        gate = 2 * torch.sigmoid(2 * gate)
        lift = 0.3 * offset + prior * (1 + trust) + news * on_news[:, :1] + news.mean(1, keepdim=True) * on_news[:, 1:]
        on_colour, on_grey, on_dark = enlarged(factors * gate, 4).split(1, 1)
        grey = fine.mean(1, keepdim=True)
        sharp = grey * on_grey + (-grey).relu() * on_dark + functional.pixel_shuffle(0.3 * detail * gate, 4)
        lift = enlarged(lift * gate, 4) + fine * on_colour + sharp

        base, maps_on_grey, maps_detail = self.head_for_maps(x).float().split([3, 3, 48], 1)
        maps = enlarged(prior_maps + 0.3 * base, 4) + enlarged(maps_on_grey, 4) * grey
        return torch.cat([lift, maps + functional.pixel_shuffle(0.3 * maps_detail, 4)], 1)
