"""Camera RAW files in, developed by LibRaw."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from . import tiff, vips
from .picture import Header, Refusal, Stored

DEVELOPMENT: dict[str, Any] = {
    "use_camera_wb": True,
    "gamma": (2.4, 12.92),  # sRGB's curve
    "output_bps": 16,
    # Each of these would scale a frame by its own brightest pixels, so that the frames of one shoot differed.
    "no_auto_bright": True,
    "adjust_maximum_thr": 0,
}


def read_header(path: Path) -> Header:
    try:
        import rawpy
    except ModuleNotFoundError:
        raise Refusal("reading camera RAW needs an extra; run: pip install rawpy") from None

    def decode() -> Stored:
        with path.open("rb") as file, rawpy.imread(file) as raw:
            pixels = raw.postprocess(**DEVELOPMENT)
        exif = {}
        with suppress(Exception):  # some makers bend TIFF's rules or keep none, and the picture is whole without EXIF
            exif = tiff.exif_of(path)
        # The camera's colour space is that of its JPEGs.
        return replace(vips.described(pixels, None, exif, is_converted=True), space=None)

    with rawpy.RawPy() as raw:
        raw.open_file(str(path))
        return Header(raw.sizes.width, raw.sizes.height, False, None, decode)
