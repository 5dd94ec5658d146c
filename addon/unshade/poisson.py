"""A direct solver for Poisson's equation on a pixel grid, by the transform that suits the border."""

from collections.abc import Callable
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Field: TypeAlias = NDArray[np.float32]
"""Height × width."""

Border: TypeAlias = Literal["free", "fixed", "periodic"]
"""No gradient across the edge (Neumann); zero just outside it (Dirichlet); or the opposite edge."""

BAND = 1 << 17  # values transformed at a time, since numpy's FFT makes wide complex temporaries


def solve(source: Field, border: Border, screening: float = 0) -> Field:
    """The u for which Δu - screening × u = source, with the five-point Laplacian.

    Where that leaves a constant open, u has a mean of zero.
    """
    forward, inverse, angles = _TRANSFORMS[border]
    u = source.astype(np.float32)
    down, across = ((-4 * np.sin(angles(side) / 2) ** 2).astype(np.float32) for side in u.shape)
    _transform(forward, u)
    eigenvalues = down[:, None] + across - np.float32(screening)
    eigenvalues[eigenvalues == 0] = np.inf
    u /= eigenvalues
    _transform(inverse, u)
    return u


def _transform(along_rows: Callable[[Field], NDArray[np.floating]], field: Field) -> None:
    for view in (field, field.T):
        step = max(1, BAND // view.shape[1])
        for top in range(0, len(view), step):
            view[top : top + step] = along_rows(np.ascontiguousarray(view[top : top + step]))


def _cosine(rows: Field) -> NDArray[np.floating]:
    """DCT-II: the Fourier transform of each row followed by its mirror image."""
    n = rows.shape[1]
    return (np.fft.rfft(np.hstack([rows, rows[:, ::-1]]))[:, :n] * np.exp(-0.5j * np.pi * np.arange(n) / n)).real


def _inverse_cosine(rows: Field) -> NDArray[np.floating]:
    n = rows.shape[1]
    return np.fft.irfft(rows * np.exp(0.5j * np.pi * np.arange(n) / n), 2 * n)[:, :n]


def _sine(rows: Field) -> NDArray[np.floating]:
    """DST-I, scaled to be its own inverse."""
    n = rows.shape[1]
    return np.fft.rfft(np.pad(rows, ((0, 0), (1, 0))), 2 * n + 2)[:, 1:-1].imag * -np.sqrt(2 / (n + 1))


def _hartley(rows: Field) -> NDArray[np.floating]:
    """The real form of the Fourier transform, which is its own inverse."""
    spectrum = np.fft.fft(rows, norm="ortho")
    return spectrum.real - spectrum.imag


_TRANSFORMS = {
    "free": (_cosine, _inverse_cosine, lambda n: np.pi * np.arange(n) / n),
    "fixed": (_sine, _sine, lambda n: np.pi * np.arange(1, n + 1) / (n + 1)),
    "periodic": (_hartley, _hartley, lambda n: 2 * np.pi * np.arange(n) / n),
}
