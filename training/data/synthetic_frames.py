"""Makes new frames from a stock of materials: varies them, crosses them with scans, and lights them."""

from enum import IntEnum

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..config import Mix
from . import heightfield_lighting
from .batch_random import BatchRandom
from .materials import SIZE

FRAME = 512  # frames are lit at the materials' size and shrunk to this, which leaves shading within each pixel


class Origin(IntEnum):
    SCANNED = 0  # its colour keeps some of the light that it was shot in
    CLEANED = 1  # a scan without the darkness of its hollows
    PROCEDURAL = 2


def frames(
    materials: Tensor, scans: Tensor | None, origin: Origin, mix: Mix, random: BatchRandom
) -> tuple[Tensor, Tensor]:
    """Layers as `rendered._surface` lists them, and each frame's specular level. `scans` lend their grain."""
    albedo, relief, roughness = materials.float().split([3, 3, 1], 1)
    if origin != Origin.PROCEDURAL:
        albedo, relief = _deepened(albedo, relief, origin == Origin.CLEANED, random)
    else:
        depth = np.where(random.chance(mix.shallow), random.log_uniform(0.12, 0.6), random.log_uniform(0.75, 1.4))
        relief = relief * _each(random, depth)
        if scans is not None:
            albedo, relief, roughness = _grained(albedo, relief, roughness, scans.float(), mix, random)
    albedo = albedo.clamp(0.003, 0.9)
    normal = torch.cat([-relief[:, 1:], torch.ones_like(roughness)], 1) / (1 + _steepness(relief) ** 2).sqrt()
    day = heightfield_lighting.Daylight.random(random)
    sky, sun = heightfield_lighting.lit(albedo, relief[:, :1], normal, roughness, day)
    if origin == Origin.PROCEDURAL:
        sky, sun = _exposed(sky, albedo), _exposed(sun, albedo)
    height = (relief[:, :1] - relief[:, :1].mean((2, 3), keepdim=True)) / SIZE
    layers = torch.cat([albedo, sky, sun.clamp(max=50), normal[:, :2], roughness.clamp(0.15, 1), height], 1)
    # Half are shrunk by the sharpest filter that there is, and half by a plain one.
    mode = "bicubic" if random.rng.random() < 0.5 else "bilinear"
    return functional.interpolate(layers, FRAME, mode=mode, antialias=True), day.specular


def tiled(layers: Tensor, copies: int) -> Tensor:
    """The frames shrunk, and repeated `copies` times each way."""
    small = functional.avg_pool2d(layers.float(), copies).to(layers.dtype)
    small[:, -1] /= copies
    return small.repeat(1, 1, copies, copies)


def _each(random: BatchRandom, values: np.ndarray) -> Tensor:
    return random.each(values)[..., None]


def _steepness(relief: Tensor) -> Tensor:
    return torch.hypot(relief[:, 1:2], relief[:, 2:])


def _exposed(shown: Tensor, albedo: Tensor) -> Tensor:
    """Little of a deep heap is in full light, and no photo says how little. So its brighter parts keep their value."""
    light = (shown[..., ::6, ::6].mean(1) / albedo[..., ::6, ::6].mean(1)).flatten(1).sort().values
    return shown / (light[:, int(0.8 * light.shape[1])] / 0.85).clamp(0.3, 1)[:, None, None, None]


def _smoothed(pictures: Tensor, width: int) -> Tensor:
    small = functional.pad(functional.avg_pool2d(pictures, width), (1,) * 4, "circular")
    return functional.interpolate(functional.avg_pool2d(small, 3, 1), scale_factor=width, mode="bilinear")


def _deepened(albedo: Tensor, relief: Tensor, is_cleaned: bool, random: BatchRandom) -> tuple[Tensor, Tensor]:
    """Scans are too shallow and keep some of their own light. Some lose the darkness that their hollows explain."""
    hollows = torch.cat([(_smoothed(relief[:, :1], width) - relief[:, :1]).relu() for width in (2, 6, 24)], 1)
    table = hollows[..., ::3, ::3].flatten(2).double()
    table = table - table.mean(2, keepdim=True)
    darkness = (albedo[..., ::3, ::3].mean(1) + 0.005).log().flatten(1)[..., None].double()
    gram = table @ table.mT + torch.eye(3, device=random.device)
    weights = torch.linalg.solve_ex(gram, table @ darkness)[0].float()[..., None]
    albedo = albedo * (-(hollows * weights).sum(1, keepdim=True) * is_cleaned).clamp(0, 1.5).exp()

    depth = _each(random, random.log_uniform(1.3, 4) if is_cleaned else random.log_uniform(0.8, 2.8))
    steepest = _each(random, random.log_uniform(0.6, 1.3))  # fine grain would turn into spikes
    slope = _steepness(relief).mean((2, 3), keepdim=True)
    return albedo, relief * torch.minimum(depth, steepest / (slope + 1e-6))


def _grained(
    albedo: Tensor, relief: Tensor, roughness: Tensor, scans: Tensor, mix: Mix, random: BatchRandom
) -> tuple[Tensor, Tensor, Tensor]:
    """Procedural colour and shape are too even, so most take on a scan's smaller markings and bumps."""
    is_grained = random.chance(mix.grained)
    colour, bumps, polish = scans.split([3, 3, 1], 1)
    colour, width = (colour + 0.01).log(), int(random.rng.choice([4, 8, 16, 48]))
    markings, bumps, polish = (layers - _smoothed(layers, width) for layers in (colour, bumps, polish))
    contrast = markings.std((1, 2, 3), keepdim=True)
    markings = markings * torch.minimum(_each(random, random.between(0.4, 1.3) * is_grained), 0.35 / (contrast + 1e-3))
    slope = _steepness(bumps).mean((2, 3), keepdim=True)
    bumps = bumps * torch.minimum(_each(random, random.log_uniform(0.4, 2) * is_grained), 0.35 / (slope + 1e-3))
    return albedo * markings.exp(), relief + bumps, roughness + polish * _each(random, is_grained)
