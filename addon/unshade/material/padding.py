"""Edge padding, so that pixels which show no surface have no say in those that do."""

import numpy as np

from ..imaging.encoding import Encoding, Pixels, brightest_channel, colour_channels
from ..imaging.inpaint import inpaint


def padded(pixels: Pixels, encoding: Encoding) -> Pixels:
    """Transparent and broken pixels take the colour around them, and keep their alpha. Without any, it is `pixels`."""
    colour, alpha = np.split(pixels, [colour_channels(pixels)], axis=2)
    if not (alpha.size or encoding.is_float):
        return pixels
    known = brightest_channel(np.abs(colour)) < np.inf if encoding.is_float else np.ones(pixels.shape[:2], bool)
    if (shown := alpha > 0).any():  # an alpha that is 0 everywhere is an unused channel
        known &= shown[..., 0]
    return pixels if known.all() else np.concatenate([inpaint(colour, encoding, known), alpha], 2, dtype=pixels.dtype)
