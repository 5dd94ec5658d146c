"""HEIC and AVIF files in. pillow-heif decodes the one and libvips the other; both set the picture upright."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyvips

from . import vips
from .colour_spaces import ColourSpace
from .picture import Header, Stored

BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1", b"avif", b"avis")


def read_header(path: Path) -> Header:
    image = pyvips.Image.heifload_source(vips.source(path), unlimited=True)
    return Header(image.width, image.height, False, None, lambda: _decode(path, image))


def _decode(path: Path, image: pyvips.Image) -> Stored:
    import pillow_heif

    heif = pillow_heif.open_heif(path, convert_hdr_to_8bit=False)
    is_hevc = image.get("heif-compression") == "hevc"
    pixels = np.atleast_3d(np.asarray(heif)) if is_hevc else vips.as_array(image)
    if pixels.dtype == np.uint16:  # both only shift 10 or 12 bits up, which leaves white and alpha short of 65535
        pixels = pixels | pixels >> heif.info["bit_depth"]
    stored = vips.described(
        pixels,
        heif.info.get("icc_profile"),
        vips.exif_of(image),
        is_premultiplied=heif.premultiplied_alpha,
        is_converted=True,
    )
    if (nclx := heif.info.get("nclx_profile")) and not heif.info.get("icc_profile"):
        named = ColourSpace.numbered(nclx["color_primaries"], nclx["transfer_characteristics"])
        return stored if named == ColourSpace() else replace(stored, space=named)
    return stored
