"""Image files out. Nothing of the photo's metadata is written: only the colour space and Unshade's stamp."""

import io
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

import pyvips

from ..errors import UnshadeError
from ..imaging import parallel
from ..imaging.encoding import colour_channels
from . import exr, png, radiance, vips
from .drafts import Draft, sweep
from .failures import cause_of, naming_memory
from .picture import Picture, as_rgb
from .stamp import Stamp, is_untouched, seal
from .suffixes import OPAQUE_SUFFIXES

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

Files: TypeAlias = dict[Path, tuple[Picture, Stamp]]


def objection(path: Path, stamp: Stamp | None) -> str:
    """Why writing to `path` would lose something, or "". With a stamp, the file there must be of the same photo."""
    if not os.path.exists(path):  # noqa: PTH110 - Path's raises for a folder that cannot be entered
        return ""
    if not path.is_file():
        return "exists and is not a regular file"
    try:
        file = path.read_bytes()
    except OSError as error:
        return f"exists and cannot be read ({error.strerror})"
    if not file:
        return ""
    if not (found := Stamp.find(file)):
        return "exists and is not as Unshade wrote it"
    if not is_untouched(file):
        return "was changed after Unshade wrote it" if found.likeness else "is from Unshade 0.3 and may be retouched"
    return "was made from another photo" if stamp and not found.has_photo_of(stamp) else ""


def write(files: Files) -> list[Path]:
    """Write each picture with its stamp, side by side. No file appears until all are whole."""

    def fill(path: Path) -> None:
        picture, stamp = files[path]
        with _reporting(path):
            data = bytearray()
            for piece in _encode(path.suffix.lower(), picture, str(stamp)):
                data += piece
            seal(data)
            drafts[path].fill(data)

    drafts = {path: Draft(path) for path in files}
    for folder in {path.parent for path in files}:
        sweep(folder)
    try:
        parallel.each(fill, files)
        for path, draft in drafts.items():
            with _reporting(path):
                draft.publish()
    finally:
        for draft in drafts.values():
            draft.discard()
    return list(files)


@contextmanager
def _reporting(path: Path) -> Iterator[None]:
    try:
        with naming_memory():
            yield
    except OSError as error:
        is_held = isinstance(error, PermissionError) and error.filename2  # the rename failed
        remedy = "close it in other programs, or choose another place" if is_held else "choose another place"
        raise UnshadeError(f"{path}: cannot be written: {error.strerror or error}; {remedy}") from error
    except pyvips.Error as error:
        raise UnshadeError(f"{path}: cannot be written ({cause_of(error)}); write .png, .tif or .exr") from error


def _encode(suffix: str, picture: Picture, stamp: str) -> Iterable[bytes]:
    if suffix == ".exr":
        return [exr.encode(picture, stamp)]
    pixels = picture.pixels
    colours = colour_channels(pixels)
    if suffix in OPAQUE_SUFFIXES:
        pixels = pixels[..., :colours]
    if suffix in (".hdr", ".webp") and colours == 1:  # these have no grey
        pixels, colours = as_rgb(pixels), 3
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
    image = vips.as_image(pixels).copy(interpretation=rgb if colours == 3 else grey)
    image.set_type(pyvips.GValue.blob_type, "xmp-data", xmp)
    if profile:
        image.set_type(pyvips.GValue.blob_type, "icc-profile-data", profile)
    return [image.write_to_buffer(suffix, keep=pyvips.ForeignKeep.ICC | pyvips.ForeignKeep.XMP, **VIPS_OPTIONS[suffix])]
