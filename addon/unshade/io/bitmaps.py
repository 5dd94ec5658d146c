"""BMP and TGA files in, through Pillow."""

import struct
from functools import partial
from pathlib import Path

import numpy as np

from .picture import Header, Stored
from .stamp import Stamp

EMBEDDED_PROFILE = b"DEBM"  # as the colour space of a version 5 BMP header


def read_header(path: Path) -> Header | None:
    """None for any other file. A TGA has no signature, so this is tried last."""
    from PIL import Image, UnidentifiedImageError

    Image.MAX_IMAGE_PIXELS = None  # `read` has its own limit
    open_image = partial(Image.open, path, formats=["BMP", "TGA"])

    def decode() -> Stored:
        with open_image() as image:
            mode = ("L" if image.mode in ("1", "L", "LA") else "RGB") + ("A" if image.has_transparency_data else "")
            return Stored(np.atleast_3d(np.asarray(image.convert(mode))), space=_profile(path))

    try:
        with open_image() as image:
            return Header(image.width, image.height, False, Stamp.find(image.info.get("id_section", b"")), decode)
    except UnidentifiedImageError:
        return None


def _profile(path: Path) -> bytes | None:
    with path.open("rb") as file:
        start = file.read(134)
        if not start.startswith(b"BM") or start[14] != 124 or start[70:74] != EMBEDDED_PROFILE:
            return None
        offset, size = struct.unpack_from("<II", start, 126)
        file.seek(14 + offset)
        return file.read(size)
