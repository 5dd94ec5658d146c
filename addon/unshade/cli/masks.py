"""A painted image that goes with a photo: the mask, or the fix."""

from pathlib import Path

import numpy as np

from ..errors import UnshadeError
from ..imaging.encoding import Encoding, Pixels, colour_channels
from ..io import vips
from ..io.orientation import upright
from ..io.reading import read_stored


class Mask:
    """Its shade of grey as stored, with no curve and no profile. Transparent counts as black."""

    def __init__(self, path: Path, role: str) -> None:
        self.path, self.role = path, role
        stored = read_stored(path)
        pixels = upright(stored.pixels, stored.orientation)
        if pixels.shape[2] == 1 and pixels.dtype.kind == "u":
            self.shades = pixels[..., 0]
        else:
            values, colours = Encoding(pixels.dtype, linear=True).decode(pixels), colour_channels(pixels)
            self.shades = values[..., :colours] @ np.full(colours, 1 / colours, np.float32)
            if pixels.shape[2] > colours and not stored.is_premultiplied:
                self.shades *= values[..., colours]

    def fitted(self, photo: Path, height: int, width: int) -> Pixels:
        own_height, own_width = self.shades.shape
        if (height, width) == (own_height, own_width):
            return self.shades
        if abs(own_width * height - own_height * width) > max(height, width):  # more than a pixel's rounding
            raise UnshadeError(
                f"{photo}: it is {width}×{height}, but the {self.role} {self.path} is {own_width}×{own_height}; "
                f"give the {self.role} the photo's proportions"
            )
        scaled = vips.as_image(self.shades).resize(width / own_width, vscale=height / own_height, kernel="linear")
        return vips.as_array(scaled)[..., 0]
