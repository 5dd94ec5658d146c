"""Poisson's equation on a large grid, several times quicker than `poisson.solve` and to about a hundredth.

The equation is solved at half the size, and a few sweeps at full size put in the detail that this lacks.
"""

import numpy as np
from numpy.typing import NDArray

from . import parallel, poisson, resample
from .poisson import Field

DIRECT = 1 << 18  # pixels, up to which the direct solver is used
NARROWEST = 64  # and for any strip that is narrower than this
SWEEPS = 4
ROWS = 64  # in a band


def solve(source: Field, periodic: bool, screening: float) -> Field:
    """The u for which Δu - screening × u = source, with a periodic or a free border. `source` is overwritten."""
    if source.size <= DIRECT or min(source.shape) < NARROWEST:
        return poisson.solve(source, "periodic" if periodic else "free", screening)
    coarse = _halved(source, periodic)
    blur = coarse / 12  # what halving and doubling take from the solution, to second order
    coarse = solve(coarse, periodic, screening * source.size / coarse.size)
    coarse -= blur
    del blur
    _refine(source, coarse, periodic, screening)
    return source


def chebyshev_steps(lowest: float, count: int) -> NDArray[np.float32]:
    """The step sizes with which `count` Jacobi sweeps best damp the modes whose eigenvalues are `lowest` to 8."""
    roots = (8 + lowest) / 2 + (8 - lowest) / 2 * np.cos(np.pi * (np.arange(count) + 0.5) / count)
    return (1 / roots).astype(np.float32)


def _halved(source: Field, periodic: bool) -> Field:
    """The transpose of linear interpolation. It keeps sums exactly, and any leak would swamp the smoothest modes."""
    coarse = np.empty([-(-side // 2) for side in source.shape], np.float32)
    down, across = (_Triangle(n, m, np.arange(m), periodic) for n, m in zip(source.shape, coarse.shape, strict=True))

    def fill(band: slice) -> None:
        coarse[band] = across.columns(down.rows(source, band))

    parallel.each(fill, parallel.bands(len(coarse), 1, ROWS))
    return coarse


def _refine(source: Field, coarse: Field, periodic: bool, screening: float) -> None:
    """Replace the source by the solution. Each band has a margin, of which every sweep spoils one pixel."""
    rows, columns = (resample.fold(np.arange(-SWEEPS, side + SWEEPS), side, periodic) for side in source.shape)
    down = _Triangle(len(coarse), len(source), rows, periodic)
    across = _Triangle(coarse.shape[1], source.shape[1], columns, periodic)
    bands, width = parallel.bands(len(source), 1, ROWS), len(columns)
    margins = [(source[rows[b.start :][:SWEEPS]], source[rows[b.stop + SWEEPS :][:SWEEPS]]) for b in bands]

    def sweep(index: int) -> None:
        band, (above, below) = bands[index], margins[index]
        u = down.rows_of_columns(coarse, slice(band.start, band.stop + 2 * SWEEPS), across)
        wanted = np.empty_like(u)
        np.concatenate([above, source[band], below], out=wanted[:, SWEEPS:-SWEEPS])
        for side in (slice(SWEEPS), slice(-SWEEPS, None)):
            wanted[:, side] = wanted[:, columns[side] + SWEEPS]
        flat, inner = u.ravel(), slice(width, -width)
        for step in chebyshev_steps(0.9, SWEEPS):
            residual = flat[: -2 * width] + flat[2 * width :]
            residual += flat[width - 1 : -width - 1]
            residual += flat[width + 1 : 1 - width]
            residual -= wanted.ravel()[inner]
            residual *= step
            flat[inner] *= 1 - step * np.float32(4 + screening)
            flat[inner] += residual
        source[band] = u[SWEEPS:-SWEEPS, SWEEPS:-SWEEPS]

    parallel.each(sweep, range(len(bands)))


class _Triangle:
    """A triangle filter from `before` pixels to those at `index` among `after`. Its weights are not normalised."""

    def __init__(self, before: int, after: int, index: NDArray[np.intp], periodic: bool) -> None:
        radius, centres = max(1, before / after), (index + 0.5) * before / after - 0.5
        taps = np.floor(centres - radius).astype(np.intp) + 1 + np.arange(int(np.ceil(2 * radius)))[:, None]
        self.weights = np.maximum(1 - np.abs(taps - centres) / radius, 0).astype(np.float32)
        self.taps = resample.fold(taps, before, periodic)

    def rows(self, field: Field, band: slice) -> Field:
        return _weighted_sum(field, self.taps[:, band], self.weights[:, band, None], 0)

    def columns(self, field: Field) -> Field:
        return _weighted_sum(field, self.taps, self.weights, 1)

    def rows_of_columns(self, field: Field, band: slice, across: "_Triangle") -> Field:
        """Both filters, with the slower one, along the rows, on the fewer pixels."""
        used, taps = np.unique(self.taps[:, band], return_inverse=True)
        weights = self.weights[:, band, None]
        return _weighted_sum(across.columns(field[used]), taps.reshape(weights.shape[:2]), weights, 0)


def _weighted_sum(field: Field, taps: NDArray[np.intp], weights: NDArray[np.float32], axis: int) -> Field:
    total = field.take(taps[0], axis, mode="wrap")
    total *= weights[0]
    for tap, weight in zip(taps[1:], weights[1:], strict=True):
        term = field.take(tap, axis, mode="wrap")
        term *= weight
        total += term
    return total
