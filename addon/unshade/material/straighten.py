"""From four corners in a photo to a frontal picture of their rectangle. Importing this loads only numpy."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..imaging import parallel, resample
from ..imaging.encoding import Encoding, Pixels, colour_channels
from . import perspective
from .padding import padded
from .perspective import Homography
from .resizing import as_image

MOST_GROWTH = 2.0  # the result's pixels ÷ those between the corners
TILE = 384  # the side of a piece that is filtered alike, at most
LEAST_TILES = 6  # along the longer side, so that the filter follows the perspective
ALIASING = 1.25  # bicubic sampling at wider steps than this needs a low-pass filter first
MOST_REDUCTION = 256  # that libvips' filter has room for


@dataclass(frozen=True)
class Straightening:
    to_photo: Homography
    """From (x, y, 1) in the result's pixels to the photo's. Pixel i spans from i to i + 1."""
    shape: tuple[int, int]
    """The result's height and width."""
    aspect: float
    """The rectangle's true width ÷ its height."""


def plan(shape: Sequence[int], corners: ArrayLike, focal_length: float | None = None) -> Straightening:
    """`focal_length` is the 35 mm equivalent, if known. Bad corners raise a ValueError that names the cause.

    The rectangle's middle keeps the detail of its sharper direction, but the result never outgrows the photo.
    """
    quad = perspective.checked_corners(shape, corners)
    aspect = perspective.true_aspect(shape, quad, focal_length)
    from_square = perspective.from_unit_square(quad)
    across, down = np.linalg.norm(perspective.jacobian(from_square, np.full(2, 0.5)), axis=0)
    most_pixels = min(MOST_GROWTH * float(perspective.area(quad)), shape[0] * shape[1])
    rows = min(max(down, across / aspect), np.sqrt(most_pixels / aspect))
    height, width = max(1, round(rows)), max(1, round(rows * aspect))
    return Straightening(from_square / [width, height, 1], (height, width), aspect)


def warp(
    pixels: Pixels, encoding: Encoding, to_photo: Homography, shape: Sequence[int], periodic: bool = False
) -> Pixels:
    """A new picture of this height and width, in which each pixel shows the place in `pixels` that `to_photo` gives.

    It has the type and the channels of `pixels`, which may also be a boolean mask. A second or fourth channel is alpha.
    Past its edges the picture repeats if it is periodic, and is mirrored if not.
    """
    if pixels.dtype == bool:
        levels = pixels * np.uint8(255)
        return warp(levels, Encoding.of(levels, linear=True), to_photo, shape, periodic) > 127
    if pixels.ndim == 2:
        return warp(pixels[..., None], encoding, to_photo, shape, periodic)[..., 0]

    result, colours = np.empty((shape[0], shape[1], pixels.shape[2]), pixels.dtype), colour_channels(pixels)
    colour, alpha = np.split(padded(pixels, encoding), [colours], axis=2)
    if alpha.size:
        _resample(alpha, encoding.plain, to_photo, periodic, result[..., colours:])
    _resample(colour, encoding, to_photo, periodic, result[..., :colours])
    return result


def _resample(pixels: Pixels, encoding: Encoding, to_photo: Homography, periodic: bool, result: Pixels) -> None:
    """Fills `result` a tile at a time, since how much the picture shrinks differs from place to place."""
    import pyvips

    bicubic = pyvips.Interpolate.new("bicubic")

    def fill(place: tuple[slice, ...]) -> None:
        rows, columns = place
        size = np.array([columns.stop - columns.start, rows.stop - rows.start])
        from_tile = to_photo @ [[1, 0, columns.start], [0, 1, rows.start], [0, 0, 1]]
        steps = np.linalg.norm(perspective.jacobian(from_tile, size / 2), axis=1).clip(1, MOST_REDUCTION)
        outline = perspective.project(from_tile, perspective.UNIT_SQUARE * size)
        start, stop = np.floor(outline.min(0) - 5 * steps).astype(int), np.ceil(outline.max(0) + 5 * steps).astype(int)
        source = resample.window(pixels, range(start[1], stop[1]), range(start[0], stop[0]), periodic)

        is_reduced = steps.max() > ALIASING
        is_decoded = is_reduced or encoding.is_float  # only an average of linear light keeps the brightness
        source = encoding.decode(source) if is_decoded else source
        image = as_image(source)
        scale = np.ceil((stop - start) / steps) / (stop - start) if is_reduced else np.ones(2)
        if is_reduced:
            image = image.reduce(*(1 / scale), kernel="lanczos3", gap=0).copy_memory()
        # libvips has a pixel's centre at a whole number.
        to_image = np.vstack([np.column_stack([np.diag(scale), -start * scale - 0.5]), [0, 0, 1]]) @ from_tile
        index = as_image(_positions(to_image, *size))
        tile = np.frombuffer(image.mapim(index, interpolate=bicubic).write_to_memory(), source.dtype.name)
        if encoding.is_float:  # the filters overshoot at an edge, and light is never negative
            tile = tile.clip(np.fmin.reduce(source, None), np.fmax.reduce(source, None))
        result[place] = (encoding.encode(tile) if is_decoded else tile).reshape(size[1], size[0], -1)

    side = int(np.clip(max(result.shape[:2]) / LEAST_TILES, 32, TILE))
    parallel.each(fill, product(*(parallel.bands(length, 1, side) for length in result.shape[:2])))


def _positions(homography: Homography, width: int, height: int) -> NDArray[np.float32]:
    """Height × width × 2: where each pixel's centre goes. This is six times as quick as libvips' own arithmetic."""
    x, y = np.arange(width, dtype=np.float32) + 0.5, np.arange(height, dtype=np.float32)[:, None] + 0.5
    *planes, depth = (a * x + (b * y + c) for a, b, c in (homography / homography[2, 2]).astype(np.float32))
    positions = np.empty((height, width, 2), np.float32)
    for axis, plane in enumerate(planes):
        np.divide(plane, depth, out=positions[..., axis])
    return positions
