"""Radiance .hdr files: three 8-bit mantissas and one exponent a pixel. None of the file libraries has this format."""

import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .colour_spaces import REC_709, ColourSpace
from .picture import Header, Stored
from .stamp import Stamp

MAGIC = b"#?"
HEADER = re.compile(rb"#\?.*?\n\n([-+])Y (\d+) ([-+])X (\d+)\n", re.DOTALL)
PRIMARIES = re.compile(rb"^PRIMARIES=((?:[ \t]*[-\d.e]+){8})", re.MULTILINE)
EXPONENT_BIAS = 128 + 8


def read_header(path: Path, start: bytes) -> Header:
    found = PRIMARIES.search(_header(start)[0])
    points = tuple(map(float, found[1].split())) if found else REC_709
    # Programs write Radiance's default, or zeros, over sRGB pixels.
    is_srgb = not all(points) or np.allclose(points, REC_709, atol=0.025)
    space = None if is_srgb else ColourSpace(points, gamma=1)
    return Header(*_size(start), True, Stamp.find(start), lambda: Stored(decode(path.read_bytes()), space=space))


def _size(start: bytes) -> tuple[int, int]:
    """Width and height, from the first bytes of a file."""
    header = _header(start)
    return int(header[4]), int(header[2])


def decode(data: bytes) -> NDArray[np.float32]:
    header = _header(data)
    width, height = _size(data)
    rgbe = np.empty((height, width, 4), np.uint8)
    position = header.end()
    for row in rgbe:
        if width < 1 << 15 and data.startswith(b"\2\2" + width.to_bytes(2), position):
            planes, position = _expand_runs(data, position + 4, 4 * width)
            row[:] = np.frombuffer(planes, np.uint8).reshape(4, width).T
        else:
            row[:] = np.frombuffer(data, np.uint8, 4 * width, position).reshape(width, 4)
            position += 4 * width
    rgbe = rgbe[:: 1 if header[1] == b"-" else -1, :: 1 if header[3] == b"+" else -1]
    exponent = rgbe[..., 3:].astype(np.int32)
    return np.ldexp(rgbe[..., :3] * (exponent > 0), exponent - EXPONENT_BIAS, dtype=np.float32)


def encode(rgb: NDArray[np.float32], comment: str) -> bytes:
    rgb = np.maximum(rgb, 0)
    peak = rgb.max(axis=2, keepdims=True)
    exponent = np.frexp(peak)[1] - 8
    mantissas = np.minimum(np.rint(np.ldexp(rgb, -exponent)), 255)
    rgbe = np.dstack([mantissas, exponent + EXPONENT_BIAS]) * (peak > 1e-32)
    header = f"#?RADIANCE\n# {comment}\nFORMAT=32-bit_rle_rgbe\n\n-Y {rgb.shape[0]} +X {rgb.shape[1]}\n"
    return header.encode() + rgbe.astype(np.uint8).tobytes()


def _header(data: bytes) -> re.Match[bytes]:
    header = HEADER.match(data)
    if not header or b"_xyze" in header[0]:
        raise ValueError("no header for rows of RGBE pixels")
    return header


def _expand_runs(data: bytes, position: int, length: int) -> tuple[bytearray, int]:
    expanded = bytearray()
    while len(expanded) < length and position < len(data):
        count = data[position]
        taken = 1 if count > 128 else count
        piece = data[position + 1 : position + 1 + taken]
        expanded += piece * (count - 128) if count > 128 else piece
        position += 1 + taken
    if len(expanded) != length:
        raise ValueError("a row has the wrong length")
    return expanded, position
