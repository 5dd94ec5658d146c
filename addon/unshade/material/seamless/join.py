"""The Poisson solve that takes out the step across the seams, and keeps all the grain on either side.

It is solved on a coarse grid over the whole tile, and then at full size in a narrow band along the seams.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ...imaging import filters, parallel, poisson, resample
from ...imaging.colour import Planes
from .layout import Cut, Indices

Values = NDArray[np.float32]
"""Channels × points."""

COARSE = 192  # cells along the longer side, at least
WIDEST_CELL = 6  # pixels
ITERATIONS = 10


class Join:
    """What is the same for every map. Points are indices among the tile's pixels, counted row by row."""

    def __init__(self, cut: Cut) -> None:
        self.tile = rows, columns = cut.tile
        self.coarse = resample.shrunk_shape(cut.tile, np.clip(max(cut.tile) / COARSE, 1, WIDEST_CELL))
        self._cut = cut
        self.samples = cut.indices(*map(_middles, self.coarse, cut.tile))
        """The source's pixel in the middle of each coarse cell."""
        found = parallel.each(lambda band: _crossings(cut, band), parallel.bands(rows, columns, 1 << 17))
        self._ends, self._sources, self._strides = (np.concatenate(part, -1) for part in zip(*found, strict=True))
        self.band = self._band()
        """The points near a seam, in order."""
        neighbours = np.stack([_moved(self.band, *step, self.tile) for step in ((0, 1), (0, -1), (1, 0), (-1, 0))])
        self._neighbours = np.searchsorted(self.band, neighbours) % len(self.band)
        self._is_inner = (self.band[self._neighbours] == neighbours).all(0).astype(np.float32)
        self._ends_in_band = np.searchsorted(self.band, self._ends.ravel())
        self._cells, self._weights = self._bilinear(self.band)

    def correction(self, read: Callable[[Indices], Values], drift: Planes, reach: float) -> tuple[Planes, Values]:
        """What to add to a map: a coarse field, and on top of that a value at each point of the band.

        `read` gives the map's values at pixels of the source. `drift` spans the source at any size, and is taken out.
        What is left of the step fades within `reach` of the longer side, so a mismatch leaves no broad smudge.
        """

        def drift_at(indices: Indices) -> Values:
            y, x = (
                (at + 0.5) * n / side - 0.5
                for at, n, side in zip(
                    np.divmod(indices, self._cut.source[1]), drift.shape[1:], self._cut.source, strict=True
                )
            )
            return filters.sample(drift, x, y)

        def solve(channel: int) -> tuple[Planes, Values]:
            ends = self._ends_in_band
            spread = (self._weights[:, ends] * np.r_[-evened[channel], evened[channel]]).ravel()
            source = np.bincount(self._cells[:, ends].ravel(), spread, self.coarse[0] * self.coarse[1])
            coarse = poisson.solve(
                source.reshape(self.coarse).astype(np.float32), "periodic", (reach * max(self.coarse)) ** -2
            )
            coarse -= level[channel]
            smooth = (coarse.take(self._cells) * self._weights).sum(0)
            wanted = np.bincount(ends, np.r_[-excess[channel], excess[channel]], len(self.band)).astype(np.float32)
            return coarse, self._conjugate_gradients(wanted * self._is_inner - self._laplacian(smooth))

        before, after = self._sources
        # The step becomes the mean of the two that the photo has there, one from each side.
        excess = (read(after) + read(after - self._strides) - read(before) - read(before + self._strides)) / 2
        evened, level = excess - drift_at(after) + drift_at(before), drift_at(self.samples)
        coarse, fine = zip(*parallel.each(solve, range(len(excess))), strict=True)
        return np.stack(coarse), np.stack(fine)

    def _conjugate_gradients(self, residual: Values) -> Values:
        solution, direction, size = np.zeros_like(residual), residual.copy(), residual @ residual
        for _ in range(ITERATIONS):
            if size < 1e-12:
                break
            change = self._laplacian(direction)
            step = size / (direction @ change)
            solution += step * direction
            residual -= step * change
            size, previous = residual @ residual, size
            direction = residual + size / previous * direction
        return solution

    def _laplacian(self, values: Values) -> Values:
        """0 on the band's rim, which so keeps the coarse solution."""
        total = values * -4
        for neighbour in self._neighbours:
            total += values.take(neighbour, mode="wrap")
        return total * self._is_inner

    def _band(self) -> Indices:
        """The cells that a seam crosses, and those around them."""
        down, across = (
            np.arange(side, dtype=np.intp) * cells // side for side, cells in zip(self.tile, self.coarse, strict=True)
        )
        (y, x), is_near = np.divmod(self._ends, self.tile[1]), np.zeros(self.coarse, bool)
        is_near[down[y], across[x]] = True
        for axis in (0, 1):
            is_near |= np.roll(is_near, 1, axis) | np.roll(is_near, -1, axis)
        return np.flatnonzero(is_near[:, across][down])

    def _bilinear(self, points: Indices) -> tuple[Indices, Values]:
        """The four cells around each point, and their weights."""
        taps = []
        for position, side, cells in zip(np.divmod(points, self.tile[1]), self.tile, self.coarse, strict=True):
            cell, part = np.divmod((np.arange(side) + 0.5) * cells / side - 0.5, 1)
            pair, weights = (np.stack([cell, cell + 1]) % cells).astype(np.intp), np.array([1 - part, part], np.float32)
            taps.append((pair.take(position, 1), weights.take(position, 1)))
        (rows, down), (columns, across) = taps
        return (rows[:, None] * self.coarse[1] + columns).reshape(4, -1), (down[:, None] * across).reshape(4, -1)


def _crossings(cut: Cut, band: slice) -> tuple[Indices, Indices, Indices]:
    """The pairs of neighbours that a seam parts: their points, their sources, and the stride from one to the next."""
    indices, found = cut.indices(np.arange(band.start, band.stop + 1), np.arange(cut.tile[1] + 1)), []
    for step, following in (((0, 1), indices[:-1, 1:]), ((1, 0), indices[1:, :-1])):
        stride = step[0] * cut.source[1] + step[1]
        at = np.flatnonzero(following - indices[:-1, :-1] != stride)
        first, place = at + band.start * cut.tile[1], np.divmod(at, cut.tile[1])
        ends = np.stack([first, _moved(first, *step, cut.tile)])
        found.append((ends, np.stack([indices[place], following[place]]), np.full(len(at), stride)))
    ends, sources, strides = (np.concatenate(part, -1) for part in zip(*found, strict=True))
    return ends, sources, strides


def _middles(cells: int, side: int) -> Indices:
    return ((np.arange(cells) + 0.5) * side / cells).astype(np.intp)


def _moved(points: Indices, down: int, across: int, tile: tuple[int, int]) -> Indices:
    y, x = np.divmod(points, tile[1])
    return (y + down) % tile[0] * tile[1] + (x + across) % tile[1]
