"""A street photo with its true layers, at the paper's size."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional
from unshade.colour import Linear

from .measures import Mask

SIZE = (240, 320)
DARKEST = 1e-3  # what an albedo is raised to before it divides


@dataclass
class Street:
    photo: Linear  # what an 8-bit sRGB file holds
    albedo: Linear
    shading: Linear  # the light without cast shadows; where those are not known, all the light
    shadow: Linear | None  # the share of that light which is left
    valid: Mask  # all but the sky
    disparity: NDArray[np.float32]  # height × width: 1 ÷ depth, and 0 in the sky
    focal: tuple[float, float]  # across and down, in pixels; the camera's axis goes through the picture's centre

    @property
    def light(self) -> Linear:
        return self.shading if self.shadow is None else self.shading * self.shadow


def resized(layer: NDArray[np.float32], size: tuple[int, ...] = SIZE) -> NDArray[np.float32]:
    """Height × width, with or without channels, through a triangle filter."""
    if layer.shape[:2] == size:
        return layer
    planes = torch.tensor(np.atleast_3d(layer)).permute(2, 0, 1)[None]
    planes = functional.interpolate(planes, size, mode="bilinear", antialias=True)
    return planes[0].permute(1, 2, 0).numpy().reshape(*size, *layer.shape[2:])
