"""Runs a model from a thumbnail of the whole photo up to its full size.

Each pass is guided by the one before, so a shadow much larger than a tile is still seen as a shadow.
The networks work on log(photo ÷ exposure + FLOOR). Their result has six planes: the change to that, called the lift,
and three maps that are the model's own.
"""

from collections.abc import Callable
from functools import partial
from itertools import cycle
from math import prod, sqrt
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import parallel, resample, tiles
from .colour import Planes
from .network import Model
from .photo import Photo

THUMBNAIL = 128  # the first pass has this many pixels, squared, whatever the photo's size
RATIO = 4  # the others are the photo shrunk by powers of this, so that cropping it does not rescale them
SLACK = 1.3  # a pass that would be within this factor of the first is left out
FLOOR = 0.025  # times the exposure; it lets crushed blacks be filled in, where a gain would only scale their noise
GUIDE_CHANNELS = 10  # the last pass's result, the log picture that it saw, and a 1; all 0 in the first pass
VIEWS = (0.625, 0.75, 0.875, 1, 1.125, 1.25)  # the sizes that the first pass is averaged over
REFINED = 1_100_000  # above this many pixels, the last pass is the refiner's
REFINER_COST = 1 / 6  # of the U-Net's, for each pixel

# For each mirror image of the thumbnail: the axes that are flipped, and the planes that change sign with them.
MIRRORS: dict[str, list[tuple[tuple[int, ...], list[int]]]] = {
    "surface": [((), []), ((1,), [4]), ((2,), [3]), ((1, 2), [3, 4])],
    "scene": [((), []), ((2,), [])],  # it has only seen streets upright
}

Receiver: TypeAlias = Callable[[range, range, Planes], None]
"""Takes the result for some rows and columns, and may change it. Several threads call it at once."""


def run(
    photo: Photo, model: Model, periodic: bool, receive: Receiver, progress: Callable[[float], None] | None = None
) -> None:
    """Hand over the full-size result in pieces, so that it never has to be held whole."""
    is_refined = prod(photo.shape) > REFINED
    pyramid = _pyramid(photo, periodic, with_photo=not is_refined)
    total = sum(picture[0].size for picture in pyramid) + is_refined * REFINER_COST * prod(photo.shape)
    finished = 0.0

    def done(pixels: float) -> None:
        nonlocal finished
        finished += pixels
        if progress:
            progress(min(round(finished / total, 6), 1))

    result, seen = _first_pass(model, pyramid, photo.exposure, periodic), _log(pyramid[0], photo.exposure)
    done(seen[0].size)
    for picture in pyramid[1:]:
        guide, seen = np.concatenate([result, seen]), _log(picture, photo.exposure)
        result = tiles.joined(partial(_look, model, seen, guide, periodic), seen.shape[1:], periodic, done)
    if is_refined:
        refine = partial(_refine, model, photo, np.concatenate([result, seen]), periodic, receive)
        del pyramid, result, seen
        for pixels in parallel.results(refine, tiles.for_refiner(photo.shape)):
            done(pixels * REFINER_COST)
    else:
        rows, columns = (range(side) for side in photo.shape)
        parallel.each(lambda band: receive(rows[band], columns, result[:, band]), parallel.bands(*photo.shape))


def light(photo: Photo, model: Model) -> NDArray[np.float32]:
    """The scene model's second output, for the thumbnail."""
    thumbnail = _log(_pyramid(photo, False, with_photo=False)[0], photo.exposure)
    rows, columns = (range(side) for side in thumbnail.shape[1:])
    return model.unet(*_inputs(thumbnail, None, False, rows, columns))[1][0]


def _log(picture: Planes, exposure: float) -> Planes:
    scaled = picture * np.float32(1 / exposure)
    scaled += FLOOR
    return np.log(scaled, out=scaled)


def _pyramid(photo: Photo, periodic: bool, with_photo: bool) -> list[Planes]:
    """The pictures for the U-Net, smallest first. A photo that is its own thumbnail is always among them."""
    pyramid: list[Planes] = []
    shape = photo.shape
    while (excess := sqrt(prod(shape)) / THUMBNAIL) > SLACK:
        shape = resample.shrunk_shape(shape, RATIO if excess > RATIO * SLACK else excess)
        smaller = resample.resize(pyramid[0], shape, periodic, axis=1) if pyramid else photo.resized(shape, periodic)
        pyramid.insert(0, smaller)
    if with_photo or not pyramid:
        pyramid.append(photo.window(range(photo.shape[0]), range(photo.shape[1])))
    return pyramid


