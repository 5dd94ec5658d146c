"""Sorting what was painted into separate patches, so that the work follows the strokes and not the picture."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from ...imaging import resample
from ...imaging.encoding import Pixels, Region

FAINTEST = 0.1  # the rim of a soft brush counts as painted down to this
CELLS = 96  # along the longer side of the grid on which strokes are told apart
SURROUNDINGS = 0.35  # of a patch's mean side: how far around it is looked at
LEAST_SURROUNDINGS = 32  # pixels
WORKING_PIXELS = 560**2  # a larger patch is studied in a reduced copy


@dataclass(frozen=True)
class Patch:
    """A stroke with its surroundings. The ranges may run past the edges of a picture that tiles."""

    rows: range
    columns: range
    periodic: bool
    """It is the whole of a picture that tiles."""
    cells: Region
    """Which cells of the whole picture's grid hold this stroke."""
    cell: int
    """A cell's side."""

    @property
    def shape(self) -> tuple[int, int]:
        """Of the copy that is studied."""
        size = len(self.rows), len(self.columns)
        return resample.shrunk_shape(size, np.ceil(np.sqrt(size[0] * size[1] / WORKING_PIXELS)))

    def places(self, size: tuple[int, ...]) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp]]]:
        """Indices into a picture of this size: for each pixel of the copy, the few that it is the mean of."""
        offsets = (0.5,) if self.shape == (len(self.rows), len(self.columns)) else (0.25, 0.75)
        down, across = (
            [(span.start + ((np.arange(count) + at) * len(span) / count).astype(np.intp)) % side for at in offsets]
            for span, count, side in zip((self.rows, self.columns), self.shape, size, strict=False)
        )
        return ((rows[:, None], columns) for rows, columns in product(down, across))


def painted(strokes: Pixels) -> Region:
    if strokes.dtype.kind == "u":
        return strokes > FAINTEST * np.iinfo(strokes.dtype).max
    return strokes > FAINTEST


def patches(region: Region, periodic: bool) -> Iterator[Patch]:
    cell = max(4, -(-max(region.shape) // CELLS))
    lines = np.stack([region[top : top + cell].any(0) for top in range(0, len(region), cell)])
    left = np.logical_or.reduceat(lines, np.arange(0, region.shape[1], cell), axis=1)
    while left.any():
        cells = _connected(left, periodic)
        left = left & ~cells
        spans = [_span(cells.any(1 - axis), cell, region.shape[axis], periodic) for axis in (0, 1)]
        margin = max(LEAST_SURROUNDINGS, int(SURROUNDINGS * np.sqrt(len(spans[0]) * len(spans[1]))))
        spans = [range(span.start - margin, span.stop + margin) for span in spans]
        is_whole = periodic and any(len(span) > side for span, side in zip(spans, region.shape, strict=True))
        if is_whole:
            spans = [range(side) for side in region.shape]
        elif not periodic:
            spans = [range(max(s.start, 0), min(s.stop, side)) for s, side in zip(spans, region.shape, strict=True)]
        yield Patch(spans[0], spans[1], is_whole, cells, cell)


def _connected(cells: Region, periodic: bool) -> Region:
    """The first of the cells, and all that can be reached from it."""
    reached = np.zeros_like(cells)
    reached.flat[cells.argmax()] = True
    while True:
        grown = np.pad(reached, 1, "wrap" if periodic else "edge")
        grown = grown[:-2] | grown[1:-1] | grown[2:]
        grown = (grown[:, :-2] | grown[:, 1:-1] | grown[:, 2:]) & cells
        if (grown == reached).all():
            return reached
        reached = grown


def _span(is_used: NDArray[np.bool_], cell: int, side: int, periodic: bool) -> range:
    """The pixels of the used cells along one axis. In a picture that tiles, they start after the widest gap."""
    used = np.flatnonzero(is_used)
    first = int(np.diff(used, prepend=used[-1] - len(is_used)).argmax()) if periodic else 0
    return range(used[first] * cell - (side if first else 0), min((used[first - 1] + 1) * cell, side))
