"""A street photo with its true layers, at the paper's size."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from unshade.imaging.colour import Linear

from .metrics import Mask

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
