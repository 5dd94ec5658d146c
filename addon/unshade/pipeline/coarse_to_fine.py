"""Runs a model from a thumbnail of the whole photo up to its full size.

Each pass is guided by the one before, so a shadow much larger than a tile is still seen as a shadow.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from math import prod, sqrt
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..imaging import parallel, resample
from ..imaging.colour import Planes
from ..models import FEATURES, LOG_GAIN, MODELS
from ..options import Options
from . import tiles
from .log_gain import logarithm
from .photo import Photo
from .runtime import Model

THUMBNAIL = 128  # the first pass has this many pixels, squared, whatever the photo's size
RATIO = 4  # the others are the photo shrunk by powers of this, so that cropping it does not rescale them
SLACK = 1.3  # a pass that would be within this factor of the first is left out
GUIDE_CHANNELS = 10  # the last pass's result, the log picture that it saw, and a 1; all 0 in the first pass
VIEWS = (0.625, 0.75, 0.875, 1, 1.125, 1.25)  # the sizes that the first pass is averaged over
REFINED = 1_100_000  # above this many pixels, the last pass is the refiner's
REFINER_COST = 1 / 6  # of the U-Net's, for each pixel

Progress: TypeAlias = Callable[[float], None]
"""Called with the fraction of the work that is done."""

Receiver: TypeAlias = Callable[[range, range, Planes], None]
"""Takes the result for some rows and columns, and may change it. Several threads call it at once."""


@dataclass(frozen=True)
class Pass:
    picture: Planes
    """The photo in linear light, at the size that it was run at."""
    result: Planes

    @property
    def shape(self) -> tuple[int, int]:
        return self.picture.shape[1], self.picture.shape[2]

    def hand_over(self, receive: Receiver) -> None:
        rows, columns = (range(side) for side in self.shape)
        parallel.each(lambda band: receive(rows[band], columns, self.result[:, band]), parallel.bands(*self.shape))


class Passes:
    def __init__(self, photo: Photo, model: Model, options: Options, progress: Progress | None = None) -> None:
        self.photo, self.model, self.periodic, self.progress = photo, model, options.tileable, progress
        self.is_refined = prod(photo.shape) > REFINED and options.detail == "fast"
        self.is_flat = photo.is_one_colour()
        self.pyramid = _pyramid(photo, self.periodic, with_photo=not self.is_refined)
        self._total = sum(picture[0].size for picture in self.pyramid) + self.is_refined * REFINER_COST * prod(
            photo.shape
        )
        self._finished = 0.0

    def coarse(self) -> Pass:
        """The U-Net's last pass."""
        model, pyramid, exposure, periodic = self.model, self.pyramid, self.photo.exposure, self.periodic
        result, seen = _first_pass(model, pyramid, exposure, periodic), logarithm(pyramid[0], exposure)
        self._done(seen[0].size)
        for picture in pyramid[1:]:
            guide, seen = np.concatenate([result, seen]), logarithm(picture, exposure)
            result = tiles.joined(
                partial(_run_unet, model, seen, guide, periodic), seen.shape[1:], periodic, self._done
            )
        return Pass(pyramid[-1], self._flattened(result))

    def refine(self, coarse: Pass, receive: Receiver) -> None:
        """Hand over the full-size result in pieces, so that it never has to be held whole."""
        if not self.is_refined:
            return coarse.hand_over(receive)
        guide = np.concatenate([coarse.result, logarithm(coarse.picture, self.photo.exposure)])
        refine = partial(
            _refine,
            self.model,
            self.photo,
            guide,
            self.periodic,
            lambda r, c, result: receive(r, c, self._flattened(result)),
        )
        for pixels in parallel.results(refine, tiles.for_refiner(self.photo.shape)):
            self._done(pixels * REFINER_COST)

    def light(self) -> NDArray[np.float32]:
        """The scene model's second output, for the thumbnail."""
        thumbnail = logarithm(self.pyramid[0], self.photo.exposure)
        rows, columns = (range(side) for side in thumbnail.shape[1:])
        return self.model.unet(*_inputs(thumbnail, None, False, rows, columns))[1][0]

    def _flattened(self, result: Planes) -> Planes:
        """One colour has no shading to remove and no relief, whatever the network makes of it."""
        if self.is_flat:
            result[LOG_GAIN] = 0
            for plane, feature in zip(result[FEATURES], MODELS[self.model.name].features, strict=False):
                plane *= not feature.is_light_borne
        return result

    def _done(self, pixels: float) -> None:
        self._finished += pixels
        if self.progress:
            self.progress(min(round(self._finished / self._total, 6), 1))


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
    thumbnail, spec = pyramid[0], MODELS[model.name]

    def look(view: tuple[float, tuple[int, ...]]) -> Planes:
        scale, axes = view
        picture = thumbnail  # a photo that is its own thumbnail has no later pass to make it sharp again
        if len(pyramid) > 1 and scale != 1:
            picture = resample.shrink(pyramid[1], sqrt(pyramid[1].size / thumbnail.size) / scale, periodic, axis=1)
        predict = partial(_run_unet, model, np.flip(logarithm(picture, exposure), axes), None, periodic)
        result = np.flip(tiles.joined(predict, picture.shape[1:], periodic, lambda _: None), axes)
        result[FEATURES][[feature.odd_along in axes for feature in spec.features]] *= -1
        return resample.resize(result, thumbnail.shape[1:], periodic, axis=1)

    return np.mean(parallel.each(look, zip(VIEWS, cycle(spec.mirrors))), 0)


def _run_unet(
    model: Model, picture: Planes, guide: Planes | None, periodic: bool, rows: range, columns: range
) -> Planes:
    return model.unet(*_inputs(picture, guide, periodic, rows, columns))[0][0, :, : len(rows), : len(columns)]


def _inputs(picture: Planes, guide: Planes | None, periodic: bool, rows: range, columns: range) -> list[Planes]:
    """The U-Net's two batches."""
    rows, columns = (range(span.start, span.stop + -len(span) % tiles.GRID) for span in (rows, columns))
    guidance = np.zeros((GUIDE_CHANNELS, len(rows) // 2, len(columns) // 2), np.float32)
    if guide is not None:
        guidance[:-1], guidance[-1] = _under(guide, picture.shape[1:], rows, columns, 2, periodic), 1
    return [np.ascontiguousarray(resample.window(picture, rows, columns, periodic, axis=1))[None], guidance[None]]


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
        tile[:, band] = logarithm(photo.window(rows[band], columns, periodic), photo.exposure)
    result = model.refiner(tile[None], _under(guide, photo.shape, rows, columns, RATIO, periodic)[None])[0][0]
    return result[:, core[0].start - rows.start :, core[1].start - columns.start :][:, : len(core[0]), : len(core[1])]


def _under(guide: Planes, shape: tuple[int, ...], rows: range, columns: range, step: int, periodic: bool) -> Planes:
    """The guide under a tile of a picture of `shape`, with one pixel for each `step` × `step` of the tile's."""
    y, x = (
        (np.arange(span.start, span.stop, step) + step / 2) * guide.shape[1 + axis] / shape[axis]
        for axis, span in enumerate((rows, columns))
    )
    return resample.interpolate(guide, y, x, periodic, axis=1)
