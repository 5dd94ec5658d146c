"""The slight warp that makes courses level and even."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...imaging import parallel
from ...imaging.colour import Planes
from ...imaging.encoding import FLOAT, Encoding, Pixels
from ...maps import MAPS
from ...pipeline.map_set import MapSet
from ..resizing import Shape, as_image, bicubic, resampled, shape_of

if TYPE_CHECKING:
    from pyvips import Image

Shares: TypeAlias = NDArray[np.float64]
"""Places or lengths, as shares of the picture's side."""


@dataclass(frozen=True)
class Warp:
    """The point x, y is taken from x + (y - ½) lean(x), y + (x - ½) fall(y), after foreshortening."""

    fall: Shares
    lean: Shares
    """Each at evenly spaced knots."""
    nearer: tuple[float, float]
    """How much larger things look at the right than at the left, and at the bottom than at the top."""

    @classmethod
    def in_perspective(cls, fall: Shares, lean: Shares) -> "Warp":
        """Where lines fan out the surface is nearer, so the lines that cross them are further apart too."""
        return cls(fall, lean, (fall[-1] - fall[0], lean[-1] - lean[0]))

    @property
    def is_idle(self) -> bool:
        return not (self.fall.any() or self.lean.any())

    def source(self, x: Shares, y: Shares) -> tuple[Shares, Shares]:
        x, y = x + self.nearer[0] * x * (x - 1), y + self.nearer[1] * y * (y - 1)
        return x + (y - 0.5) * _between(self.lean, x), y + (x - 0.5) * _between(self.fall, y)

    def inside(self, rows: int, columns: int) -> tuple[slice, slice]:
        """The part of a warped picture that all comes from within the source."""
        ends = np.array([[0.0], [1.0]])
        across = self.source((np.arange(columns) + 0.5) / columns, ends)[0]
        down = self.source(ends, (np.arange(rows) + 0.5) / rows)[1]
        first, second = (np.flatnonzero((np.abs(at - 0.5) < 0.5).all(0)) for at in (down, across))
        return slice(int(first[0]), int(first[-1]) + 1), slice(int(second[0]), int(second[-1]) + 1)

    def planes(self, planes: Planes) -> Planes:
        if self.is_idle:
            return planes
        pixels = _warped(np.moveaxis(planes, 0, 2), FLOAT, False, self._positions((planes.shape[1], planes.shape[2])))
        return np.ascontiguousarray(np.moveaxis(pixels, 2, 0))

    def maps(self, maps: MapSet) -> MapSet:
        """Slopes turn with the picture."""
        if self.is_idle:
            return maps
        rows, columns = shape = shape_of(maps)
        turn = [[1, self.lean.mean() * columns / rows], [self.fall.mean() * rows / columns, 1]]
        positions, pixels = self._positions(shape), {}
        for name, values in maps.pixels.items():
            is_light, mix = MAPS[name].content != "data", turn if name == "slopes" else None
            pixels[name] = _warped(values, maps.encodings[name].plain, is_light, positions, mix)
        return replace(maps, pixels=pixels)

    def _positions(self, shape: Shape) -> Pixels:
        """Each pixel's source, as libvips counts."""
        positions = np.empty((*shape, 2), np.float32)
        y, x = ((np.arange(side) + 0.5) / side for side in shape)

        def fill(band: slice) -> None:
            for axis, shares in enumerate(self.source(x, y[band, None])):
                positions[band, :, axis] = shares * shape[1 - axis] - 0.5

        parallel.each(fill, parallel.bands(*shape))
        return positions


def _warped(
    pixels: Pixels, encoding: Encoding, is_light: bool, positions: Pixels, mix: list[list[float]] | None = None
) -> Pixels:
    def warp(image: "Image") -> "Image":
        image = image.mapim(as_image(positions), extend="copy", **bicubic())
        return image.recomb(mix) if mix else image

    return resampled(pixels, encoding, is_light, warp)


def _between(knots: Shares, at: Shares) -> Shares:
    return np.interp(at, np.linspace(0, 1, len(knots)), knots)
