"""Depth maps in. Their numbers are taken as stored, whatever colour space the file names."""

from pathlib import Path

import numpy as np

from ..imaging.encoding import Pixels, check_size, colour_channels
from . import exr
from .failures import reporting
from .orientation import upright
from .picture import Refusal
from .reading import decode, read_header


def read_depth(path: Path) -> Pixels:
    """Height × width, upright."""
    header = read_header(path)
    with reporting(path):
        check_size(header.width, header.height, Refusal)
        with path.open("rb") as file:
            is_exr = file.read(len(exr.MAGIC)) == exr.MAGIC
        pixels = np.atleast_3d(_from_exr(path) if is_exr else _from_others(path))
        colour, alpha = np.split(pixels, [colour_channels(pixels)], axis=2)
        sample = colour[::4, ::4].astype(np.float32)
        if (~np.isclose(sample, sample[..., :1], rtol=0.02, atol=0, equal_nan=True)).mean() > 0.1:
            raise Refusal("it is in colour; save the depth itself in grey, without a colour map")
        return np.where(alpha[..., 0] > 0, colour[..., 0], 0) if alpha.any() else colour[..., 0]


def _from_others(path: Path) -> Pixels:
    stored = decode(path)
    if stored.is_converted:  # RAW, HEIF and Lab come through a curve
        raise Refusal("depth is not read from this format; save it as 16-bit PNG, TIFF or EXR")
    return upright(stored.pixels, stored.orientation)


def _from_exr(path: Path) -> Pixels:
    layers, _ = exr.read_layers(path)
    # A normal pass has a channel Z too.
    named = [name for name in layers if name.lower() == "z" or "depth" in name.lower().split(".")]
    names = named or [name for name in layers if name != "A"]
    if not all(np.array_equal(layers[name], layers[names[0]], equal_nan=True) for name in names[1:]):
        raise Refusal(f"it holds {', '.join(layers)}; save the depth alone, or name its channel Z")
    return layers[names[0]]
