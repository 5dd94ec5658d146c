"""From a decoded file's colour space to sRGB primaries."""

import re
from functools import lru_cache

import numpy as np
import pyvips

from ..imaging.encoding import Pixels
from .colour_spaces import HDR_CURVES, ColourSpace
from .picture import Refusal, Stored
from .vips import as_array, as_image

RAMP = np.linspace(0, 1, 256)
CICP_TAG = re.compile(rb"cicp\0{4}(..)", re.DOTALL)  # the numbers of a profile's primaries and curve


def profile_of(stored: Stored) -> bytes | None:
    """The profile that must be applied. Most photos carry one that only says sRGB, and skipping it saves a pass."""
    space = stored.space
    if isinstance(space, bytes) and (tag := CICP_TAG.search(space)) and tag[1][1] in HDR_CURVES:
        space = ColourSpace.numbered(tag[1][0], tag[1][1])  # its tables only stand in for that curve
    if isinstance(space, ColourSpace):
        if space.unreadable:
            raise Refusal(f"its colours are {space.unreadable}, which is not read; export it as sRGB or linear EXR")
        space = None if space == ColourSpace(gamma=1) else space.profile()
    return None if not space or (stored.pixels.dtype.kind == "u" and _is_srgb(space)) else space


def is_linear(stored: Stored) -> bool:
    """Whether the picture is, once `profile_of` is applied."""
    return stored.pixels.dtype.kind == "f" or stored.space == ColourSpace(gamma=1)


def in_srgb(image: pyvips.Image, profile: bytes | None, is_cmyk: bool) -> pyvips.Image:
    """Alpha does not go through the colour engine, and so stays exact."""
    channels = 4 if is_cmyk else 3 if image.bands >= 3 else 1
    colour = image[:channels]
    if not profile or _inks_of(profile) not in {1: (1, 3), 3: (1, 3), 4: (4,)}[channels]:
        colour = plain_inks(colour) if is_cmyk else colour
    elif image.format == "float":
        colour = plain_inks(colour) if is_cmyk else _linearised(colour, profile)
    elif channels == 3 and _inks_of(profile) == 1:
        colour = _transformed(colour[0], profile)[0].bandjoin([_transformed(each, profile)[0] for each in colour[1:]])
    else:
        colour = _transformed(colour, profile)[: min(channels, 3)]
    return colour.bandjoin(image[channels]) if image.bands > channels else colour


def plain_inks(cmyk: pyvips.Image) -> pyvips.Image:
    """CMYK as RGB with no profile, as Blender and browsers show it."""
    white = {"uchar": 255, "ushort": 65535}.get(cmyk.format, 1)
    rgb = (white - cmyk[:3]) * (white - cmyk[3]) / white
    return rgb.rint().cast(cmyk.format) if white > 1 else rgb


def _inks_of(profile: bytes) -> int:
    """0 for a profile of another kind."""
    return {b"GRAY": 1, b"RGB ": 3, b"CMYK": 4}.get(profile[16:20], 0)


def _tagged(colour: pyvips.Image, profile: bytes) -> pyvips.Image:
    inks, is_deep = _inks_of(profile), colour.format == "ushort"
    colour = colour.bandjoin([colour, colour]) if (colour.bands, inks) == (1, 3) else colour
    colour = colour.copy(interpretation={1: ("b-w", "grey16"), 3: ("srgb", "rgb16"), 4: ("cmyk",) * 2}[inks][is_deep])
    colour.set_type(pyvips.GValue.blob_type, "icc-profile-data", profile)
    return colour


def _transformed(colour: pyvips.Image, profile: bytes) -> pyvips.Image:
    return _tagged(colour, profile).icc_transform(
        "srgb", embedded=True, black_point_compensation=colour.bands == 4, depth=8 if colour.format == "uchar" else 16
    )


@lru_cache(maxsize=8)
def _is_srgb(profile: bytes) -> bool:
    if _inks_of(profile) not in (1, 3):
        return False
    shades = np.array([0, 12, 40, 100, 180, 255], np.uint8)
    probe = np.stack(np.meshgrid(shades, shades, shades), axis=-1).reshape(1, -1, 3)[..., : _inks_of(profile)]
    return bool(np.abs(as_array(_transformed(as_image(probe), profile)).astype(int) - probe).max() <= 1)


def _linearised(colour: pyvips.Image, profile: bytes) -> pyvips.Image:
    """By the profile's curve and matrix. The colour engine itself would clip floats at 1."""

    def light(values: Pixels) -> Pixels:
        image = _tagged(as_image(np.rint(values * 65535).astype(np.uint16)), profile)
        return as_array(image.icc_import(embedded=True, pcs="xyz").XYZ2scRGB())[0]

    curve = light(RAMP[None, :, None])[:, 1]
    curve = curve / curve[-1]
    if np.abs(curve - RAMP).max() > 0.002:
        values = as_array(colour)
        power = np.log(curve[-20]) / np.log(RAMP[-20])  # which carries the curve on past white
        beyond = np.maximum(values, 1) ** power
        colour = as_image(np.where(values > 1, beyond, np.interp(values, RAMP, curve)).astype(np.float32))
    if colour.bands == 1 or _inks_of(profile) == 1:
        return colour
    matrix = light(np.eye(3)[None]).T
    return colour.recomb((matrix / matrix.sum(axis=1, keepdims=True)).tolist())
