"""What the networks see and say: log(photo ÷ exposure + FLOOR), and the change to it that gives the albedo.

`factor` and `exposure_of` use only what numpy's arrays and PyTorch's tensors share, so training calls them too.
"""

from typing import Any

import numpy as np

from ..imaging.colour import Planes

FLOOR = 0.025  # times the exposure; it lets crushed blacks be filled in, where a gain would only scale their noise
LEAST_FACTOR = 0.1  # no light is so strong that it hides nine tenths of a pixel, so the albedo stays positive


def exposure_of(light: Any, **reduction: Any) -> Any:
    """The typical brightness. The keywords go to `mean`."""
    return (light**0.5).mean(**reduction) ** 2


def logarithm(picture: Planes, exposure: float) -> Planes:
    scaled = picture * np.float32(1 / exposure)
    scaled += FLOOR
    return np.log(scaled, out=scaled)


def between(photo: Planes, albedo: Planes, exposure: float) -> Planes:
    return logarithm(albedo, exposure) - logarithm(photo, exposure)


def factor(gain: Any, photo: Any, exposure: Any) -> Any:
    """albedo ÷ photo, for a photo above 0 and a gain of exp(log gain). A gain of 1 gives exactly 1."""
    return ((gain - 1) * (FLOOR * exposure) / photo + gain).clip(min=LEAST_FACTOR)
