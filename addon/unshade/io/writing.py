"""Image files out. Nothing of the photo's metadata is written: only the colour space and Unshade's stamp."""

import io
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pyvips

from ..errors import UnshadeError
from ..imaging.encoding import FLOAT, Encoding, colour_channels
from ..maps import DATA_MAPS, LIGHT_MAPS, MAPS
from . import exr, png, radiance
from .picture import Picture

FLOAT_SUFFIXES = (".exr", ".tif", ".tiff", ".hdr")
OUTPUT_SUFFIXES = (".png", *FLOAT_SUFFIXES, ".jpg", ".jpeg", ".webp", ".tga", ".bmp")
DEEP_SUFFIXES = (".png", ".tif", ".tiff", ".exr")
OPAQUE_SUFFIXES = (".jpg", ".jpeg", ".hdr", ".bmp")
VIPS_OPTIONS: dict[str, dict[str, object]] = {
    ".tif": {"compression": "deflate"},
    ".tiff": {"compression": "deflate"},
    ".jpg": {"Q": 95},
    ".jpeg": {"Q": 95},
    ".webp": {"lossless": True, "exact": True},
}
INTERPRETATIONS = {"uint8": ("b-w", "srgb"), "uint16": ("grey16", "rgb16"), "float32": ("b-w", "scrgb")}
XMP = (
    '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    '<rdf:Description xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:CreatorTool="{}"/></rdf:RDF></x:xmpmeta>'
)

Files: TypeAlias = dict[Path, tuple[Picture, str]]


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
        raise UnshadeError(f"{path}: this format would pass the EXR's own primaries off as sRGB; write .exr")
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


def write(files: Files) -> None:
    """Write each picture with its stamp. No file appears until all are whole."""
    drafts = {path: path.with_name(f".unshade-{os.urandom(8).hex()}.part") for path in files}
    try:
        for path, (picture, stamp) in files.items():
            pieces = _encode(path.suffix.lower(), picture, stamp)
            path.parent.mkdir(parents=True, exist_ok=True)
            with drafts[path].open("xb") as file:
                file.writelines(pieces)
                file.flush()
                os.fsync(file.fileno())
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise UnshadeError(f"{path}: cannot be written: {error.strerror or error}; choose another -o") from error
    except pyvips.Error as error:
        cause = error.detail.strip().partition("\n")[0]
        raise UnshadeError(f"{path}: cannot be written ({cause}); write .png, .tif or .exr") from error
    finally:
        for draft in filter(os.path.exists, drafts.values()):
            draft.unlink()


def _is_transparent(picture: Picture) -> bool:
    alpha = picture.pixels[..., colour_channels(picture.pixels) :]
    return bool((picture.encoding.plain.decode(alpha) < 1).any())


def _encode(suffix: str, picture: Picture, stamp: str) -> Iterable[bytes]:
    if suffix == ".exr":
        return [exr.encode(picture, stamp)]
    pixels = picture.pixels
    colours = colour_channels(pixels)
    if suffix in OPAQUE_SUFFIXES:
        pixels = pixels[..., :colours]
    if suffix in (".hdr", ".webp") and colours == 1:  # these have no grey
        pixels, colours = np.dstack([pixels[..., :1], pixels[..., :1], pixels]), 3
    if suffix == ".hdr":
        return [radiance.encode(pixels, stamp)]
    xmp = XMP.format(stamp).encode()
    profile = None if picture.encoding.linear else pyvips.Image.profile_load("srgb" if colours == 3 else "sgrey")
    if suffix == ".png":
        return png.encode(pixels, png.profile(profile) if profile else b"" if picture.is_data else png.LINEAR, xmp)
    if suffix not in VIPS_OPTIONS:
        from PIL import Image

        stream = io.BytesIO()
        flat = pixels[..., 0] if pixels.shape[2] == 1 else pixels
        Image.fromarray(flat).save(stream, suffix[1:], id_section=stamp.encode())
        return [stream.getvalue()]

    grey, rgb = INTERPRETATIONS[pixels.dtype.name]
    image = pyvips.Image.new_from_array(pixels, interpretation=rgb if colours == 3 else grey).copy()
    image.set_type(pyvips.GValue.blob_type, "xmp-data", xmp)
    if profile:
        image.set_type(pyvips.GValue.blob_type, "icc-profile-data", profile)
    return [image.write_to_buffer(suffix, keep=pyvips.ForeignKeep.ICC | pyvips.ForeignKeep.XMP, **VIPS_OPTIONS[suffix])]
