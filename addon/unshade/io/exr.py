"""OpenEXR files, in and out. The library is imported on first use, since most photos never need it."""

import io
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..imaging.encoding import Pixels, colour_channels, premultiplied
from .colour_spaces import REC_709
from .picture import Header, Picture, Refusal, Stored
from .stamp import Stamp

MAGIC = b"v/1\x01"
WINDOWS = ("dataWindow", "displayWindow", "pixelAspectRatio")
COLOURS = ("chromaticities", "colorInteropID")


def read_header(path: Path) -> Header:
    import OpenEXR

    with path.open("rb") as file:
        exr = OpenEXR.File(file, header_only=True)
        header = dict(exr.header())
    low, high = header["dataWindow"]
    width, height = (int(last) - int(first) + 1 for first, last in zip(low, high, strict=True))
    return Header(width, height, True, Stamp.find(str(header.get("comments")).encode()), partial(_decode, path))


def read_layers(path: Path) -> tuple[dict[str, Pixels], dict[str, Any]]:
    """Those of all its parts, by name, and the first part's header."""
    import OpenEXR

    with path.open("rb") as file:
        exr = OpenEXR.File(file)
    if not exr.parts:
        # The library gives no cause. If there is no room for the pixels, this raises the MemoryError that it hid.
        header = read_header(path)
        np.empty((header.height, header.width, 4), np.float32)
        raise ValueError("pixel data is missing")
    return {name: channel.pixels for part in exr.parts for name, channel in part.channels.items()}, dict(exr.header())


def _decode(path: Path) -> Stored:
    layers, header = read_layers(path)
    names = [name for name in layers if name in ("RGB", "RGBA", "Y") or name.endswith("Combined")] or list(layers)
    if len(names) > 1 or "RY" in layers or layers[names[0]].dtype.kind != "f":
        raise Refusal(f"it holds {', '.join(layers)}; save the picture alone as an RGB EXR")
    pixels = np.dstack([layers[names[0]], *([layers["A"]] if names == ["Y"] and "A" in layers else [])])
    kept = {name: value for name, value in header.items() if name in WINDOWS + COLOURS}
    return Stored(pixels, is_premultiplied=True, exr_header=kept)


def with_header_of(photo: Picture, result: Picture) -> Picture:
    """The windows hold only for the photo's size, and the primaries only for colours."""
    is_same_size = result.pixels.shape[:2] == photo.pixels.shape[:2]
    names = WINDOWS * is_same_size + COLOURS * (not result.is_data)
    return replace(result, exr_header={name: value for name, value in photo.exr_header.items() if name in names})


def has_other_primaries(picture: Picture) -> bool:
    """Whether the picture's EXR named primaries other than sRGB's, as ACEScg does."""
    primaries = picture.exr_header.get("chromaticities", REC_709)[:6]
    name = picture.exr_header.get("colorInteropID", "unknown")
    is_named_otherwise = "rec709" not in name and name not in ("data", "unknown")
    return is_named_otherwise or not np.allclose(primaries, REC_709[:6], atol=0.01)


def encode(picture: Picture, stamp: str) -> bytes:
    import OpenEXR

    planes = [plane.copy() for plane in np.moveaxis(premultiplied(picture.pixels.copy()), 2, 0)]
    channels = dict(zip("RGBA" if colour_channels(picture.pixels) == 3 else "YA", planes, strict=False))
    header = {**picture.exr_header, "compression": OpenEXR.ZIP_COMPRESSION, "comments": stamp}
    stream = io.BytesIO()
    OpenEXR.File(header, channels).write(stream)
    return stream.getvalue()
