"""PNG files out, in strips that ISA-L compresses on all cores.

For a photo of 2048² or 8192², libvips (compression=2, filter up) takes 2.7 times the CPU time, all of it on one core,
and its files are 3% smaller. Encoding is a large share of the command's time, which is why this writer stays.
"""

import struct
from collections.abc import Iterator

import numpy as np
from isal import isal_zlib as zlib

from ..imaging import parallel
from ..imaging.encoding import Pixels

SIGNATURE = b"\x89PNG\r\n\x1a\n"
COLOUR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}  # by the number of channels
UP = 2  # the filter that takes each byte less the one above
STRIP = 1 << 18  # pixels that are compressed on their own
ADLER = 65521


def chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(data, zlib.crc32(kind)))


FIRST_CHUNK = chunk(b"IDAT", b"\x78\x01")
LINEAR = chunk(b"gAMA", struct.pack(">I", 100_000))
"""A PNG's way to say that it holds linear light."""


def profile(icc: bytes) -> bytes:
    return chunk(b"iCCP", b"icc\0\0" + zlib.compress(icc))


def mend_checksum(file: bytearray, position: int) -> None:
    """Of the chunk that holds this position."""
    start = len(SIGNATURE)
    while (end := start + 8 + int.from_bytes(file[start : start + 4])) < position:
        start = end + 4
    file[end : end + 4] = zlib.crc32(file[start + 4 : end]).to_bytes(4)


def has_own_layout(file: bytes) -> bool:
    """Whether the stream's header and its checksum each have a chunk of their own, as in `encode` and in no editor."""
    return b"</x:xmpmeta>" in file.partition(FIRST_CHUNK)[0][-16:] and file[-30:-20] == b"\0\0\0\6IDAT\3\0"


def encode(pixels: Pixels, colour_space: bytes, xmp: bytes) -> Iterator[bytes]:
    """The file in pieces. `colour_space` is LINEAR, a `profile` or nothing."""
    height, width, channels = pixels.shape

    def compress(band: slice) -> tuple[bytes, int, int]:
        rows = pixels[max(band.start - 1, 0) : band.stop].astype(pixels.dtype.newbyteorder(">"), order="C", copy=False)
        rows = rows.reshape(len(rows), -1).view(np.uint8)
        filtered = np.empty((band.stop - band.start, 1 + rows.shape[1]), np.uint8)
        filtered[:, 0], filtered[0, 1:] = UP, rows[0]
        np.subtract(rows[1:], rows[:-1], out=filtered[band.start == 0 :, 1:])
        deflate = zlib.compressobj(2, wbits=-15)
        data = deflate.compress(filtered.data) + deflate.flush(zlib.Z_SYNC_FLUSH)
        return chunk(b"IDAT", data), zlib.adler32(filtered.data), filtered.size

    header = struct.pack(">IIBBxxx", width, height, 8 * pixels.itemsize, COLOUR_TYPES[channels])
    yield SIGNATURE + chunk(b"IHDR", header) + colour_space + chunk(b"iTXt", b"XML:com.adobe.xmp\0\0\0\0\0" + xmp)
    yield FIRST_CHUNK
    low, high = 1, 0  # the two sums of the whole stream's Adler-32
    for piece, checksum, length in parallel.results(compress, parallel.bands(height, width, STRIP)):
        low, high = (low + (checksum & 0xFFFF) - 1) % ADLER, (high + (checksum >> 16) + length * (low - 1)) % ADLER
        yield piece
    yield chunk(b"IDAT", b"\x03\0" + struct.pack(">HH", high, low)) + chunk(b"IEND", b"")  # an empty last block
