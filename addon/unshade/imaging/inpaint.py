"""Inpainting by a pyramid of averages, for pixels that show no surface."""

import numpy as np

from . import parallel
from .colour import Linear
from .encoding import FLOAT, Encoding, Pixels, Region


def inpaint(photo: Pixels, encoding: Encoding, known: Region) -> Pixels:
    """A copy in which each pixel outside `known` is an average of the nearest known ones."""
    if not known.any():
        return np.zeros_like(photo)
    height, width = (-(-side // 2) for side in known.shape)
    half, count = np.empty((height, width, photo.shape[2]), np.float32), np.empty((height, width), np.uint8)
    result = photo.copy()

    def halve(band: slice) -> None:
        rows = slice(2 * band.start, 2 * band.stop)
        light = np.where(known[rows, :, None], np.maximum(encoding.decode(photo[rows]), 0), 0)
        count[band] = _sum_quads(known[rows].astype(np.uint8))
        half[band] = _sum_quads(light) / np.maximum(count[band], 1)[..., None]

    def fill(band: slice) -> None:
        rows, top = slice(2 * band.start, 2 * band.stop), max(band.start - 1, 0)
        if (hidden := ~known[rows]).any():
            doubled = _double_rows(_double_rows(half[top : band.stop + 1].swapaxes(0, 1)).swapaxes(0, 1))
            doubled = doubled[rows.start - 2 * top :][: len(hidden), : hidden.shape[1]]
            np.copyto(result[rows], encoding.encode(doubled), where=hidden[..., None])

    parallel.each(halve, parallel.bands(height, width))
    if not count.all():
        half = inpaint(half, FLOAT, count > 0)
    parallel.each(fill, parallel.bands(height, width))
    return result


def _sum_quads(image: Pixels) -> Pixels:
    total = image[::2, ::2].copy()
    for part in (image[1::2, ::2], image[::2, 1::2], image[1::2, 1::2]):
        total[: part.shape[0], : part.shape[1]] += part
    return total


def _double_rows(image: Linear) -> Linear:
    doubled = np.repeat(image, 2, axis=0)
    step = np.diff(image, axis=0) / 4
    doubled[1:-1:2] += step
    doubled[2::2] -= step
    return doubled
