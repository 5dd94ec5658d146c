"""PBR sets from disk, as materials."""

from pathlib import Path

import numpy as np

from . import blender_images
from .materials.fields import Canvas, blur, sample
from .materials.material import Material, to_scale
from .mesh import Array


def load(maps: dict[str, Path], c: Canvas, relief: float = 1) -> Material:
    """Read a set. Scans are too shallow and keep some of their own light, so some are deepened and cleaned."""
    albedo = blender_images.read_colour(maps["colour"])
    rows, columns = albedo.shape[:2]
    y, x = (np.arange(rows)[:, None] + 0.5) / rows, (np.arange(columns) + 0.5) / columns
    height, roughness = (
        sample(blender_images.read_data(maps[role]), x, y) if role in maps else np.full((rows, columns), default)
        for role, default in (("height", 0.0), ("roughness", 0.8))
    )
    height = to_scale(height, columns) * relief
    if c.chance(0.35):
        albedo, height = _without_crevice_shade(albedo, height), height * c.vary(2.2)
    else:
        height = height * c.vary(1.25)
    # Fine grain that fills the range would turn into spikes.
    slope = np.hypot(*np.gradient(height, 1 / columns)).mean()
    return Material(albedo, height * min(1, c.vary(0.9, 0.2) / (slope + 1e-9)), roughness)


def _without_crevice_shade(albedo: Array, height: Array) -> Array:
    """Take out the part of the darkness that the depth of the hollows explains."""
    hollows = np.stack([np.maximum(blur(height, sigma) - height, 0) for sigma in (0.002, 0.007, 0.025)], -1)
    table = hollows.reshape(-1, 3)[::7]
    weights = np.linalg.lstsq(table - table.mean(0), np.log(albedo.mean(2) + 0.005).ravel()[::7], rcond=None)[0]
    return albedo * np.exp(np.clip(-hollows @ weights, 0, 1.5))[..., None]
