"""Reading a picture between its pixels and past its edges. Pixel i covers the span from i to i + 1.

A picture's rows are along `axis` and its columns along the next: 0 for interleaved channels, 1 for planes.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray


def fold(index: NDArray[np.intp], length: int, periodic: bool) -> NDArray[np.intp]:
    """Bring indices into range, by repeating the picture or else by mirroring it."""
    if periodic:
        return index % length
    index = index % (2 * length)
    return np.minimum(index, 2 * length - 1 - index)


def window(picture: NDArray[Any], rows: range, columns: range, periodic: bool, axis: int = 0) -> NDArray[Any]:
    """Part of the picture, which is a view if it lies inside."""
    spans, sides = (rows, columns), picture.shape[axis : axis + 2]
    down, across = (fold(np.arange(s.start, s.stop), n, periodic) for s, n in zip(spans, sides, strict=True))
    top, left = down.min(), across.min()
    part = picture[(*[slice(None)] * axis, slice(top, down.max() + 1), slice(left, across.max() + 1))]
    if rows.start < 0 or rows.stop > sides[0]:
        part = part[(*[slice(None)] * axis, down - top)]
    return part.take(across - left, axis + 1) if columns.start < 0 or columns.stop > sides[1] else part


def interpolate(
    picture: NDArray[np.float32],
    y: NDArray[np.float64],
    x: NDArray[np.float64],
    periodic: bool,
    radius: float = 1,
    axis: int = 0,
) -> NDArray[np.float32]:
    """Sample on the grid `y` × `x`, through a triangle filter."""
    for at, positions in enumerate((y, x), axis):
        taps = np.ceil(positions - 0.5 - radius).astype(np.intp) + np.arange(int(np.ceil(2 * radius)))[:, None]
        weights = np.maximum(radius - np.abs(taps + 0.5 - positions), 0).astype(np.float32)
        used = weights.any(1)
        weights = (weights[used] / weights.sum(0)).reshape(-1, len(positions), *[1] * (picture.ndim - at - 1))
        source, folded = picture, fold(taps[used], picture.shape[at], periodic)
        picture = source.take(folded[0], at) * weights[0]
        for tap, weight in zip(folded[1:], weights[1:], strict=True):
            term = source.take(tap, at)
            term *= weight
            picture += term
    return picture


def resize(picture: NDArray[np.float32], shape: Sequence[int], periodic: bool, axis: int = 0) -> NDArray[np.float32]:
    if picture.shape[axis : axis + 2] == tuple(shape[:2]):
        return picture.copy()
    spacings = [picture.shape[axis + i] / shape[i] for i in (0, 1)]
    y, x = ((np.arange(count) + 0.5) * spacing for count, spacing in zip(shape, spacings, strict=False))
    return interpolate(picture, y, x, periodic, max(1, *spacings), axis)


def shrunk_shape(shape: Sequence[int], factor: float) -> tuple[int, int]:
    return max(1, round(shape[0] / factor)), max(1, round(shape[1] / factor))


def shrink(picture: NDArray[np.float32], factor: float, periodic: bool, axis: int = 0) -> NDArray[np.float32]:
    return resize(picture, shrunk_shape(picture.shape[axis:], factor), periodic, axis)


def nearest(picture: NDArray[Any], shape: Sequence[int]) -> NDArray[Any]:
    """For any type, with rows and columns first."""
    y, x = (
        (np.arange(count, dtype=np.int64) * 2 + 1) * side // (2 * count)
        for count, side in zip(shape, picture.shape, strict=False)
    )
    return picture[np.ix_(y, x)]


def enlarged(bordered: NDArray[np.float32], factor: int, axis: int) -> NDArray[np.float32]:
    """Linear interpolation along one axis by an even factor, of all but the first and the last pixel."""
    lines = np.moveaxis(bordered, axis, 0)
    shape = [(side - 2) * factor if at == axis else side for at, side in enumerate(bordered.shape)]
    result, steps = np.empty(shape, np.float32), lines[1:] - lines[:-1]
    for phase in range(factor):
        offset = (phase + 0.5) / factor - 0.5
        change = (steps[:-1] if offset < 0 else steps[1:]) * np.float32(offset)
        np.add(lines[1:-1], change, out=np.moveaxis(result, axis, 0)[phase::factor])
    return result
