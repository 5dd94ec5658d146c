"""The samples of the TIFFs that libvips refuses or misreads: separate planes, odd depths, halves and doubles.

tifffile would need imagecodecs for them, which is too large to bundle. So Pillow's libtiff undoes the compression, of
strips that are passed off as 8-bit grey, and the samples are put together here.
"""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..imaging import parallel
from ..imaging.encoding import Pixels
from .picture import Refusal

USUAL_CODECS = {1, 5, 8, 32773, 32946}  # none, LZW, deflate, PackBits and deflate's old number
BYTE_CODECS = {*USUAL_CODECS, 34925, 50000}  # with LZMA and Zstandard: those that know nothing of pixels
HORIZONTAL, FLOATING_POINT = 2, 3  # predictors
BAND = 1 << 20  # bytes that are unpacked at a time


def read(page: Any) -> Pixels:
    """Height × width × samples of a tifffile page. Depths other than 8 and 16 are scaled up to the next of those."""
    planes, depth, height, width, samples = page.shaped
    if page.dtype is None or depth > 1 or page.bitspersample not in (*range(1, 17), 32, 64):
        raise Refusal("its samples are of an unusual type; save it as 8-bit, 16-bit or float")
    rows, columns = (page.tilelength, page.tilewidth) if page.is_tiled else (min(page.rowsperstrip, height), width)
    down, across = -(-height // rows), -(-width // columns)
    handle, segments = page.parent.filehandle, []
    for offset, length in zip(page.dataoffsets, page.databytecounts, strict=True):
        handle.seek(offset)
        segments.append(handle.read(length))
    if list(map(len, segments)) != list(page.databytecounts) or len(segments) != planes * down * across:
        raise ValueError("pixel data is missing")
    shape = (down * across * rows if page.is_tiled else height, -(-columns * samples * page.bitspersample // 8))
    pictures = []
    for first in range(0, len(segments), down * across):
        packed = _expanded(segments[first : first + down * across], shape, rows, page)
        values = np.concatenate([_unpacked(packed[band], columns, page) for band in parallel.bands(*shape, BAND)])
        if page.is_tiled:
            values = values.reshape(down, across, rows, columns, samples).swapaxes(1, 2)
        pictures.append(values.reshape(-1, across * columns, samples)[:height, :width])
    return np.dstack(pictures)


def _expanded(segments: list[bytes], shape: tuple[int, int], rows: int, page: Any) -> NDArray[np.uint8]:
    import tifffile
    from PIL import Image

    Image.MAX_IMAGE_PIXELS = None
    stream = io.BytesIO()
    # tifffile takes ready strips only under a compression that it could apply itself.
    tifffile.imwrite(stream, iter(segments), shape=shape, dtype=np.uint8, compression="zlib", rowsperstrip=rows)
    stream.seek(0)
    with tifffile.TiffFile(stream) as file:
        file.pages.first.tags["Compression"].overwrite(int(page.compression))
    with Image.open(stream, formats=["TIFF"]) as image:
        return np.asarray(image)


def _unpacked(rows: NDArray[np.uint8], columns: int, page: Any) -> Pixels:
    bits, shape = page.bitspersample, (len(rows), columns, page.shaped[-1])
    if page.predictor == FLOATING_POINT:  # differences of bytes, with a row's most significant bytes first
        rows = rows.reshape(len(rows), -1, shape[2]).cumsum(axis=1, dtype=np.uint8).reshape(len(rows), bits // 8, -1)
        return rows.swapaxes(1, 2).copy().view(page.dtype.newbyteorder(">")).astype(page.dtype).reshape(shape)
    if bits % 8:
        start = np.arange(columns * shape[2]) * bits
        windows = sum(
            np.take(rows, start // 8 + i, axis=1, mode="clip").astype(np.int32) << 16 - 8 * i for i in range(3)
        )
        values = (windows >> (24 - bits - start % 8).astype(np.int32)) & (2**bits - 1)
        dtype = np.uint8 if bits < 8 else np.uint16
        return np.rint(np.linspace(0, np.iinfo(dtype).max, 2**bits)).astype(dtype)[values].reshape(shape)
    values = rows.view(f"{page.parent.byteorder}u{bits // 8}").astype(f"u{bits // 8}", copy=False).reshape(shape)
    return (values.cumsum(axis=1, dtype=values.dtype) if page.predictor == HORIZONTAL else values).view(page.dtype)
