"""Reads the data of "Free Supervision from Video Games" (Krähenbühl 2018)."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from unshade.colour import to_linear

from datagen.dataset import DatasetError

from .street import DARKEST, SIZE, Street, resized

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


def read_bytes(path: Path) -> NDArray[np.float32]:
    """An 8-bit picture's red, green and blue, from 0 to 255."""
    try:
        with Image.open(path) as picture:
            return np.asarray(picture.convert("RGB"), np.float32)
    except (OSError, Image.DecompressionBombError) as error:
        raise DatasetError(f"{path} cannot be read ({error})") from error
