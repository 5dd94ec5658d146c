"""Reads other people's 8-bit pictures, and brings layers to the paper's size."""

from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image, ImageOps
from torch.nn import functional

from datagen.dataset import DatasetError

SIZE = (240, 320)


def read_bytes(path: Path) -> NDArray[np.float32]:
    """Red, green and blue, from 0 to 255."""
    try:
        with Image.open(path) as picture:
            return np.asarray(ImageOps.exif_transpose(picture).convert("RGB"), np.float32)
    except (OSError, Image.DecompressionBombError) as error:
        raise DatasetError(f"{path} cannot be read ({error})") from error


def resized(layer: NDArray[np.float32], size: tuple[int, ...] = SIZE) -> NDArray[np.float32]:
    """Height × width, with or without channels, through a triangle filter."""
    if layer.shape[:2] == size:
        return layer
    planes = torch.tensor(np.atleast_3d(layer)).permute(2, 0, 1)[None]
    planes = functional.interpolate(planes, size, mode="bilinear", antialias=True)
    return planes[0].permute(1, 2, 0).numpy().reshape(*size, *layer.shape[2:])
