"""Image files in: which decoder a file goes to, and the way from its stored values to an upright sRGB picture."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyvips

from ..imaging.encoding import Encoding, check_size, colour_channels, straight
from . import bitmaps, exr, heif, icc, jpeg, png, png_reading, radiance, raw, tiff, vips
from .failures import reporting
from .picture import Header, Picture, Refusal, Stored
from .suffixes import RAW_SUFFIXES

START_BYTES = 1 << 16  # an HDR header may list every exposure that was merged
UNKNOWN_FORMAT = (
    "not an image that Unshade reads, or its header is damaged; "
    "use JPEG, PNG, TIFF, WebP, TGA, BMP, EXR, HDR, HEIC, AVIF or RAW"
)


def read(path: Path) -> Picture:
    with reporting(path):
        stored, profile = _with_profile(decode(path))
        pixels = stored.pixels
        if stored.is_premultiplied and pixels.dtype.kind == "f":
            pixels = straight(np.require(pixels, requirements="W"))
        is_divided = stored.is_premultiplied and pixels.dtype.kind == "u"
        if profile or stored.is_cmyk or stored.orientation != 1 or is_divided:
            image = vips.as_image(pixels.astype(np.float32) if pixels.dtype == np.float16 else pixels).copy()
            image.set_type(pyvips.GValue.gint_type, "orientation", stored.orientation)
            image = image.autorot()
            if is_divided:
                image = image.unpremultiply(max_alpha=np.iinfo(pixels.dtype).max).rint().cast(image.format)
            pixels = vips.as_array(icc.in_srgb(image, profile, stored.is_cmyk))
        encoding = Encoding(pixels.dtype, icc.is_linear(stored))
        is_as_stored = stored.orientation == 1 and not stored.is_converted
        return Picture(pixels, encoding, stored.exr_header, False, stored.focal_length, stored.taken, is_as_stored)


def read_stored(path: Path) -> Stored:
    """Refuses the same files as `read`. CMYK comes as RGB, since Blender makes it so."""
    with reporting(path):
        stored, _ = _with_profile(decode(path))
        if stored.is_cmyk:
            return replace(stored, pixels=vips.as_array(icc.in_srgb(vips.as_image(stored.pixels), None, True)))
        return stored


def decode(path: Path) -> Stored:
    """Samples of any type."""
    header = read_header(path)
    if header.width * header.height == 0:
        raise ValueError("it has no pixels")
    check_size(header.width, header.height, Refusal)
    return header.decode()


def read_header(path: Path) -> Header:
    """Goes by content, not by name, except for camera RAW: most of those look like a TIFF of their thumbnail."""
    with reporting(path):
        if not path.exists():  # opening a wildcard that matched nothing is an "invalid argument" on Windows
            raise FileNotFoundError
        if not path.is_file():
            raise Refusal("not a regular file")
        with path.open("rb") as file:
            start = file.read(START_BYTES)
        if not start:
            raise Refusal("the file is empty; copy or export it again")
        for magic, reader in ((jpeg.MAGIC, jpeg), (png.SIGNATURE, png_reading), (exr.MAGIC, exr)):
            if start.startswith(magic):
                return reader.read_header(path)
        if start.startswith(radiance.MAGIC):
            return radiance.read_header(path, start)
        if start.startswith(b"RIFF") and start[8:12] == b"WEBP":
            return _webp_header(path)
        if start[4:8] == b"ftyp" and start[8:12] in heif.BRANDS:
            return heif.read_header(path)
        if path.suffix.lower() in RAW_SUFFIXES:
            return raw.read_header(path)
        if header := tiff.read_header(path) if start.startswith(tiff.MAGIC) else bitmaps.read_header(path):
            return header
        raise Refusal(UNKNOWN_FORMAT)


def _webp_header(path: Path) -> Header:
    image = pyvips.Image.webpload_buffer(path.read_bytes(), fail_on="error")
    return Header(image.width, image.height, False, vips.stamp_of(image), lambda: vips.stored(image))


def _with_profile(stored: Stored) -> tuple[Stored, bytes | None]:
    """In a sample type that the pipeline takes, and with the profile that is yet to be applied."""
    pixels = stored.pixels
    if pixels.dtype.kind not in "uf" or pixels.dtype == np.uint64:
        raise Refusal(f"its samples are of type {pixels.dtype}; save it as 8-bit, 16-bit or float")
    if pixels.dtype == np.uint32:
        pixels = (pixels >> 16).astype(np.uint16)
    if pixels.dtype == np.float64 or (pixels.dtype == np.float16 and stored.is_cmyk):
        pixels = pixels.astype(np.float32)
    has_alpha = pixels.shape[2] > (4 if stored.is_cmyk else colour_channels(pixels))
    stored = replace(stored, pixels=pixels, is_premultiplied=stored.is_premultiplied and has_alpha)
    profile, is_linear_integer = icc.profile_of(stored), pixels.dtype.kind == "u" and icc.is_linear(stored)
    return replace(stored, is_converted=stored.is_converted or bool(profile) or is_linear_integer), profile
