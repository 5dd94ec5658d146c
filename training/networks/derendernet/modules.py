"""Figure 1: the intrinsic decomposition module and the rendering module. The paper gives no widths or depths."""

from itertools import pairwise
from typing import ClassVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...evaluation.pictures import SIZE
from ..base import Part

CODE = 1024
SHAPE = 256  # the shape features that meet the code
WIDTHS = (16, 32, 48, 64, 64, 64, 64)  # at full size, and after each halving
DEEPEST = (WIDTHS[-1], 4, 5)
FEATURES = DEEPEST[0] * DEEPEST[1] * DEEPEST[2]
FARTHEST = 1e-4  # the disparity that the sky is given


def _layer(inputs: int, outputs: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, 5, stride, 2, bias=False), nn.BatchNorm2d(outputs), nn.ReLU())


def _head(start: float) -> nn.Conv2d:
    head = nn.Conv2d(WIDTHS[0], 3, 5, padding=2)
    head.weight.data *= 0.1
    nn.init.constant_(head.bias, start)  # type: ignore[arg-type]
    return head


def _joined(coarse: Tensor, skip: Tensor) -> Tensor:
    return skip + functional.interpolate(coarse, skip.shape[2:], mode="nearest")


def _fitted(picture: Tensor) -> Tensor:
    """The fully connected layers take one size."""
    return functional.interpolate(picture, SIZE, mode="bilinear")


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.body = nn.Sequential(_layer(width, width), _layer(width, width)[:2])

    def forward(self, x: Tensor) -> Tensor:
        return x + self.body(x)


class Branch(nn.Module):
    """Residual blocks at an eighth of the size, inside skips that bring the fine detail back."""

    def __init__(self, start: float) -> None:
        super().__init__()
        self.down = nn.ModuleList(_layer(a, b, 2) for a, b in pairwise(WIDTHS[1:4]))
        self.blocks = nn.Sequential(*(Residual(WIDTHS[3]) for _ in range(3)))
        self.up = nn.ModuleList(_layer(a, b) for a, b in pairwise(WIDTHS[3::-1]))
        self.last, self.head = _layer(WIDTHS[0], WIDTHS[0]), _head(start)

    def forward(self, full: Tensor, half: Tensor) -> Tensor:
        skips = [full, half]
        for layer in self.down:
            skips.append(layer(skips[-1]))
        x = self.blocks(skips.pop())
        for layer in self.up:
            x = _joined(layer(x), skips.pop())
        return self.head(self.last(x)).float().sigmoid()


class Decomposition(Part):
    """Section 5.1.1: from the image to A, S_i and L."""

    INPUTS: ClassVar = {"image": (3, 1)}
    OUTPUTS = ("albedo", "independent", "code")

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.ModuleList([_layer(3, WIDTHS[0]), _layer(WIDTHS[0], WIDTHS[1], 2)])
        self.albedo, self.independent = Branch(start=0), Branch(start=2)
        encoder = (_layer(a, b, 2) for a, b in pairwise(WIDTHS[1:]))
        self.lighting = nn.Sequential(*encoder, nn.Flatten(), nn.Linear(FEATURES, CODE))

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        full = self.stem[0](_fitted(image) - 0.5)
        half = self.stem[1](full)
        return self.albedo(full, half), self.independent(full, half), self.lighting(half).float()


class Rendering(Part):
    """Section 5.1.2: from D and L to S_d."""

    INPUTS: ClassVar = {"disparity": (1, 1), "code": (CODE, 0)}
    OUTPUTS = ("dependent",)

    def __init__(self) -> None:
        super().__init__()
        self.encoder = nn.ModuleList([_layer(3, WIDTHS[0]), *(_layer(a, b, 2) for a, b in pairwise(WIDTHS))])
        self.shape = nn.Sequential(nn.Flatten(), nn.Linear(FEATURES, SHAPE), nn.ReLU())
        self.merge = nn.Sequential(nn.Linear(SHAPE + CODE, FEATURES), nn.ReLU(), nn.Unflatten(1, DEEPEST))
        self.decoder = nn.ModuleList(_layer(a, b) for a, b in pairwise(reversed(WIDTHS)))
        self.last, self.head = _layer(WIDTHS[0], WIDTHS[0]), _head(start=0.5)

    def forward(self, disparity: Tensor, code: Tensor) -> Tensor:
        skips = [_depth_features(_fitted(disparity))]
        for layer in self.encoder:
            skips.append(layer(skips[-1]))
        x = self.merge(torch.cat([self.shape(skips.pop()).float(), code], 1))
        for layer in self.decoder:
            x = _joined(layer(x), skips.pop())
        return functional.softplus(self.head(self.last(x)).float())


def _depth_features(disparity: Tensor) -> Tensor:
    """Log disparity below the nearest, and its steps, which bfloat16 would round away before a convolution."""
    x = disparity.clamp(min=FARTHEST).log()
    padded = functional.pad(x, (0, 1, 0, 1), mode="replicate")
    steps = torch.cat([padded[:, :, :-1, 1:] - x, padded[:, :, 1:, :-1] - x], 1)
    return torch.cat([(x - x.amax((2, 3), keepdim=True)) / 4, (steps * 50).tanh()], 1)
