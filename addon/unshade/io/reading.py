"""Image files in: which decoder a file goes to, and one line for whatever goes wrong there."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import partial
from pathlib import Path

import numpy as np
import pyvips

from ..errors import UnshadeError
from ..imaging.encoding import Encoding, check_size, premultiplied
from . import exr, heic_raw, png, radiance
from .icc import in_srgb, plain_inks
from .picture import Header, Picture, Refusal, Stored
from .stamp import Stamp

IMAGE_SUFFIXES = heic_raw.RAW_SUFFIXES | {
    *(".bmp", ".exr", ".hdr", ".heic", ".heif", ".jpeg", ".jpg", ".png", ".tga", ".tif", ".tiff", ".webp")
}
VIPS_OPTIONS: dict[str, dict[str, object]] = {
    "jpegload_source": {"fail_on": "warning", "unlimited": True},  # libjpeg pads missing data and only warns
    "pngload_source": {"fail_on": "error", "unlimited": True},
    "tiffload_source": {"fail_on": "error", "unlimited": True},
    "webpload_source": {"fail_on": "error"},
}
HARMLESS_JPEG_WARNINGS = ("Invalid SOS parameters", "extraneous bytes", "unknown JFIF revision")  # phones write these
START_BYTES = 1 << 16  # an HDR header may list every exposure that was merged
UNKNOWN_FORMAT = "not an image, or its header is damaged; use JPEG, PNG, TIFF, WebP, TGA, BMP, EXR, HDR, HEIC or RAW"

STDERR = threading.RLock()
"""Held while standard error is silenced. Take it to print from another thread than the one that reads."""

pyvips.cache_set_max(0)  # the cache would hold on to every picture of a folder, and keep its file open


def read(path: Path) -> Picture:
    header = read_header(path)
    with reporting(path):
        if header.width * header.height == 0:
            raise ValueError("it has no pixels")
        check_size(header.width, header.height, Refusal)
        return header.decode()


def read_stored(path: Path) -> Stored:
    """Refuses the same files as `read`."""
    picture = read(path)
    with reporting(path):
        try:
            image = pyvips.Image.new_from_source(vips_source(path), "")
        except pyvips.Error:
            is_exr = bool(picture.exr_header)
            return Stored(premultiplied(picture.pixels) if is_exr else picture.pixels, is_premultiplied=is_exr)
        orientation = int(image.get("orientation")) if image.get_typeof("orientation") else 1
        has_profile = bool(image.get_typeof("icc-profile-data"))
        if image.get("vips-loader") not in VIPS_OPTIONS or not (has_profile or orientation != 1):
            return Stored(picture.pixels)
        image = plain_inks(image) if image.interpretation == "cmyk" else image
        return Stored(np.atleast_3d(image[: min(image.bands, 4)].numpy()), orientation, has_profile)


def read_header(path: Path) -> Header:
    """Goes by content, not by name, except for camera RAW: most of those look like a TIFF of their thumbnail."""
    with reporting(path):
        if path.exists() and not path.is_file():
            raise Refusal("not a regular file")
        with path.open("rb") as file:
            start = file.read(START_BYTES)
        if not start:
            raise Refusal("the file is empty; copy or export it again")
        if start.startswith(exr.MAGIC):
            return exr.read_header(path)
        if start.startswith(radiance.MAGIC):
            return Header(*radiance.size(start), True, Stamp.find(start), partial(_decode_radiance, path))
        is_raw = path.suffix.lower() in heic_raw.RAW_SUFFIXES
        try:
            image = pyvips.Image.new_from_source(vips_source(path), "")
            loader = image.get("vips-loader")
        except pyvips.Error as error:
            if "not in a known format" not in error.detail and not is_raw:
                raise
            loader = None
        if is_raw and loader in (None, "tiffload_source"):
            return heic_raw.raw_header(path)
        if loader in VIPS_OPTIONS:
            linear = loader == "pngload_source" and png.LINEAR in start.partition(b"IDAT")[0]
            is_float = image.format in ("float", "double")
            stamp = Stamp.find(image.get("xmp-data") if image.get_typeof("xmp-data") else b"")
            return Header(image.width, image.height, is_float, stamp, partial(_decode_vips, path, loader, linear))
        if loader == "heifload_source" and image.get("heif-compression") == "hevc":
            return Header(image.width, image.height, False, None, partial(heic_raw.decode_heic, path))
        return _pillow_header(path)


def vips_source(path: Path) -> pyvips.Source:
    return pyvips.Source.new_from_file(os.fsencode(path))


def _decode_vips(path: Path, loader: str, linear: bool) -> Picture:
    load = partial(getattr(pyvips.Image, loader), access="sequential", **VIPS_OPTIONS[loader])
    try:
        image = load(vips_source(path)).copy_memory()
    except pyvips.Error as error:
        if not any(warning in error.detail for warning in HARMLESS_JPEG_WARNINGS):
            raise
        image = load(vips_source(path), fail_on="truncated").copy_memory()
    return in_srgb(image.autorot(), linear)


def _decode_radiance(path: Path) -> Picture:
    pixels = radiance.decode(path.read_bytes())
    return Picture(pixels, Encoding(pixels.dtype, linear=True))


def _pillow_header(path: Path) -> Header:
    from PIL import Image, UnidentifiedImageError

    Image.MAX_IMAGE_PIXELS = None  # `read` has its own limit
    open_image = partial(Image.open, path, formats=["BMP", "TGA"])

    def decode() -> Picture:
        with open_image() as image:
            mode = ("L" if image.mode in ("1", "L", "LA") else "RGB") + ("A" if image.has_transparency_data else "")
            pixels = np.atleast_3d(np.asarray(image.convert(mode)))
        return Picture(pixels, Encoding(pixels.dtype, linear=False))

    try:
        with open_image() as image:
            return Header(image.width, image.height, False, Stamp.find(image.info.get("id_section", b"")), decode)
    except UnidentifiedImageError:
        raise Refusal(UNKNOWN_FORMAT) from None


@contextmanager
def reporting(path: Path) -> Iterator[None]:
    """Turn whatever a decoder raises into one line that names the file."""
    try:
        with STDERR, _silenced():
            yield
    except Refusal as refusal:
        raise UnshadeError(f"{path}: {refusal}") from None
    except FileNotFoundError:
        raise UnshadeError(f"{path}: no such file; check the name") from None
    except MemoryError:
        raise
    except Exception as error:  # five libraries, and no two agree on a type
        if isinstance(error, OSError) and error.errno:
            raise UnshadeError(f"{path}: cannot be read: {error.strerror}") from error
        lines = (error.detail if isinstance(error, pyvips.Error) else str(error)).strip().splitlines()
        cause = lines[0] if lines else type(error).__name__
        raise UnshadeError(f"{path}: truncated, damaged or unsupported ({cause}); export it again") from error


@contextmanager
def _silenced() -> Iterator[None]:
    """OpenEXR and LibRaw print a page about a damaged file, straight to the process's standard error."""
    sys.stderr.flush()
    stderr = os.dup(2)
    with Path(os.devnull).open("w") as sink, redirect_stdout(sink):
        try:
            os.dup2(sink.fileno(), 2)
            yield
        finally:
            os.dup2(stderr, 2)
            os.close(stderr)
