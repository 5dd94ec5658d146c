"""Cutting every map to a layout, joining it, and evening it out."""

from dataclasses import replace

import numpy as np

from ...imaging import parallel, resample
from ...imaging.colour import Planes
from ...imaging.encoding import Pixels, colour_channels
from ...maps import MAPS
from ...pipeline.map_set import MapSet
from .. import perspective
from ..resizing import Shape, decode_finite, encode_light, resized, shape_of
from .blotches import blotches
from .guide import logarithm
from .join import Join, Values
from .layout import Cut, Indices, Layout

SAMPLES = 256  # along a side, in which blotches are sought
HUE = 0.2  # the most that a hue is moved, as a log ratio
REACH = 1 / 60  # of the longer side, over which a step at the seam is spread
SLOPES_REACH = 1 / 200  # less, since a seam in a gap parts steep slopes, and spreading those would tilt whole stones


def tiled(maps: MapSet, layout: Layout, shape: Shape) -> MapSet:
    """A tile of this shape, which is at most the one that the layout has at the maps' own resolution."""
    if shape != layout.tile_shape(shape_of(maps)):
        rows, columns = (max(side + 2, round(side / kept)) for side, kept in zip(shape, layout.kept, strict=True))
        maps = resized(maps, (rows, columns))
    cut = Cut(layout, shape_of(maps), shape)
    join, maps = Join(cut), layout.warp.maps(maps)
    pieces = {name: _Piece(maps, name, join, layout.blotches) for name in maps.pixels}

    def fill(band: slice) -> None:
        indices = cut.indices(np.arange(band.start, band.stop), np.arange(shape[1]))
        for piece in pieces.values():
            piece.fill(band, indices)

    parallel.each(fill, parallel.bands(*shape))
    pixels = {name: piece.result for name, piece in pieces.items()}
    to_photo = maps.to_photo @ _to_source(layout, cut)
    return replace(maps, pixels=pixels, periodic=True, aspect=layout.tile_aspect(maps.aspect), to_photo=to_photo)


def recentred(maps: MapSet, before: Shape) -> MapSet:
    """A tile that was enlarged is steepest between its former pixels, so its border is moved to their middles."""
    down, across = (int(side / former / 2 + 0.4) for side, former in zip(shape_of(maps), before, strict=True))
    if not (down or across):
        return maps
    pixels = {name: np.roll(values, (-down, -across), (0, 1)) for name, values in maps.pixels.items()}
    return replace(maps, pixels=pixels, to_photo=maps.to_photo @ [[1, 0, across], [0, 1, down], [0, 0, 1]])


class _Piece:
    """One map. Light is corrected by a factor, and data by a term; alpha is only cut."""

    def __init__(self, maps: MapSet, name: str, join: Join, waves: tuple[float, float]) -> None:
        pixels, self.encoding, self.join = maps.pixels[name], maps.encodings[name], join
        self.is_light, self.is_signed = MAPS[name].content != "data", name == "slopes"
        self.source = pixels.reshape(-1, pixels.shape[2])
        self.channels = colour_channels(pixels) if self.is_light else pixels.shape[2]
        self.result = np.empty((*join.tile, pixels.shape[2]), pixels.dtype)

        whole = self._decoded(resample.nearest(pixels, [min(side, SAMPLES) for side in pixels.shape[:2]]))
        self.mean, self.peak = float(whole.mean()), max(1.0, float(whole.max()))
        drift, reach = blotches(self._levels(whole), waves), SLOPES_REACH if self.is_signed else REACH
        if self.is_light:  # a large change of hue is a different material, and evening it out would tint both
            hue = drift - drift.mean(0)
            drift += hue * (HUE / np.hypot(HUE, np.linalg.norm(hue, axis=0)) - 1)
        self.coarse, self.fine = join.correction(lambda at: self._levels(self._read(at)), drift, reach)
        if self.is_light:  # the mean colour stays
            light = np.maximum(self._read(join.samples), 1e-20)
            self.coarse += np.log(light.mean((1, 2)) / (light * np.exp(self.coarse)).mean((1, 2)))[:, None, None]

    def fill(self, band: slice, indices: Indices) -> None:
        (rows, columns), (cells_down, cells_across) = self.join.tile, self.join.coarse
        y, x = (
            (np.arange(band.start, band.stop) + 0.5) * cells_down / rows,
            (np.arange(columns) + 0.5) * cells_across / columns,
        )
        change = resample.interpolate(self.coarse, y, x, True, axis=1)
        near = slice(*np.searchsorted(self.join.band, [band.start * columns, band.stop * columns]))
        change.reshape(self.channels, -1)[:, self.join.band[near] - band.start * columns] += self.fine[:, near]
        target = self.source.take(indices, 0, out=self.result[band], mode="wrap")
        values = self._decoded(target)
        if self.is_light:
            encoded = encode_light(np.minimum(values * np.exp(change), np.maximum(values, self.peak)), self.encoding)
        else:
            values += change
            encoded = self.encoding.encode(values if self.is_signed else values.clip(0, 1))
        for channel, plane in enumerate(encoded):
            target[..., channel] = plane

    def _read(self, indices: Indices) -> Values:
        return self._decoded(self.source.take(indices, 0))

    def _decoded(self, pixels: Pixels) -> Planes:
        return decode_finite(np.moveaxis(pixels[..., : self.channels], -1, 0), self.encoding)

    def _levels(self, values: Values) -> Values:
        return logarithm(values, self.mean) if self.is_light else values


def _to_source(layout: Layout, cut: Cut) -> perspective.Homography:
    """The homography that agrees with the warp at the main crop's corners."""
    origin, source, tile = (np.array(pair[::-1]) for pair in (cut.origin, cut.source, cut.tile))
    corners = (origin + perspective.UNIT_SQUARE * tile) / source
    return perspective.from_unit_square(np.column_stack(layout.warp.source(*corners.T)) * source) / [*tile, 1]
