"""Finding the background between the islands of a texture atlas."""

import numpy as np

from .encoding import Encoding, Pixels, Region, brightest_channel
from .inpaint import inpaint

RINGING_WIDTH = 8  # JPEG leaves faint specks this far from an island
NEARLY_BLACK = 0.005  # 16 of 255; the specks are no brighter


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
    solid = ~_dilate(~black)
    if not lit.any() or solid.mean() < max(0.01, 0.45 * black.mean()):
        return None

    def median(region: Region) -> float:
        return float(encoding.decode(np.quantile(level[region], [0.5], method="lower"))[0])

    typical = median(lit)
    faint = (level < encoding.encode(np.array([min(NEARLY_BLACK, typical / 16)], np.float32))) & lit
    # Black among faint pixels is either a crevice in an island or, if nearly all black ends that way, JPEG ringing.
    edge = _dilate(_dilate(solid)) & lit
    if (edge & faint).sum() > 0.6 * edge.sum():
        background = _spread(black, black | faint, RINGING_WIDTH)
    else:
        background = _spread(black & ~_dilate(_dilate(faint)), black, 3)
    # Black that lies within a very dark shore, with no straight way to the frame, is a fold in dark cloth.
    shore, outer = _shore(background, visible), _open_to_frame(background)
    is_abrupt = level >= encoding.encode(np.array([3 * NEARLY_BLACK], np.float32))
    if not is_abrupt[shore].all() and (background & ~outer).any():
        votes = inpaint(is_abrupt[..., None] * np.uint8(255), Encoding(np.dtype(np.uint8), True), shore)
        background &= outer | (votes[..., 0] > 127)
        shore = _shore(background, visible)
    return background if shore.any() and median(shore) > max(typical / 2, NEARLY_BLACK) else None


def _shore(background: Region, visible: Region) -> Region:
    rimmed = _dilate(background)  # an island's outermost pixels may be blended with the black
    return _dilate(rimmed) & ~rimmed & visible


def _open_to_frame(region: Region) -> Region:
    """The part from which a row or a column leads to the frame within the region."""
    found = np.zeros_like(region)
    for axis in (0, 1):
        found |= np.logical_and.accumulate(region, axis)
        found |= np.flip(np.logical_and.accumulate(np.flip(region, axis), axis), axis)
    return found


def _dilate(region: Region) -> Region:
    tall = region.copy()
    tall[1:] |= region[:-1]
    tall[:-1] |= region[1:]
    grown = tall.copy()
    grown[:, 1:] |= tall[:, :-1]
    grown[:, :-1] |= tall[:, 1:]
    return grown


def _spread(region: Region, within: Region, steps: int) -> Region:
    for _ in range(steps):
        region = _dilate(region) & within
    return region
