"""OpenEXR files, in and out. The library is imported on first use, since most photos never need it."""

import io
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..imaging.encoding import Encoding, colour_channels, premultiplied, straight
from .picture import Header, Picture, Refusal
from .stamp import Stamp

MAGIC = b"v/1\x01"
WINDOWS = ("dataWindow", "displayWindow", "pixelAspectRatio")
KEPT = (*WINDOWS, "chromaticities", "colorInteropID")
SRGB_PRIMARIES = (0.64, 0.33, 0.3, 0.6, 0.15, 0.06)


def read_header(path: Path) -> Header:
    import OpenEXR

    with path.open("rb") as file:
        exr = OpenEXR.File(file, header_only=True)
        header = dict(exr.header())
    low, high = header["dataWindow"]
    width, height = (int(last) - int(first) + 1 for first, last in zip(low, high, strict=True))
    return Header(width, height, True, Stamp.find(str(header.get("comments")).encode()), partial(_decode, path))


def _decode(path: Path) -> Picture:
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
    kept = {name: value for name, value in exr.header().items() if name in KEPT}
    return Picture(straight(pixels), Encoding(pixels.dtype, linear=True), kept)


def windows_of(picture: Picture) -> dict[str, Any]:
    return {name: value for name, value in picture.exr_header.items() if name in WINDOWS}


def has_other_primaries(picture: Picture) -> bool:
    """Whether the picture's EXR named primaries other than sRGB's, as ACEScg does."""
    primaries = picture.exr_header.get("chromaticities", SRGB_PRIMARIES)[:6]
    name = picture.exr_header.get("colorInteropID", "unknown")
    is_named_otherwise = "rec709" not in name and name not in ("data", "unknown")
    return is_named_otherwise or not np.allclose(primaries, SRGB_PRIMARIES, atol=0.01)


def encode(picture: Picture, stamp: str) -> bytes:
    import OpenEXR

    planes = [plane.copy() for plane in np.moveaxis(premultiplied(picture.pixels.copy()), 2, 0)]
    channels = dict(zip("RGBA" if colour_channels(picture.pixels) == 3 else "YA", planes, strict=False))
    header = {**picture.exr_header, "compression": OpenEXR.ZIP_COMPRESSION, "comments": stamp}
    stream = io.BytesIO()
    OpenEXR.File(header, channels).write(stream)
    return stream.getvalue()
