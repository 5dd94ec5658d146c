"""JPEG files in. An Ultra HDR photo is read as the ordinary JPEG that it starts with, without its gain map."""

import re
from pathlib import Path

import pyvips

from . import vips
from .picture import Header, Stored

MAGIC = b"\xff\xd8\xff"
MARKER = re.compile(rb"\xff[\xc0-\xcf\xda-\xfe]")  # of a segment that states its length
JFIF, SCAN, SEQUENTIAL = 0xE0, 0xDA, {0xC0, 0xC1}
QUIRKS = ("Invalid SOS parameters", "extraneous bytes", "unknown JFIF revision")  # phones write these


def read_header(path: Path) -> Header:
    image = pyvips.Image.jpegload_source(vips.source(path), unlimited=True)
    return Header(image.width, image.height, False, vips.stamp_of(image), lambda: _decode(path.read_bytes()))


def _decode(data: bytes) -> Stored:
    """libjpeg pads missing data and only warns. It also tells only its first warning, so a quirk could hide a cut."""
    for mend in (bytes, _without_quirks):
        try:
            return _load(mend(data), "warning")
        except pyvips.Error as error:
            if not any(quirk in error.detail for quirk in QUIRKS):
                raise
    return _load(data, "truncated")  # stray bytes after a scan, which was therefore whole


def _load(data: bytes, fail_on: str) -> Stored:
    return vips.stored(pyvips.Image.jpegload_buffer(data, access="sequential", fail_on=fail_on, unlimited=True))


def _without_quirks(data: bytes) -> bytes:
    segments, kinds, position = [bytearray(data[:2])], set(), 2
    while SCAN not in kinds and (marker := MARKER.search(data, position)):
        position = marker.end() + int.from_bytes(data[marker.end() : marker.end() + 2])
        segments.append(segment := bytearray(data[marker.start() : position]))
        kinds.add(segment[1])
        if segment[1] == JFIF and segment[4:9] == b"JFIF\0":
            segment[9:10] = b"\1"
        if segment[1] == SCAN and kinds & SEQUENTIAL:
            segment[-3:] = bytes([0, 63, 0])  # all of the coefficients, whole
    return b"".join([*segments, data[position:]])
