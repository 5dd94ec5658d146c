"""The maps of one photo, on their way from the networks to the user."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..imaging.encoding import Encoding, Pixels


@dataclass(frozen=True)
class MapSet:
    """Steps make a new set and leave its arrays as they are, so that an earlier set can be used again."""

    pixels: dict[str, Pixels]
    """By name, each height × width × channels."""
    encodings: dict[str, Encoding]
    """How each is stored, or is to be once it is made."""
    periodic: bool
    aspect: float
    """The surface's true width ÷ its height."""
    to_photo: NDArray[np.float64]
    """The homography from (x, y, 1) in the maps' pixels to the photo's. Pixel i spans from i to i + 1."""
    notes: tuple[str, ...] = ()
    """What the user should be told."""
