"""Smoothing planes, at a cost that hardly depends on the radius. The last two axes are the rows and the columns."""

import numpy as np
from numpy.typing import NDArray

from . import resample
from .colour import Planes

WIDEST = 2.0  # the standard deviation past which a reduced copy is blurred instead


def blur(planes: Planes, sigma: float, periodic: bool = False) -> Planes:
    """Close to a Gaussian blur with this standard deviation."""
    axis, shape = planes.ndim - 2, planes.shape[-2:]
    if sigma > WIDEST:
        reduced = resample.shrink(planes, sigma / 1.2, periodic, axis)
        return resample.resize(blur(reduced, 1.05, periodic), shape, periodic, axis)
    y, x = (np.arange(side) + 0.5 for side in shape)
    return resample.interpolate(planes, y, x, periodic, np.sqrt(6 * sigma**2 + 1), axis)


def spread(weighted: Planes, weights: Planes, sigma: float, periodic: bool = False) -> Planes:
    """The weighted mean within about `sigma` of each pixel, and from further off where that holds little weight.

    `weighted` is the values times `weights`. This is normalised convolution, on a pyramid.
    """
    axis, shape = weighted.ndim - 2, weights.shape
    if max(shape) == 1:
        return weighted / np.maximum(weights, 1e-20)
    if sigma > WIDEST:
        factor = sigma / 1.2
        weighted, weights = (resample.shrink(part, factor, periodic, part.ndim - 2) for part in (weighted, weights))
        return resample.resize(spread(weighted, weights, 1.05, periodic), shape, periodic, axis)
    further = spread(weighted, weights, 2.4, periodic)
    weighted, weights = blur(weighted, sigma, periodic), blur(weights, sigma, periodic)
    prior = 0.05 * weights.max() + np.float32(1e-20)
    return (weighted + prior * further) / (weights + prior)


def mean(weighted: Planes, weights: Planes) -> Planes:
    """As `spread`, but over the whole of each plane."""
    return weighted.sum((-2, -1), keepdims=True) / (weights.sum() + np.float32(1e-12))


def median(plane: Planes, radius: int) -> Planes:
    """Over a square, for values from 0 to 1, in 256 steps."""
    import pyvips

    levels = np.pad(np.rint(plane.clip(0, 1) * 255).astype(np.uint8), radius, "symmetric")
    filtered = pyvips.Image.new_from_array(levels).median(2 * radius + 1).numpy()
    return filtered[radius:-radius, radius:-radius] / np.float32(255)


def sample(planes: Planes, x: NDArray[np.floating], y: NDArray[np.floating]) -> Planes:
    """Bilinearly at scattered places, where a pixel's centre is a whole number. Past an edge, the edge's value."""
    height, width = planes.shape[-2:]
    x, y = x.astype(np.float32).clip(0, width - 1.001), y.astype(np.float32).clip(0, height - 1.001)
    left, top = np.floor(x), np.floor(y)
    index, flat = top.astype(np.intp) * width + left.astype(np.intp), planes.reshape(*planes.shape[:-2], -1)
    a, b, c, d = (flat.take(index + offset, -1, mode="clip") for offset in (0, 1, width, width + 1))
    upper, lower = a + (b - a) * (x - left), c + (d - c) * (x - left)
    return upper + (lower - upper) * (y - top)
