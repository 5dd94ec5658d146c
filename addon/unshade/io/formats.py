"""Which formats hold which maps, and at what depth."""

from pathlib import Path

import numpy as np

from ..errors import UnshadeError
from ..imaging.encoding import FLOAT, Encoding, colour_channels
from ..maps import DATA_MAPS, LIGHT_MAPS, MAPS
from . import exr
from .picture import Picture
from .suffixes import DEEP_SUFFIXES, FLOAT_SUFFIXES, OPAQUE_SUFFIXES


def default_suffix(name: str, photo_is_float: bool) -> str:
    return ".exr" if name in LIGHT_MAPS or (photo_is_float and name not in DATA_MAPS) else ".png"


def check_format(path: Path, name: str) -> None:
    """Raise if no photo's map of this name fits the format of `path`."""
    suffix = path.suffix.lower()
    if name in LIGHT_MAPS and suffix not in FLOAT_SUFFIXES:
        raise UnshadeError(f"{path}: {name} is linear float, which this format cannot hold; write .exr")
    if MAPS[name].dtype == "uint16" and suffix not in DEEP_SUFFIXES:
        raise UnshadeError(f"{path}: {name} needs 16 bits, which this format cannot hold; write .png, .tif or .exr")


def encoding_for(path: Path, picture: Picture, name: str) -> Encoding:
    """For the picture's map `name`: the closest to the picture's own encoding that the format of `path` holds."""
    suffix, source = path.suffix.lower(), picture.encoding
    if name in DATA_MAPS:
        is_deep = suffix in DEEP_SUFFIXES and (MAPS[name].dtype == "uint16" or source.dtype != np.uint8)
        return FLOAT if suffix in (".exr", ".hdr") else Encoding(np.dtype(np.uint16 if is_deep else np.uint8), True)
    if suffix != ".exr" and exr.has_other_primaries(picture):
        remedy = "write .exr, or save the photo as linear Rec. 709"
        raise UnshadeError(f"{path}: this format would pass the EXR's own primaries off as sRGB; {remedy}")
    if name in LIGHT_MAPS:
        return Encoding(np.dtype(np.float16), linear=True) if source.dtype == np.uint8 and suffix == ".exr" else FLOAT
    if suffix in OPAQUE_SUFFIXES and _is_transparent(picture):
        raise UnshadeError(f"{path}: this format would lose the photo's alpha; write .png, .tif or .exr")
    if suffix == ".exr" and source.dtype == np.float16:
        return source
    if suffix in (".exr", ".hdr") or (suffix in FLOAT_SUFFIXES and source.is_float):
        return FLOAT
    if suffix == ".png":
        return Encoding(np.dtype(np.uint16), linear=False) if source.is_float else source
    return Encoding(source.dtype if suffix in FLOAT_SUFFIXES else np.dtype(np.uint8), linear=False)


def _is_transparent(picture: Picture) -> bool:
    alpha = picture.pixels[..., colour_channels(picture.pixels) :]
    return bool((picture.encoding.plain.decode(alpha) < 1).any())
