"""PBR sets from disk, under the names that Poly Haven and ambientCG give their files."""

import re
from pathlib import Path

import numpy as np

from .. import blender_images
from ..mesh import Array
from .fields import Canvas, blur, sample
from .material import Material

MAP_NAMES = {
    "colour": "color|col|diff|diffuse|albedo|basecolor",
    "height": "height|disp|displacement",
    "roughness": "rough|roughness",
}
HEIGHT_UNIT = 65535 / 32  # pixel widths from black to white, for heights stored to scale


def find_sets(folder: Path) -> dict[str, dict[str, Path]]:
    """Map each material's name to its maps. Resolutions of one material count as one."""
    sets: dict[str, dict[str, Path]] = {}
    for path in sorted(folder.rglob("*")):
        for role, names in MAP_NAMES.items():
            pattern = rf"(.+?)(_\d+k(-\w+)?)?_({names})(_\d+k)?\.(jpe?g|png|exr|tiff?)"
            if match := re.fullmatch(pattern, path.name, re.IGNORECASE):
                sets.setdefault(match[1], {}).setdefault(role, path)
    return {name: maps for name, maps in sets.items() if "colour" in maps}


def load(maps: dict[str, Path], c: Canvas) -> Material:
    """Read a set. Scans are too shallow and keep some of their own light, so some are deepened and cleaned."""
    albedo = blender_images.read_colour(maps["colour"])
    rows, columns = albedo.shape[:2]
    y, x = (np.arange(rows)[:, None] + 0.5) / rows, (np.arange(columns) + 0.5) / columns
    height, roughness = (
        sample(blender_images.read_data(maps[role]), x, y) if role in maps else np.full((rows, columns), default)
        for role, default in (("height", 0.0), ("roughness", 0.8))
    )
    height = (height - height.mean()) * HEIGHT_UNIT / columns
    if c.chance(0.35):
        albedo, height = _without_crevice_shade(albedo, height), height * c.vary(2.2)
    else:
        height = height * c.vary(1.25)
    # Most height maps span black to white whatever their depth, so the slope is what gets limited.
    slope = np.hypot(*np.gradient(height, 1 / columns)).mean()
    return Material(albedo, height * min(1, c.vary(0.9, 0.2) / (slope + 1e-9)), roughness)


def _without_crevice_shade(albedo: Array, height: Array) -> Array:
    """Take out the part of the darkness that the depth of the hollows explains."""
    hollows = np.stack([np.maximum(blur(height, sigma) - height, 0) for sigma in (0.002, 0.007, 0.025)], -1)
    table = hollows.reshape(-1, 3)[::7]
    weights = np.linalg.lstsq(table - table.mean(0), np.log(albedo.mean(2) + 0.005).ravel()[::7], rcond=None)[0]
    return albedo * np.exp(np.clip(-hollows @ weights, 0, 1.5))[..., None]
