"""From a decoded file's colour space to sRGB primaries."""

import numpy as np
import pyvips

from ..imaging.encoding import Encoding, Pixels
from .picture import Picture, Refusal


def in_srgb(image: pyvips.Image, linear: bool = False) -> Picture:
    """Apply the colour profile. Alpha does not go through the colour engine, and so stays exact."""
    if image.interpretation in ("lab", "labq", "labs"):
        image = image.colourspace("rgb16").copy()
        image.remove("icc-profile-data")
    if image.format == "double":
        image = image.cast("float")
    if image.format not in ("uchar", "ushort", "float"):
        raise Refusal(f"its samples are of type {image.format}; save it as 8-bit, 16-bit or float")
    channels = 4 if image.interpretation == "cmyk" else 3 if image.bands >= 3 else 1
    colour = image[:channels]
    profile = image.get("icc-profile-data") if image.get_typeof("icc-profile-data") else None
    if image.format == "float":
        linear = True
        if profile and channels == 3:
            colour = colour.recomb(_primaries_to_srgb(profile))
    elif profile:
        linear = False
        colour = colour.icc_transform(
            "srgb", embedded=True, black_point_compensation=channels == 4, depth=8 if image.format == "uchar" else 16
        )[: min(channels, 3)]
    elif channels == 4:
        colour = plain_inks(colour)
    pixels = _array(colour.bandjoin(image[channels]) if image.bands > channels else colour)
    return Picture(pixels, Encoding(pixels.dtype, linear))


def plain_inks(cmyk: pyvips.Image) -> pyvips.Image:
    """CMYK as RGB with no profile, as Blender and browsers show it."""
    white = 255 if cmyk.format == "uchar" else 65535
    return ((white - cmyk[:3]) * (white - cmyk[3]) / white).rint().cast(cmyk.format)


def _array(image: pyvips.Image) -> Pixels:
    return image.numpy().reshape(image.height, image.width, image.bands)


def _primaries_to_srgb(profile: bytes) -> list[list[float]]:
    """The matrix of an RGB profile. The colour engine itself would clip floats at 1."""
    primaries = pyvips.Image.new_from_array(np.eye(3, dtype=np.uint16)[None] * 65535, interpretation="rgb16").copy()
    primaries.set_type(pyvips.GValue.blob_type, "icc-profile-data", profile)
    matrix = _array(primaries.icc_import(embedded=True, pcs="xyz").XYZ2scRGB())[0].T
    return (matrix / matrix.sum(axis=1, keepdims=True)).tolist()
