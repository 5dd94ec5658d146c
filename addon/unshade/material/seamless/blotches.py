"""The broad changes that would give a repeat away."""

import numpy as np

from ...imaging import poisson, resample
from ...imaging.colour import Planes

CELLS = 48  # along a side, at which an edge is told from a gradual change
SHARP = 5  # times the usual step, from which a step is an edge


def blotches(planes: Planes, waves: tuple[float, float]) -> Planes:
    """What is broad and has no sharp edge, as a large tile or a painted shape has. It is small, and its mean is 0."""
    small = resample.resize(planes, [min(side, CELLS) for side in planes.shape[1:]], False, axis=1)
    found = [broad(each - each.mean((1, 2), keepdims=True), waves) for each in (small, small - _shapes(small))]
    return min(found, key=np.var)  # edges that do not close into shapes would add blotches of their own


def broad(planes: Planes, waves: tuple[float, float]) -> Planes:
    """The mean, the overall slope, and what makes up to about this many waves down and across the picture."""
    down, across = (_basis(side, count) for side, count in zip(planes.shape[1:], waves, strict=True))
    # Mid-picture, the polynomial of degree n makes about n ÷ π waves across it.
    rows, columns = (np.arange(len(basis.T)) / (np.pi * n) for basis, n in zip((down, across), waves, strict=True))
    response = np.exp(-(np.hypot(rows[:, None], columns) ** 4), dtype=np.float32)
    response[:2, :2] = 1
    return down @ (down.T @ planes @ across * response) @ across.T


def _basis(side: int, waves: float) -> Planes:
    """Orthonormal polynomials, as columns. Unlike cosines, they follow a gradient right up to the border."""
    polynomials = np.polynomial.legendre.legvander(np.linspace(-1, 1, side), int(4 * waves) + 1)
    return np.linalg.qr(polynomials)[0].astype(np.float32)


def _shapes(planes: Planes) -> Planes:
    """The picture that its sharp edges alone would make."""
    source = np.zeros_like(planes)
    for lines, target in ((planes, source), (planes.swapaxes(1, 2), source.swapaxes(1, 2))):
        steps = np.diff(lines)
        around = np.lib.stride_tricks.sliding_window_view(np.pad(steps, [(0, 0), (0, 0), (3, 3)], "reflect"), 7, 2)
        edges = steps - np.median(around, 3)
        size = np.linalg.norm(edges, axis=0)
        edges *= (size / (SHARP * np.median(size) + 1e-3) * 2 - 1).clip(0, 1)
        target += np.diff(edges, prepend=0, append=0)
    return np.stack([poisson.solve(plane, "free") for plane in source])
