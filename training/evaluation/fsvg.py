"""Reads the data of "Free Supervision from Video Games" (Krähenbühl 2018)."""

from pathlib import Path

import numpy as np
from unshade.imaging.colour import to_linear

from .pictures import SIZE, read_bytes, resized
from .street import DARKEST, Street

PHOTO = "_final.webp"
FIELD_OF_VIEW = np.radians(50)  # from top to bottom; assumed, as the three pictures do not hold it
DISPARITY_BYTES = np.array([1, 256, 65536], np.float32) / 8192  # red is the lowest


def read(path: Path) -> Street:
    """From NAME_final.webp, with NAME_albedo.webp and NAME_disparity.webp beside it."""
    name = path.name.removesuffix(PHOTO)
    photo, albedo, packed = (read_bytes(path.with_name(f"{name}_{x}.webp")) for x in ("final", "albedo", "disparity"))
    disparity, (height, width, _) = packed @ DISPARITY_BYTES, photo.shape
    sky = resized((disparity == 0).astype(np.float32))
    photo, albedo = (resized(to_linear(layer / 255)) for layer in (photo, albedo))
    valid = (sky < 0.01) & albedo.any(2)
    focal = height / 2 / np.tan(FIELD_OF_VIEW / 2)
    focals = (focal * SIZE[1] / width, focal * SIZE[0] / height)
    return Street(photo, albedo, photo / albedo.clip(DARKEST), None, valid, resized(disparity), focals)
