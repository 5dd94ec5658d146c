"""Pixels that show no surface: finding an atlas's background, and painting over such pixels for the network."""

from functools import reduce
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import parallel
from .colour import Linear
from .encoding import FLOAT, Encoding, Pixels

Region: TypeAlias = NDArray[np.bool_]
"""Height × width."""

RINGING_WIDTH = 8  # JPEG leaves faint specks this far from an island
RINGING_LEVEL = 0.005  # and this bright: 16 of 255


def atlas_background(photo: Pixels, encoding: Encoding, visible: Region) -> Region | None:
    """The flat black between an atlas's islands; None for an ordinary photo.

    A background is exactly black, reaches the frame, is mostly solid, and ends abruptly.
    Crevices are thin or speckled, and a shadow that the camera crushed to black fades out through dark pixels.
    """
    frame = np.concatenate([photo[0], photo[-1], photo[:, 0], photo[:, -1]])
    frame_visible = np.concatenate([visible[0], visible[-1], visible[:, 0], visible[:, -1]])
    if np.mean((frame <= 0).all(axis=1) & frame_visible) < 0.02:
        return None

    level = brightest_channel(photo)  # as stored, which takes a quarter of the memory for 8 bits
    black = (level <= 0) & visible
    lit = visible & ~black
    solid = ~_grow(~black)
    if not lit.any() or solid.mean() < max(0.01, 0.45 * black.mean()):
        return None

    def median(region: Region) -> float:
        return float(encoding.decode(np.quantile(level[region], [0.5], method="lower"))[0])

    typical = median(lit)
    faint = (level < encoding.encode(np.array([min(RINGING_LEVEL, typical / 16)], np.float32))) & lit
    # Black among faint pixels is either a crevice in an island or, if nearly all black ends that way, JPEG ringing.
    edge = _grow(_grow(solid)) & lit
    if (edge & faint).sum() > 0.6 * edge.sum():
        background = _spread(black, black | faint, RINGING_WIDTH)
    else:
        background = _spread(black & ~_grow(_grow(faint)), black, 3)
    rimmed = _grow(background)  # an island's outermost pixels may be blended with the black
    shore = _grow(rimmed) & ~rimmed & visible
    return background if shore.any() and median(shore) > typical / 2 else None


def painted(photo: Pixels, encoding: Encoding, known: Region) -> Pixels:
    """A copy in which each pixel outside `known` is an average of the nearest known ones."""
    if not known.any():
        return np.zeros_like(photo)
    height, width = (-(-side // 2) for side in known.shape)
    half, count = np.empty((height, width, photo.shape[2]), np.float32), np.empty((height, width), np.uint8)
    result = photo.copy()

    def halve(band: slice) -> None:
        rows = slice(2 * band.start, 2 * band.stop)
        light = np.where(known[rows, :, None], np.maximum(encoding.decode(photo[rows]), 0), 0)
        count[band] = _sum_quads(known[rows].astype(np.uint8))
        half[band] = _sum_quads(light) / np.maximum(count[band], 1)[..., None]

    def fill(band: slice) -> None:
        rows, top = slice(2 * band.start, 2 * band.stop), max(band.start - 1, 0)
        if (hidden := ~known[rows]).any():
            doubled = _double_rows(_double_rows(half[top : band.stop + 1].swapaxes(0, 1)).swapaxes(0, 1))
            doubled = doubled[rows.start - 2 * top :][: len(hidden), : hidden.shape[1]]
            np.copyto(result[rows], encoding.encode(doubled), where=hidden[..., None])

    parallel.each(halve, parallel.bands(height, width))
    if not count.all():
        half = painted(half, FLOAT, count > 0)
    parallel.each(fill, parallel.bands(height, width))
    return result


def brightest_channel(image: Pixels) -> Pixels:
    # Many times faster than max(axis=2), which loops over three numbers at a time.
    return reduce(np.maximum, np.moveaxis(image, 2, 0))


def _grow(region: Region) -> Region:
    tall = region.copy()
    tall[1:] |= region[:-1]
    tall[:-1] |= region[1:]
    grown = tall.copy()
    grown[:, 1:] |= tall[:, :-1]
    grown[:, :-1] |= tall[:, 1:]
    return grown


def _spread(region: Region, within: Region, steps: int) -> Region:
    for _ in range(steps):
        region = _grow(region) & within
    return region


def _sum_quads(image: Pixels) -> Pixels:
    total = image[::2, ::2].copy()
    for part in (image[1::2, ::2], image[::2, 1::2], image[1::2, 1::2]):
        total[: part.shape[0], : part.shape[1]] += part
    return total


def _double_rows(image: Linear) -> Linear:
    doubled = np.repeat(image, 2, axis=0)
    step = np.diff(image, axis=0) / 4
    doubled[1:-1:2] += step
    doubled[2::2] -= step
    return doubled
