"""PNG files in. libvips decodes them, but of the five chunks that can state a colour space it reads only iCCP."""

import os
import struct
from dataclasses import replace
from pathlib import Path

import pyvips

from . import png, vips
from .colour_spaces import REC_709, ColourSpace
from .picture import Header, Stored

COLOUR_CHUNKS = (b"cICP", b"sRGB", b"gAMA", b"cHRM")


def read_header(path: Path) -> Header:
    def load() -> pyvips.Image:
        return pyvips.Image.pngload_source(vips.source(path), access="sequential", fail_on="error", unlimited=True)

    def decode() -> Stored:
        stored, chunks = vips.stored(load()), _colour_chunks(path)
        if cicp := chunks.get(b"cICP"):
            return replace(stored, space=ColourSpace.numbered(cicp[0], cicp[1], bool(cicp[3])))
        if isinstance(stored.space, bytes):
            return stored
        return replace(stored, space=None if b"sRGB" in chunks else _stated_space(chunks) or stored.space)

    image = load()
    return Header(image.width, image.height, False, vips.stamp_of(image), decode)


def _colour_chunks(path: Path) -> dict[bytes, bytes]:
    chunks = {}
    with path.open("rb") as file:
        file.seek(len(png.SIGNATURE))
        while (start := file.read(8))[4:] not in (b"IDAT", b""):
            if start[4:] in COLOUR_CHUNKS:
                chunks[start[4:]] = file.read(int.from_bytes(start[:4]) + 4)[:-4]
            else:
                file.seek(int.from_bytes(start[:4]) + 4, os.SEEK_CUR)
    return chunks


def _stated_space(chunks: dict[bytes, bytes]) -> ColourSpace | None:
    """With sRGB's primaries, a gamma near 2.2 is how programs spell sRGB."""
    gamma = 100_000 / exponent if (exponent := int.from_bytes(chunks.get(b"gAMA", b""))) else None
    points = [number / 100_000 for (number,) in struct.iter_unpack(">I", chunks.get(b"cHRM", b""))]
    space = ColourSpace((*points[2:], *points[:2]) if len(points) == 8 and all(points) else REC_709, gamma)
    if not space.has_srgb_primaries:
        return space
    return None if gamma is None or abs(gamma - 2.2) < 0.1 else ColourSpace(gamma=gamma)
