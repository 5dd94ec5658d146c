"""Lights repeating height fields by their horizons: a thousand times quicker than Cycles, and close to it.

Pictures are count × channels × size × size. Heights are in pixels, x runs right, and y runs up.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from .batch_random import BatchRandom

# Directions whose multiples fall on pixels, so that no height is interpolated.
AXES = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)]
BETWEEN = [(2, 1), (1, 2), (-1, 2), (-2, 1), (-2, -1), (-1, -2), (1, -2), (2, -1)]
SKY_STEPS = (1, 2, 3, 5, 7, 10, 14, 20, 28, 40, 56)
SUN_STEPS = (*range(1, 20), *range(20, 48, 2), *range(48, 128, 4))
BOUNCE = 0.7  # what a gap's walls send back, against the mean of its surroundings


@dataclass
class Daylight:
    """Count × 1 × 1 × 1 each, but for the heading."""

    heading: tuple[int, int]  # one of AXES, towards the sun
    elevation: Tensor  # radians
    width: Tensor
    zenith: Tensor  # from 0 for an even sky to 1 for an overcast one
    glow: Tensor  # how much brighter the sky is on the sun's side
    specular: Tensor  # the Principled BSDF's level

    @classmethod
    def random(cls, random: BatchRandom) -> "Daylight":
        width = np.where(random.chance(0.7), random.between(0.8, 4), random.between(4, 45))
        angles = np.radians([random.rng.triangular(14, 40, 80, random.count), width])
        values = [*angles, random.between(-0.3, 1), random.between(0, 1.6) ** 2, random.between(0.1, 0.5)]
        return cls(AXES[random.rng.integers(8)], *(random.each(value)[..., None] for value in values))


def lit(albedo: Tensor, height: Tensor, normal: Tensor, roughness: Tensor, day: Daylight) -> tuple[Tensor, Tensor]:
    """The surfaces under the sky and under the sun. Either shows a level, matte card at its own albedo."""
    reach = min(SUN_STEPS[-1], height.shape[-1])
    padded = functional.pad(height, (reach,) * 4, "circular")
    sky = _sky_light(padded, reach, normal, day)
    x, y = np.array(day.heading) / np.hypot(*day.heading)
    towards = torch.cat([x * day.elevation.cos(), y * day.elevation.cos(), day.elevation.sin()], 1)
    clearance = day.elevation - _horizon(padded, reach, day.heading, SUN_STEPS).atan()
    seen = (0.5 + clearance / day.width).clamp(0, 1) / day.elevation.sin()
    facing = (normal * towards).sum(1, keepdim=True).clamp(min=0)

    walls = BOUNCE * (1 - sky).clamp(min=0)
    reflectance = 0.08 * day.specular
    highlight = reflectance * _microfacets(normal, towards, facing, roughness) * seen
    return _bounced(albedo, sky, walls) + reflectance * 0.8 * sky, _bounced(albedo, facing * seen, walls) + highlight


def _horizon(padded: Tensor, reach: int, direction: tuple[int, int], steps: tuple[int, ...]) -> Tensor:
    """The steepest rise from each point to any other in one direction, and at least 0."""
    size, (x, y) = padded.shape[-1] - 2 * reach, direction
    here = padded[..., reach:-reach, reach:-reach]
    steepest = torch.zeros_like(here)
    for step in (step for step in steps if step * max(abs(x), abs(y)) <= reach):
        top, left = reach - step * y, reach + step * x
        rise = (padded[..., top : top + size, left : left + size] - here).div_(step * np.hypot(x, y))
        torch.maximum(steepest, rise, out=steepest)
    return steepest


def _sky_light(padded: Tensor, reach: int, normal: Tensor, day: Daylight) -> Tensor:
    """The cosine-weighted sky above each horizon, summed round the compass."""
    total, weights = torch.zeros_like(normal[:, :1]), torch.zeros_like(day.glow)
    for number, (near, far) in enumerate(zip(AXES, BETWEEN, strict=True)):
        x, y = np.array(near) / np.hypot(*near)
        lean = normal[:, :1] * x + normal[:, 1:2] * y
        steepest = _horizon(padded, reach, near, SKY_STEPS[:6] + SKY_STEPS[6 + number % 2 :: 2])
        steepest = torch.lerp(steepest, torch.maximum(steepest, _horizon(padded, reach, far, SKY_STEPS[3:9:2])), 0.5)
        angle = torch.maximum(steepest, -lean / normal[:, 2:].clamp(min=0.05)).atan()
        sine, cosine = angle.sin(), angle.cos()
        upright = torch.lerp(cosine**2, 1 - sine**3, day.zenith * 0.6)
        weight = (day.glow * (np.dot((x, y), day.heading) / np.hypot(*day.heading))).exp()
        total += weight * (normal[:, 2:] * upright + lean * (np.pi / 2 - angle - sine * cosine)).clamp(min=0)
        weights += weight
    return total / weights


def _bounced(albedo: Tensor, direct: Tensor, walls: Tensor) -> Tensor:
    """Where a point sees walls instead of sky, it is lit by its surroundings, and by the lower ones most."""
    shown, weight = albedo * direct, walls + 0.05
    total = _around(weight)
    for _ in range(3):
        shown = albedo * (direct + walls * _around(shown * weight) / total)
    return shown


def _around(pictures: Tensor) -> Tensor:
    small = functional.pad(functional.avg_pool2d(pictures, 4), (2,) * 4, "circular")
    return functional.interpolate(functional.avg_pool2d(small, 5, 1), pictures.shape[2:], mode="bilinear")


def _microfacets(normal: Tensor, towards: Tensor, facing: Tensor, roughness: Tensor) -> Tensor:
    """GGX's highlight seen from straight above, for a reflectance of 1, against a matte white."""
    halfway = functional.normalize(torch.cat([towards[:, :2], towards[:, 2:] + 1], 1), dim=1)
    alpha = roughness.clamp(0.2, 1) ** 2
    peak = (alpha / ((normal * halfway).sum(1, keepdim=True) ** 2 * (alpha**2 - 1) + 1)) ** 2
    up = normal[:, 2:]
    return peak * facing * 0.5 / torch.lerp(2 * facing * up, facing + up, alpha).clamp(min=0.05)
