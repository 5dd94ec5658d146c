"""What a camera does to light. The albedo goes through the same curves, so that a flat card keeps its value."""

from io import BytesIO

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional


def power(base: Tensor, exponent: float) -> Tensor:
    """Several times quicker than `**` on a CPU."""
    return base.log().mul_(exponent).exp_()


def to_srgb(linear: Tensor) -> Tensor:
    return torch.where(linear <= 0.0031308, linear * 12.92, 1.055 * power(linear.clamp(min=0.0031308), 1 / 2.4) - 0.055)


def to_linear(srgb: Tensor) -> Tensor:
    return torch.where(srgb <= 0.04045, srgb / 12.92, power((srgb.clamp(min=0.04045) + 0.055) / 1.055, 2.4))


def blurred(pictures: Tensor) -> Tensor:
    """A 3 × 3 binomial blur."""
    padded = functional.pad(pictures, (1, 1, 1, 1), "replicate")
    rows = padded[..., :-2, :] + 2 * padded[..., 1:-1, :] + padded[..., 2:, :]
    return (rows[..., :-2] + 2 * rows[..., 1:-1] + rows[..., 2:]) / 16


def developed(pair: Tensor, rng: np.random.Generator) -> Tensor:
    """Exposure, white balance, an S-shaped tone curve and saturation, on 2 × 3 × points. Returns sRGB."""
    balance = np.exp(rng.normal(0, 0.05) * np.array([[1], [0], [-1]]))
    photo_level, albedo_level = pair.mean((1, 2)).tolist()
    gain = min(np.exp(rng.normal(np.log(0.2), 0.45)) / (photo_level + 1e-4), 0.5 / (albedo_level + 1e-4))
    srgb = to_srgb(pair * torch.tensor(balance * gain, dtype=torch.float32)).clamp(0, 1.15) / 1.15
    srgb = torch.lerp(srgb, srgb * srgb * (3 - 2 * srgb), rng.uniform(0, 0.7))
    black = rng.choice([rng.uniform(-0.03, 0.01), rng.uniform(0, 0.07)])
    srgb = (srgb - black) * (1.1 / (1 - black))
    return torch.lerp(srgb.mean(1, keepdim=True), srgb, rng.uniform(0.8, 1.25))


def focused(pair: Tensor, rng: np.random.Generator) -> Tensor:
    """Blur or sharpen 2 × 3 × height × width, and add the same grain to both."""
    grain = torch.from_numpy(rng.standard_normal(pair.shape[2:], np.float32)) * rng.uniform(0, 0.2) ** 2
    return torch.lerp(blurred(pair), pair, rng.uniform(0.1, 2.2)) * (1 + grain)


def saved(photo: Tensor, rng: np.random.Generator) -> Tensor:
    """Sensor noise and JPEG, which the albedo should not get back magnified out of the shadows."""
    noise = torch.from_numpy(rng.standard_normal(photo.shape, np.float32)) * rng.uniform(0, 0.1) ** 2
    pixels = ((photo + noise).clamp(0, 1) * 255).round().byte().permute(1, 2, 0).numpy()
    file = BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=int(rng.integers(75, 99)), subsampling=int(rng.choice([0, 2])))
    return torch.from_numpy(np.array(Image.open(file))).permute(2, 0, 1) / 255
