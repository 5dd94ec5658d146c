"""Pixels that show no surface: finding an atlas's background, and painting over such pixels for the network."""

from functools import reduce
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from .colour import Linear

Region: TypeAlias = NDArray[np.bool_]
"""Height × width."""

RINGING_WIDTH = 8  # JPEG leaves faint specks this far from an island
RINGING_LEVEL = 0.005  # and this bright: 16 of 255


def atlas_background(photo: Linear, visible: Region) -> Region | None:
    """The flat black between an atlas's islands; None for an ordinary photo.

    A background is exactly black, reaches the frame, is mostly solid, and ends abruptly.
    Crevices are thin or speckled, and a shadow that the camera crushed to black fades out through dark pixels.
    """
    frame = np.concatenate([photo[0], photo[-1], photo[:, 0], photo[:, -1]])
    frame_visible = np.concatenate([visible[0], visible[-1], visible[:, 0], visible[:, -1]])
    if np.mean(~frame.any(axis=1) & frame_visible) < 0.02:
        return None

    level = brightest_channel(photo)
    black = (level == 0) & visible
    lit = visible & ~black
    solid = ~_grow(~black)
    if not lit.any() or solid.mean() < max(0.01, 0.45 * black.mean()):
        return None

    typical = np.median(level[lit])
    faint = (level < min(RINGING_LEVEL, typical / 16)) & lit
    # Black among faint pixels is either a crevice in an island or, if nearly all black ends that way, JPEG ringing.
    edge = _grow(_grow(solid)) & lit
    if (edge & faint).sum() > 0.6 * edge.sum():
        background = _spread(black, black | faint, RINGING_WIDTH)
    else:
        background = _spread(black & ~_grow(_grow(faint)), black, 3)
    rimmed = _grow(background)  # an island's outermost pixels may be blended with the black
    shore = _grow(rimmed) & ~rimmed & visible
    return background if shore.any() and np.median(level[shore]) > typical / 2 else None


def paint_over(photo: Linear, known: Region) -> None:
    """Replace, in place, each pixel outside `known` by an average of the nearest known ones."""
    if known.all():
        return
    photo[~known] = 0
    if not known.any():
        return
    count = _sum_quads(known.astype(np.float32))
    half = _sum_quads(photo) / np.maximum(count, 1)[..., None]
    paint_over(half, count > 0)
    doubled = _double_rows(_double_rows(half.swapaxes(0, 1)).swapaxes(0, 1))
    np.copyto(photo, doubled[: photo.shape[0], : photo.shape[1]], where=~known[..., None])


def brightest_channel(image: NDArray[np.float32]) -> NDArray[np.float32]:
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


def _sum_quads(image: NDArray[np.float32]) -> NDArray[np.float32]:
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
