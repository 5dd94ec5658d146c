"""Where each pixel of the tile comes from."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..resizing import Shape
from .warp import Warp

Indices: TypeAlias = NDArray[np.intp]


@dataclass(frozen=True)
class Layout:
    """At any resolution: lengths are shares of the levelled picture's sides, as rows then columns."""

    warp: Warp
    kept: tuple[float, float]
    """The tile's height and width."""
    left: NDArray[np.float64]
    """The seam where the tile begins in each row, evenly spaced over the picture's height."""
    top: NDArray[np.float64]
    """The same in each column, evenly spaced over the tile's width. It is closed."""
    origin: tuple[float, float]
    """The top left corner of the main crop, which the seams wind about."""
    blotches: tuple[float, float]
    """The number of waves down and across the picture, up to which a change is evened out."""

    def tile_shape(self, shape: Shape) -> Shape:
        return round(self.kept[0] * shape[0]), round(self.kept[1] * shape[1])

    def tile_aspect(self, aspect: float) -> float:
        return aspect * self.kept[1] / self.kept[0]


class Cut:
    """A layout in whole pixels. The picture is rolled into a cylinder and that into a torus, so corners meet too."""

    def __init__(self, layout: Layout, source: Shape, tile: Shape) -> None:
        self.source, self.tile = source, tile
        self.origin = tuple(round(share * side) for share, side in zip(layout.origin, source, strict=True))
        self._left = _in_pixels(layout.left, source[0], source[1], tile[1], False)
        self._top = _in_pixels(layout.top, tile[1], source[0], tile[0], True)

    def indices(self, rows: Indices, columns: Indices) -> Indices:
        """For a grid of the tile's pixels, their indices among the source's pixels, counted row by row."""
        columns = (columns + self.origin[1]) % self.tile[1]
        y = from_seam((rows[:, None] + self.origin[0]) % self.tile[0], self._top[columns], self.tile[0])
        return y * self.source[1] + from_seam(columns, self._left[y], self.tile[1])


def from_seam(position: Indices, seam: Indices, period: int) -> Indices:
    """Of the places that are a period apart, the first that is not before the seam."""
    return position + period * (position < seam)


def _in_pixels(seam: NDArray[np.float64], length: int, side: int, period: int, closed: bool) -> Indices:
    """With a pixel to spare on both sides, where the join reads the gradient."""
    places = np.interp(
        (np.arange(length) + 0.5) / length, (np.arange(len(seam)) + 0.5) / len(seam), seam, period=1 if closed else None
    )
    return np.rint(places * side).astype(np.intp).clip(1, side - period - 1)
