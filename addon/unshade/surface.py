"""The surface model: one network, run from a thumbnail of the whole photo up to its full size.

Each pass is guided by the one before, so a shadow much larger than a tile is still seen as a shadow.
The network works on log(photo ÷ exposure + FLOOR) and predicts the change to that, called the lift.
"""

from collections.abc import Callable
from functools import partial
from itertools import cycle, pairwise

import numpy as np
from numpy.typing import NDArray

from . import network, resample, tiles
from .colour import BLACK, Linear, LogGain

THUMBNAIL = 128  # the first pass has this many pixels, squared, whatever the photo's size
RATIO = 4  # the others are the photo shrunk by powers of this, so that cropping it does not rescale them
SLACK = 1.3  # a pass that would be within this factor of the first is left out
FLOOR = 0.025  # times the exposure; it lets crushed blacks be filled in, where a gain would only scale their noise
GUIDE_CHANNELS = 10  # the last pass's result, the log picture that it saw, and a 1; all 0 in the first pass


def log_gain(
    photo: Linear,
    *,
    tileable: bool = False,
    valid: NDArray[np.bool_] | None = None,
    progress: Callable[[float], None] | None = None,
    model: network.Network | None = None,
) -> LogGain:
    """The gain for which albedo = max(photo, BLACK) × exp(gain). Only `valid` pixels count towards the exposure."""
    model = model or network.load(network.MODELS / "surface.onnx")
    level = exposure(photo[::2, ::2] if valid is None else photo[valid])
    pyramid = _pyramid(photo, tileable)
    total, finished = sum(picture.size // 3 for picture in pyramid), 0

    def done(pixels: int) -> None:
        nonlocal finished
        finished += pixels
        if progress:
            progress(finished / total)

    lift = _first_pass(model, pyramid, level, tileable)
    done(lift.size // 3)
    for last, picture in pairwise(pyramid):
        guide = np.dstack([lift, np.zeros_like(lift), np.log(last / level + FLOOR), np.ones_like(lift[..., 0])])
        lift = tiles.joined(
            partial(_predict, model, picture, level, guide, tileable), picture.shape[:2], tileable, done
        )
    return _as_gain(lift, photo, level)


def exposure(pixels: NDArray[np.float32]) -> float:
    """A picture's typical brightness. The network sees the picture divided by it, so exposure does not matter."""
    return max(float(np.sqrt(pixels).mean(dtype=np.float64)) ** 2, BLACK)


def _pyramid(photo: Linear, periodic: bool) -> list[Linear]:
    """The pictures to run, smallest first."""
    pyramid = [photo]
    while (excess := np.sqrt(pyramid[0].size / 3) / THUMBNAIL) > SLACK:
        pyramid.insert(0, resample.shrink(pyramid[0], RATIO if excess > RATIO * SLACK else excess, periodic))
    return pyramid


def _first_pass(model: network.Network, pyramid: list[Linear], level: float, periodic: bool) -> LogGain:
    """All else follows this pass and it is cheap, so it is steadied by averaging over sizes and mirror images."""
    thumbnail, lifts = pyramid[0], []
    views = [thumbnail] * 2  # a photo that is its own thumbnail has no later pass to make it sharp again
    if len(pyramid) > 1:
        factor = np.sqrt(pyramid[1].size / thumbnail.size)
        views = [resample.shrink(pyramid[1], factor / scale, periodic) for scale in (0.75, 0.875, 1, 1.125)]
    for view, mirrors in zip(views, cycle([[(), (0,)], [(1,), (0, 1)]])):
        for axes in mirrors:
            predict = partial(_predict, model, np.flip(view, axes), level, None, periodic)
            lift = np.flip(tiles.joined(predict, view.shape[:2], periodic, lambda _: None), axes)
            lifts.append(resample.resize(lift, thumbnail.shape, periodic))
    return np.mean(lifts, 0)


def _predict(
    model: network.Network,
    picture: Linear,
    level: float,
    guide: NDArray[np.float32] | None,
    periodic: bool,
    rows: range,
    columns: range,
) -> LogGain:
    padded = [range(span.start, span.stop + -len(span) % tiles.GRID) for span in (rows, columns)]
    tile = np.log(resample.window(picture, padded[0], padded[1], periodic) / level + FLOOR)
    if guide is None:
        hint = np.zeros((len(tile) // 2, tile.shape[1] // 2, GUIDE_CHANNELS), np.float32)
    else:
        y, x = ((np.array(span[::2]) + 1) * guide.shape[i] / picture.shape[i] for i, span in enumerate(padded))
        hint = resample.interpolate(guide, y, x, periodic)  # at half the tile's resolution
    batches = (np.ascontiguousarray(part.transpose(2, 0, 1)[None], np.float32) for part in (tile, hint))
    lift = model(*batches)[0][0, :3].transpose(1, 2, 0)
    return lift[: len(rows), : len(columns)]


def _as_gain(lift: LogGain, photo: Linear, level: float) -> LogGain:
    """Convert in place, a band at a time, so that a large photo needs no further copy."""
    step = max(1, (1 << 16) // photo.shape[1])
    for top in range(0, len(photo), step):
        band, lit = lift[top : top + step], np.maximum(photo[top : top + step], BLACK)
        # No light is so strong that it hides nine tenths of a pixel, so the albedo stays positive.
        band[:] = np.log(np.maximum(np.exp(band) + np.expm1(band) * (FLOOR * level / lit), 0.1))
    return lift
