"""A direct solver for Poisson's equation on a pixel grid, whose time does not depend on how the sides factorise.

Each mode of the source is divided by its eigenvalue μ. A transform of a prime length is slow, so that is done in two
parts, as in Ewald's summation: 1/μ = exp(-tμ)/μ + (1 - exp(-tμ))/μ. The first part vanishes for all but the smoothest
modes, which two thin matrix products find. The second is a convolution of short reach, so it can be done by FFTs of
any convenient length on the source continued past its border. What both leave out is below float32's precision.
"""

from itertools import count
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import parallel, resample

Field: TypeAlias = NDArray[np.float32]
"""Height × width."""

Border: TypeAlias = Literal["free", "fixed", "periodic"]
"""No gradient across the edge (Neumann); zero just outside it (Dirichlet); or the opposite edge."""

REACH = 1 / 16  # of the longer side, for the convolution
NEGLIGIBLE = 14  # terms under exp(-14) of the whole are left out
BAND = 1 << 17  # values transformed at a time, since numpy's FFT makes wide complex temporaries


def solve(source: Field, border: Border, screening: float = 0) -> Field:
    """The u for which Δu - screening × u = source, with the five-point Laplacian.

    Where that leaves a constant open, u has a mean of zero.
    """
    reach = max(32, int(REACH * max(source.shape)))
    t = reach**2 / (4 * NEGLIGIBLE)
    u = _convolved(source, border, screening, t, reach)
    (down, down_values), (across, across_values) = (_smooth_modes(side, border, t) for side in source.shape)
    values = down_values[:, None] + across_values + screening
    # For the open constant, this takes back what the convolution gave it.
    factors = np.divide(np.exp(-t * values), values, out=np.full_like(values, -t), where=values > 0)
    smooth = (down @ source @ across.T * factors).astype(np.float32) @ across
    for band in parallel.bands(len(u), u.shape[1], 16 * BAND):
        u[band] -= down.T[band] @ smooth
    return u


def _smooth_modes(side: int, border: Border, t: float) -> tuple[NDArray[np.float32], NDArray[np.float64]]:
    """Orthonormal eigenvectors along one axis, as rows, and their eigenvalues."""
    index = np.arange(side)
    angles, wave = {
        "free": (np.pi * index / side, lambda angle: np.cos(angle * (index + 0.5))),
        "fixed": (np.pi * (index + 1) / (side + 1), lambda angle: np.sin(angle * (index + 1))),
        "periodic": (2 * np.pi * index / side, lambda angle: np.cos(angle * index - np.pi / 4)),
    }[border]
    angles = angles[t * _eigenvalues(angles) < NEGLIGIBLE]
    modes = wave(angles[:, None])
    return (modes / np.linalg.norm(modes, axis=1, keepdims=True)).astype(np.float32), _eigenvalues(angles)


def _convolved(source: Field, border: Border, screening: float, t: float, reach: int) -> Field:
    height, width = source.shape
    (rows, row_signs), (columns, column_signs) = (_continuation(side, border, reach) for side in source.shape)
    spectrum, u = np.empty((height, len(columns) // 2 + 1), np.complex64), np.empty(source.shape, np.float32)
    down = _eigenvalues(2 * np.pi * np.fft.fftfreq(len(rows))) + screening + 1e-30  # so that 0/0 gives its limit
    across = _eigenvalues(2 * np.pi * np.fft.rfftfreq(len(columns)))

    def forward(band: slice) -> None:
        spectrum[band] = np.fft.rfft(source[band].take(columns, 1) * column_signs)

    def divide(band: slice) -> None:
        values = (across[band, None] + down).astype(np.float32)
        lines = np.fft.fft(np.ascontiguousarray(spectrum[:, band].T).take(rows, 1) * row_signs)
        lines *= np.expm1(np.float32(-t) * values) / values
        spectrum[:, band] = np.fft.ifft(lines)[:, :height].T

    def back(band: slice) -> None:
        u[band] = np.fft.irfft(spectrum[band], len(columns))[:, :width]

    parallel.each(forward, parallel.bands(height, len(columns), BAND))
    parallel.each(divide, parallel.bands(len(across), len(rows), BAND))
    parallel.each(back, parallel.bands(height, len(columns), BAND))
    return u


def _continuation(side: int, border: Border, reach: int) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
    """The indices and signs of a ring that starts with one line, and holds what lies within reach of its two ends."""
    index = np.arange(2 * side + 2 * (border == "fixed"))  # a whole period, which serves for any reach
    if side > 2 * reach:
        length = next(n for n in count(side + 2 * reach) if 30**32 % n == 0)  # with no prime factor above 5
        index = np.roll(np.arange(length) - reach, -reach)
    if border != "fixed":
        return resample.fold(index, side, border == "periodic"), np.ones(len(index), np.float32)
    turn = (index + 1) % (2 * side + 2)
    signs = np.sign(turn) * np.sign(side + 1 - turn)
    return (np.minimum(turn, 2 * side + 2 - turn) - 1).clip(0, side - 1), signs.astype(np.float32)


def _eigenvalues(angles: NDArray[np.float64]) -> NDArray[np.float64]:
    return 4 * np.sin(angles / 2) ** 2
