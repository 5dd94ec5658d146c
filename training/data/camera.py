"""What a camera does to light. The albedo goes through the same curves, so that a flat card keeps its value."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from .batch_random import BatchRandom


def to_srgb(linear: Tensor) -> Tensor:
    return torch.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear.clamp(min=0.0031308) ** (1 / 2.4) - 0.055)


def to_linear(srgb: Tensor) -> Tensor:
    return torch.where(srgb <= 0.04045, srgb / 12.92, ((srgb.clamp(min=0.04045) + 0.055) / 1.055) ** 2.4)


def blurred(pictures: Tensor) -> Tensor:
    """A 3 × 3 binomial blur."""
    padded = functional.pad(pictures, (1, 1, 1, 1), "replicate")
    rows = padded[..., :-2, :] + 2 * padded[..., 1:-1, :] + padded[..., 2:, :]
    return (rows[..., :-2] + 2 * rows[..., 1:-1] + rows[..., 2:]) / 16


def developed(pictures: Tensor, random: BatchRandom) -> Tensor:
    """Exposure, white balance, an S-shaped tone curve and saturation. Returns sRGB.

    `pictures` is versions × count × 3 × points; the first two versions are the photo and the albedo.
    """
    photo_level, albedo_level = pictures[:2].mean((2, 3), keepdim=True) + 1e-4
    gain = torch.minimum(random.normal(np.log(0.2), 0.45).exp() / photo_level, 0.5 / albedo_level)
    balance = (random.normal(0, 0.05) * random.tensor([[1], [0], [-1]])).exp()
    srgb = to_srgb(pictures * (gain * balance)).clamp(0, 1.15) / 1.15
    srgb = torch.lerp(srgb, srgb * srgb * (3 - 2 * srgb), random.uniform(0, 0.7))
    black = random.each(np.where(random.chance(0.5), random.between(-0.03, 0.01), random.between(0, 0.07)))
    srgb = (srgb - black) * (1.1 / (1 - black))
    return torch.lerp(srgb.mean(2, keepdim=True), srgb, random.uniform(0.8, 1.25))


def focused(pictures: Tensor, random: BatchRandom) -> Tensor:
    """Blur or sharpen versions × count × 3 × height × width, and add the same grain to every version."""
    grain = random.noise(1, *pictures.shape[3:]) * random.uniform(0, 0.2)[..., None] ** 2
    soft = blurred(pictures.flatten(0, 1)).view(pictures.shape)
    return torch.lerp(soft, pictures, random.uniform(0.1, 2.2)[..., None]) * (1 + grain)


def saved(photos: Tensor, random: BatchRandom) -> Tensor:
    """Sensor noise and JPEG's losses, which the albedo should not get back magnified out of the shadows."""
    photos = (photos + random.noise(*photos.shape[1:]) * random.uniform(0, 0.1)[..., None] ** 2).clamp(0, 1)
    luma = (photos * random.tensor([0.299, 0.587, 0.114])[:, None, None]).sum(1, keepdim=True)
    step = random.each(random.log_uniform(0.3, 5) / 255)
    chroma = functional.avg_pool2d(photos - luma, 2)
    lost = functional.interpolate(_quantised(chroma, 2 * step, random), scale_factor=2, mode="bilinear")
    chroma = torch.lerp(photos - luma, lost, random.each(random.chance(0.6))[..., None])
    return ((_quantised(luma, step, random) + chroma).clamp(0, 1) * 255).round() / 255


def _quantised(planes: Tensor, step: Tensor, random: BatchRandom) -> Tensor:
    """Round the cosine transform of each 8 × 8 block, more coarsely at higher frequencies."""
    order = np.arange(8)
    basis = random.tensor(np.cos(np.pi * order[:, None] * (order + 0.5) / 8) * np.where(order, 0.5, 8**-0.5)[:, None])
    steps = step.view(-1, 1, 1, 1, 1, 1) * random.tensor(1 + 0.7 * (order[:, None] + order))
    blocks = planes.unflatten(3, (-1, 8)).unflatten(2, (-1, 8)).transpose(3, 4)
    blocks = basis.T @ ((basis @ blocks @ basis.T / steps).round() * steps) @ basis
    return blocks.transpose(3, 4).reshape(planes.shape)
