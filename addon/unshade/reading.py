"""Image files in: libvips reads most, OpenEXR, Pillow and radiance.py the rest, and two extras HEIC and camera RAW."""

import importlib
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import ModuleType

import numpy as np
import pyvips

from . import radiance
from .api import MAX_PIXELS
from .encoding import Encoding, Pixels, colour_channels
from .errors import UnshadeError
from .picture import LINEAR_PNG_CHUNK, STAMP, Picture

RAW_SUFFIXES = {".arw", ".cr2", ".cr3", ".dng", ".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2", ".srw"}
IMAGE_SUFFIXES = RAW_SUFFIXES | {
    *(".bmp", ".exr", ".hdr", ".heic", ".heif", ".jpeg", ".jpg", ".png", ".tga", ".tif", ".tiff", ".webp")
}
VIPS_OPTIONS = {
    "jpegload_source": {"fail_on": "warning", "unlimited": True},  # libjpeg pads missing data and only warns
    "pngload_source": {"fail_on": "error", "unlimited": True},
    "tiffload_source": {"fail_on": "error", "unlimited": True},
    "webpload_source": {"fail_on": "error"},
}
HARMLESS_JPEG_WARNINGS = ("Invalid SOS parameters", "extraneous bytes", "unknown JFIF revision")  # phones write these
EXR_MAGIC = b"v/1\x01"
EXR_KEPT = ("dataWindow", "displayWindow", "pixelAspectRatio", "chromaticities", "colorInteropID")
UNKNOWN_FORMAT = "not an image, or its header is damaged; use JPEG, PNG, TIFF, WebP, TGA, BMP, EXR, HDR, HEIC or RAW"

pyvips.cache_set_max(0)  # the cache would hold on to every picture of a folder, and keep its file open


@dataclass(frozen=True)
class Header:
    width: int
    height: int
    is_float: bool
    stamp: str | None
    """Present if Unshade wrote the file."""
    decode: Callable[[], Picture]


class Refusal(Exception):
    """Why a file is not read, without its name."""


def read(path: Path) -> Picture:
    header = read_header(path)
    with _reporting(path):
        if header.width * header.height == 0:
            raise ValueError("it has no pixels")
        if header.width * header.height > MAX_PIXELS:
            raise Refusal(f"{header.width}×{header.height} pixels is past the limit of 16384×16384; scale it down")
        return header.decode()


def read_header(path: Path) -> Header:
    """Goes by content, not by name, except for camera RAW: most of those look like a TIFF of their thumbnail."""
    with _reporting(path):
        if path.exists() and not path.is_file():
            raise Refusal("not a regular file")
        with path.open("rb") as file:
            start = file.read(4096)
        if not start:
            raise Refusal("the file is empty; copy or export it again")
        if start.startswith(EXR_MAGIC):
            return _exr_header(path)
        if start.startswith(radiance.MAGIC):
            return Header(*radiance.size(start), True, _stamp(start), partial(_decode_radiance, path))
        is_raw = path.suffix.lower() in RAW_SUFFIXES
        try:
            image = pyvips.Image.new_from_source(_source(path), "")
            loader = image.get("vips-loader")
        except pyvips.Error as error:
            if "not in a known format" not in error.detail and not is_raw:
                raise
            loader = None
        if is_raw and loader in (None, "tiffload_source"):
            return _raw_header(path)
        if loader in VIPS_OPTIONS:
            linear = loader == "pngload_source" and LINEAR_PNG_CHUNK in start.partition(b"IDAT")[0]
            is_float = image.format in ("float", "double")
            stamp = _stamp(image.get("xmp-data") if image.get_typeof("xmp-data") else b"")
            return Header(image.width, image.height, is_float, stamp, partial(_decode_vips, path, loader, linear))
        if loader == "heifload_source" and image.get("heif-compression") == "hevc":
            return Header(image.width, image.height, False, None, partial(_decode_heic, path))
        return _pillow_header(path)


def _source(path: Path) -> pyvips.Source:
    return pyvips.Source.new_from_file(os.fsencode(path))


def _stamp(metadata: bytes) -> str | None:
    found = STAMP.search(metadata.decode("latin-1"))
    return found[0] if found else None


def _decode_vips(path: Path, loader: str, linear: bool) -> Picture:
    load = partial(getattr(pyvips.Image, loader), access="sequential", **VIPS_OPTIONS[loader])
    try:
        image = load(_source(path)).copy_memory()
    except pyvips.Error as error:
        if not any(warning in error.detail for warning in HARMLESS_JPEG_WARNINGS):
            raise
        image = load(_source(path), fail_on="truncated").copy_memory()
    return _in_srgb(image.autorot(), linear)


