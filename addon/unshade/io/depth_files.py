"""Depth maps in. Their numbers are taken as stored, whatever colour space the file names."""

from pathlib import Path

import numpy as np
import pyvips

from ..imaging.encoding import Pixels, check_size, colour_channels
from . import exr
from .picture import Refusal
from .reading import read_header, reporting, vips_source

LOADERS = ("pngload_source", "tiffload_source", "jpegload_source", "webpload_source")


def read_depth(path: Path) -> Pixels:
    """Height × width, upright."""
    header = read_header(path)
    with reporting(path):
        check_size(header.width, header.height, Refusal)
        with path.open("rb") as file:
            is_exr = file.read(len(exr.MAGIC)) == exr.MAGIC
        pixels = np.atleast_3d(_from_exr(path) if is_exr else _from_vips(path))
        colour, alpha = np.split(pixels, [colour_channels(pixels)], axis=2)
        sample = colour[::4, ::4].astype(np.float32)
        if (~np.isclose(sample, sample[..., :1], rtol=0.02, atol=0, equal_nan=True)).mean() > 0.1:
            raise Refusal("it is in colour; save the depth itself in grey, without a colour map")
        return np.where(alpha[..., 0] > 0, colour[..., 0], 0) if alpha.any() else colour[..., 0]


def _from_vips(path: Path) -> Pixels:
    try:
        loader = pyvips.Image.new_from_source(vips_source(path), "").get("vips-loader")
    except pyvips.Error:
        loader = None
    if loader not in LOADERS:
        raise Refusal("depth is not read from this format; save it as 16-bit PNG, TIFF or EXR")
    return pyvips.Image.new_from_source(vips_source(path), "", fail_on="error").autorot().numpy()


def _from_exr(path: Path) -> Pixels:
    import OpenEXR

    with path.open("rb") as file:
        parts = OpenEXR.File(file).parts
    if not parts:
        raise ValueError("pixel data is missing")
    layers = {name: channel.pixels for part in parts for name, channel in part.channels.items()}
    # A normal pass has a channel Z too.
    named = [name for name in layers if name.lower() == "z" or "depth" in name.lower().split(".")]
    names = named or [name for name in layers if name != "A"]
    if not all(np.array_equal(layers[name], layers[names[0]], equal_nan=True) for name in names[1:]):
        raise Refusal(f"it holds {', '.join(layers)}; save the depth alone, or name its channel Z")
    return layers[names[0]]
