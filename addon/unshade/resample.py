"""Reading a picture between its pixels and past its edges. Pixel i covers the span from i to i + 1."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray


def fold(index: NDArray[np.intp], length: int, periodic: bool) -> NDArray[np.intp]:
    """Bring indices into range, by repeating the picture or else by mirroring it."""
    if periodic:
        return index % length
    index = index % (2 * length)
    return np.minimum(index, 2 * length - 1 - index)


def window(picture: NDArray[np.float32], rows: range, columns: range, periodic: bool) -> NDArray[np.float32]:
    down, across = (fold(np.array(span), picture.shape[axis], periodic) for axis, span in enumerate((rows, columns)))
    return picture[np.ix_(down, across)]


def interpolate(
    picture: NDArray[np.float32], y: NDArray[np.float64], x: NDArray[np.float64], periodic: bool, radius: float = 1
) -> NDArray[np.float32]:
    """Sample height × width × channels on the grid `y` × `x`, through a triangle filter."""
    for axis, positions in enumerate((y, x)):
        taps = np.ceil(positions - 0.5 - radius).astype(np.intp) + np.arange(int(np.ceil(2 * radius)))[:, None]
        weights = np.maximum(radius - np.abs(taps + 0.5 - positions), 0).astype(np.float32)
        weights = np.expand_dims(weights / weights.sum(0), (2, 3) if axis == 0 else (1, 3))
        source, folded = picture, fold(taps, picture.shape[axis], periodic)
        picture = source.take(folded[0], axis) * weights[0]
        for tap, weight in zip(folded[1:], weights[1:], strict=True):
            picture += source.take(tap, axis) * weight
    return picture


def resize(picture: NDArray[np.float32], shape: Sequence[int], periodic: bool) -> NDArray[np.float32]:
    spacings = [picture.shape[axis] / shape[axis] for axis in (0, 1)]
    y, x = ((np.arange(count) + 0.5) * spacing for count, spacing in zip(shape, spacings, strict=False))
    return interpolate(picture, y, x, periodic, radius=max(1, *spacings))


def shrink(picture: NDArray[np.float32], factor: float, periodic: bool) -> NDArray[np.float32]:
    return resize(picture, [max(1, round(side / factor)) for side in picture.shape[:2]], periodic)
