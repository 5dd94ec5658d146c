"""The sizes at which the U-Net sees a photo. They change smoothly with the photo's, and so do time and quality.

A side here is the root of a picture's area.
"""

from math import prod, sqrt

import numpy as np

from ..imaging import resample

THUMBNAIL = 128  # the side of the first pass, whatever the photo's size
VIEWS = (0.625, 0.75, 1, 1.25)  # it is averaged over these sizes, each in two mirror images
RATIO = 4  # between two passes, and between the refiner's guide and its result
SLACK = 1.3  # a pass that would be within this factor of the first is left out

NATIVE, HALVED, QUARTERED, SINGLE = 768, 1024, 1500, 1850
"""The photo's sides at which the last pass stops being at full size, reaches a half, a quarter, and has one view."""
LARGEST_FULL = 8192  # full detail holds the whole result in floats, at about 70 bytes a pixel


def last_views(shape: tuple[int, int], detail: str) -> list[tuple[float, float]]:
    """For each view of the last pass, how many times smaller than the photo it is, and its weight. Smallest first.

    A large photo is reduced by whole factors, so that cropping it does not rescale what the U-Net sees. A second,
    mirrored view lowers the noise that comes from where the U-Net's strides happen to fall.
    """
    side = sqrt(prod(shape))
    if detail == "full" and side > LARGEST_FULL:
        size = f"{shape[1]}×{shape[0]} pixels is past the limit of {LARGEST_FULL}×{LARGEST_FULL}"
        raise ValueError(f"{size} for full detail; choose fast, or scale it down")
    if detail == "full" or side <= HALVED:
        return [(1 if detail == "full" else float(np.interp(side, [NATIVE, HALVED], [1, 2])), 1)]
    if side < QUARTERED:
        weight = float(np.interp(side, [HALVED, QUARTERED], [0.6, 0.3]))
        return [(RATIO, 1 - weight), (2, weight)]
    return [(RATIO, 0.5)] * 2 if side < SINGLE else [(RATIO, 1)]


def earlier_shapes(last: tuple[int, int]) -> list[tuple[int, int]]:
    """Of the passes before the last, largest first."""
    found = [last]
    while (excess := sqrt(prod(found[-1])) / THUMBNAIL) > SLACK:
        found.append(resample.shrunk_shape(found[-1], RATIO if excess > RATIO * SLACK else excess))
    return found[1:]
