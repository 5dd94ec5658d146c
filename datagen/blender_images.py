"""Image files and textures through Blender, which is the only decoder that a stock install has."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np

from .errors import GeneratorError
from .materials.fields import linear
from .mesh import Array

LONGEST_SIDE = 2048


def _read(path: Path, is_data: bool) -> tuple[Array, bool]:
    unreadable = GeneratorError(f"{path}: Blender cannot read this image; replace it")
    try:
        image = bpy.data.images.load(str(path.resolve()))
    except RuntimeError as error:
        raise unreadable from error
    try:
        if is_data:
            image.colorspace_settings.is_data = True
        if not image.size[0]:
            raise unreadable
        if (shrink := LONGEST_SIDE / max(image.size)) < 1:
            image.scale(*(max(1, round(side * shrink)) for side in image.size))
        pixels = np.empty((image.size[1], image.size[0], image.channels), np.float32)
        image.pixels.foreach_get(pixels.ravel())
        return pixels, image.is_float
    finally:
        bpy.data.images.remove(image)


def read_colour(path: Path) -> Array:
    """Linear RGB, bottom row first."""
    pixels, is_linear = _read(path, is_data=False)
    return pixels[..., :3] if is_linear else linear(pixels[..., :3])


def read_data(path: Path) -> Array:
    """The first channel as stored, bottom row first."""
    return _read(path, is_data=True)[0][..., 0]


def texture(pixels: Array) -> Any:
    """A Blender image of four independent linear channels."""
    image = bpy.data.images.new("texture", pixels.shape[1], pixels.shape[0], alpha=True, float_buffer=True)
    image.alpha_mode = "CHANNEL_PACKED"
    image.pixels.foreach_set(pixels.astype(np.float32).ravel())
    return image
