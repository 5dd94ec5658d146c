"""Colours that follow a scan's shape as light would, and that a de-lighter must keep."""

import numpy as np

from ..materials.fields import mix, step
from ..mesh import Array
from .shapes import noise

KINDS = ("none", "dark_base", "moss", "none", "clothes")


def tint(kind: str, points: Array, normals: Array, rng: np.random.Generator) -> Array:
    """What multiplies the material's colour at each point, in linear RGB."""
    plain, height = np.ones_like(points), points[:, 2] / points[:, 2].max()
    if kind == "dark_base":
        edge = height + 0.02 * noise(points, 3, rng)
        return mix(plain * rng.uniform(0.25, 0.45), plain * 1.3, step(0.28, 0.33, edge))
    if kind == "moss":
        side = np.exp(2j * np.pi * rng.random())
        facing = normals @ (side.real, side.imag, 0.2) + 0.2 * noise(points, 5, rng)
        return mix(plain, np.array([0.3, 0.5, 0.15]), step(0.15, 0.45, facing))
    if kind == "clothes":
        shorts = mix(plain, plain * 0.1, step(0.3, 0.31, height))
        return mix(shorts, plain * 2, step(0.52, 0.53, height) - step(0.8, 0.81, height) * 0.5)
    return plain
