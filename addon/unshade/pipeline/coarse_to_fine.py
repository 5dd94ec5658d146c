"""Runs a model from a thumbnail of the whole photo up to its full size.

Each pass is guided by the one before, so a shadow much larger than a tile is still seen as a shadow.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import cycle
from math import prod, sqrt
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..imaging import parallel, resample
from ..imaging.colour import Planes
from ..models import FEATURES, LOG_GAIN
from ..options import Options
from . import anchoring, refinement, schedule, tiles
from .log_gain import logarithm
from .photo import Photo
from .runtime import Model

GUIDE_CHANNELS = 10  # the last pass's result, the log picture that it saw, and a 1; all 0 in the first pass
REFINER_COST = 1 / 4  # of the U-Net's, for each pixel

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


def hand_over(result: Planes, receive: Receiver) -> None:
    rows, columns = (range(side) for side in result.shape[1:])
    parallel.each(lambda band: receive(rows[band], columns, result[:, band]), parallel.bands(*result.shape[1:]))


class Passes:
    def __init__(self, photo: Photo, model: Model, options: Options, progress: Progress | None = None) -> None:
        self.photo, self.model, self.spec, self.periodic = photo, model, options.spec, options.tileable
        self.is_flat, self.progress = photo.is_one_colour(), progress
        views = schedule.last_views(photo.shape, options.detail)
        self.reduction = views[0][0]
        (last, _), *self.other_views = ((resample.shrunk_shape(photo.shape, by), weight) for by, weight in views)
        self.pyramid = [photo.resized(last, self.periodic)]  # smallest first
        for shape in schedule.earlier_shapes(last):
            self.pyramid.insert(0, resample.resize(self.pyramid[0], shape, self.periodic, axis=1))
        self.is_refined = last != photo.shape
        shapes = [picture.shape[1:] for picture in self.pyramid] + [shape for shape, _ in self.other_views]
        self._total = sum(map(prod, shapes)) + self.is_refined * REFINER_COST * prod(photo.shape)
        self._finished = 0.0

    def preview(self) -> Pass:
        """The first pass, on a larger picture."""
        picture = self.pyramid[:2][-1]
        return Pass(picture, self._flattened(resample.resize(self._first_pass, picture.shape[1:], self.periodic, 1)))

    def coarse(self) -> Pass:
        """The U-Net's last pass."""
        photo, periodic, last = self.photo, self.periodic, self.pyramid[-1]
        seen, result, guide = logarithm(self.pyramid[0], photo.exposure), self._first_pass, None
        self._done(seen[0].size)
        for picture in self.pyramid[1:]:
            guide, seen = np.concatenate([result, seen]), logarithm(picture, photo.exposure)
            result = self._run(seen, guide, (), self._done)
        for shape, weight in self.other_views:
            picture = last if shape == last.shape[1:] else photo.resized(shape, periodic)
            other = self._run(logarithm(picture, photo.exposure), guide, self.spec.mirrors[1], self._done)
            result += (resample.resize(other, last.shape[1:], periodic, axis=1) - result) * np.float32(weight)
        for plane, feature in zip(result[FEATURES, None], self.spec.features, strict=True):
            if feature.follows_albedo:
                plane -= anchoring.drift(plane, result[LOG_GAIN], seen, periodic)
        return Pass(last, self._flattened(result))

    def refine(self, coarse: Pass, receive: Receiver) -> None:
        """Hand over the full-size result in pieces, so that a large one never has to be held whole."""
        if not self.is_refined:
            return hand_over(coarse.result, receive)
        guide = np.concatenate([coarse.result, logarithm(coarse.picture, self.photo.exposure)])
        if self.reduction < schedule.RATIO:
            guide = resample.resize(guide, resample.shrunk_shape(self.photo.shape, schedule.RATIO), self.periodic, 1)
        if self.reduction >= 2:
            return self._refine(guide, lambda rows, columns, result: receive(rows, columns, self._flattened(result)))

        # The refiner is guided at a quarter of the size. Where the U-Net saw much more, its word stands.
        pieces: list[tuple[range, range, Planes]] = []
        self._refine(guide, lambda *piece: pieces.append(piece))
        whole = np.empty((len(pieces[0][2]), *self.photo.shape), np.float32)
        for rows, columns, result in pieces:
            whole[:, rows.start : rows.stop, columns.start : columns.stop] = result
        resize = partial(resample.resize, periodic=self.periodic, axis=1)

        def correct(plane: int) -> None:
            missed = coarse.result[plane : plane + 1] - resize(whole[plane : plane + 1], coarse.shape)
            whole[plane] += resize(missed * np.float32(2 - self.reduction), self.photo.shape)[0]

        parallel.each(correct, range(len(whole)))
        return hand_over(self._flattened(whole), receive)

    def light(self) -> NDArray[np.float32]:
        """The scene model's second output, for the thumbnail."""
        thumbnail = logarithm(self.pyramid[0], self.photo.exposure)
        rows, columns = (range(side) for side in thumbnail.shape[1:])
        return self.model.unet(*_inputs(thumbnail, None, False, rows, columns))[1][0]

    @cached_property
    def _first_pass(self) -> Planes:
        """All else follows this pass and it is cheap, so it is steadied by averaging over sizes and mirror images."""
        thumbnail, *larger = self.pyramid

        def run(view: tuple[float, tuple[int, ...]]) -> Planes:
            scale, axes = view
            picture = thumbnail
            if scale != 1:
                picture = resample.shrink(larger[0], sqrt(larger[0].size / thumbnail.size) / scale, self.periodic, 1)
            result = self._run(logarithm(picture, self.photo.exposure), None, axes, lambda _: None)
            return resample.resize(result, thumbnail.shape[1:], self.periodic, axis=1)

        # A photo that is its own thumbnail has no later pass to make it sharp again.
        scales = sorted(2 * schedule.VIEWS, reverse=True) if larger else [1] * len(self.spec.mirrors)
        return np.mean(parallel.each(run, zip(scales, cycle(self.spec.mirrors))), 0)

    def _run(self, seen: Planes, guide: Planes | None, axes: tuple[int, ...], done: Callable[[int], None]) -> Planes:
        """The U-Net's result for a log picture, which it is shown flipped along `axes`."""

        def mirrored(planes: Planes) -> Planes:
            if not axes:
                return planes
            planes = np.flip(planes, axes).copy()
            planes[FEATURES][[feature.odd_along in axes for feature in self.spec.features]] *= -1
            return planes

        inputs = partial(_inputs, np.flip(seen, axes), guide if guide is None else mirrored(guide), self.periodic)

        def predict(rows: range, columns: range) -> Planes:
            return self.model.unet(*inputs(rows, columns))[0][0, :, : len(rows), : len(columns)]

        return mirrored(tiles.joined(predict, seen.shape[1:], self.periodic, done))

    def _refine(self, guide: Planes, receive: Receiver) -> None:
        def run(core: tuple[range, range]) -> int:
            for rows, result in refinement.refined(self.model.refiner, self.photo, guide, self.periodic, core):
                receive(rows, core[1], result)
            return len(core[0]) * len(core[1])

        for pixels in parallel.results(run, tiles.for_refiner(self.photo.shape)):
            self._done(pixels * REFINER_COST)

    def _flattened(self, result: Planes) -> Planes:
        """One colour has no shading to remove and no relief, whatever the network makes of it."""
        if self.is_flat:
            result[LOG_GAIN] = 0
            for plane, feature in zip(result[FEATURES], self.spec.features, strict=False):
                plane *= not feature.is_light_borne
        return result

    def _done(self, pixels: float) -> None:
        self._finished += pixels
        if self.progress:
            self.progress(min(round(self._finished / self._total, 6), 1))


def _inputs(picture: Planes, guide: Planes | None, periodic: bool, rows: range, columns: range) -> list[Planes]:
    """The U-Net's two batches."""
    rows, columns = (range(span.start, span.stop + -len(span) % tiles.GRID) for span in (rows, columns))
    guidance = np.zeros((GUIDE_CHANNELS, len(rows) // 2, len(columns) // 2), np.float32)
    if guide is not None:
        guidance[:-1], guidance[-1] = tiles.under(guide, picture.shape[1:], rows, columns, 2, periodic), 1
    return [np.ascontiguousarray(resample.window(picture, rows, columns, periodic, axis=1))[None], guidance[None]]