def _first_pass(model: Model, pyramid: list[Planes], exposure: float, periodic: bool) -> Planes:
    """All else follows this pass and it is cheap, so it is steadied by averaging over sizes and mirror images."""
    thumbnail = pyramid[0]

    def look(view: tuple[float, tuple[tuple[int, ...], list[int]]]) -> Planes:
        scale, (axes, negated) = view
        picture = thumbnail  # a photo that is its own thumbnail has no later pass to make it sharp again
        if len(pyramid) > 1 and scale != 1:
            picture = resample.shrink(pyramid[1], sqrt(pyramid[1].size / thumbnail.size) / scale, periodic, axis=1)
        predict = partial(_look, model, np.flip(_log(picture, exposure), axes), None, periodic)
        result = np.flip(tiles.joined(predict, picture.shape[1:], periodic, lambda _: None), axes)
        result[negated] *= -1
        return resample.resize(result, thumbnail.shape[1:], periodic, axis=1)

    return np.mean(parallel.each(look, zip(VIEWS, cycle(MIRRORS[model.name]))), 0)


def _look(model: Model, picture: Planes, guide: Planes | None, periodic: bool, rows: range, columns: range) -> Planes:
    return model.unet(*_inputs(picture, guide, periodic, rows, columns))[0][0, :, : len(rows), : len(columns)]


def _inputs(picture: Planes, guide: Planes | None, periodic: bool, rows: range, columns: range) -> list[Planes]:
    """The U-Net's two batches."""
    rows, columns = (range(span.start, span.stop + -len(span) % tiles.GRID) for span in (rows, columns))
    hint = np.zeros((GUIDE_CHANNELS, len(rows) // 2, len(columns) // 2), np.float32)
    if guide is not None:
        hint[:-1], hint[-1] = _under(guide, picture.shape[1:], rows, columns, 2, periodic), 1
    return [np.ascontiguousarray(resample.window(picture, rows, columns, periodic, axis=1))[None], hint[None]]


def _refine(
    model: Model, photo: Photo, guide: Planes, periodic: bool, receive: Receiver, core: tuple[range, range]
) -> int:
    predict = partial(_refined, model, photo, guide, periodic)
    kept = tiles.closed(predict, core, photo.shape) if periodic else predict(core)
    for band in parallel.bands(len(core[0]), len(core[1])):
        receive(core[0][band], core[1], kept[:, band])
    return len(core[0]) * len(core[1])


def _refined(model: Model, photo: Photo, guide: Planes, periodic: bool, core: tuple[range, range]) -> Planes:
    """The margin holds all that the refiner can see, so its tiles meet exactly and need no joining."""
    spans = (tiles.around(span, side, periodic, tiles.REACH) for span, side in zip(core, photo.shape, strict=True))
    rows, columns = (range(span.start, span.stop + -len(span) % tiles.REFINER_GRID) for span in spans)
    tile = np.empty((3, len(rows), len(columns)), np.float32)
    for band in parallel.bands(len(rows), len(columns)):
        tile[:, band] = _log(photo.window(rows[band], columns, periodic), photo.exposure)
    result = model.refiner(tile[None], _under(guide, photo.shape, rows, columns, RATIO, periodic)[None])[0][0]
    return result[:, core[0].start - rows.start :, core[1].start - columns.start :][:, : len(core[0]), : len(core[1])]


def _under(guide: Planes, shape: tuple[int, ...], rows: range, columns: range, step: int, periodic: bool) -> Planes:
    """The guide under a tile of a picture of `shape`, with one pixel for each `step` × `step` of the tile's."""
    y, x = (
        (np.arange(span.start, span.stop, step) + step / 2) * guide.shape[1 + axis] / shape[axis]
        for axis, span in enumerate((rows, columns))
    )
    return resample.interpolate(guide, y, x, periodic, axis=1)
