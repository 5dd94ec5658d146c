"""Arrays and files to libvips and back, and the metadata that it finds."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import pyvips

from ..imaging.encoding import Pixels
from .colour_spaces import ADOBE_RGB, ColourSpace
from .picture import Stored
from .stamp import Stamp

EXIF = {
    "ColorSpace": 2,
    "DateTimeOriginal": 2,
    "FocalLengthIn35mmFilm": 2,
    "SubSecTimeOriginal": 2,
    "InteroperabilityIndex": 4,
}
"""The tags that matter, each with the number of its directory."""

pyvips.cache_set_max(0)  # the cache would hold on to every picture of a folder, and keep its file open


def source(path: Path) -> pyvips.Source:
    return pyvips.Source.new_from_file(os.fsencode(path))


def as_image(pixels: Pixels) -> pyvips.Image:
    return pyvips.Image.new_from_array(np.ascontiguousarray(pixels))


def as_array(image: pyvips.Image) -> Pixels:
    return np.frombuffer(image.write_to_memory(), pyvips.vimage.FORMAT_TO_TYPESTR[image.format]).reshape(
        image.height, image.width, image.bands
    )


def field(image: pyvips.Image, name: str, default: Any = None) -> Any:
    return image.get(name) if image.get_typeof(name) else default


def stamp_of(image: pyvips.Image) -> Stamp | None:
    return Stamp.find(field(image, "xmp-data", b""))


def exif_of(image: pyvips.Image) -> dict[str, Any]:
    # libvips gives each as "value (description)".
    return {tag: field(image, f"exif-ifd{number}-{tag}", "").partition(" (")[0] for tag, number in EXIF.items()}


def described(pixels: Pixels, space: ColourSpace | bytes | None, exif: dict[str, Any], **facts: Any) -> Stored:
    """With what a profile and EXIF say. A camera that is set to Adobe RGB embeds no profile, and says so in EXIF."""
    named, focal_length = str(exif.get("ColorSpace")), str(exif.get("FocalLengthIn35mmFilm"))
    is_adobe = named == "2" or (named != "1" and exif.get("InteroperabilityIndex") == "R03")
    time = str(exif.get("DateTimeOriginal", ""))
    return Stored(
        pixels,
        space=space or (ADOBE_RGB if is_adobe else None),
        focal_length=(focal_length.isdecimal() and float(focal_length)) or None,
        taken=f"{time}.{exif.get('SubSecTimeOriginal', '')}" if time.strip(" :0") else "",
        **facts,
    )


def stored(image: pyvips.Image) -> Stored:
    """Decodes it."""
    profile, is_cmyk = field(image, "icc-profile-data"), image.interpretation == "cmyk"
    return described(
        as_array(image), profile, exif_of(image), orientation=field(image, "orientation", 1), is_cmyk=is_cmyk
    )
