"""Cutting every map to a layout, joining it, and evening it out."""

from dataclasses import replace

import numpy as np

from ...imaging import parallel, resample
from ...imaging.colour import Planes
from ...imaging.encoding import Encoding, Pixels, colour_channels
from ...maps import MAPS
from ...pipeline.map_set import MapSet
from .. import perspective
from ..resizing import Shape, decode_finite, encode_light, resized, shape_of
from .guide import grid, logarithm
from .join import Join, Values
from .layout import Cut, Indices, Layout

BLOTCHES = 2.5  # waves across the tile, up to which a change is a blotch


def tiled(maps: MapSet, layout: Layout, shape: Shape) -> MapSet:
    """A tile of this shape, which is at most the one that the layout has at the maps' own resolution."""
    if shape != layout.tile_shape(shape_of(maps)):
        rows, columns = (max(side + 2, round(side / kept)) for side, kept in zip(shape, layout.kept, strict=True))
        maps = resized(maps, (rows, columns))
    cut = Cut(layout, shape_of(maps), shape)
    join, rows, columns = Join(cut), *cut.source
    turn = np.array([[1, layout.warp.lean.mean() * columns / rows], [layout.warp.fall.mean() * rows / columns, 1]])
    pieces = {}
    for name, pixels in maps.pixels.items():
        encoding, is_light = maps.encodings[name], MAPS[name].content != "data"
        level = layout.warp.apply(pixels, encoding, is_light, turn if name == "slopes" else None)
        pieces[name] = _Piece(level, encoding, is_light, name != "slopes" and not is_light, cut, join)

    def fill(band: slice) -> None:
        indices = cut.indices(np.arange(band.start, band.stop), np.arange(shape[1]))
        for piece in pieces.values():
            piece.fill(band, indices)

    parallel.each(fill, parallel.bands(*shape))
    pixels = {name: piece.result for name, piece in pieces.items()}
    to_photo = maps.to_photo @ _to_source(layout, cut)
    return replace(maps, pixels=pixels, periodic=True, aspect=layout.tile_aspect(maps.aspect), to_photo=to_photo)


class _Piece:
    """One map. Light is corrected by a factor, and data by a term; alpha is only cut."""

    def __init__(
        self, pixels: Pixels, encoding: Encoding, is_light: bool, is_share: bool, cut: Cut, join: Join
    ) -> None:
        self.source, self.encoding, self.is_light, self.is_share = (
            pixels.reshape(-1, pixels.shape[2]),
            encoding,
            is_light,
            is_share,
        )
        self.join = join
        self.channels = colour_channels(pixels) if is_light else pixels.shape[2]
        self.result = np.empty((*cut.tile, pixels.shape[2]), pixels.dtype)
        sample = self._decoded(self.source.take(cut.indices(*map(grid, join.coarse, cut.tile)), 0))
        self.mean, self.peak = float(sample.mean()), max(1.0, float(sample.max()))
        self.coarse, self.fine = join.correction(lambda at: self._levels(self._decoded(self.source.take(at, 0))))
        self.coarse -= _blotches(self._levels(sample) + self.coarse)
        if is_light:
            before, after = (
                np.maximum(light, 0).mean((1, 2), keepdims=True) + 1e-20
                for light in (sample, sample * np.exp(self.coarse))
            )
            self.coarse += np.log(before / after)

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
            encoded = self.encoding.encode(values.clip(0, 1) if self.is_share else values)
        for channel, plane in enumerate(encoded):
            target[..., channel] = plane

    def _decoded(self, pixels: Pixels) -> Planes:
        return decode_finite(np.moveaxis(pixels[..., : self.channels], -1, 0), self.encoding)

    def _levels(self, values: Values) -> Values:
        return logarithm(values, self.mean) if self.is_light else values


def _blotches(planes: Planes) -> Planes:
    """The few longest waves of a tile, without its mean."""
    waves = np.arange(-6, 7)
    down, across = (
        np.exp(2j * np.pi * np.outer(waves, np.arange(side) / side)).astype(np.complex64) for side in planes.shape[1:]
    )
    sides = np.array(planes.shape[1:]) / min(planes.shape[1:])
    frequency = np.hypot(waves[:, None] / sides[0], waves / sides[1])
    response = np.exp(-((frequency / BLOTCHES) ** 4)) * (frequency > 0) / planes[0].size
    spectrum = down.conj() @ planes @ across.conj().T * response
    return (down.T @ spectrum.astype(np.complex64) @ across).real


def _to_source(layout: Layout, cut: Cut) -> perspective.Homography:
    """The homography that agrees with the warp at the main crop's corners."""
    origin, source, tile = (np.array(pair[::-1]) for pair in (cut.origin, cut.source, cut.tile))
    corners = (origin + perspective.UNIT_SQUARE * tile) / source
    return perspective.from_unit_square(np.column_stack(layout.warp.source(*corners.T)) * source) / [*tile, 1]