def _in_srgb(image: pyvips.Image, linear: bool = False) -> Picture:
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
    elif channels == 4:  # CMYK with no profile: plain inks, as Blender and browsers show it
        white = 255 if image.format == "uchar" else 65535
        colour = ((white - colour[:3]) * (white - colour[3]) / white).rint().cast(image.format)
    pixels = _array(colour.bandjoin(image[channels]) if image.bands > channels else colour)
    return Picture(pixels, Encoding(pixels.dtype, linear))


def _array(image: pyvips.Image) -> Pixels:
    return image.numpy().reshape(image.height, image.width, image.bands)


def _primaries_to_srgb(profile: bytes) -> list[list[float]]:
    """The matrix of an RGB profile. The colour engine itself would clip floats at 1."""
    primaries = pyvips.Image.new_from_array(np.eye(3, dtype=np.uint16)[None] * 65535, interpretation="rgb16").copy()
    primaries.set_type(pyvips.GValue.blob_type, "icc-profile-data", profile)
    matrix = _array(primaries.icc_import(embedded=True, pcs="xyz").XYZ2scRGB())[0].T
    return (matrix / matrix.sum(axis=1, keepdims=True)).tolist()


def _exr_header(path: Path) -> Header:
    import OpenEXR

    with path.open("rb") as file:
        exr = OpenEXR.File(file, header_only=True)
        header = dict(exr.header())
    low, high = header["dataWindow"]
    width, height = (int(last) - int(first) + 1 for first, last in zip(low, high, strict=True))
    return Header(width, height, True, _stamp(str(header.get("comments")).encode()), partial(_decode_exr, path))


def _decode_exr(path: Path) -> Picture:
    import OpenEXR

    with path.open("rb") as file:
        exr = OpenEXR.File(file)
    if not exr.parts:
        raise ValueError("pixel data is missing")
    layers = {name: channel.pixels for part in exr.parts for name, channel in part.channels.items()}
    names = [name for name in layers if name in ("RGB", "RGBA", "Y") or name.endswith("Combined")] or list(layers)
    if len(names) > 1 or "RY" in layers or layers[names[0]].dtype.kind != "f":
        raise Refusal(f"it holds {', '.join(layers)}; save the picture alone as an RGB EXR")
    pixels = np.dstack([layers[names[0]], *([layers["A"]] if names == ["Y"] and "A" in layers else [])])
    colours = colour_channels(pixels)
    if pixels.shape[2] > colours:  # EXR colour is premultiplied
        colour, alpha = pixels[..., :colours], pixels[..., colours:]
        with np.errstate(over="ignore", invalid="ignore"):
            np.divide(colour, alpha, out=colour, where=alpha > 0)
    kept = {name: value for name, value in exr.header().items() if name in EXR_KEPT}
    return Picture(pixels, Encoding(pixels.dtype, linear=True), kept)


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
            pixels = np.atleast_3d(image.convert(mode))
        return Picture(pixels, Encoding(pixels.dtype, linear=False))

    try:
        with open_image() as image:
            return Header(image.width, image.height, False, _stamp(image.info.get("id_section", b"")), decode)
    except UnidentifiedImageError:
        raise Refusal(UNKNOWN_FORMAT) from None


def _decode_heic(path: Path) -> Picture:
    heif = _extra("pillow_heif", "HEIC", "pillow-heif").open_heif(path, convert_hdr_to_8bit=False)
    pixels = np.asarray(heif)
    image = pyvips.Image.new_from_array(pixels, interpretation="auto").copy()
    if profile := heif.info.get("icc_profile"):
        image.set_type(pyvips.GValue.blob_type, "icc-profile-data", profile)
    elif heif.info.get("nclx_profile", {}).get("color_primaries") == 12:  # Display P3, named by its number
        image.set_type(pyvips.GValue.blob_type, "icc-profile-data", pyvips.Image.profile_load("p3"))
    return _in_srgb(image)


def _raw_header(path: Path) -> Header:
    rawpy = _extra("rawpy", "camera RAW", "rawpy")

    def decode() -> Picture:
        with path.open("rb") as file, rawpy.imread(file) as raw:
            # No automatic exposure, so that the frames of one shoot stay alike. This gamma is sRGB's curve.
            pixels = raw.postprocess(use_camera_wb=True, no_auto_bright=True, gamma=(2.4, 12.92), output_bps=16)
        return Picture(pixels, Encoding(pixels.dtype, linear=False))

    with rawpy.RawPy() as raw:
        raw.open_file(str(path))
        return Header(raw.sizes.width, raw.sizes.height, False, None, decode)


def _extra(module: str, purpose: str, package: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise Refusal(f"reading {purpose} needs an extra; run: pip install {package}") from None


@contextmanager
def _reporting(path: Path) -> Iterator[None]:
    """Turn whatever a decoder raises into one line that names the file."""
    try:
        with _silenced():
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
